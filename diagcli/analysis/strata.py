"""Which samples may be compared with each other, if batches or the order of the run track the class."""

import math
import re
from dataclasses import replace

import numpy as np

from diagcli.analysis.baseline import one_row_each
from diagcli.core.arrays import Floats, Ints
from diagcli.core.association import determines, independence_p, kruskal_wallis_p, stratified_independence_p
from diagcli.core.roc.ranks import ranks_below
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.preprocess.run import batch_column, texts_of
from diagcli.variables import SampleVariable

SIGNIFICANCE = 0.05
# Each further grouping costs many pairs of samples, and each is another chance of a false alarm.
FURTHER_SIGNIFICANCE = 0.01
SMALLEST_STRETCH = 6  # drift within a stretch still passes for disease, so stretches are short
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")


def batch_p(name: str, data: Dataset) -> float:
    """Whether the classes are spread unevenly over it. The samples that have no batch are one more."""
    rows = one_row_each(data)
    return independence_p(data.variables[name].codes[rows], data.labels[rows])


def times_of(variable: SampleVariable) -> Floats | None:
    if variable.numbers is not None:
        return variable.numbers
    dated = all(ISO_DATE.fullmatch(level) for level in variable.levels if level)
    return np.where(variable.texts == "", np.nan, variable.codes) if dated else None


def places_in_run(name: str | None, data: Dataset) -> tuple[Floats, Ints]:
    """From 0 for the first sample of a batch to 1 for the last, or NaN; and each sample's stretch of the run."""
    times = times_of(data.variables[name]) if name else None
    batches = texts_of(data, batch_column(data) if name == data.roles.order else None)
    places, stretches = np.full(len(batches), np.nan), np.zeros(len(batches), dtype=np.intp)
    size = max(SMALLEST_STRETCH, math.sqrt(len(batches)) / 2)
    for batch in sorted(set(batches.tolist())):
        if times is not None and (own := (batches == batch) & (times == times)).any():
            places[own] = (ranks_below(times[own]) + 0.5) / own.sum()
            stretches[own] = stretches.max() + 1 + (places[own] * max(round(own.sum() / size), 2)).astype(np.intp)
    return places, stretches


def run_order_p(name: str, data: Dataset) -> float:
    """A class may have been run early, or in the middle."""
    places, rows = places_in_run(name, data)[0], one_row_each(data)
    rows = rows[np.isfinite(places[rows])]
    quarters = (4 * places[rows]).astype(np.intp)
    return min(
        1, 2 * kruskal_wallis_p(places[rows], data.labels[rows]), 2 * independence_p(quarters, data.labels[rows])
    )


def stretch_of(name: str | None) -> str:
    return f"stretch of {name}"


def split_by(data: Dataset, name: str, codes: Ints) -> Dataset:
    crossed = codes if data.strata is None else data.strata * (codes.max() + 1) + codes
    return replace(data, strata=np.unique(crossed, return_inverse=True)[1], within=(*data.within, name))


def with_batches(data: Dataset) -> Dataset:
    """The batch is the column that tracks the class most. Another counts too, if it still does so within those."""
    roles = data.roles
    names = [roles.batch] if roles.batch and not roles.like_batch else roles.like_batch
    ranked = sorted((batch_p(name, data), name) for name in names)
    if not ranked or ranked[0][0] >= SIGNIFICANCE:
        return data
    first, rows = ranked[0][1], one_row_each(data)
    data = split_by(replace(data, roles=roles._replace(batch=first)), first, data.variables[first].codes)
    for _, name in ranked[1:]:
        assert data.strata is not None
        codes = data.variables[name].codes
        if stratified_independence_p(codes[rows], data.labels[rows], data.strata[rows]) < FURTHER_SIGNIFICANCE:
            data = split_by(data, name, codes)
    return data


def with_strata(data: Dataset) -> Dataset:
    if len(data.classes) < 2:
        return data
    data = with_batches(data)
    for name in filter(None, (data.roles.order, *data.roles.dates)):
        if run_order_p(name, data) < FURTHER_SIGNIFICANCE:
            return split_by(data, stretch_of(name), places_in_run(name, data)[1])
    return data


def is_confounded(data: Dataset) -> bool:
    """Whether no stratum holds two classes."""
    if data.strata is None:
        return False
    labelled = data.labels != UNLABELLED
    return determines(data.strata[labelled], data.labels[labelled])


def run_class_by_class(data: Dataset) -> bool:
    """Whether each class of each batch was run in one go, so that the classes meet only where one ends."""
    if stretch_of(data.roles.order) not in data.within:
        return False
    places, batches = places_in_run(data.roles.order, data)[0], texts_of(data, batch_column(data))
    for batch in set(batches.tolist()):
        own = (batches == batch) & (places == places) & (data.labels != UNLABELLED)
        labels = data.labels[own][np.argsort(places[own], kind="stable")]
        if np.count_nonzero(np.diff(labels)) >= max(len(set(labels.tolist())), 1):
            return False
    return True
