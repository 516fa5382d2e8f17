"""A finished model meeting new samples: its calls, and what the user must know about them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from diagcli.core.arrays import Floats, Mask, median
from diagcli.core.intervals import logit
from diagcli.core.stacked import single
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import counted, listing
from diagcli.findings import Finding, note, warning
from diagcli.methods.protocol import NO_CALL
from diagcli.model.classifier import calls_from_covariates
from diagcli.model.saved import INDETERMINATE, Diagnoses, Model, call_names, stated_shares
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.pipeline import Pipeline
from diagcli.preprocess.steps.auto_transform import AutoTransform
from diagcli.preprocess.steps.centre import Centre
from diagcli.preprocess.steps.limits import Limits
from diagcli.preprocess.steps.transform import Transform
from diagcli.table import Table, led_by
from diagcli.validation.predictions import Predictions
from diagcli.variables import encode

FEWEST_FOR_A_PREVALENCE = 10


@dataclass(frozen=True, eq=False)
class Diagnosed:
    model: Model
    data: Dataset
    found: Diagnoses
    shares: Floats | None  # from --prevalence

    @staticmethod
    def of(model: Model, data: Dataset, prevalence: tuple[float, ...]) -> "Diagnosed":
        shares = stated_shares(prevalence, model.classes)
        return Diagnosed(model, data, model.predict(data, shares), shares)

    def predictions(self, kept: Mask) -> Predictions:
        """Of the labelled samples among those that are `kept`."""
        every = Predictions.of_one_model(self.data, self.found.calls, self.found.refused, self.found.probability)
        return every.where(kept[every.rows])

    def covariates_alone(self, kept: Mask) -> Predictions | None:
        if self.model.covariates_alone is None:
            return None
        covariates = encode(self.model.covariates, self.data.variables, len(self.data.samples))
        every = Predictions.of_one_model(self.data, calls_from_covariates(self.model.covariates_alone, covariates))
        return every.where(kept[every.rows])

    def calls(self) -> Table:
        found, calls = self.found, self.found.calls
        numbers = calls.details | ({} if found.probability is None else {"probability": found.probability})
        if found.probabilities is not None and len(self.model.classes) > 2:
            numbers |= {
                f"probability_{name}": each
                for name, each in zip(self.model.classes, found.probabilities.T, strict=True)
            }
        table: Table = {
            "sample": self.data.samples,
            "prediction": call_names(calls.prediction, self.model.classes),
            "score": np.where(found.refused, np.nan, calls.score),
            "flag": found.flag,
            **{name: np.where(found.refused, np.nan, column) for name, column in numbers.items()},
        }
        labels: Table = {"label": self.data.label_names()} if (self.data.labels != UNLABELLED).any() else {}
        return led_by(table | labels, method=self.model.method)

    def measured_before(self, *kinds: type) -> Measurements:
        """The new samples, preprocessed up to the first step of these kinds."""
        before = tuple(takewhile(lambda step: not isinstance(step, kinds), self.model.pipeline.steps))
        return Pipeline(self.model.inputs, before).apply(Measurements.of(self.data, "new", self.model.inputs))

    def values(self) -> Table:
        """As a panel's equation takes them: corrected, normalised and imputed, but not yet clipped or logged."""
        measured = self.measured_before(AutoTransform, Transform, Centre)
        table: Table = {
            "sample": np.repeat(np.array(self.data.samples, dtype=object), len(measured.markers)),
            "marker": list(measured.markers) * len(self.data.samples),
            "value": measured.values[0].ravel(),
        }
        return led_by(table, method=self.model.method)

    def shift(self) -> Table:
        """In the table's own units, after any correction by QCs."""
        limits = next(step for step in self.model.pipeline.steps if isinstance(step, Limits))
        measured = self.measured_before(Limits)
        values, shifted = np.where(np.isfinite(measured.values[0]), measured.values[0], np.nan), set(self.found.shifted)
        table: Table = {
            "marker": measured.markers,
            "median": median(values, axis=0),
            "training_min": single(limits.least),
            "training_max": single(limits.above),
            "missing": np.isnan(measured.values[0]).mean(axis=0),
            "shifted": [name in shifted for name in measured.markers],
        }
        return led_by(table, method=self.model.method)

    def findings(self) -> Iterator[Finding]:
        model, data, found = self.model, self.data, self.found
        yield from chance_warning(model)
        yield from model.pipeline.findings(data)
        if found.shifted:
            yield warning(
                f"{listing(found.shifted)} shifted across the whole cohort, away from the training samples; check the "
                "units and the assay (--show shift)"
            )
        empty = np.flatnonzero(np.isnan(data.columns(model.inputs)).all(axis=0)).tolist()
        if empty:
            yield warning(
                f"no sample has a value for {listing(model.inputs[column] for column in empty)}, which the model reads"
            )
        if uncalled := [data.samples[row] for row in np.flatnonzero(found.calls.prediction == NO_CALL)]:
            yield warning(
                f"{model.method} makes no call for {counted(len(uncalled), 'sample')} ({listing(uncalled, 5)}); see "
                "`flag`"
            )
        if found.probabilities is not None and self.shares is None:
            shares = ", ".join(f"{name} {share:.1%}" for name, share in zip(model.classes, model.shares, strict=True))
            yield note(f"probability assumes {shares}; give --prevalence for another population")
            yield from self.another_prevalence()

    def another_prevalence(self) -> Iterator[Finding]:
        sizes = self.data.class_sizes
        if len(sizes) == 2 and sizes.min() >= FEWEST_FOR_A_PREVALENCE:
            own, assumed = sizes[1] / sizes.sum(), self.model.shares[1]
            if abs(logit(own) - logit(assumed)) > math.log(2):
                yield warning(
                    f"this cohort has {own:.0%} of {self.model.classes[1]} and the risks assume {assumed:.0%}, which "
                    f"alone spoils their calibration; --prevalence {own:.2g} allows for it"
                )

    def tally(self) -> str:
        model = self.model
        counts = np.bincount(self.found.calls.prediction % (len(model.classes) + 1), minlength=len(model.classes) + 1)
        said = ", ".join(
            f"{count} {name}" for name, count in zip((*model.classes, INDETERMINATE), counts, strict=True) if count
        )
        if imputed := sum("imputed: " in flag for flag in self.found.flag if flag):
            said += f"; a missing value was filled in for {imputed:,} of them"
        known = honest_performance(model)
        if known.get("accuracy") is None:
            return f"{model.method} calls {said}."
        record = f"it was right for {known['accuracy']:.0%}"
        if len(model.classes) == 2:
            record = (
                f"it found {known['sensitivity']:.0%} of the {model.classes[1]} group and cleared "
                f"{known['specificity']:.0%} of the {model.classes[0]} group"
            )
        return f"{model.method} calls {said}. In its validation on {known['n']} subjects, {record}."


def honest_performance(model: Model) -> dict[str, float]:
    """A winner's own figure is flattered by its winning, so its record also has that of choosing in each fold."""
    known = dict(model.performance or {})
    return dict(known.get("auto", known))


def chance_warning(model: Model) -> Iterator[Finding]:
    if (lowest := honest_performance(model).get("auc_low")) is not None and lowest <= 0.5:
        yield warning(f"the {model.method} model was not clearly better than chance in its validation")


def seen_in_training(model: Model, data: Dataset) -> Mask:
    if model.fingerprints is not None:
        return model.fingerprints.seen(data, model.inputs)
    # A version 1 file knows only the hash of the training file.
    same = data.sha256 == model.input_sha256 and data.class_sizes.tolist() == list(model.class_sizes)
    return np.full(len(data.samples), same)
