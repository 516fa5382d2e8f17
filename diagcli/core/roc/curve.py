"""The ROC curve itself: its points, the best of them, and the area under a part."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, safe_divide, take_along
from diagcli.core.roc.ranks import Ranked, counts_below


@dataclass(frozen=True)
class Curve:
    """Markers x (n + 1) points, from calling everyone a case to calling no one. `real` marks those between values."""

    cutoff: Floats
    sensitivity: Floats
    specificity: Floats
    real: Mask


def midpoints(ranked: Ranked) -> tuple[Floats, Mask]:
    """A cut-off before each place and after the last (NaN beyond the data), and which of them split no tie."""
    values = ranked.values
    edge = np.full((len(values), 1), np.nan)
    lower, upper = np.hstack([edge, values]), np.hstack([values, edge])
    return lower / 2 + upper / 2, lower != upper


def roc_curve(ranked: Ranked, labels: Ints, higher: Mask, weights: Floats | None = None) -> Curve:
    classes = ranked.classes(labels)
    controls, cases = (
        counts_below(classes == label if weights is None else (classes == label) * weights[ranked.order])
        for label in (0, 1)
    )
    cutoff, real = midpoints(ranked)
    sensitivity, specificity = cases[:, -1:] - cases, controls.copy()
    lower = ~higher
    cutoff[lower], real[lower] = cutoff[lower, ::-1], real[lower, ::-1]
    sensitivity[lower], specificity[lower] = cases[lower, ::-1], (controls[lower, -1:] - controls[lower])[:, ::-1]
    return Curve(cutoff, safe_divide(sensitivity, cases[:, -1:]), safe_divide(specificity, controls[:, -1:]), real)


def operating_point(
    curve: Curve, min_sensitivity: float | None = None, min_specificity: float | None = None
) -> tuple[Floats, Floats, Floats]:
    """The cut-off, sensitivity and specificity at Youden's point, or at the best point that meets a floor."""
    sensitivity, specificity = curve.sensitivity, curve.specificity
    if min_sensitivity is not None:
        place = argmax(np.where(curve.real & (sensitivity >= min_sensitivity), specificity, np.nan), sensitivity)
    elif min_specificity is not None:
        place = argmax(np.where(curve.real & (specificity >= min_specificity), sensitivity, np.nan), specificity)
    else:  # the first of equals is the most sensitive
        place = argmax(np.where(curve.real & ~np.isnan(curve.cutoff), sensitivity + specificity, np.nan))
    return take_along(curve.cutoff, place), take_along(sensitivity, place), take_along(specificity, place)


def partial_auc(curve: Curve, min_specificity: float) -> Floats:
    """The area under the curve where specificity is at least the floor; at most 1 - floor."""
    # A point inside a tie repeats the last real one, so that the tie is crossed in one diagonal step.
    latest = np.maximum.accumulate(np.arange(curve.real.shape[1]) * curve.real, axis=1)
    x, y = (np.take_along_axis(axis, latest, 1) for axis in (curve.specificity, curve.sensitivity))
    width = np.diff(np.maximum(x, min_specificity), axis=1)
    slope = safe_divide(np.diff(y, axis=1), np.diff(x, axis=1), otherwise=0)
    area: Floats = (width * (y[:, 1:] - slope * width / 2)).sum(axis=1)
    return area
