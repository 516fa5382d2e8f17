"""Clustering and nearest neighbours."""
