"""Rows that are much nearer to each other than to any other row, as repeated runs of one sample are."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, blocks

MOST_TWINS = 11
# How many times as far the nearest stranger is as the farthest twin, and what share of the rows must then have twins.
# Patients who are merely alike make some narrow gaps, and hardly a wide one.
EVIDENCE = ((1.5, 0.5), (3, 0.1))
PROBED_ROWS = 48


def nearest_rows(values: Floats, rows: Ints) -> tuple[list[frozenset[int]], Floats]:
    """For each of these rows: itself with its neighbours up to the widest gap in their distances, and that gap."""
    squares, count = np.vecdot(values, values), min(MOST_TWINS + 2, len(values) // 4)
    groups, gaps = [], np.empty(len(rows))
    for block in blocks(len(rows), len(values)):
        own = rows[block]
        distances = np.maximum(squares[own, None] + squares - 2 * values[own] @ values.T, 1e-9)
        distances[np.arange(len(own)), own] = 0
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, axis=1).argsort(axis=1), axis=1)
        ordered = np.take_along_axis(distances, nearest[:, 1:], axis=1)
        ratios = np.sqrt(ordered[:, 1:] / ordered[:, :-1])
        gaps[block], sizes = ratios.max(axis=1), ratios.argmax(axis=1) + 2
        groups += [frozenset(each[:size]) for each, size in zip(nearest.tolist(), sizes.tolist(), strict=True)]
    return groups, gaps


def may_have_twins(values: Floats) -> bool:
    """A quick look at a few rows of samples x markers."""
    if len(values) < 12:
        return False
    gaps = nearest_rows(values, np.argsort(values.sum(axis=1))[:: -(-len(values) // PROBED_ROWS)])[1]
    return any(np.mean(gaps > gap) >= share / 2 for gap, share in EVIDENCE)


def twin_groups(values: Floats) -> Ints | None:
    """For samples x markers: the first row of each row's group. None unless many rows are in groups."""
    everyone = np.arange(len(values))
    groups, gaps = nearest_rows(values, everyone)
    agreed = [min(gaps[other] * (groups[other] == own) for other in own) for own in groups]
    for gap, share in EVIDENCE:
        if (twinned := np.greater(agreed, gap)).mean() >= share:
            return np.where(twinned, [min(own) for own in groups], everyone)
    return None
