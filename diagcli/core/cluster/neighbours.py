"""Nearest neighbours, for two classes."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, argmax, blocks

MOST_NEIGHBOURS = 15


def votes(points: Floats, reference: Floats, labels: Ints, subjects: Ints | None = None) -> Floats:
    """Points x (1, 2, ... neighbours): the share of cases among them. With `subjects`, the points are the reference
    itself, and none may use its own subject.
    """
    count = min(MOST_NEIGHBOURS, len(reference))
    shares = np.empty((len(points), count))
    for block in blocks(len(points), reference.size, 1 << 20):
        gaps = points[block, None] - reference
        squared = np.vecdot(gaps, gaps)
        if subjects is not None:
            squared[subjects[block, None] == subjects] = np.inf
        shares[block] = labels[np.argsort(squared, kind="stable")[:, :count]].cumsum(axis=1) / np.arange(1, count + 1)
    return shares


def best_count(reference: Floats, labels: Ints, subjects: Ints) -> int:
    """The odd number with the fewest leave-one-out errors; of equals the largest, which is the smoothest rule."""
    shares = votes(reference, reference, labels, subjects)
    counts = np.arange(1, max(1, min(shares.shape[1], int(np.bincount(labels).min()))) + 1, 2)[::-1]
    return int(counts[argmax(((shares[:, counts - 1] > 0.5) == labels[:, None]).mean(axis=0))])
