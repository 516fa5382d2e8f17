"""From a model's calls to a row of `performance`, and the `confusion` table."""

import numpy as np

from diagcli.core.arrays import Floats, Mask, safe_divide
from diagcli.core.intervals import mean_interval, ratio_interval, wilson
from diagcli.methods.protocol import NO_CALL
from diagcli.model.saved import INDETERMINATE, class_shares
from diagcli.table import Row, Table, from_rows, with_interval
from diagcli.validation.auc_inference import LEVEL, UNKNOWN, Estimate, auc_estimate, with_learning
from diagcli.validation.predictions import Predictions

RATES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")


def share_by_class(found: Predictions, calls: Mask) -> Floats:
    """The share of each class among whose samples these calls are; NaN for a class with no sample."""
    count = len(found.data.classes)
    return safe_divide(
        np.bincount(found.labels, found.weights * calls, count), np.bincount(found.labels, found.weights, count)
    )


def rate_estimates(found: Predictions, calls: Mask) -> list[Estimate]:
    """Of calls that a model gets better at as it learns."""
    rates = share_by_class(found, calls)
    low, high = wilson(rates, found.rate_counts, LEVEL)
    high = with_learning(high, found)
    return list(zip(rates.tolist(), low.tolist(), high.tolist(), strict=True))


def balanced_estimate(found: Predictions, rates: list[Estimate]) -> Estimate:
    """Near 100%, the classes' intervals combine into too short a one, so it reaches at least as far as Wilson's."""
    by_class, low, high = np.transpose(rates)
    worth = safe_divide(len(rates) ** 2, safe_divide(1, found.rate_counts).sum())
    (low, high), (least, most) = mean_interval(by_class, low, high), wilson(by_class.mean(), worth, LEVEL)
    return float(by_class.mean()), float(np.minimum(low, least)), float(np.maximum(high, with_learning(most, found)))


def performance(found: Predictions, prevalence: tuple[float, ...]) -> list[Row]:
    """A row for each stated prevalence, or one for the sample's own."""
    labels, classes = found.labels, found.data.classes
    right, subjects = found.prediction == labels, len(np.unique(found.subjects))
    rates = rate_estimates(found, right)
    accuracy = safe_divide(found.weights @ right, found.weights.sum())
    worth = found.rate_counts.sum() * min(subjects / found.effective_counts.sum(), 1) if found.weights.any() else np.nan
    least, most = wilson(accuracy, worth, LEVEL)
    estimates: dict[str, Estimate] = {
        "auc": auc_estimate(found),
        "accuracy": (float(accuracy), float(least), float(with_learning(most, found))),
        "balanced_accuracy": balanced_estimate(found, rates),
    }
    uncalled = float(np.mean(found.prediction == NO_CALL) * len(np.unique(found.rows)))
    rows = []
    for shares in class_shares(prevalence, classes) or [np.bincount(labels, minlength=len(classes)) / len(labels)]:
        if len(classes) == 2:
            specificity, sensitivity = rates
            false_positive, false_negative = map(complement, rate_estimates(found, found.prediction != 1 - labels))
            estimates |= {"sensitivity": sensitivity, "specificity": specificity}
            estimates |= predictive_values((sensitivity, false_positive), (false_negative, specificity), shares[1])
        row: Row = {"n": subjects, INDETERMINATE: whole_if_possible(uncalled)}
        for name in ("auc", *RATES):
            row |= with_interval(name, estimates.get(name, UNKNOWN))
        rows.append(row | {"prevalence": float(shares[1]) if len(classes) == 2 else None})
    return rows


def complement(rate: Estimate) -> Estimate:
    return 1 - rate[0], 1 - rate[2], 1 - rate[1]


def whole_if_possible(count: float) -> float:
    return round(count) if abs(count - round(count)) < 1e-9 else count


def predictive_values(
    called_case: tuple[Estimate, Estimate], called_control: tuple[Estimate, Estimate], prevalence: float
) -> dict[str, Estimate]:
    """What each call means, from how often cases and controls get it; an indeterminate sample gets neither."""

    def likelihood_ratio(cases: Estimate, controls: Estimate) -> Estimate:
        if np.isnan(cases[0] + controls[0]) or cases[0] == controls[0] == 0:
            return np.nan, np.nan, np.nan
        low, high = (np.nan, np.nan) if np.isnan(cases[1]) else ratio_interval(cases, controls)
        return float(safe_divide(cases[0], controls[0], otherwise=np.inf)), low, high

    def chance_of_disease(likelihood: Estimate) -> Estimate:
        odds = [value * float(safe_divide(prevalence, 1 - prevalence)) for value in likelihood]
        point, low, high = (1.0 if each == np.inf else each / (1 + each) for each in odds)
        return point, low, high

    positive, negative = likelihood_ratio(*called_case), likelihood_ratio(*called_control)
    return {
        "ppv": chance_of_disease(positive),
        "npv": complement(chance_of_disease(negative)),
        "lr_positive": positive,
        "lr_negative": negative,
    }


def confusion(found: Predictions) -> Table:
    """Counts are per pass through the samples, so repeated folds can give fractions."""
    classes = found.data.classes
    calls = [*enumerate(classes), *([(NO_CALL, INDETERMINATE)] if (found.prediction == NO_CALL).any() else [])]
    rates = {call: share_by_class(found, found.prediction == call) for call, _ in calls}
    rows = []
    for label, name in enumerate(classes):
        size = len(np.unique(found.rows[found.labels == label]))
        for call, called in calls:
            rate = float(rates[call][label])
            rows.append(
                {
                    "label": name,
                    "prediction": called,
                    "count": whole_if_possible(float(np.nan_to_num(rate)) * size),
                    "rate": rate,
                }
            )
    return from_rows(rows)
