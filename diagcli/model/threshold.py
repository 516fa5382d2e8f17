"""The threshold stage: where a two-class call turns, if the user chose an operating point."""

import math
from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.core.intervals import logit
from diagcli.core.stacked import stored
from diagcli.methods.protocol import NO_CALL
from diagcli.settings.validation import OperatingPoint

NUDGE = 1e-12  # takes a cut off a run of tied scores


@dataclass(frozen=True)
class Threshold:
    """On the log likelihood ratio. Between the two cuts lies the grey zone."""

    lower: Floats = stored()
    upper: Floats = stored()
    probability: float | None = None  # if the cut is a risk, it follows the prevalence

    def at(self, shares: Floats) -> "Threshold":
        if self.probability is None:
            return self
        cut = np.full(self.lower.shape, logit(self.probability) - logit(shares[1]))
        return replace(self, lower=cut, upper=cut)

    def calls(self, log_ratio: Floats) -> Ints:
        return np.where(log_ratio > self.upper[..., None], 1, np.where(log_ratio <= self.lower[..., None], 0, NO_CALL))


def subjects_needed(rate: float) -> int:
    """A new subject falls below the lowest of n with chance 1 / (n + 1), so no cut promises more than n / (n + 1)."""
    return math.ceil(rate / (1 - rate) - 1e-9)


def cut_below(scores: Floats, weights: Floats, rate: float) -> float:
    """The cut that a new score exceeds with chance `rate`: the order statistic (n + 1)(1 - rate) of n subjects."""
    order = np.argsort(scores[weights > 0], kind="stable")
    scores, weights = scores[weights > 0][order], weights[weights > 0][order]
    if not len(scores):
        return 0.0
    place = (weights.sum() + 1) * (1 - rate) - 0.5
    return float(np.interp(place, weights.cumsum() - weights / 2, scores)) - NUDGE


def choose_threshold(point: OperatingPoint, log_ratio: Floats, member: Floats, shares: Floats) -> Threshold:
    """For one fold, from held-out scores and how much each counts as a control and as a case (2 x scores)."""
    if point.threshold is not None:
        return Threshold(np.zeros((1, 1)), np.zeros((1, 1)), point.threshold).at(shares)
    cuts = []
    if point.min_sensitivity is not None:
        cuts.append(cut_below(log_ratio, member[1], point.min_sensitivity))
    if point.min_specificity is not None:
        cuts.append(-cut_below(-log_ratio, member[0], point.min_specificity))
    lower, upper = cuts[0], cuts[-1]
    if lower > upper:  # one cut meets both
        lower = upper = (lower + upper) / 2
    return Threshold(np.full((1, 1), lower), np.full((1, 1), upper))
