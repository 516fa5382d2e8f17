"""FANNY (Kaufman and Rousseeuw 1990): fuzzy clustering on distances that are not squared.

It minimises sum_v [sum_ij u_iv^r u_jv^r d_ij / (2 sum_j u_jv^r)]. Euclidean and Manhattan distances are squared
distances in some other space, where this is fuzzy c-means; so updating all memberships at once always descends.
"""

import numpy as np

from diagcli.core.arrays import Floats, Mask, safe_divide
from diagcli.core.cluster.distances import Distances, iterate, spread_to_centres

COLLAPSED = 0.001
TOLERANCE = 1e-6
MOST_CYCLES = 1000


def crispness(membership: Floats) -> Floats:
    """Dunn's partition coefficient of (..., clusters, points), from 0 (all 1/k) to 1 (all 0 or 1)."""
    k, n = membership.shape[-2:]
    dunn: Floats = (k * np.vecdot(membership, membership).sum(axis=-1) / n - 1) / (k - 1)
    return dunn


def update(distances: Distances, membership: Floats, exponent: float) -> Floats:
    spread = np.maximum(spread_to_centres(distances, membership**exponent)[0], 1e-300)
    closeness = (spread.min(axis=-2, keepdims=True) / spread) ** (1 / (exponent - 1))
    updated: Floats = closeness / closeness.sum(axis=-2, keepdims=True)
    return updated


def fanny(distances: Distances, start: Floats, exponent: float) -> Floats:
    """Memberships, references x unknowns x clusters x points."""

    def size(change: Floats) -> Floats:
        total: Floats = np.sqrt(np.vecdot(change, change).sum(axis=-1))[..., None, None]
        return total

    def cycle(distances: Distances, membership: Floats) -> tuple[Floats, Mask]:
        """Two updates, a leap along their path (SQUAREM: Varadhan and Roland 2008), and a third to settle."""
        first = update(distances, membership, exponent)
        second = update(distances, first, exponent)
        step, bend = first - membership, second - 2 * first + membership
        # A long leap could land on the collapsed solution, which is a fixed point even where it is no minimum.
        room = safe_divide(size(membership - 1 / membership.shape[-2]), 4 * size(step), 1)
        stride = np.maximum(np.minimum(np.minimum(safe_divide(size(step), size(bend), 1), room), 50), 1)
        leap = np.clip(membership + 2 * stride * step + stride**2 * bend, 1e-12, 1)
        settled = update(distances, leap, exponent)
        still = np.abs(settled - membership).max(axis=(-1, -2)) < TOLERANCE
        return settled, still | (crispness(settled) < COLLAPSED / 10)

    return iterate(distances, start, cycle, MOST_CYCLES)
