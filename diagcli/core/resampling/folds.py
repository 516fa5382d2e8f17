"""Drawing folds, hold-outs and permutations that keep each subject whole. Subjects are numbered from 0."""

from __future__ import annotations  # naming np.random would import it, which a diagnosis has no need of

import numpy as np

from diagcli.core.arrays import Ints, Mask


def subject_strata(labels: Ints, subjects: Ints) -> Ints:
    """A number per subject, shared by subjects that hold the same set of labels."""
    strata = np.zeros(int(subjects.max()) + 1, dtype=np.intp)
    np.bitwise_or.at(strata, subjects, 1 << labels.astype(np.intp))
    return strata


def shuffled_by_stratum(strata: Ints, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def stratified_group_folds(labels: Ints, subjects: Ints, count: int, rng: np.random.Generator) -> Ints:
    """The fold of each sample. Subjects go to the folds in turn, class after class, so folds are even in both."""
    order = shuffled_by_stratum(subject_strata(labels, subjects), rng)
    fold = np.empty(len(order), dtype=np.intp)
    fold[order] = np.arange(len(order)) % count
    return fold[subjects]


def hold_out_third(labels: Ints, subjects: Ints, rng: np.random.Generator) -> Mask:
    return np.equal(stratified_group_folds(labels, subjects, 3, rng), 2)


def permuted_labels(labels: Ints, subjects: Ints, rng: np.random.Generator, batches: Ints | None = None) -> Ints:
    """Subjects with one label swap it among themselves; one with several (before and after) shuffles its own.

    With `batches`, subjects swap only with others of the batch of their last sample.
    """
    strata = subject_strata(labels, subjects)
    single = (strata & (strata - 1)) == 0
    of_subject = np.empty(len(strata), dtype=labels.dtype)
    of_subject[subjects] = labels
    batch = np.zeros(len(strata), dtype=np.intp)
    batch[subjects] = 0 if batches is None else batches
    swapping = np.flatnonzero(single)
    in_order = swapping[np.argsort(batch[swapping], kind="stable")]
    of_subject[in_order] = of_subject[swapping[shuffled_by_stratum(batch[swapping], rng)]]
    within = np.empty_like(labels)
    within[np.argsort(subjects, kind="stable")] = labels[shuffled_by_stratum(subjects, rng)]
    return np.where(single[subjects], of_subject[subjects], within)
