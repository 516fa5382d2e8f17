"""A finished model, and its diagnoses of new samples."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, median, safe_divide, take_along
from diagcli.core.stacked import arrays_of, single
from diagcli.dataset import CellCodes, Dataset
from diagcli.errors import DiagError, listing
from diagcli.methods.protocol import NO_CALL, Calls, Rule
from diagcli.model.calibration import Calibration, posterior
from diagcli.model.classifier import NewSamples, Stages, Verdicts, classify
from diagcli.model.fingerprints import Fingerprints
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.pipeline import Pipeline
from diagcli.preprocess.step import OUT_OF_RANGE_SDS, OUTLIER_SDS
from diagcli.variables import Covariate, encode

INDETERMINATE = "indeterminate"
OUTLIER_SHARE = 0.01  # of the markers; among thousands, a few are always far out
MOST_NAMED = 3
SMALLEST_COHORT = 4


@dataclass(frozen=True)
class Diagnoses:
    """One entry per sample."""

    calls: Calls
    refused: Mask  # the sample itself is unfit, so its score means nothing
    probabilities: Floats | None  # samples x classes
    flag: list[str | None]
    shifted: list[str]  # the markers that lie away from the training samples' in the cohort as a whole

    @property
    def probability(self) -> Floats | None:
        """Of the positive class or, with more than two, of the predicted one."""
        if self.probabilities is None:
            return None
        if self.probabilities.shape[1] == 2:
            return self.probabilities[:, 1]
        return np.where(self.calls.prediction == NO_CALL, np.nan, take_along(self.probabilities, self.calls.prediction))


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    label_column: str | None
    pipeline: Pipeline
    rule: Rule
    stages: Stages
    settings: Mapping[str, Any]
    input_sha256: str
    covariates: tuple[Covariate, ...] = ()
    covariates_alone: Calibration | None = None  # to measure what the markers add
    cell_codes: CellCodes = CellCodes()
    fingerprints: Fingerprints | None = None
    performance: Mapping[str, Any] | None = None
    prevalence: tuple[float, ...] = ()  # the class shares behind `probability`; the training set's if empty

    @property
    def inputs(self) -> tuple[str, ...]:
        """The marker columns that a new sample needs."""
        return self.pipeline.inputs

    @property
    def holds_samples(self) -> bool:
        return any("rows" in axes for _, axes in arrays_of(self.rule).values())

    @property
    def shares(self) -> Floats:
        return np.array(self.prevalence) if self.prevalence else np.divide(self.class_sizes, sum(self.class_sizes))

    def turning_points(self, shares: Floats) -> tuple[float, float] | None:
        """None if the call is no cut."""
        by_cut = self.stages.has_covariates or self.stages.threshold or not self.holds_samples
        return self.stages.turning_points(shares) if by_cut else None

    def predict(self, data: Dataset, shares: Floats | None = None) -> Diagnoses:
        shares = self.shares if shares is None else shares
        measured = self.pipeline.apply(Measurements.of(data, "new", self.inputs))
        covariates = encode(self.covariates, data.variables, len(data.samples))
        new = NewSamples.of(measured, self.pipeline.centring, covariates[None])
        stages = replace(self.stages, threshold=self.stages.threshold and self.stages.threshold.at(shares))
        verdicts = classify(self.rule, stages, new, detailed=True)
        probabilities = None
        if stages.calibration is not None:
            likelihoods = stages.calibration.log_likelihoods(verdicts.rule_margins, new.covariates)
            probabilities = posterior(single(likelihoods), shares)
        return Diagnoses(
            verdicts.calls.single(),
            single(verdicts.refused),
            probabilities,
            self.flags(data, new, verdicts),
            shifted_markers(new),
        )

    def flags(self, data: Dataset, new: NewSamples, verdicts: Verdicts) -> list[str | None]:
        """Why each sample got no call, or what is doubtful about the one that it got."""
        terms = [covariate.name for covariate in self.covariates for _ in covariate.terms]
        doubts = [(names, cells[0]) for names, cells in new.measured.doubts] + [
            (tuple(terms), single(verdicts.wild_covariates))
        ]
        empty = [(self.inputs, np.isnan(data.columns(self.inputs))), (tuple(terms), np.isnan(new.covariates[0]))]
        if new.measured.missing is not None:
            empty.append((self.pipeline.markers, new.measured.missing[0]))
        refused, uncalled = single(verdicts.refused), single(verdicts.calls.prediction) == NO_CALL
        sparse = single(new.mostly(self.rule.used, new.measured.missing))
        distance = np.abs(safe_divide(new.rows.centred, new.rows.sd, 0)[0])
        far = (np.square(distance).mean(axis=1) > OUTLIER_SDS**2) | (distance.max(axis=1) > OUT_OF_RANGE_SDS)
        if (unusual := new.measured.unusual) is not None:
            distance = np.where(unusual[0], np.maximum(distance, OUTLIER_SDS + 1), distance)
            far |= unusual[0].mean(axis=1) > OUTLIER_SHARE
        flags: list[str | None] = [None] * len(refused)
        notable = np.logical_or.reduce([uncalled, far, *(cells.any(axis=1) for _, cells in (*doubts, *empty))])
        for row in np.flatnonzero(notable).tolist():
            strange = names_in_row(doubts, row)
            imputed = [] if refused[row] else [name for name in names_in_row(empty, row) if name not in strange]
            if far[row] and not strange:
                farthest = np.argsort(-distance[row], kind="stable")[: np.count_nonzero(distance[row] > OUTLIER_SDS)]
                strange = [self.pipeline.markers[column] for column in farthest.tolist()]
            wrong = "out of range: check the units of" if refused[row] else "outlier:"
            reasons = [
                "too many missing markers" if refused[row] and (sparse[row] or not strange) else "",
                verdicts.calls.why_not if uncalled[row] and not refused[row] else "",
                f"{wrong} {listing(strange, MOST_NAMED)}" if strange else "",
                f"imputed: {listing(imputed, MOST_NAMED)}" if imputed else "",
            ]
            flags[row] = "; ".join(filter(None, reasons))
        return flags


def shifted_markers(new: NewSamples) -> list[str]:
    count = new.rows.centred.shape[1]
    if count < SMALLEST_COHORT:
        return []
    # Cases alone can lie two SDs from the mean, and the median of a few samples varies. --transform auto clips at
    # three.
    reach = min(2 + 3 / count**0.5, 2.9)
    away = np.abs(safe_divide(median(new.rows.centred[0], axis=0), single(new.rows.sd), 0)) > reach
    marked = [
        (new.measured.markers, away),
        *((names, cells[0].mean(axis=0) > 0.5) for names, cells in new.measured.doubts),
    ]
    return names_in_row([(names, flags[None]) for names, flags in marked], 0)


def names_in_row(marked: list[tuple[tuple[str, ...], Mask]], row: int) -> list[str]:
    return list(
        dict.fromkeys(names[column] for names, cells in marked for column in np.flatnonzero(cells[row]).tolist())
    )


def call_names(prediction: Ints, classes: tuple[str, ...]) -> list[str]:
    return [INDETERMINATE if call == NO_CALL else classes[call] for call in prediction.tolist()]


def class_shares(prevalence: tuple[float, ...], classes: tuple[str, ...]) -> list[Floats]:
    """The populations that --prevalence describes: a share for every class or, with two, prevalences of the disease."""
    if len(prevalence) == len(classes) and abs(sum(prevalence) - 1) < 1e-6:
        return [np.array(prevalence)]
    if prevalence and len(classes) != 2:
        raise DiagError(f"--prevalence needs {len(classes)} shares that add up to 1, in the order {', '.join(classes)}")
    return [np.array([1 - share, share]) for share in prevalence]


def stated_shares(prevalence: tuple[float, ...], classes: tuple[str, ...]) -> Floats | None:
    """The population that probabilities refer to, if --prevalence gives one."""
    return next(iter(class_shares(prevalence, classes)), None)
