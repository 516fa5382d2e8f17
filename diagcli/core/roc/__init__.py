"""Rank statistics: AUCs, ROC curves and surfaces, and their variances."""
