"""The normal distribution and p-values, without the import time of SciPy."""

import math

import numpy as np

from diagcli.core.arrays import Floats


def normal_cdf(z: Floats) -> Floats:
    tails = np.fromiter(map(math.erfc, (-z / math.sqrt(2)).ravel().tolist()), np.float64, z.size)
    return tails.reshape(z.shape) / 2


def two_sided_p(z: Floats) -> Floats:
    return 2 * normal_cdf(-np.abs(z))


def critical_z(level: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf((1 + level) / 2)


def benjamini_hochberg(p: Floats) -> Floats:
    """q-values; an undefined p is no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def chi_squared_p(statistic: float, freedom: int) -> float:
    """The upper tail, by the finite series that holds for whole degrees of freedom."""
    if freedom < 1 or not statistic > 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (step + odd / 2 for step in range(freedom // 2))
    series = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(series + odd * math.erfc(math.sqrt(half)), 1.0)
