"""Stacks of clustering problems, given by their distances.

Diagnosing by clustering means clustering the reference rows again with each unknown. Those problems differ only in
their last point, so they share one matrix and each adds an edge to it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints, Mask, batched_product, blocks


@dataclass(frozen=True)
class Distances:
    """Problems lie on two leading axes, references x unknowns; without `edges` the second has length one."""

    shared: Floats  # references x n x n
    edges: Floats | None = None  # references x unknowns x n

    @property
    def shape(self) -> tuple[int, int, int]:
        """References, unknowns, and the points in each problem."""
        references, n = self.shared.shape[:2]
        return (references, 1, n) if self.edges is None else (references, self.edges.shape[1], n + 1)

    def squared(self) -> "Distances":
        return Distances(np.square(self.shared), None if self.edges is None else np.square(self.edges))

    def weighted(self, weights: Floats) -> Floats:
        """For each row of (references, unknowns, rows, points) weights, every point's weighted sum of distances."""
        references, n = self.shared.shape[:2]
        if self.edges is None:
            return batched_product(weights, self.shared)
        sums, edges = np.empty(weights.shape), self.edges[:, :, None]
        by_reference = (references, -1, n + 1)
        np.matmul(weights.reshape(by_reference)[..., :n], self.shared, out=sums.reshape(by_reference)[..., :n])
        sums[..., :n] += weights[..., n:] * edges
        sums[..., n] = np.vecdot(weights[..., :n], edges)
        return sums

    def capped(self, caps: Floats) -> Floats:
        """For every point h, the sum over points j of min(distance from h to j, caps[j])."""
        references, unknowns, _ = self.shape
        n = self.shared.shape[1]
        sums = np.empty((references, unknowns, n))
        for some in blocks(references, unknowns * n * n):
            for others in blocks(unknowns, n * n):
                sums[some, others] = np.minimum(self.shared[some, None], caps[some, others, None, :n]) @ np.ones(n)
        if self.edges is None:
            return sums
        last = np.minimum(self.edges, caps[..., :n]).sum(axis=-1, keepdims=True)
        return np.concatenate([sums + np.minimum(self.edges, caps[..., n:]), last], axis=-1)

    def only(self, references: Ints, unknowns: Ints) -> "Distances":
        shared = self.shared if len(references) == len(self.shared) else self.shared[references]
        return Distances(shared, None if self.edges is None else self.edges[np.ix_(references, unknowns)])


State = NDArray[Any]


def iterate(
    distances: Distances, state: State, step: Callable[[Distances, State], tuple[State, Mask]], most: int
) -> State:
    """Apply `step` to each problem until it says that this one is done, whatever the others in the stack need."""
    final = state.copy()
    references, unknowns = np.arange(state.shape[0]), np.arange(state.shape[1])
    active = np.ones(state.shape[:2], dtype=bool)
    for remaining in range(most, 0, -1):
        state, done = step(distances, state)
        rows, columns = np.nonzero(active & (done | (remaining == 1)))
        final[references[rows], unknowns[columns]] = state[rows, columns]
        active[rows, columns] = False
        if not active.any():
            break
        rows, columns = np.flatnonzero(active.any(axis=1)), np.flatnonzero(active.any(axis=0))
        if len(rows) * len(columns) < 0.75 * active.size:
            distances, references, unknowns = distances.only(rows, columns), references[rows], unknowns[columns]
            state, active = state[np.ix_(rows, columns)], active[np.ix_(rows, columns)]
    return final


def spread_to_centres(distances: Distances, weights: Floats) -> tuple[Floats, Floats]:
    """(references, unknowns, rows, points): each point's mean distance to a weighted cluster, less half the cluster's
    own; and each cluster's total of those. On squared distances this is the squared distance to the centroid.
    """
    per_size = 1 / np.maximum(np.vecdot(weights, np.ones(weights.shape[-1])), 1e-300)
    spread = distances.weighted(weights)
    total = np.vecdot(spread, weights) * per_size / 2
    spread -= total[..., None]
    spread *= per_size[..., None]
    return spread, total
