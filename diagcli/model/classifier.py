"""A rule with its calibration and threshold, and the guard that refuses a call for which there is no evidence.

Validation and `predict` both call through here, so what is validated is what is used.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Mask
from diagcli.core.intervals import expit, logit
from diagcli.core.stacked import joined, single
from diagcli.methods.protocol import NO_CALL, Calls, Rows, Rule
from diagcli.methods.rules import calls_of
from diagcli.model.calibration import Calibration, HeldOutScores, calibrate
from diagcli.model.threshold import Threshold, choose_threshold
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import OUT_OF_RANGE_SDS
from diagcli.preprocess.steps.centre import Centre
from diagcli.settings.validation import OperatingPoint

GREY_ZONE = "grey zone"


@dataclass(frozen=True)
class Stages:
    """What follows a rule. Both are learned from held-out scores."""

    calibration: Calibration | None = None
    threshold: Threshold | None = None

    @staticmethod
    def fit(held_out: HeldOutScores, point: OperatingPoint, shares: Floats) -> "Stages":
        calibration = calibrate(held_out)
        if not point.asked:
            return Stages(calibration)
        likelihoods = calibration.log_likelihoods(held_out.margins[None], held_out.covariates[None])
        log_ratio = np.diff(likelihoods[0, 0])[:, 0]  # of the true labelling
        return Stages(calibration, choose_threshold(point, log_ratio, held_out.member[0], shares))

    @staticmethod
    def stack(folds: Sequence["Stages"], labellings: slice) -> "Stages":
        """A threshold moves no AUC, so permutations go without; and without any stage, unless there are covariates."""
        calibrations = [each.calibration for each in folds if each.calibration]
        thresholds = [each.threshold for each in folds if each.threshold and labellings.start == 0]
        if not calibrations or calibrations[0].offsets.shape[1] < labellings.stop:
            return Stages()
        return Stages(joined(calibrations, labellings), joined(thresholds, labellings) if thresholds else None)

    @property
    def has_covariates(self) -> bool:
        return self.calibration is not None and self.calibration.covariate_means.shape[-1] > 0

    def turning_points(self, shares: Floats) -> tuple[float, float] | None:
        """For a two-class model: the probabilities up to which its call is negative, and above which it is positive."""
        if self.calibration is None or len(shares) != 2:
            return None
        if self.threshold is not None:
            cuts = np.array([single(self.threshold.at(shares).lower), single(self.threshold.at(shares).upper)])
        else:  # at even likelihoods, or at the rule's own cut
            cuts = np.zeros(2) if self.has_covariates else np.diff(single(self.calibration.offsets)).repeat(2)
        lower, upper = expit(cuts + logit(shares[1])).tolist()
        return lower, upper

    def decide(self, own: Calls, covariates: Floats) -> Calls:
        """The model's calls, from its rule's."""
        if self.calibration is None or not (self.has_covariates or self.threshold):
            return own
        likelihoods = self.calibration.log_likelihoods(own.margins, covariates)
        axes = (np.diff(likelihoods) if likelihoods.shape[-1] == 2 else likelihoods).mT
        calls = own
        if self.has_covariates:
            calls = replace(calls_of(axes, np.zeros(axes.shape[:2])), details=own.details)
        if self.threshold:
            calls = replace(calls, prediction=self.threshold.calls(axes[:, :, 0]), why_not=GREY_ZONE)
        return calls


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Rows that trained nothing, after preprocessing."""

    measured: Measurements
    centring: Centre
    as_given: Rows
    rows: Rows  # with the training mean in place of each doubtful value
    covariates: Floats  # folds x samples x terms

    @staticmethod
    def of(measured: Measurements, centring: Centre, covariates: Floats, guide: Rows | None = None) -> "NewSamples":
        as_given = rows = Rows(measured.values, centring.sd, guide)
        if measured.doubtful is not None:
            rows = Rows(np.where(measured.doubtful, 0, measured.values), centring.sd, guide)
        return NewSamples(measured, centring, as_given, rows, covariates)

    def mostly(self, used: Mask, *cells: Mask | None) -> Mask:
        """Folds x labellings x samples: where over half of the markers in use are among these cells."""
        given = [each for each in cells if each is not None and each.any()]
        if not given:
            return np.zeros((*used.shape[:2], self.rows.centred.shape[1]), dtype=bool)
        weight, marked = used.astype(np.float32), np.logical_or.reduce(given).astype(np.float32)
        over: Mask = weight @ marked.mT > weight.sum(axis=-1, keepdims=True) / 2
        return over

    def unfit(self, used: Mask) -> Mask:
        extreme = np.abs(self.as_given.centred) > OUT_OF_RANGE_SDS * self.rows.sd
        return self.mostly(used, self.measured.missing, self.measured.doubtful, extreme)


