"""The stratified bootstrap of an AUC or a VUS. A resample is a vector of counts, so no marker is sorted twice."""

from __future__ import annotations  # naming np.random would import it, which most rankings have no need of

import math
from functools import cache

import numpy as np

from diagcli.core.arrays import Floats, Ints, blocks, quantiles, safe_divide
from diagcli.core.resampling.folds import subject_strata

RUN = 8


def resample_counts(labels: Ints, subjects: Ints, resamples: int, rng: np.random.Generator) -> Floats:
    """Samples x resamples: how often each sample is drawn, when whole subjects are drawn within their strata."""
    strata = subject_strata(labels, subjects)
    counts = np.empty((len(strata), resamples))
    for stratum in sorted(set(strata.tolist())):
        members = np.flatnonzero(strata == stratum)
        drawn = rng.integers(len(members), size=(len(members), resamples)) * resamples + np.arange(resamples)
        counts[members] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return counts[subjects]


def running_total(counts: Floats) -> Floats:
    """Cumulative sums down the rows, after a row of zeros.

    `cumsum` takes one column at a time, so whole rows are added within short runs, and it has only to join those.
    """
    rows, resamples = counts.shape
    runs = np.empty((rows // RUN + 1, RUN, resamples))
    running = runs.reshape(-1, resamples)
    running[0], running[1 : rows + 1], running[rows + 1 :] = 0, counts, 0
    runs[1:, 0] += (np.ones(RUN) @ runs[:-1]).cumsum(axis=0)
    for row in range(1, RUN):
        runs[:, row] += runs[:, row - 1]
    return running[: rows + 1]


def ordered_share(values: Floats, groups: list[Ints], counts: Floats) -> Floats:
    """Per resample, the share of tuples (a sample from each group) whose values rise; m tied values count 1 / m!.

    Each group lists its samples in rising order of value.
    """
    sorted_values = [values[group] for group in groups]
    drawn = [counts[group] for group in groups]
    running = cache(lambda group: running_total(drawn[group]))  # of later groups, only where values are tied
    chains = [running(0)]  # chains[c][i]: rising chains through groups 0..c that end among the first i of group c
    for last in range(1, len(groups)):
        own = sorted_values[last]
        below = [np.searchsorted(earlier, own, "left") for earlier in sorted_values[:last]]
        ending = chains[-1][below[-1]]
        tied, product = np.arange(len(own)), np.ones((len(own), 1))
        for first in range(last - 1, -1, -1):  # chains whose groups first..last share one value
            through = np.searchsorted(sorted_values[first], own[tied], "right")
            still = through > below[first][tied]
            if not still.any():
                break
            tied = tied[still]
            product = product[still] * (running(first)[through[still]] - running(first)[below[first][tied]])
            start = chains[first - 1][below[first - 1][tied]] if first else 1
            ending[tied] += start * product / math.factorial(last - first + 1)
        ending *= drawn[last]
        if last < len(groups) - 1:
            chains.append(running_total(ending))
    tuples = math.prod((np.ones(len(each)) @ each for each in drawn[1:]), start=chains[0][-1])
    return safe_divide(np.ones(len(ending)) @ ending, tuples)


def bootstrap_shares(values: Floats, labels: Ints, subjects: Ints, orders: Ints, resamples: int, seed: int) -> Floats:
    """Markers x resamples: the AUC or VUS of each row of `values`, with its classes rising as in its row of `orders`.

    Every marker meets the same resamples, whichever block it is in.
    """
    by_value = values.argsort(axis=1)
    groups = []
    for row, places, order in zip(values, by_value, orders, strict=True):
        present = places[: np.count_nonzero(row == row)]
        groups.append([present[labels[present] == label] for label in order])
    shares = np.empty((len(values), resamples))
    for block in blocks(resamples, len(labels), 1 << 18):
        counts = resample_counts(labels, subjects, block.stop - block.start, np.random.default_rng([seed, block.start]))
        for marker, row in enumerate(values):
            shares[marker, block] = ordered_share(row, groups[marker], counts)
    return shares


def percentiles(shares: Floats, level: float) -> tuple[Floats, Floats]:
    """The percentile interval of each row, leaving out resamples that drew no value for a class."""
    low, high = quantiles(shares, [(1 - level) / 2, (1 + level) / 2], axis=1)
    return low, high
