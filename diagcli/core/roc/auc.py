"""ROC statistics of many markers at once. Label 0 is a control and 1 a case."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, safe_divide
from diagcli.core.normal import normal_cdf, two_sided_p
from diagcli.core.roc.ranks import Ranked, rank
from diagcli.core.roc.stratified import compare_within


@dataclass(frozen=True)
class Roc:
    """One entry per marker, each in its own direction."""

    auc: Floats
    higher: Mask  # whether cases lie above controls
    controls: Floats
    cases: Floats
    placements: Floats  # markers x samples: the share of the other class that each sample is in order with


def empirical_roc(ranked: Ranked, labels: Ints, *, fix_direction: bool = False) -> Roc:
    """With `fix_direction`, cases are taken to be higher, and the AUC can be under 1/2."""
    classes = ranked.classes(labels)
    control, case = classes == 0, classes == 1
    controls, cases = control.sum(axis=1, dtype=np.float64), case.sum(axis=1, dtype=np.float64)
    controls_below = np.add(*ranked.totals(control)) / 2
    cases_below = (ranked.start + ranked.stop) / 2 - controls_below
    # Counts are exact in floating point, so equal AUCs compare equal, whatever their direction.
    wins, pairs = np.vecdot(controls_below, case), controls * cases
    higher = (2 * wins >= pairs) | fix_direction
    rising = np.where(
        case, controls_below * safe_divide(1, controls)[:, None], 1 - cases_below * safe_divide(1, cases)[:, None]
    )
    placements = np.where(higher[:, None], rising, 1 - rising)
    placements[classes < 0] = np.nan
    auc = safe_divide(np.where(higher, wins, pairs - wins), pairs)
    return Roc(auc, higher, controls, cases, ranked.by_sample(placements))


def stratified_roc(values: Floats, labels: Ints, strata: Ints, *, fix_direction: bool = False) -> Roc:
    """As `empirical_roc` of markers x samples, counting only the pairs within a stratum."""
    case, control = (values == values) & (labels == 1), (values == values) & (labels == 0)
    found = compare_within(values, case, control, strata)
    higher = ~(found.auc < 0.5) | fix_direction
    return Roc(
        auc=np.where(higher, found.auc, 1 - found.auc),
        higher=higher,
        controls=control.sum(axis=1, dtype=np.float64),
        cases=case.sum(axis=1, dtype=np.float64),
        placements=np.where(higher[:, None], found.placements, 1 - found.placements),
    )


def roc_of(values: Floats, labels: Ints, strata: Ints | None, *, fix_direction: bool = False) -> Roc:
    if strata is None:
        return empirical_roc(rank(values), labels, fix_direction=fix_direction)
    return stratified_roc(values, labels, strata, fix_direction=fix_direction)


def rank_sum_auc(ranks: Floats, case: Floats, *, either_way: bool = False) -> Floats:
    """The AUC of each row of `ranks_below` (..., markers, n) under each 0/1 labelling (..., labellings, n)."""
    cases = case.sum(axis=-1, keepdims=True)
    pairs = cases * (case.shape[-1] - cases)
    wins = case.astype(ranks.dtype) @ ranks.mT - cases * (cases - 1) / 2
    return safe_divide(np.maximum(wins, pairs - wins) if either_way else wins, pairs)


def mann_whitney_p(ranked: Ranked, roc: Roc) -> Floats:
    """Two-sided, by the normal approximation with tie and continuity corrections."""
    n, pairs = roc.controls + roc.cases, roc.controls * roc.cases
    run = (ranked.stop - ranked.start).astype(np.float64)
    ties = np.vecdot(run, run) - run.shape[1]  # the sum of t^3 - t over runs is that of t^2 - 1 over places
    variance = pairs / 12 * np.maximum(n + 1 - safe_divide(ties, n * (n - 1)), 0)
    excess = np.maximum(np.abs(roc.auc - 0.5) * pairs - 0.5, 0)
    return two_sided_p(safe_divide(excess, np.sqrt(variance), otherwise=0))


def class_moments(values: Floats, member: Floats) -> tuple[Floats, Floats]:
    """Means and variances of (..., n, markers) values, NaN aside, for each 0/1 row of `member` (..., groups, n)."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    # Shifting by one of the marker's own values keeps the sums of squares from cancelling.
    shift = np.take_along_axis(filled, present.argmax(axis=-2, keepdims=True), -2)
    shifted = (filled - shift) * present
    count, total = member @ present.astype(np.float64), member @ shifted
    mean = safe_divide(total, count)
    return mean + shift, safe_divide(np.maximum(member @ np.square(shifted) - total * mean, 0), count - 1)


def binormal_auc(values: Floats, control: Floats, case: Floats) -> Floats:
    """Phi(|m1 - m0| / sqrt(s0^2 + s1^2)), shaped as for `class_moments`."""
    moments = class_moments(values, np.concatenate([control, case], axis=-2))
    (mean0, mean1), (variance0, variance1) = (np.split(each, 2, axis=-2) for each in moments)
    gap = np.abs(mean1 - mean0)
    return normal_cdf(np.where(gap == 0, 0, safe_divide(gap, np.sqrt(variance0 + variance1), otherwise=np.inf)))
