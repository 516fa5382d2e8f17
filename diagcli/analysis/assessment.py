"""The tables that say how good a model is, alike for validation, `--test` and `evaluate`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Mask, safe_divide
from diagcli.dataset import Dataset
from diagcli.report import Makers
from diagcli.table import Row, Table, concatenate, from_rows, led_by, with_interval
from diagcli.validation.auc import class_pairs
from diagcli.validation.auc_inference import auc_difference, auc_estimate, auc_placements
from diagcli.validation.curves import roc_table
from diagcli.validation.predictions import Predictions
from diagcli.validation.rates import confusion, performance, rate_estimates, share_by_class
from diagcli.validation.risk import Risks, calibration_curve, calibration_row, decision_curve
from diagcli.variables import SampleVariable

VALIDATED, APPARENT, EXTERNAL, UNADJUSTED = "cross-validated", "apparent", "external", "unadjusted"
MOST_LEVELS = 6  # a number with more different values is split in thirds


@dataclass(frozen=True, eq=False)
class Assessed:
    method: str
    estimate: str
    predictions: Predictions
    covariates_alone: Predictions | None = None
    p_permutation: float | None = None


def performance_rows(
    each: Assessed, prevalence: tuple[float, ...], turning_points: tuple[float, float] | None
) -> list[Row]:
    """If batches were allowed for, the naive figure follows."""
    lower, upper = turning_points or (None, None)
    cuts = {"threshold": upper} | ({"threshold_negative": lower} if lower != upper else {})
    rows = [
        {"method": each.method, "estimate": each.estimate, **row, "p_permutation": each.p_permutation, **cuts}
        for row in performance(each.predictions, prevalence)
    ]
    return rows + [row for naive in unadjusted(each) for row in performance_rows(naive, prevalence, turning_points)]


def unadjusted(each: Assessed) -> list[Assessed]:
    if each.predictions.strata is None or each.estimate == APPARENT:
        return []
    estimate = UNADJUSTED if each.estimate == VALIDATED else f"{each.estimate}-{UNADJUSTED}"
    return [Assessed(each.method, estimate, replace(each.predictions, within_batches=False))]


def stacked(assessed: Sequence[Assessed], make: Callable[[Assessed], Table]) -> Table:
    tables = (led_by(make(each), method=each.method, estimate=each.estimate) for each in assessed)
    return concatenate([{"method": [], "estimate": []}] if not assessed else tables)


def confusion_table(assessed: Sequence[Assessed]) -> Table:
    with_naive = [shown for each in assessed for shown in (each, *unadjusted(each))]
    return stacked(with_naive, lambda each: confusion(each.predictions))


def risk_tables(
    assessed: Callable[[], Sequence[Assessed]], shares: Floats | None, make: Callable[[Risks], Table]
) -> Table:
    with_risks = [each for each in assessed() if each.predictions.probability is not None]
    return stacked(with_risks, lambda each: make(Risks.of(each.predictions, shares)))


def assessment_makers(assessed: Callable[[], Sequence[Assessed]], data: Dataset, shares: Floats | None) -> Makers:
    """The tables that follow `performance` and `confusion`, as far as they suit these classes and options."""
    makers: Makers = {}
    if len(data.classes) == 2:
        makers["roc"] = lambda: stacked(assessed(), lambda each: roc_table(each.predictions))
        makers["calibration"] = lambda: risk_tables(assessed, shares, lambda risks: from_rows([calibration_row(risks)]))
        makers["decision_curve"] = lambda: risk_tables(assessed, shares, decision_curve)
    else:
        makers["class_pairs"] = lambda: stacked(assessed(), lambda each: from_rows(class_pair_rows(each.predictions)))
    if data.roles.covariates:
        makers["added_value"] = lambda: stacked(assessed(), lambda each: from_rows([added_value(each)]))
    if data.roles.subgroups:
        makers["subgroups"] = lambda: stacked(assessed(), lambda each: from_rows(list(subgroup_rows(each.predictions))))
    return makers


def figure_makers(assessed: Callable[[], Sequence[Assessed]], shares: Floats | None) -> Makers:
    return {
        "sample_scores": lambda: stacked(assessed(), lambda each: sample_scores(each.predictions)),
        "calibration_curve": lambda: risk_tables(assessed, shares, calibration_curve),
    }


def sample_scores(found: Predictions) -> Table:
    """Each sample's margin, as the mean over the splits that tested it."""
    scored = found.where(found.margin == found.margin)
    rows = np.unique(scored.rows)
    mean = safe_divide(np.bincount(scored.rows, scored.margin), np.bincount(scored.rows))[rows]
    return {"label": [found.data.classes[label] for label in found.data.labels[rows].tolist()], "margin": mean}


def class_pair_rows(found: Predictions) -> list[Row]:
    rows = []
    for a, b in class_pairs(len(found.data.classes)):
        pair = found.where(np.isin(found.labels, (a, b)))
        pair = replace(pair, margin=pair.class_scores[:, b] - pair.class_scores[:, a])
        rows.append(
            {
                "class_a": found.data.classes[a],
                "class_b": found.data.classes[b],
                **with_interval("auc", auc_estimate(pair)),
            }
        )
    return rows


def added_value(each: Assessed) -> Row:
    """Among the samples that have every covariate. Where one is missing, a marker that follows it seems to add."""
    assert each.covariates_alone is not None
    data = each.predictions.data
    complete = np.all([data.variables[name].texts != "" for name in data.roles.covariates], axis=0)
    both, alone = (found.where(complete[found.rows]) for found in (each.predictions, each.covariates_alone))
    return (
        with_interval("auc_covariates", auc_estimate(alone))
        | with_interval("auc", auc_estimate(both))
        | auc_difference(both, alone)
    )


def brief_performance(found: Predictions, *, intervals: bool = True) -> Row:
    """For a part of the samples. One of cases alone, such as a stage, still has a sensitivity."""
    found = found if found.weights.any() else replace(found, within_batches=False)
    right = found.prediction == found.labels
    row: Row = {"n": len(np.unique(found.subjects))}
    row |= with_interval("auc", auc_estimate(found)) if intervals else {"auc": auc_placements(found)[0]}
    if len(found.data.classes) > 2:
        return row | {"accuracy": float(right.mean())}
    if not intervals:
        return row | dict(zip(("sensitivity", "specificity"), share_by_class(found, right)[::-1].tolist(), strict=True))
    specificity, sensitivity = rate_estimates(found, right)
    return row | with_interval("sensitivity", sensitivity) | with_interval("specificity", specificity)


def groups_of(variable: SampleVariable) -> Iterator[tuple[str, Mask]]:
    levels = [level for level in variable.levels if level]
    if variable.numbers is None or len(levels) <= MOST_LEVELS:
        yield from ((level, variable.texts == level) for level in levels)
    else:
        numbers = variable.numbers
        thirds = np.searchsorted(np.nanquantile(numbers, [1 / 3, 2 / 3]), numbers)
        for members in ((thirds == third) & (numbers == numbers) for third in range(3)):
            if members.any():
                yield f"{numbers[members].min():g} to {numbers[members].max():g}", members
    yield "(missing)", variable.texts == ""


def subgroup_rows(found: Predictions) -> Iterator[Row]:
    for name in found.data.roles.subgroups:
        for level, members in groups_of(found.data.variables[name]):
            if members[found.rows].any():
                part = replace(found.where(members[found.rows]), splits_count_alike=False)
                yield {"variable": name, "level": level, **brief_performance(part)}
