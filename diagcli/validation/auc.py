"""The AUC of a model's scores: the mean over pairs of classes, counting pairs of samples within groups."""

from itertools import combinations

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask
from diagcli.core.roc.stratified import Comparisons, compare_within
from diagcli.methods.protocol import Calls


def class_scores_of(calls: Calls, refused: Mask | bool = False) -> Floats:
    """(..., samples, classes): the difference of two columns tells those two classes apart.

    The score of a refused sample means nothing. It is NaN here, and in an AUC it ties with every other.
    """
    scores = (
        np.stack([np.zeros_like(calls.score), calls.score], axis=-1)
        if calls.class_scores is None
        else calls.class_scores
    )
    return np.where(np.asarray(refused)[..., None], np.nan, scores)


def class_pairs(n_classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(n_classes), 2))


def pair_comparisons(class_scores: Floats, labels: Ints, groups: Ints | None) -> list[Comparisons]:
    """For each pair of classes, from (..., samples, classes) scores. Leading axes become one axis of rows."""
    shape = class_scores.shape[:-1]
    labels = np.broadcast_to(labels, shape).reshape(-1, shape[-1])
    groups = None if groups is None else np.broadcast_to(groups, shape).reshape(-1, shape[-1])
    scores = class_scores.reshape(-1, *class_scores.shape[-2:])
    return [
        compare_within(scores[..., b] - scores[..., a], labels == b, labels == a, groups)
        for a, b in class_pairs(class_scores.shape[-1])
    ]


def pair_aucs(class_scores: Floats, labels: Ints, groups: Ints | None = None) -> tuple[Floats, Floats]:
    """(..., pairs of classes): the AUC, NaN where nothing can be compared; and how many pairs of samples it counts."""
    found, shape = pair_comparisons(class_scores, labels, groups), (*class_scores.shape[:-2], -1)
    aucs, pairs = np.stack([each.auc for each in found], axis=-1), np.stack([each.pairs for each in found], axis=-1)
    return aucs.reshape(shape), pairs.reshape(shape)
