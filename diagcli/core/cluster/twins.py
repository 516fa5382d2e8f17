"""Rows that are much nearer to each other than to any other row, as repeated runs of one sample are."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, blocks

MOST_TWINS = 11
GAP = 1.5  # how many times as far the nearest stranger is as the farthest twin
FEWEST_SHARE = 0.25  # of rows that have a twin. A few close pairs arise by chance
PROBED_ROWS = 48


def neighbours_before_a_gap(values: Floats, rows: Ints) -> list[frozenset[int]]:
    """For each of these rows: itself, and its neighbours up to the widest gap in their distances, if that is wide."""
    squares, found = np.vecdot(values, values), []
    count = min(MOST_TWINS + 2, len(values) // 4)
    for block in blocks(len(rows), len(values)):
        own = rows[block]
        distances = np.maximum(squares[own, None] + squares - 2 * values[own] @ values.T, 1e-9)
        distances[np.arange(len(own)), own] = 0
        nearest = np.argpartition(distances, np.arange(count), axis=1)[:, :count]
        ordered = np.take_along_axis(distances, nearest[:, 1:], axis=1)
        ratios = ordered[:, 1:] / ordered[:, :-1]
        sizes = np.where(ratios.max(axis=1) > GAP**2, ratios.argmax(axis=1) + 2, 1)
        found += [frozenset(each[:size]) for each, size in zip(nearest.tolist(), sizes.tolist(), strict=True)]
    return found


def twin_groups(values: Floats) -> Ints | None:
    """For samples x markers: the first row of each row's group. None unless many rows are in groups."""
    everyone = np.arange(len(values))
    if len(values) < 12:
        return None
    probed = np.argsort(values.sum(axis=1))[:: -(-len(values) // PROBED_ROWS)]
    if np.mean([len(each) > 1 for each in neighbours_before_a_gap(values, probed)]) < FEWEST_SHARE / 2:
        return None
    near = neighbours_before_a_gap(values, everyone)
    mutual = [len(own) > 1 and all(near[other] == own for other in own) for own in near]
    return np.where(mutual, [min(own) for own in near], everyone) if np.mean(mutual) >= FEWEST_SHARE else None
