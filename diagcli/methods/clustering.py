"""The five clustering algorithms behind one face: memberships from distances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from diagcli.core.arrays import Floats, Ints, argmax, batched_product, one_hot, safe_divide, take_along
from diagcli.core.cluster.distances import Distances
from diagcli.core.cluster.fanny import COLLAPSED, crispness, fanny
from diagcli.core.cluster.kmeans import best_distinct, kmeans, random_starts
from diagcli.core.cluster.pam import pam
from diagcli.settings.methods import Algorithm, Distance, Linkage

Points = Callable[[int, int], Floats]  # those of one problem, given its reference and its unknown
FUZZY = ("fuzzy", "cmeans")
EXPONENTS = (2.0, 1.5, 1.3, 1.2, 1.1)
STARTS = 32
STARTS_KEPT = 3


def distances_between(rows: Floats, others: Floats, distance: Distance) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(rows, others, "euclidean" if distance == "euclidean" else "cityblock")


@dataclass(frozen=True)
class Clustered:
    """Reference sets, each clustered by itself."""

    solutions: Floats  # references x solutions x clusters x points; the best, then k-means's runners-up
    fuzziness: Floats  # 1 for a crisp method
    statistics: dict[str, Floats]


def cluster(
    algorithm: Algorithm,
    points: Floats,
    distances: Distances,
    k: int,
    linkage: Linkage,
    fuzziness: float | None,
    seed: int,
) -> Clustered:
    crisp = np.ones(len(points))
    if algorithm == "kmeans":
        squared = distances.squared()
        clusters, within = kmeans(squared, random_starts(squared.shared, k, STARTS, seed), k)
        total = np.maximum(squared.shared.sum(axis=(1, 2)) / (2 * points.shape[1]), 1e-300)
        kept = one_hot(best_distinct(clusters, within, STARTS_KEPT)[:, 0], k)
        return Clustered(kept, crisp, {"percent_variation": 100 * within.min(axis=(1, 2)) / total})
    if algorithm == "hierarchical":
        from diagcli.core.cluster.hierarchy import cophenetic_statistics, cut, trees

        merges = trees(distances, linkage)
        found = np.array([cophenetic_statistics(*pair) for pair in zip(merges[:, 0], distances.shared, strict=True)])
        return Clustered(
            one_hot(cut(merges, k), k), crisp, dict(zip(("cophenetic", "delta_l1", "delta_l2"), found.T, strict=True))
        )
    start = one_hot(pam(distances, k)[1], k)
    if algorithm == "pam":
        return Clustered(start, crisp, {})
    membership, exponents, waiting = start.copy(), crisp, np.arange(len(points))
    for exponent in EXPONENTS if fuzziness is None else (fuzziness,):
        if len(waiting):
            left = distances.only(waiting, np.zeros(1, dtype=np.intp))
            membership[waiting] = soften(
                algorithm, partial(reference_points, points[waiting]), left, start[waiting], exponent
            )
            exponents[waiting] = exponent
            waiting = waiting[crispness(membership[waiting, 0]) < COLLAPSED]
    return Clustered(membership, exponents, {"fuzziness": exponents})


def reference_points(points: Floats, reference: int, unknown: int) -> Floats:
    own: Floats = points[reference]
    return own


def soften(algorithm: Algorithm, points: Points, distances: Distances, start: Floats, exponent: float) -> Floats:
    if algorithm == "fuzzy":
        return fanny(distances, start, exponent)
    from skfuzzy import cmeans

    # scikit-fuzzy takes one problem at a time, and plain steps. FANNY on squared distances has the same minima, so
    # starting there leaves it a step or two to take where it would need fifty.
    membership = fanny(distances.squared(), start, exponent)
    for reference, unknown in np.argwhere(crispness(membership) >= COLLAPSED).tolist():
        begin = np.maximum(membership[reference, unknown], 1e-12)
        found = cmeans(points(reference, unknown).T, len(begin), exponent, 1e-5, 2000, init=begin)
        membership[reference, unknown] = found[1]
    return membership


def cluster_again(
    algorithm: Algorithm, points: Points, distances: Distances, solutions: Floats, linkage: Linkage, fuzziness: float
) -> Floats:
    """References x unknowns x clusters x points: each reference clustered with each unknown, which comes last.

    The iterative methods set out from the references' own `solutions`.
    """
    assert distances.edges is not None
    k = solutions.shape[2]
    if algorithm == "pam":
        return one_hot(pam(distances, k)[1], k)
    if algorithm == "hierarchical":
        from diagcli.core.cluster.hierarchy import cut, trees

        return one_hot(np.roll(cut(trees(distances, linkage), k), -1, axis=-1), k)
    totals = np.moveaxis(batched_product(solutions, distances.edges.mT), -1, 1)
    joined = one_hot(argmax(-safe_divide(totals, solutions.sum(axis=-1)[:, None]))[..., None], k)
    start = np.concatenate(
        [np.broadcast_to(solutions[:, None], (*joined.shape[:-1], solutions.shape[-1])), joined], axis=-1
    )
    if algorithm == "kmeans":
        clusters, within = kmeans(distances.squared(), hardened(start), k)
        return one_hot(take_along(clusters, argmax(-within)), k)
    return soften(algorithm, points, distances, start[:, :, 0], fuzziness)


def hardened(membership: Floats) -> Ints:
    clusters: Ints = membership.argmax(axis=-2)
    return clusters
