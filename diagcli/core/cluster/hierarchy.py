"""Agglomerative clustering: SciPy's trees, cut as R's `cutree` cuts them, and how faithful they are."""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from diagcli.core.arrays import Floats, Ints, safe_divide
from diagcli.core.cluster.distances import Distances


def trees(distances: Distances, method: str) -> Floats:
    """References x unknowns linkage matrices. An unknown is a tree's first point, which leaves the rest in order."""
    references, unknowns, n = distances.shape
    merges = np.empty((references, unknowns, n - 1, 4))
    for reference in range(references):
        shared = squareform(distances.shared[reference], checks=False)
        for unknown in range(unknowns):
            condensed = (
                shared if distances.edges is None else np.concatenate([distances.edges[reference, unknown], shared])
            )
            merges[reference, unknown] = linkage(condensed, method)  # type: ignore[arg-type]
    return merges


def cut(merges: Floats, k: int) -> Ints:
    """Undo the last k - 1 merges. Cutting by height can give fewer clusters, at ties and where a tree inverts."""
    n = merges.shape[-2] + 1
    parent = np.tile(np.arange(2 * n - 1), (*merges.shape[:-2], 1))
    for side in range(2):
        np.put_along_axis(parent, merges[..., : n - k, side].astype(np.intp), n + np.arange(n - k), -1)
    for _ in range(n.bit_length()):
        parent = np.take_along_axis(parent, parent, -1)
    roots = parent[..., :n]
    is_root = np.zeros(parent.shape, dtype=np.intp)
    np.put_along_axis(is_root, roots, 1, -1)
    return np.take_along_axis(is_root.cumsum(axis=-1) - 1, roots, -1)


def cophenetic_statistics(tree: Floats, distances: Floats) -> tuple[float, float, float]:
    """The cophenetic correlation, and Mather's two deltas."""
    true, implied = squareform(distances, checks=False), cophenet(np.asarray(tree, dtype=np.float64))
    a, b, error = true - true.mean(), implied - implied.mean(), true - implied
    return (
        float(safe_divide(a @ b, np.sqrt((a @ a) * (b @ b)))),
        float(safe_divide(np.abs(error).sum(), implied.sum())),
        float(np.sqrt(safe_divide(error @ error, implied @ implied))),
    )
