"""Naming clusters after classes."""

import numpy as np

from diagcli.core.arrays import Ints, one_hot, safe_divide


def class_of_each_cluster(clusters: Ints, labels: Ints, k: int) -> Ints:
    """(..., clusters): the one-to-one matching that agrees with most labels; of equals, with most of each class."""
    member = one_hot(labels, k)
    agree = one_hot(clusters, k) @ member.mT
    agree = agree + safe_divide(agree, member.sum(axis=-1)[..., None, :], 0) / (k + 1)
    if k == 2:  # the usual case has two matchings, and need not wait for SciPy's optimisers to load
        crossed = agree[..., 0, 1] + agree[..., 1, 0] > agree[..., 0, 0] + agree[..., 1, 1] + 1e-12
        return np.where(crossed[..., None], [1, 0], [0, 1])
    from scipy.optimize import linear_sum_assignment

    matched = [linear_sum_assignment(each, maximize=True)[1] for each in agree.reshape(-1, k, k)]
    return np.reshape(matched, agree.shape[:-1])
