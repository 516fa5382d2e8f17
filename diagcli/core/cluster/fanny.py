"""FANNY (Kaufman and Rousseeuw 1990): fuzzy clustering on distances that are not squared.

It minimises sum_v [sum_ij u_iv^r u_jv^r d_ij / (2 sum_j u_jv^r)]. Euclidean and Manhattan distances are squared
distances in some other space, where this is fuzzy c-means; so updating all memberships at once always descends.
"""

from functools import reduce

import numpy as np

from diagcli.core.arrays import Floats, Mask
from diagcli.core.cluster.distances import Distances, iterate, spread_to_centres

COLLAPSED = 0.001
TOLERANCE = 1e-6
MOST_CYCLES = 1000


def crispness(membership: Floats) -> Floats:
    """Dunn's partition coefficient of (..., clusters, points), from 0 (all 1/k) to 1 (all 0 or 1)."""
    k, n = membership.shape[-2:]
    dunn: Floats = (k * np.vecdot(membership, membership).sum(axis=-1) / n - 1) / (k - 1)
    return dunn


def each_cluster(values: Floats) -> list[Floats]:
    """NumPy is slow to reduce over a short axis in the middle."""
    return [values[..., cluster, None, :] for cluster in range(values.shape[-2])]


def update(distances: Distances, membership: Floats, exponent: float) -> Floats:
    spread = spread_to_centres(distances, membership**exponent)[0]
    np.maximum(spread, 1e-300, out=spread)
    closeness = np.divide(reduce(np.minimum, each_cluster(spread)), spread, out=spread)
    closeness **= 1 / (exponent - 1)
    closeness /= reduce(np.add, each_cluster(closeness))
    return closeness


def fanny(distances: Distances, start: Floats, exponent: float) -> Floats:
    """Memberships, references x unknowns x clusters x points."""

    def size(change: Floats) -> Floats:
        flat = change.reshape(*change.shape[:2], -1)
        total: Floats = np.sqrt(np.vecdot(flat, flat)) + 1e-300
        return total

    def cycle(distances: Distances, membership: Floats) -> tuple[Floats, Mask]:
        """Two updates, a leap along their path (SQUAREM: Varadhan and Roland 2008), and a third to settle."""
        first = update(distances, membership, exponent)
        bend = update(distances, first, exponent)
        bend -= first
        step = np.subtract(first, membership, out=first)
        bend -= step
        # A long leap could land on the collapsed solution, which is a fixed point even where it is no minimum.
        room, moved = size(membership - 1 / membership.shape[-2]) / 4, size(step)
        stride = np.maximum(np.minimum(moved / np.maximum(size(bend), moved / 50), room / moved), 1)[..., None, None]
        leap = membership + stride * (2 * step + stride * bend)
        settled = update(distances, leap.clip(1e-12, 1, out=leap), exponent)
        change = np.subtract(settled, membership, out=step).reshape(*step.shape[:2], -1)
        return settled, (np.abs(change).max(axis=-1) < TOLERANCE) | (crispness(settled) < COLLAPSED / 10)

    return iterate(distances, start, cycle, MOST_CYCLES)
