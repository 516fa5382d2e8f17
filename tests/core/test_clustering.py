from itertools import permutations, product

import kmedoids
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.metrics import adjusted_rand_score

from diagcli.core.arrays import one_hot
from diagcli.core.cluster.distances import Distances
from diagcli.core.cluster.fanny import fanny
from diagcli.core.cluster.hierarchy import cut, trees
from diagcli.core.cluster.kmeans import kmeans, random_starts
from diagcli.core.cluster.matching import class_of_each_cluster
from diagcli.core.cluster.pam import pam

seeds = st.integers(0, 10_000)


def scattered(seed, n=24):
    points = np.random.default_rng(seed).normal(size=(n, 3))
    points[: n // 2] += 1.5
    return points


def alone(points, metric="euclidean"):
    return Distances(cdist(points, points, metric)[None])


@given(seeds, st.integers(2, 4), st.sampled_from(["euclidean", "cityblock"]))
def test_pam_matches_kmedoids(seed, k, metric):
    distances = alone(scattered(seed), metric)
    medoids = pam(distances, k)[0][0, 0]
    assert_allclose(
        distances.shared[0, medoids].min(axis=0).sum(), kmedoids.pam(distances.shared[0], k, init="build").loss
    )


@given(seeds)
def test_kmeans_finds_the_best_of_all_partitions(seed):
    points = scattered(seed, 9)
    squared = alone(points).squared()
    within = kmeans(squared, random_starts(squared.shared, 2, 32, 0), 2)[1].min()
    sides = [np.array((False, *rest)) for rest in product([False, True], repeat=8) if any(rest)]
    assert_allclose(
        within, min(sum(points[own].var(axis=0).sum() * own.sum() for own in (side, ~side)) for side in sides)
    )


@pytest.mark.parametrize("exponent", [2, 1.3])
def test_fanny_minimises_its_objective(exponent):
    points = scattered(0, 14)
    points[:7] += 1
    distances = alone(points)

    def objective(first):
        powers = np.array([first, 1 - first]) ** exponent
        return sum(own @ distances.shared[0] @ own / (2 * own.sum()) for own in powers)

    start = one_hot(pam(distances, 2)[1], 2)
    found = fanny(distances, start, exponent)[0, 0, 0]
    wanted = expit(minimize(lambda logits: objective(expit(logits)), 2 * start[0, 0, 0] - 1, tol=1e-10).x)
    assert_allclose(found, wanted, atol=1e-3)
    assert objective(found) <= objective(wanted) + 1e-9


@given(seeds, st.integers(2, 5), st.sampled_from(["average", "single", "complete", "weighted", "ward"]))
def test_cutting_a_tree_matches_scipy(seed, k, method):
    points = scattered(seed)
    clusters = cut(trees(alone(points), method), k)[0, 0]
    assert set(clusters) == set(range(k))
    assert adjusted_rand_score(clusters, cut_tree(linkage(points, method), k)[:, 0]) == 1


@given(seeds)
def test_an_edge_is_the_same_as_a_last_point(seed):
    points = scattered(seed)
    bordered = Distances(alone(points[:20]).shared, cdist(points[20:], points[:20])[None])
    medoids, clusters = pam(bordered, 3)
    soft = fanny(bordered, one_hot(clusters, 3), 1.2)
    for unknown in range(4):
        whole = alone(points[[*range(20), 20 + unknown]])
        assert pam(whole, 3)[0][0, 0].tolist() == medoids[0, unknown].tolist()
        assert_allclose(fanny(whole, one_hot(clusters[:, [unknown]], 3), 1.2)[0, 0], soft[0, unknown], atol=1e-5)


@given(seeds, st.integers(2, 4))
def test_clusters_take_the_names_that_agree_most(seed, k):
    clusters, labels = np.random.default_rng(seed).integers(0, k, (2, 25))
    most = max((np.array(names)[clusters] == labels).sum() for names in permutations(range(k)))
    assert (class_of_each_cluster(clusters, labels, k)[clusters] == labels).sum() == most
