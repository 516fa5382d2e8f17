"""Tests of whether a variable differs between the classes."""

import math

import numpy as np

from diagcli.core.arrays import Floats, Ints, safe_divide
from diagcli.core.normal import chi_squared_p
from diagcli.core.roc.ranks import ranks_below


def cross_table(first: Ints, second: Ints) -> Floats:
    """Counts, without empty rows or columns."""
    rows, columns = (np.unique(codes, return_inverse=True)[1] for codes in (first, second))
    counts = np.zeros((rows.max(initial=-1) + 1, columns.max(initial=-1) + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def determines(groups: Ints, labels: Ints) -> bool:
    """Whether no group holds two labels."""
    return len(set(zip(groups.tolist(), labels.tolist(), strict=True))) == len(set(groups.tolist()))


def pearson(first: Ints, second: Ints) -> tuple[float, int]:
    """The statistic in its N - 1 form, which holds its level in small tables (Campbell 2007); and its freedom."""
    counts, n = cross_table(first, second), len(first)
    if min(counts.shape) < 2:
        return 0.0, 0
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / n
    statistic = (np.square(counts - expected) / expected).sum() * (n - 1) / n
    return float(statistic), (counts.shape[0] - 1) * (counts.shape[1] - 1)


def independence_p(first: Ints, second: Ints) -> float:
    statistic, freedom = pearson(first, second)
    return chi_squared_p(statistic, freedom) if freedom else 1.0


def kruskal_wallis_p(values: Floats, labels: Ints) -> float:
    groups = np.unique(labels, return_inverse=True)[1]
    if groups.max(initial=0) == 0:
        return 1.0
    ranks = ranks_below(values) - (len(values) - 1) / 2
    between = (np.square(np.bincount(groups, ranks)) / np.bincount(groups)).sum()
    return chi_squared_p(float(safe_divide(between * (len(values) - 1), ranks @ ranks, 0)), int(groups.max()))


def fisher_p(hits: Ints, size: int, other_hits: Ints, other_size: int) -> Floats:
    """Two-sided, for each pair of counts out of two fixed group sizes."""
    p = np.ones(len(hits))
    totals, n = hits + other_hits, size + other_size
    mixed = sorted(set(totals.tolist()) - {0, n})
    log_factorial = np.array([math.lgamma(count + 1) for count in range(n + 1)] if mixed else [])
    for total in mixed:
        possible = np.arange(max(0, total - other_size), min(size, total) + 1)
        logs = -sum(
            log_factorial[cell] for cell in (possible, size - possible, total - possible, other_size - total + possible)
        )
        chance = np.exp(logs - np.max(logs))
        ordered, own = np.sort(chance), totals == total
        as_rare = np.searchsorted(ordered, chance[hits[own] - possible[0]] * (1 + 1e-7), "right")
        p[own] = np.minimum(ordered.cumsum()[as_rare - 1] / ordered.sum(), 1)
    return p


def stratified_independence_p(first: Ints, second: Ints, strata: Ints) -> float:
    """The sum of Pearson's statistics within the strata."""
    statistics, freedoms = zip(
        *(pearson(first[own], second[own]) for own in strata == np.unique(strata)[:, None]), strict=True
    )
    return chi_squared_p(sum(statistics), sum(freedoms)) if any(freedoms) else 1.0