@dataclass(frozen=True)
class Verdicts:
    """Folds x labellings x samples."""

    calls: Calls  # with NO_CALL where refused
    rule_margins: Floats  # what the stages start from, with a further axis; NaN where refused
    refused: Mask  # the sample's score means nothing
    wild_covariates: Mask  # with a further axis of terms


def classify(rule: Rule, stages: Stages, new: NewSamples, *, probe: bool = True, detailed: bool = False) -> Verdicts:
    """A doubtful value is no evidence: the call and the probability are those of the training mean in its place.

    With `probe`, which needs a single labelling, the sample is refused if some plausible value could change the call.
    """
    own = rule.call(new.rows, detailed=detailed)
    calls, refused = stages.decide(own, new.covariates), new.unfit(rule.used)
    wild = np.zeros((*refused.shape, 0), dtype=bool)
    if stages.calibration is not None and stages.has_covariates:
        wild = stages.calibration.impossible(new.covariates)
        refused = refused | wild.any(axis=-1)
    if probe and new.measured.doubtful is not None:
        doubtful = new.measured.doubtful & rule.used & ~refused.mT
        if doubtful.any():
            calls, hinges = probed(rule, stages, new, calls, doubtful)
            refused = refused | hinges
    return Verdicts(
        calls=replace(calls, prediction=np.where(refused, NO_CALL, calls.prediction)),
        rule_margins=np.where(refused[..., None], np.nan, own.margins),
        refused=refused,
        wild_covariates=wild,
    )


def probed(rule: Rule, stages: Stages, new: NewSamples, calls: Calls, doubtful: Mask) -> tuple[Calls, Mask]:
    """The calls, with the score of the values as given wherever that tells the same; and which of them hinge on the
    `doubtful` cells, changing when those take the plausible values that most favour some class.
    """
    samples = np.flatnonzero(doubtful.any(axis=(0, 2)))
    guide = new.rows.guide and Rows(new.rows.guide.centred[:, samples], new.rows.guide.sd)

    def calls_with(values: Floats) -> Calls:
        rows = Rows(np.where(doubtful[:, samples], values, new.rows.centred[:, samples]), new.rows.sd, guide)
        return stages.decide(rule.call(rows), new.covariates[:, samples])

    influence, (least, most) = rule.influence()[:, 0], new.centring.plausible
    if influence.shape[1] == 1:
        influence = np.hstack([-influence, influence])
    hinges, prediction = np.zeros(calls.prediction.shape, dtype=bool), calls.prediction[..., samples]
    for toward in np.moveaxis(influence - influence.mean(axis=1, keepdims=True), 1, 0):
        hinges[..., samples] |= calls_with(np.where(toward[:, None] > 0, most, least)).prediction != prediction
    as_given, score = calls_with(new.as_given.centred[:, samples]), calls.score.copy()
    score[..., samples] = np.where(as_given.prediction == prediction, as_given.score, score[..., samples])
    return replace(calls, score=score), hinges


def calls_from_covariates(alone: Calibration, covariates: Floats) -> Calls:
    """For samples x terms, by a calibration that was fitted without any marker."""
    nothing = np.zeros((1, 1, alone.weights.shape[-1], len(covariates)))
    return Stages(alone).decide(calls_of(nothing, np.zeros((1, 1))), covariates[None]).single()
