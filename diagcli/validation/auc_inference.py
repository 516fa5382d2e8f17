"""A model's AUC with its interval, and the difference between two models' AUCs."""

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.intervals import auc_interval
from diagcli.core.roc.delong import placement_se, z_test
from diagcli.core.roc.stratified import group_sums, of_group
from diagcli.table import Row
from diagcli.validation.auc import pair_comparisons
from diagcli.validation.predictions import Predictions

LEVEL = 0.95
Estimate = tuple[float, float, float]
UNKNOWN: Estimate = (np.nan, np.nan, np.nan)


def auc_placements(found: Predictions) -> tuple[float, Floats]:
    """The mean AUC over splits and pairs of classes, and each call's placement; NaN for one that meets no other."""
    if not len(found.rows):
        return np.nan, np.empty(0)
    groups = np.zeros_like(found.split) if found.pooled else found.split
    if found.strata is not None:
        groups = np.unique(groups * (found.strata.max() + 1) + found.strata, return_inverse=True)[1]
    pairs = [each for each in pair_comparisons(found.class_scores, found.labels, groups) if each.pairs[0]]
    if not pairs:
        return np.nan, np.full(len(found.rows), np.nan)
    if found.strata is None and found.splits_count_alike:
        pairs = [each.weighted(safe_divide(1, of_group(group_sums(each.met, groups), groups), 0)) for each in pairs]
    placements = np.vstack([each.placements - each.auc for each in pairs])
    total = np.where(np.isnan(placements).all(axis=0), np.nan, np.nansum(placements, axis=0))
    return float(np.mean([each.auc for each in pairs])), total / len(pairs)


def single_pass_se(placements: Floats, found: Predictions) -> Floats:
    """DeLong's, over all held-out placements, but at the number of subjects: repeats add no information."""
    visits = found.split * len(found.data.samples) + found.subjects
    repeats = len(found.rows) / len(np.unique(found.rows))
    labels = np.unique(found.labels, return_inverse=True)[1]
    return placement_se(placements[None] * np.sqrt(repeats), labels, visits if found.data.subjects else None)


def auc_estimate(found: Predictions) -> Estimate:
    auc, placements = auc_placements(found)
    if np.isnan(auc):
        return UNKNOWN
    counts = np.sort(found.effective_counts[found.effective_counts > 0])[None, :2]
    low, high = auc_interval(np.array([auc]), single_pass_se(placements, found), counts, LEVEL)
    return auc, float(low[0]), float(high[0])


def auc_difference(first: Predictions, second: Predictions) -> Row:
    """DeLong's paired test of two models' scores on the same rows."""
    (auc, own), (other_auc, theirs) = auc_placements(first), auc_placements(second)
    found = z_test(np.array([auc - other_auc]), single_pass_se(own - theirs, first), LEVEL)
    return {name: float(value[0]) for name, value in found.items()}
