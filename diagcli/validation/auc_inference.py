"""A model's AUC with its interval, and the difference between two models' AUCs."""

from statistics import NormalDist

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.intervals import auc_interval, difference_interval
from diagcli.core.normal import normal_cdf
from diagcli.core.roc.delong import correlation_of, placement_se, z_test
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


def auc_variance(placements: Floats, found: Predictions, training_noise: float) -> Floats:
    """DeLong's variance, of each subject's mean placement, is what the tested samples contribute.

    In cross-validation the same samples also train each other's models. What one sample does to another's score, the
    other does to its own, and those errors add up where DeLong's formula takes them for independent. They are the part
    of one pass's variance that the scores owe to the training set, so that part is counted again.
    """
    labels, repeats = np.unique(found.labels, return_inverse=True)[1], len(found.rows) / len(np.unique(found.rows))
    clustered = bool(found.data.subjects)
    of_test_samples = placement_se(placements[None], labels, found.subjects if clustered or repeats > 1 else None) ** 2
    if not training_noise:
        return of_test_samples
    visits = found.split * len(found.data.samples) + found.subjects
    of_one_pass = repeats * placement_se(placements[None], labels, visits if clustered else None) ** 2
    return of_test_samples + training_noise * of_one_pass


def with_learning(high: Floats, found: Predictions) -> Floats:
    """The upper limit of a share for the final model, which has more subjects to learn from than the folds' had.

    The noise in a score falls as 1 / subjects, and the classes' distance in SDs of the score rises with that. Where
    there is room for few markers, a wrong one both adds noise and keeps out a right one, so the gain comes twice.
    """
    if found.training_share is None:
        return high
    gain = (1 - found.training_noise * (1 - found.training_share)) ** (-1 if found.rations_markers else -0.5)
    distances = np.array([NormalDist().inv_cdf(each) if 0.5 < each < 1 else np.nan for each in np.ravel(high).tolist()])
    return np.where(np.isnan(distances), np.ravel(high), normal_cdf(gain * distances)).reshape(np.shape(high))


def auc_with_variance(found: Predictions) -> tuple[Estimate, Floats, Floats]:
    """And the placements."""
    auc, placements = auc_placements(found)
    if np.isnan(auc) or not found.has_intervals:
        return (auc, np.nan, np.nan), np.array([np.nan]), placements
    variance = auc_variance(placements, found, found.training_noise)
    low, high = auc_interval(
        np.array([auc]), np.sqrt(variance), found.effective_counts[None, found.effective_counts > 0], LEVEL
    )
    return (auc, float(low[0]), float(with_learning(high, found)[0])), variance, placements


def auc_estimate(found: Predictions) -> Estimate:
    return auc_with_variance(found)[0]


def auc_difference(first: Predictions, second: Predictions) -> Row:
    """Of two models' scores on the same rows. In cross-validation, all that differs may be owed to the training set."""
    (one, own_variance, own), (other, their_variance, theirs) = auc_with_variance(first), auc_with_variance(second)
    se = (
        np.sqrt(auc_variance(own - theirs, first, float(first.training_share is not None)))
        if first.has_intervals
        else np.array([np.nan])
    )
    found = z_test(np.array([one[0] - other[0]]), se, LEVEL)
    if not (se == 0).all():
        correlation = correlation_of(np.sqrt(own_variance), np.sqrt(their_variance), se)
        ends = difference_interval(tuple(np.reshape(one, (3, 1))), tuple(np.reshape(other, (3, 1))), correlation)
        found["difference_low"], found["difference_high"] = ends
    return {name: float(value[0]) for name, value in found.items()}
