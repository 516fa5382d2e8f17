"""K-means on squared distances, from several starts at once: Lloyd's steps, then Hartigan's single moves."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, one_hot
from diagcli.core.cluster.distances import Distances, iterate, spread_to_centres

MOST_STEPS = 1000


def to_centroids(squared: Distances, clusters: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """For (references, unknowns, starts, points) clusters: indicators, squared distances and sums of squares."""
    member = one_hot(clusters, k)
    spread, within = spread_to_centres(squared, member.reshape(*member.shape[:2], -1, member.shape[-1]))
    return member, spread.reshape(member.shape), within.reshape(member.shape[:-1]).sum(axis=-1)


def first_least(values: Floats) -> tuple[Ints, Floats]:
    """Over the axis of clusters. For a few of them, this is several times faster than `argmin`."""
    least, place = values[..., 0, :], np.zeros(values[..., 0, :].shape, dtype=np.intp)
    for cluster in range(1, values.shape[-2]):
        place += (values[..., cluster, :] < least) * (cluster - place)
        least = np.minimum(least, values[..., cluster, :])
    return place, least


def kmeans(squared: Distances, starts: Ints, k: int) -> tuple[Ints, Floats]:
    """The local optimum that each start leads to, and its within-cluster sum of squares."""

    def step(squared: Distances, clusters: Ints) -> tuple[Ints, Mask]:
        member, spread, within = to_centroids(squared, clusters, k)
        size, noise = member.sum(axis=-1, keepdims=True), 1e-12 * within[..., None]
        spread_own = (spread * member).sum(axis=-2)
        nearest, least = first_least(np.where(size > 0, spread, np.inf))
        strays = least < spread_own - noise
        # Where no point is nearer another centroid, moving one can still pay, as both centroids then shift.
        target, cost = first_least(np.where(member > 0, np.inf, spread * (size / (size + 1))))
        gain = spread_own * (member * (size / np.maximum(size - 1, 1))).sum(axis=-2) - cost
        single = (np.arange(clusters.shape[-1]) == gain.argmax(axis=-1, keepdims=True)) & (gain > noise)
        single &= ~strays.any(axis=-1, keepdims=True)
        return np.where(strays, nearest, np.where(single, target, clusters)), ~(strays | single).any(axis=(-1, -2))

    clusters = iterate(squared, starts, step, MOST_STEPS)
    return clusters, to_centroids(squared, clusters, k)[2]


def random_starts(squared: Floats, k: int, count: int, seed: int) -> Ints:
    """References x 1 x starts x points: each point with the nearest of k points drawn at random."""
    centres = np.random.default_rng(seed).random((count, squared.shape[-1])).argsort(axis=1)[:, :k]
    return first_least(squared[:, centres])[0][:, None]


def best_distinct(clusters: Ints, within: Floats, count: int) -> Ints:
    """The `count` best starts, best first, passing over repeats of one optimum while there are others."""
    order = np.argsort(within, axis=-1, kind="stable")
    ordered = np.take_along_axis(within, order, -1)
    repeat = np.diff(ordered, axis=-1, prepend=-np.inf) <= 1e-10 * ordered
    order = np.take_along_axis(order, np.argsort(repeat, axis=-1, kind="stable"), -1)
    return np.take_along_axis(clusters, order[..., :count, None], -2)
