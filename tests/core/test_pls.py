import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.neighbors import KNeighborsClassifier

from diagcli.core.arrays import one_hot
from diagcli.core.cluster.neighbours import votes
from diagcli.core.linear.osc import leading_eigenvector
from diagcli.core.linear.pca import pca
from diagcli.core.linear.pls import pls
from diagcli.core.linear.scatter import Scatter, rows_of_groups
from diagcli.core.resampling.simulation import simulate

SHAPES = pytest.mark.parametrize("shape", [(20, 150), (150, 12)], ids=["wide", "tall"])


@SHAPES
@pytest.mark.parametrize("responses", [1, 3])
def test_pls_matches_scikit_learn_with_rows_held_out(shape, responses):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape)
    y = x[:, :responses] * np.arange(1, responses + 1) + rng.normal(size=(len(x), responses))
    components, groups = pca((x - x.mean(axis=0))[None]), np.arange(len(x)) % 3
    scatter = Scatter.of(components, rows_of_groups(groups[None]))
    fit = pls(scatter, scatter.moments(y.T[None])[1][:, :, None], 5)
    for group in range(3):
        theirs = PLSRegression(5, scale=False, tol=1e-24, max_iter=10_000).fit(x[groups != group], y[groups != group])
        assert_allclose(components.to_markers(fit.coefficients)[0, group, 0], theirs.coef_[0], atol=1e-8)
        assert_allclose(np.abs(components.to_markers(fit.weights)[0, group, 0]), np.abs(theirs.x_weights_.T), atol=1e-8)


def test_components_past_the_rank_add_nothing():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 8))
    x, y = x - x.mean(axis=0), rng.normal(size=30)
    components = pca(x[None])
    scatter = Scatter.of(components)
    fit = pls(scatter, scatter.moments(y[None, None])[1][..., None, :], 6)
    assert_allclose(components.to_markers(fit.coefficients)[0, 0, 0], np.linalg.lstsq(x, y)[0], atol=1e-9)


@pytest.mark.parametrize("size", [2, 9, 80])
def test_lanczos_finds_the_leading_eigenvector(size):
    root = np.random.default_rng(2).normal(size=(3, 400, size))
    matrices = root.mT @ root
    found = leading_eigenvector(lambda vectors: np.matvec(matrices, vectors), np.ones((3, size)))
    assert_allclose(np.abs(np.vecdot(found, np.linalg.eigh(matrices)[1][..., -1])), 1, atol=1e-12)


@pytest.mark.parametrize(
    "values", [[1, 0.9999, *np.linspace(0.9, 0, 60)], [1e6, 1, 1e-3, *[0] * 30], [5, 4, 4, 4, 1, 1], [3, 0, 0]]
)
def test_lanczos_copes_with_close_repeated_and_missing_eigenvalues(values):
    vectors = np.linalg.qr(np.random.default_rng(5).normal(size=(20, len(values), len(values))))[0]
    matrices = vectors * values @ vectors.mT
    found = leading_eigenvector(lambda each: np.matvec(matrices, each), np.ones((20, len(values))))
    assert_allclose(np.abs(np.vecdot(found, vectors[..., 0])), 1, atol=1e-10)


def test_votes_match_scikit_learn():
    rng = np.random.default_rng(3)
    reference, points, labels = rng.normal(size=(30, 3)), rng.normal(size=(9, 3)), np.arange(30) % 2
    assert_allclose(
        votes(points, reference, labels)[:, 4],
        KNeighborsClassifier(5).fit(reference, labels).predict_proba(points)[:, 1],
    )


def test_simulated_classes_have_the_stated_structure():
    values, labels = simulate(4, 30, (10, 0.1), 1000, 1000, np.random.default_rng(4))
    first, second = (values[labels == label] for label in (0, 1))
    assert_allclose(np.linalg.eigvalsh(np.cov(first.T))[:-3:-1], [10, 1], rtol=0.2)
    assert_allclose(np.linalg.eigvalsh(np.cov(second.T))[:-3:-1], [100, 10], rtol=0.2)
    values, labels = simulate(40, 30, (10, 10), 400, 400, np.random.default_rng(4))
    means = one_hot(labels, 2) @ values / 200
    along_widest = np.linalg.eigh(np.cov((values - means[labels]).T))[1][:, -1] @ (means[1] - means[0])
    assert_allclose([np.linalg.norm(means[1] - means[0]), abs(along_widest)], [40, 40 * np.cos(np.pi / 6)], rtol=0.03)
