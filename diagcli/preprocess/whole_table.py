"""Preprocessing a table as a whole, for the commands that fit no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Finding, warning
from diagcli.preprocess.measurements import Doubt, Measurements
from diagcli.preprocess.pipeline import Pipeline, fit_table
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True, eq=False)
class RankingTable:
    """Samples x markers, neither filled nor scaled."""

    data: Dataset  # with stand-ins for limit words
    pipeline: Pipeline
    rankable: Floats  # cells beyond a limit are tied with each other and with nothing else
    untransformed: Floats
    undetected: Ints | None  # -1 where a cell was below a limit


def for_ranking(data: Dataset, settings: Preprocessing) -> RankingTable:
    pipeline, done = fit_table(data, settings, "ranking")
    values = done.values[0]
    beyond = None if done.beyond is None else done.beyond[0]
    return RankingTable(
        data=as_dataset(done, pipeline),
        pipeline=pipeline,
        rankable=values if beyond is None else beyond_the_rest(values, beyond),
        untransformed=values if done.untransformed is None else done.untransformed[0],
        undetected=beyond,
    )


def beyond_the_rest(numbers: Floats, beyond: Ints) -> Floats:
    below, above = (beyond < 0) & (numbers == numbers), (beyond > 0) & (numbers == numbers)
    rest = np.where(below | above, np.nan, numbers)
    least, most = np.nan_to_num(np.fmin.reduce(rest)), np.nan_to_num(np.fmax.reduce(rest))
    # A step this small moves no cut-off that anyone reads, and still leaves room for a midpoint.
    step = 1e-9 * np.maximum(np.maximum(np.abs(least), np.abs(most)), 1e-290)
    low = np.fmin(np.fmin.reduce(np.where(below, numbers, np.nan)), least - step)
    return np.where(below, low, np.where(above, most + step, numbers))


def as_dataset(done: Measurements, pipeline: Pipeline) -> Dataset:
    findings = (*done.data.findings, *pipeline.findings(done.data), *empty_limits(done.doubts))
    return replace(done.data, markers=done.markers, values=done.values[0], bounds=None, findings=findings)


def empty_limits(doubts: Sequence[Doubt]) -> list[Finding]:
    """A warning about cells such as >5 in a marker whose values are all near 20."""
    count = sum(int(cells.sum()) for _, cells in doubts)
    markers = [names[column] for names, cells in doubts for column in np.flatnonzero(cells.any(axis=(0, 1)))]
    message = (
        f"took {counted(count, 'cell')} of {listing(markers, 5)} for missing: a limit amid the measured values says "
        "nothing"
    )
    return [warning(message)] if count else []


def as_asked(data: Dataset, settings: Preprocessing) -> Dataset:
    """Only the steps that `settings` names. With none at all, limit words stay what they are."""
    if settings == Preprocessing():
        return data
    pipeline, done = fit_table(data, settings, "prepare")
    if done.dropped is not None:
        if done.dropped.all():
            raise DiagError("every marker is too sparse or constant; raise --max-missing, or drop --scale")
        done = done.columns(np.flatnonzero(~done.dropped))
    return as_dataset(done, pipeline)
