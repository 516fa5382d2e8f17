"""The ROC curve of a model, with a band."""

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.core.intervals import wilson
from diagcli.core.normal import critical_z
from diagcli.table import Table
from diagcli.validation.auc_inference import LEVEL, with_learning
from diagcli.validation.predictions import Predictions

SPECIFICITIES = np.arange(101) / 100


def sensitivity_at(specificities: Floats, margin: Floats, labels: Ints, weights: Floats) -> Floats:
    """The highest sensitivity of any cut that is at least so specific. A refused sample is wrong at every cut."""
    cuts = np.unique(margin[margin == margin])
    place = np.searchsorted(cuts, margin)  # NaN goes past the last
    controls, cases = (np.bincount(place, weights * (labels == label), len(cuts) + 1) for label in (0, 1))
    specificity = np.r_[0, controls[:-1].cumsum() / controls.sum(), np.inf]
    sensitivity = np.r_[cases[:-1].sum(), cases[:-1].sum() - cases[:-1].cumsum(), 0] / cases.sum()
    reached: Floats = sensitivity[np.searchsorted(specificity, specificities - 1e-9)]
    return np.clip(reached, 0, 1)


def roc_table(found: Predictions) -> Table:
    """The mean of the curves of each pass through the samples. A fold alone has too few controls to draw one from.

    The band is pointwise. It joins the uncertainty of the sensitivity at a cut with that of where the cut lies.
    """
    controls, cases = found.rate_counts
    if not found.effective_counts.all():
        return {"specificity": [], "sensitivity": [], "sensitivity_low": [], "sensitivity_high": []}
    slack = np.nan_to_num(critical_z(LEVEL) * np.sqrt(SPECIFICITIES * (1 - SPECIFICITIES) / controls))
    stricter = np.where(SPECIFICITIES + slack >= 1, 2, SPECIFICITIES + slack)  # no cut is surely that specific
    asked = np.stack([SPECIFICITIES, stricter, SPECIFICITIES - slack])
    passes = np.array_split(np.arange(len(found.rows)), max(1, len(found.rows) // len(np.unique(found.rows))))
    curves = [
        sensitivity_at(asked, found.margin[each], found.labels[each], found.weights[each])
        for each in passes
        if np.bincount(found.labels[each], found.weights[each], 2).all()
    ]
    sensitivity, at_stricter, at_looser = np.mean(curves, axis=0)
    low, high = wilson(sensitivity, cases, LEVEL)
    return {
        "specificity": SPECIFICITIES,
        "sensitivity": sensitivity,
        "sensitivity_low": np.maximum(sensitivity - np.hypot(sensitivity - low, sensitivity - at_stricter), 0),
        "sensitivity_high": with_learning(
            np.minimum(sensitivity + np.hypot(high - sensitivity, at_looser - sensitivity), 1), found
        ),
    }
