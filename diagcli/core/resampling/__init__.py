"""Folds, permutations, the bootstrap and simulated data."""
