"""The one list of preprocessing steps, for models, ranking and `prepare` alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from diagcli.core.arrays import Ints
from diagcli.dataset import Dataset
from diagcli.findings import Finding
from diagcli.preprocess.measurements import Measurements, Purpose
from diagcli.preprocess.step import Names, Step
from diagcli.preprocess.steps.auto_transform import AutoTransform
from diagcli.preprocess.steps.centre import Centre
from diagcli.preprocess.steps.clip import Clip
from diagcli.preprocess.steps.correct import Correct
from diagcli.preprocess.steps.drop_sparse import DropSparse
from diagcli.preprocess.steps.impute import Impute
from diagcli.preprocess.steps.layout import Layout
from diagcli.preprocess.steps.limits import Limits
from diagcli.preprocess.steps.normalize import Normalize
from diagcli.preprocess.steps.qc_filter import QcFilter
from diagcli.preprocess.steps.range_check import RangeCheck
from diagcli.preprocess.steps.select import Select
from diagcli.preprocess.steps.transform import Transform
from diagcli.settings.preprocessing import Preprocessing

STEPS: list[type[Step]] = [
    Correct,
    Limits,
    Layout,
    QcFilter,
    Clip,
    Normalize,
    RangeCheck,
    DropSparse,
    Impute,
    Transform,
    AutoTransform,
    Centre,
]


@dataclass(frozen=True, eq=False)
class Pipeline:
    inputs: Names
    steps: tuple[Step, ...]

    @cached_property
    def names(self) -> list[Names]:
        """The markers before each step, and after the last."""
        names = [self.inputs]
        for step in self.steps:
            names.append(step.outputs(names[-1]))
        return names

    @property
    def markers(self) -> Names:
        return self.names[-1]

    @property
    def centring(self) -> Centre:
        """The last step of a model's pipeline."""
        last = self.steps[-1]
        assert isinstance(last, Centre)
        return last

    def apply(self, rows: Measurements) -> Measurements:
        for step in self.steps:
            rows = step.apply(rows)
        return rows

    def describe(self) -> list[str]:
        return [sentence for step in self.steps if (sentence := step.describe())]

    def findings(self, data: Dataset) -> list[Finding]:
        steps = zip(self.steps, self.names[:-1], strict=True)
        return [finding for step, markers in steps for finding in step.findings(data, markers)]

    def only(self, wanted: Names) -> "Pipeline":
        """For a model that uses just these markers."""
        kept: list[Step] = []
        for step, markers in zip(reversed(self.steps), reversed(self.names[:-1]), strict=True):
            narrowed, needed = step.only(markers, wanted)
            if (needed if narrowed is None else narrowed.outputs(needed)) != wanted:
                kept.append(Select(wanted))
            if narrowed is not None:
                kept.append(narrowed)
            wanted = needed
        return Pipeline(wanted, tuple(reversed(kept)))


def fit_steps(
    kinds: Sequence[type[Step]], rows: Measurements, settings: Preprocessing
) -> tuple[Pipeline, Measurements]:
    """The steps that have something to do, and the training rows after them."""
    inputs, steps = rows.markers, []
    for kind in kinds:
        if (step := kind.fit(rows, settings)) is not None:
            steps.append(step)
            rows = step.apply(rows)
    return Pipeline(inputs, tuple(steps)), rows


def fit_table(data: Dataset, settings: Preprocessing, purpose: Purpose) -> tuple[Pipeline, Measurements]:
    return fit_steps(STEPS, Measurements.of(data, purpose), settings)


class FoldPreprocessor:
    """One platform's table, from which each fold learns its own preprocessing."""

    def __init__(self, data: Dataset, settings: Preprocessing) -> None:
        shared = list(takewhile(lambda kind: not kind.learns_from_samples, STEPS))
        everyone = np.arange(len(data.samples))[None]
        table = Measurements(
            data,
            everyone,
            "fold",
            data.markers,
            data.values[None],
            bounds=None if data.bounds is None else data.bounds[None],
        )
        for kind in shared:
            if (step := kind.fit(table, settings)) is not None:
                table = step.apply(table.with_values(table.values.copy()))
        self.table = replace(table, complete=bool(np.isfinite(table.values).all()))
        self._kinds, self._settings = STEPS[len(shared) :], settings

    def learn(self, train: Ints, test: Ints) -> tuple[Centre, Measurements, Measurements]:
        """For folds x samples of rows: the last step, and the training and test rows after all of them."""
        pipeline, training = fit_steps(self._kinds, self.table.folds(train, "fold"), self._settings)
        return pipeline.centring, training, pipeline.apply(self.table.folds(test, "new"))
