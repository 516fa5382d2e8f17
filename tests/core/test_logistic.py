import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from diagcli.core.arrays import one_hot
from diagcli.core.linear.logistic import as_axes, logistic, logistic_path, with_intercept


def problem(n, columns, k):
    rng = np.random.default_rng(n)
    labels = np.arange(n) % k
    values = rng.standard_t(4, (n, columns)) * rng.uniform(0.2, 3, columns) + rng.normal(size=(k, columns))[labels]
    return values, labels, rng.uniform(0.5, 2, n) * (rng.random(n) < 0.8)


@pytest.mark.parametrize(("n", "columns", "k"), [(60, 4, 2), (2000, 30, 2), (40, 90, 2), (300, 12, 4)])
def test_every_fit_on_a_path_is_the_one_that_scikit_learn_finds(n, columns, k):
    values, labels, weights = problem(n, columns, k)
    design, penalties = with_intercept(values)[None], (30, 1, 0.03)
    path = logistic_path(design, (one_hot(labels, k) * weights)[None], penalties)
    for penalty, (coefficients, odds) in zip(penalties, path, strict=True):
        # With two classes, scikit-learn penalises the difference of our two rows.
        theirs = LogisticRegression(C=(2 if k == 2 else 1) / penalty, solver="newton-cholesky", tol=1e-12)
        theirs.fit(values, labels, weights)
        np.testing.assert_allclose(as_axes(coefficients)[0, :, :-1], theirs.coef_, atol=1e-4)
        np.testing.assert_allclose(odds, (coefficients[:, 1:] - coefficients[:, :1]) @ design.mT, atol=1e-9)


def test_a_fit_does_not_depend_on_the_others_in_its_stack():
    values, labels, _ = problem(80, 20, 2)
    design = with_intercept(values)[None]
    targets = one_hot(np.stack([labels, np.random.default_rng(0).permutation(labels)]), 2)[None]
    together = logistic(design, targets, 0.01)
    for each in range(2):
        np.testing.assert_allclose(logistic(design, targets[:, each], 0.01), together[:, each], atol=1e-9)


def test_separated_classes_give_a_finite_fit_that_separates_them():
    design = with_intercept(np.arange(10.0)[:, None])[None]
    odds = as_axes(logistic(design, one_hot(np.arange(10) // 5, 2)[None], 0))[0, 0] @ design[0].T
    assert np.isfinite(odds).all()
    assert (odds[:5] < -5).all()
    assert (odds[5:] > 5).all()
