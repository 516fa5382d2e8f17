"""Turning scores into calls, and calls into rates. Samples are on the last axis."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, mean_of_defined, one_hot, safe_divide


def mean_and_squares(score: Floats, member: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and sum of squared deviations of the scores that 0/1 `member` picks."""
    count = member.sum(axis=-1)
    mean = safe_divide(np.vecdot(score, member), count, 0)
    return count, mean, np.vecdot(np.square(score - mean[..., None]), member)


def weighted_cut(score: Floats, control: Floats, case: Floats) -> Floats:
    """(m0 s1 + m1 s0) / (s0 + s1): as many SDs from one class mean as from the other."""
    (n0, m0, squares0), (n1, m1, squares1) = mean_and_squares(score, control), mean_and_squares(score, case)
    # Without this floor, a class with no spread would have the cut on top of it, and rounding would make its calls.
    floor = 1e-9 * np.abs(m1 - m0)
    s0, s1 = (
        np.maximum(np.sqrt(safe_divide(squares, n - 1)), floor) for squares, n in ((squares0, n0), (squares1, n1))
    )
    return m0 + (m1 - m0) * np.where(s0 + s1 > 0, safe_divide(s0, s0 + s1), 0.5)


def class_rates(prediction: Ints, labels: Ints, n_classes: int) -> Floats:
    """(..., classes): the share of each class that is called right; NaN for a class with no sample."""
    member = one_hot(labels, n_classes)
    return safe_divide(np.vecdot(member, (prediction == labels)[..., None, :]), member.sum(axis=-1))


def balanced_accuracy(prediction: Ints, labels: Ints, n_classes: int) -> Floats:
    return mean_of_defined(class_rates(prediction, labels, n_classes), axis=-1)
