"""`sample-size`: how many subjects a validation study needs for intervals of a given width."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from statistics import NormalDist

import numpy as np

from diagcli.analysis.new_samples import chance_warning, honest_performance
from diagcli.core.intervals import Interval, auc_interval, wilson
from diagcli.core.normal import normal_cdf
from diagcli.dataset import Dataset
from diagcli.errors import DiagError
from diagcli.model.saved import Model
from diagcli.report import Report
from diagcli.settings.declare import require
from diagcli.settings.sample_size import SampleSize
from diagcli.table import Row, from_rows
from diagcli.validation.auc_inference import LEVEL

MOST_SUBJECTS = 10**15


def fewest(interval_with: Callable[[int], Interval], width: float) -> int:
    def narrow_enough(count: int) -> bool:
        low, high = interval_with(count)
        return bool(high - low <= width)

    return bisect_left(range(MOST_SUBJECTS), True, lo=2, key=narrow_enough)


def placement_variance(auc: float) -> float:
    """If scores are normal in both classes, with one spread."""
    gap = math.sqrt(2) * NormalDist().inv_cdf(min(auc, 1 - 1e-12))
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return max(float(np.square(normal_cdf(nodes + gap)) @ weights / weights.sum()) - auc**2, 0)


def for_rate(measure: str, rate: float, prevalence: float, width: float) -> Row:
    needed = fewest(lambda count: wilson(np.array(rate), float(count), LEVEL), width)
    share = prevalence if measure == "sensitivity" else 1 - prevalence
    total = math.ceil(needed / share - 1e-9)
    cases = needed if measure == "sensitivity" else total - needed
    return {"measure": measure, "value": rate, "cases": cases, "controls": total - cases, "total": total}


def for_auc(auc: float, prevalence: float, width: float) -> Row:
    variance = placement_variance(auc)

    def interval_with(total: int) -> Interval:
        counts = np.maximum(total * np.array([[1 - prevalence, prevalence]]), 1)
        return auc_interval(np.array([auc]), np.sqrt((variance / counts).sum(axis=1)), counts, LEVEL)

    total = fewest(interval_with, width)
    cases = math.ceil(total * prevalence - 1e-9)
    controls = max(total - cases, 1)
    return {"measure": "auc", "value": auc, "cases": cases, "controls": controls, "total": cases + controls}


def filled_from(model: Model, settings: SampleSize) -> SampleSize:
    known = honest_performance(model)
    if len(model.classes) != 2:
        raise DiagError(
            "the model has more than two classes; give the --sensitivity, --specificity or --auc of one pair without it"
        )
    if not known:
        raise DiagError("the model was not validated; build it again without --folds 0, or give the figures without it")
    own = {name: known[name] or None for name in ("sensitivity", "specificity", "auc")} | {
        "prevalence": float(model.shares[1])
    }
    return replace(settings, **{name: value for name, value in own.items() if asdict(settings)[name] is None})  # type: ignore[arg-type]


def sample_size(settings: SampleSize, model: Model | None) -> Report:
    settings = settings if model is None else filled_from(model, settings)
    prevalence, width = settings.prevalence, settings.width
    rates = {"sensitivity": settings.sensitivity, "specificity": settings.specificity}
    require(any((*rates.values(), settings.auc)), "give a model, or any of --sensitivity, --specificity and --auc")
    require(prevalence is not None, "give --prevalence: the share of cases among those whom you will enrol")
    assert prevalence is not None
    rows = [for_rate(measure, rate, prevalence, width) for measure, rate in rates.items() if rate]
    rows += [for_auc(settings.auc, prevalence, width)] if settings.auc else []
    largest = max(rows, key=lambda row: row["total"])
    answer = (
        f"For 95% intervals no wider than {width:g}, enrol {largest['total']:,} subjects, of whom "
        f"{largest['cases']:,} are expected to be cases. The {largest['measure'].replace('auc', 'AUC')} needs the "
        "most."
    )
    nobody = Dataset((), (), np.empty((0, 0)), np.empty(0, dtype=np.intp), source="sample-size")
    return Report(
        nobody,
        {"sizes": lambda: from_rows(rows)},
        answer=lambda: [answer],
        checks=[partial(chance_warning, model)] if model else [],
        settings=asdict(settings),
    )
