"""Intervals and tests for a VUS. `counts` is markers x classes: the subjects with a value."""

import math

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.intervals import Interval, auc_interval, logit, wald, wald_on_logit, wilson
from diagcli.core.normal import normal_cdf


def vus_interval(volume: Floats, se: Floats, counts: Floats, level: float, kind: str) -> Interval:
    """Where se is 0, Wilson's for the smallest class: var(VUS) is at most VUS (1 - VUS) / that many."""
    if kind == "auto":
        return auc_interval(volume, se, counts, level)
    low, high = (wald_on_logit if kind == "logit" else wald)(volume, se, level)
    safe_low, safe_high = wilson(volume, counts.min(axis=1), level)
    return np.where(se < 1e-9, safe_low, low), np.where(se < 1e-9, safe_high, high)


def variances_by_chance(k: int) -> Floats:
    """Of the placements in each class, if all classes have one continuous distribution."""
    f = math.factorial
    return np.array(
        [f(2 * c) * f(2 * (k - 1 - c)) / f(2 * k - 1) / (f(c) * f(k - 1 - c)) ** 2 - f(k) ** -2 for c in range(k)]
    )


def above_chance_p(volume: Floats, se: Floats, counts: Floats, orders_tried: int) -> Floats:
    """A one-sided z test on the logit scale, times the number of orders that the marker could choose from.

    `counts` follows each marker's own order, as a class at either end varies more than one in the middle.
    """
    chance = 1 / math.factorial(counts.shape[1])
    with np.errstate(invalid="ignore"):
        z = (logit(volume) - logit(chance)) * safe_divide(volume * (1 - volume), se)
    z = np.where(se == 0, (volume - chance) * np.sqrt(counts.min(axis=1) / (chance * (1 - chance))), z)
    # A small class can have alike placements by luck. The variance under chance does not depend on that luck.
    # The VUS of noise is skewed like a gamma, which the cube root makes normal (Wilson and Hilferty, 1931).
    variance = safe_divide(1, counts) @ variances_by_chance(counts.shape[1]) / (3 * chance) ** 2
    z = np.minimum(z, (np.cbrt(volume / chance) - 1 + variance) / np.sqrt(variance))
    # No data can be less likely by chance than the one arrangement that is perfect.
    log_factorial = np.vectorize(lambda count: math.lgamma(count + 1), otypes=[float])
    rarest = np.exp(log_factorial(counts).sum(axis=1) - log_factorial(counts.sum(axis=1)))
    p = np.minimum(np.maximum(normal_cdf(-z), rarest) * orders_tried, 1)
    return np.where((volume < chance + 1e-12) & (se == 0), 1, p)
