"""Confidence intervals for shares, AUCs and ratios."""

import numpy as np
from numpy.typing import ArrayLike

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.normal import critical_z

Interval = tuple[Floats, Floats]


def logit(share: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        log_odds: Floats = np.log(share) - np.log1p(np.negative(share))
    return log_odds


def expit(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        share: Floats = 1 / (1 + np.exp(-log_odds))
    return share


def wald(estimate: Floats, se: Floats, level: float) -> Interval:
    margin = critical_z(level) * se
    return np.clip(estimate - margin, 0, 1), np.clip(estimate + margin, 0, 1)


def wald_on_logit(estimate: Floats, se: Floats, level: float) -> Interval:
    margin = critical_z(level) * safe_divide(se, estimate * (1 - estimate))
    return expit(logit(estimate) - margin), expit(logit(estimate) + margin)


def wilson(share: Floats, n: ArrayLike, level: float) -> Interval:
    pull = safe_divide(critical_z(level) ** 2, n)
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    known = margin == margin
    return np.where(known & (share == 0), 0, centre - margin), np.where(known & (share == 1), 1, centre + margin)


def newcombe_variance(auc: Floats, controls: Floats, cases: Floats) -> Floats:
    """Hanley and McNeil's variance of an AUC, made symmetric by Newcombe (2006)."""
    half = (controls + cases) / 2 - 1
    return safe_divide(auc * (1 - auc) * (1 + half * (1 - auc) / (2 - auc) + half * auc / (1 + auc)), controls * cases)


def newcombe(auc: Floats, controls: Floats, cases: Floats, level: float) -> Interval:
    """Newcombe's (2006) score interval, which needs no standard error."""
    inside, outside = np.stack([auc, auc]), np.stack([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(55):
        middle = (inside + outside) / 2
        holds = np.square(auc - middle) <= critical_z(level) ** 2 * newcombe_variance(middle, controls, cases)
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    return inside[0], inside[1]


def logit_interval(auc: Floats, se: Floats, counts: Floats, level: float) -> Interval:
    """On the logit scale, or Newcombe's where se is 0. `counts` is (markers, 2) subjects."""
    low, high = wald_on_logit(auc, se, level)
    if (flat := se == 0).any():
        low[flat], high[flat] = newcombe(auc[flat], counts[flat, 0], counts[flat, 1], level)
    return low, high


def auc_interval(estimate: Floats, se: Floats, counts: Floats, level: float) -> Interval:
    """For an AUC or a VUS. `counts` is (markers, classes) subjects.

    Its variance is at most A (1 - A) / m, for the m subjects of the smallest class, and `se` tells what share of that
    bound it is. Where few samples are out of order, `se` tells little, so half a misplaced subject at the bound is
    added to the evidence. The interval is then Wilson's, at the sample size that this share is worth.
    """
    smallest = counts.min(axis=-1)
    share = (np.square(se * smallest) + 0.5) / (estimate * (1 - estimate) * smallest + 0.5)
    return wilson(np.clip(estimate, 0, 1), smallest / share, level)


def difference_interval(first: tuple[Floats, ...], second: tuple[Floats, ...], correlation: Floats) -> Interval:
    """For the difference of two correlated estimates, each (estimate, low, high): Zou and Donner's MOVER."""

    def margin(one: Floats, other: Floats) -> Floats:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))

    (a, a_low, a_high), (b, b_low, b_high) = first, second
    return np.maximum(a - b - margin(a - a_low, b_high - b), -1), np.minimum(a - b + margin(a_high - a, b - b_low), 1)


def mean_interval(estimates: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """For the mean of independent estimates, recovering each variance from its interval (MOVER)."""
    centre, count = estimates.mean(), len(estimates)
    below, above = np.linalg.norm(estimates - low) / count, np.linalg.norm(high - estimates) / count
    return float(centre - below), float(centre + above)


def ratio_interval(top: tuple[float, float, float], bottom: tuple[float, float, float]) -> tuple[float, float]:
    """For a ratio of independent shares, each (estimate, low, high): Donner and Zou's MOVER-R, which allows zeros."""

    def lower(a: float, a_low: float, b: float, b_high: float) -> float:
        # The smaller root of their quadratic, in the form that does not divide by zero at b_high = 2 b.
        spread = a_low * (2 * a - a_low)
        root = np.sqrt(max((a * b) ** 2 - spread * b_high * (2 * b - b_high), 0))
        return float(safe_divide(spread, a * b + root, otherwise=0))

    inverse = lower(bottom[0], bottom[1], top[0], top[2])
    return lower(top[0], top[1], bottom[0], bottom[2]), float(safe_divide(1, inverse, otherwise=np.inf))
