import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

from diagcli.core.cluster.silhouette import silhouettes
from diagcli.core.cut import weighted_cut
from diagcli.core.linear.pca import pca
from diagcli.core.linear.residual_q import residual_q


@pytest.mark.parametrize("shape", [(12, 40), (40, 6)])
def test_pca_matches_scikit_learn(shape):
    rng = np.random.default_rng(0)
    values, new = rng.normal(size=shape), rng.normal(size=(3, shape[1]))
    centred = values - values.mean(axis=0)
    ours, theirs = pca(centred), PCA(4).fit(values)
    signs = np.sign(np.vecdot(ours.loadings(4), theirs.components_))
    assert_allclose(ours.loadings(4) * signs[:, None], theirs.components_, atol=1e-10)
    assert_allclose(ours.squares[:4] / (shape[0] - 1), theirs.explained_variance_)
    assert_allclose(ours.scores[:, :4] * signs, theirs.transform(values), atol=1e-10)
    rebuilt = theirs.inverse_transform(theirs.transform(new))
    assert_allclose(residual_q(new - theirs.mean_, ours.loadings(4).T), np.square(new - rebuilt).sum(axis=1))


def test_silhouettes_match_scikit_learn():
    rng = np.random.default_rng(1)
    points, clusters = rng.normal(size=(20, 3)), np.r_[rng.integers(0, 2, 19), 2]
    assert_allclose(silhouettes(cdist(points, points), clusters, 3), silhouette_samples(points, clusters))


def test_weighted_cut_is_equally_many_sds_from_each_mean():
    score, case = np.array([0.0, 1, 2, 10, 14, 18]), np.repeat([0.0, 1.0], 3)
    assert weighted_cut(score, 1 - case, case) == pytest.approx((1 * 4 + 14 * 1) / 5)


def test_a_class_with_no_spread_is_still_on_its_own_side():
    score, case = np.array([0.0, 1, 2, 5, 5, 5]), np.repeat([0.0, 1.0], 3)
    assert 2 < weighted_cut(score, 1 - case, case) < 5
