"""Sorting each marker once. Every rank statistic is then a cumulative sum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints


def counts_below(weights: NDArray[Any]) -> Floats:
    """Rows x (n + 1): the running totals, from 0. Whole numbers add up several times as fast as floats."""
    below = np.zeros((len(weights), weights.shape[1] + 1))
    below[:, 1:] = weights.cumsum(axis=1, dtype=np.int32 if weights.dtype == bool else None)
    return below


@dataclass(frozen=True)
class Ranked:
    """Rows (markers x samples) in rising order, missing values last. Each place lies in a run of tied values."""

    order: Ints
    values: Floats
    start: Ints  # where each place's run begins
    stop: Ints  # and one past where it ends

    def classes(self, labels: Ints) -> Ints:
        """The label at each place, and -1 for a missing value."""
        return np.where(np.isnan(self.values), -1, labels[self.order])

    def totals(self, weights: NDArray[Any]) -> tuple[Floats, Floats]:
        """The sum of `weights` below each place's run, and up to its end."""
        rows, n = self.order.shape
        running = counts_below(weights)
        offset = np.arange(rows)[:, None] * (n + 1)
        return running.take(self.start + offset), running.take(self.stop + offset)

    def by_sample(self, by_place: Floats) -> Floats:
        rows, n = self.order.shape
        restored = np.empty(rows * n)
        restored[self.order + np.arange(rows)[:, None] * n] = by_place
        return restored.reshape(rows, n)


def rank(values: Floats) -> Ranked:
    rows, n = values.shape
    values = np.ascontiguousarray(values)
    order = values.argsort(axis=1)
    ordered = values.take(order + np.arange(rows)[:, None] * n)
    begins = np.ones((rows, n), dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=begins[:, 1:])
    start = np.tile(np.arange(n), (rows, 1))
    stop = start + 1
    if len(tied := np.flatnonzero(~begins.all(axis=1))):
        start[tied] = np.maximum.accumulate(start[tied] * begins[tied], axis=1)
        ends = np.where(np.roll(begins[tied], -1, axis=1), stop[tied], n)
        stop[tied] = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return Ranked(order, ordered, start, stop)


def ranks_below(values: Floats) -> Floats:
    """How many other values along the last axis each one exceeds, a tie counting 1/2."""
    ranked = rank(values.reshape(-1, values.shape[-1]))
    return ranked.by_sample((ranked.start + ranked.stop - 1) / 2).reshape(values.shape)
