"""Partitioning around medoids (Kaufman and Rousseeuw 1990): BUILD, then the best SWAP until none helps."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, take_along
from diagcli.core.cluster.distances import Distances, iterate

MOST_SWAPS = 1000


def distances_to(distances: Distances, points: Ints) -> Floats:
    """References x unknowns x points asked for x all points."""
    return distances.weighted(1.0 * (points[..., None] == np.arange(distances.shape[2])))


def cost_of_adding(distances: Distances, medoids: Ints) -> Floats:
    """The total distance to the nearest medoid if each point joined these; NaN for those that are in."""
    cost = distances.capped(distances_to(distances, medoids).min(axis=2))
    np.put_along_axis(cost, medoids, np.nan, -1)
    return cost


def pam(distances: Distances, k: int) -> tuple[Ints, Ints]:
    """The medoids, and each point's cluster."""
    references, unknowns, n = distances.shape

    def last_least(cost: Floats) -> Ints:  # as R's BUILD settles ties
        return n - 1 - argmax(-cost[..., ::-1])[..., None]

    medoids = last_least(distances.weighted(np.ones((references, unknowns, 1, n)))[:, :, 0])
    for _ in range(k - 1):
        medoids = np.concatenate([medoids, last_least(cost_of_adding(distances, medoids))], axis=-1)

    def swap(distances: Distances, medoids: Ints) -> tuple[Ints, Mask]:
        now = distances_to(distances, medoids).min(axis=2).sum(axis=-1)
        costs = np.stack([cost_of_adding(distances, np.delete(medoids, out, axis=-1)) for out in range(k)], axis=-1)
        costs = costs.reshape(*now.shape, n * k)
        move = argmax(-costs)
        helps = take_along(costs, move) < now * (1 - 1e-12)
        return np.where(helps[..., None] & (np.arange(k) == move[..., None] % k), move[..., None] // k, medoids), ~helps

    medoids = np.sort(iterate(distances, medoids, swap, MOST_SWAPS))
    clusters = distances_to(distances, medoids).argmin(axis=2)
    np.put_along_axis(clusters, medoids, np.arange(k), -1)  # even if two medoids coincide
    return medoids, clusters
