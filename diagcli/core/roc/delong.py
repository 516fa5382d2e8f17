"""The variance of an AUC or a VUS from its placements, and paired tests built on it."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, one_hot, safe_divide
from diagcli.core.intervals import auc_interval, difference_interval
from diagcli.core.normal import critical_z, two_sided_p


def sum_by_subject(values: Floats, subjects: Ints) -> Floats:
    order = np.argsort(subjects, kind="stable")
    starts = np.flatnonzero(np.diff(subjects[order], prepend=-1))
    return np.add.reduceat(values[..., order], starts, axis=-1)


def subject_counts(present: Floats, labels: Ints, subjects: Ints | None) -> Floats:
    """(..., classes): how many subjects of each class have a value, given 0/1 `present` (..., samples)."""
    member = one_hot(labels, int(labels.max()) + 1)
    if subjects is None:
        return present @ member.T
    counts: Floats = (sum_by_subject(present[..., None, :] * member, subjects) > 0).sum(axis=-1, dtype=np.float64)
    return counts


def placement_se(placements: Floats, labels: Ints, subjects: Ints | None = None) -> Floats:
    """DeLong's standard error from (..., samples) placements, NaN where missing: sum over classes of var / n.

    With `subjects` it is Obuchowski's (1997) clustered form, which reduces to DeLong's when each has one sample.
    NaN where a class has under two subjects.
    """
    member = one_hot(labels, int(labels.max()) + 1)
    present = ~np.isnan(placements)
    filled, weight = np.where(present, placements, 0), present.astype(np.float64)
    size = weight @ member.T
    influence = (
        (filled - safe_divide(filled @ member.T, size, 0) @ member) * weight * (safe_divide(1, size, 0) @ member)
    )
    count = subject_counts(weight, labels, subjects)
    if subjects is None:
        within, between = np.square(influence) @ member.T, np.zeros(placements.shape[:-1])
    else:
        totals = sum_by_subject(influence[..., None, :] * member, subjects)
        within = np.square(totals).sum(axis=-1)
        everyone = (sum_by_subject(weight, subjects) > 0).sum(axis=-1)
        between = (np.square(totals.sum(axis=-2)).sum(axis=-1) - within.sum(axis=-1)) * safe_divide(
            everyone, everyone - 1
        )
    variance = (within * np.where(count > 1, safe_divide(count, count - 1), np.nan)).sum(axis=-1) + between
    # Equal placements leave rounding dust, which must read as the zero that it is.
    return np.sqrt(np.where(variance < 1e-28, 0, variance))


def paired_difference(
    first: Floats, second: Floats, labels: Ints, subjects: Ints | None, level: float, *, wald: bool
) -> dict[str, Floats]:
    """DeLong's paired test of two sets of placements on the same samples.

    Unless `wald`, the interval is put together from those of the two estimates, and so holds in small classes too.
    """
    gaps = first - second
    last = (labels == labels.max()) & ~np.isnan(gaps)
    estimates = [safe_divide(np.where(last, each, 0).sum(axis=-1), last.sum(axis=-1)) for each in (first, second)]
    se = placement_se(gaps, labels, subjects)
    found = z_test(estimates[0] - estimates[1], se, level)
    if wald:
        return found
    counts = subject_counts(1.0 - np.isnan(gaps), labels, subjects)
    ses = [placement_se(each, labels, subjects) for each in (first, second)]
    one, other = (
        (estimate, *auc_interval(estimate, own, counts, level)) for estimate, own in zip(estimates, ses, strict=True)
    )
    low, high = difference_interval(one, other, correlation_of(ses[0], ses[1], se))
    return found | {"difference_low": low, "difference_high": high}


def correlation_of(first_se: Floats, second_se: Floats, difference_se: Floats) -> Floats:
    """Of two estimates; taken as 0 if one of them has no spread to go by."""
    return np.clip(safe_divide(first_se**2 + second_se**2 - difference_se**2, 2 * first_se * second_se, 0), -1, 1)


def z_test(difference: Floats, se: Floats, level: float) -> dict[str, Floats]:
    difference = np.where(np.abs(difference) < 1e-14, 0, difference)
    margin = critical_z(level) * se
    return {
        "difference": difference,
        "difference_low": np.maximum(difference - margin, -1),
        "difference_high": np.minimum(difference + margin, 1),
        # A difference with no spread (a perfect marker against a constant one) has no z test.
        "p": np.where((difference == 0) & (se == 0), 1.0, two_sided_p(safe_divide(difference, se))),
    }
