"""Rousseeuw's silhouettes."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, one_hot, safe_divide


def silhouette(own: Floats, nearest_other: Floats) -> Floats:
    """From mean distances to a point's own cluster and to the nearest other one."""
    return safe_divide(nearest_other - own, np.maximum(own, nearest_other), otherwise=0)


def silhouettes(distances: Floats, clusters: Ints, k: int) -> Floats:
    """Of every point, from (..., n, n) distances. A point alone in its cluster, or with no other cluster, has 0."""
    member = one_hot(clusters, k)
    totals, sizes = member @ distances, member.sum(axis=-1, keepdims=True)
    own = safe_divide((totals * member).sum(axis=-2), (sizes * member).sum(axis=-2) - 1)
    other = np.fmin.reduce(np.where(member == 1, np.nan, safe_divide(totals, sizes)), axis=-2)
    return np.nan_to_num(silhouette(own, other))
