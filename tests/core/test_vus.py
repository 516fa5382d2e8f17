import math
from collections import Counter
from itertools import combinations_with_replacement, pairwise, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression

from diagcli.core.arrays import one_hot
from diagcli.core.linear.box_cox import adjusted, best_power
from diagcli.core.linear.logistic import log_softmax, logistic, with_intercept
from diagcli.core.resampling.bootstrap import bootstrap_shares, resample_counts
from diagcli.core.roc import vus
from diagcli.core.roc.delong import placement_se
from diagcli.core.roc.ranks import rank

tied_classes = st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=4), min_size=3, max_size=5)
untied_classes = st.permutations(range(11)).map(lambda values: [values[:3], values[3:7], values[7:]])


def every_tuple(groups):
    def worth(values):
        rising = all(a <= b for a, b in pairwise(values))
        return rising / math.prod(math.factorial(run) for run in Counter(values).values())

    return np.reshape([worth(values) for values in product(*groups)], [len(group) for group in groups])


def ranked(groups):
    """With one missing value, which must change nothing."""
    labels = np.r_[np.repeat(np.arange(len(groups)), [len(group) for group in groups]), 0]
    values = np.r_[np.concatenate(groups), np.nan][None]
    return rank(values), labels, values


@given(tied_classes | untied_classes)
def test_vus_and_se_match_listing_all_tuples(groups):
    found, labels, _ = ranked(groups)
    volume, placements = vus.placements(found, vus.in_order(found, labels, np.arange(len(groups))[None]))
    worth = every_tuple(groups)
    own = [np.moveaxis(worth, axis, 0).reshape(len(group), -1).mean(axis=1) for axis, group in enumerate(groups)]
    assert_allclose(volume[0], worth.mean(), atol=1e-14)
    assert_allclose(
        placement_se(placements, labels)[0] ** 2, sum(each.var(ddof=1) / len(each) for each in own), atol=1e-14
    )


@given(tied_classes.map(lambda groups: groups[:4]) | untied_classes)
def test_the_best_order_is_the_best_of_all(groups):
    found, labels, _ = ranked(groups)
    orders = list(permutations(range(len(groups))))
    volumes = {order: every_tuple([groups[label] for label in order]).mean() for order in orders}
    assert volumes[tuple(vus.best_order(found, labels, np.array(orders))[0])] == pytest.approx(max(volumes.values()))


@given(tied_classes)
def test_resampled_vus_matches_listing_all_tuples(groups):
    _, labels, values = ranked(groups)
    labels, values, everyone = labels[:-1], values[:, :-1], np.arange(len(labels) - 1)
    shares = bootstrap_shares(values, labels, everyone, np.arange(len(groups))[None], 2, seed=1)
    for share, count in zip(
        shares[0], resample_counts(labels, everyone, 2, np.random.default_rng([1, 0])).T, strict=True
    ):
        rows = np.repeat(everyone, count.astype(int))
        assert_allclose(
            share,
            every_tuple([values[0, rows[labels[rows] == label]] for label in range(len(groups))]).mean(),
            atol=1e-6,
        )


@given(tied_classes | untied_classes)
def test_cutoffs_are_the_best_of_all(groups):
    found, labels, _ = ranked(groups)
    members = vus.in_order(found, labels, np.arange(len(groups))[None])

    def total(cuts):
        return sum(np.mean(np.searchsorted(cuts, group) == step) for step, group in enumerate(groups))

    most = max(map(total, combinations_with_replacement(np.arange(-0.5, max(map(max, groups)) + 1), len(groups) - 1)))
    cutoffs = vus.best_cutoffs(found, members)
    assert_allclose([total(cutoffs[0]), np.trace(vus.assignment_rates(found, members, cutoffs)[0])], most)
    assert_allclose(vus.surface(found, members, 5000)[1].sum(axis=1).max(), most)


@pytest.mark.parametrize("sd", [(1, 1, 1), (0.3, 2, 0.5), (2, 0.2, 1)])
def test_trinormal_matches_integration(sd):
    a, b, c = (stats.norm(mean, each) for mean, each in zip((0, 1, 1.5), sd, strict=True))
    wanted = b.expect(lambda x: a.cdf(x) * c.sf(x))
    assert_allclose(vus.trinormal(np.array([[0, 1, 1.5]]), np.square([sd])), wanted, atol=1e-7)


@pytest.mark.parametrize("k", [2, 3])
def test_logistic_matches_scikit_learn(k):
    rng = np.random.default_rng(0)
    labels, weight = np.arange(40) % k, rng.uniform(0.5, 2, 40)
    features = rng.normal(size=(40, 4)) + labels[:, None]
    ours = logistic(with_intercept(features), one_hot(labels, k) * weight, 2.0)
    # With two classes scikit-learn penalises the difference of the two rows, which has twice their sum of squares.
    theirs = LogisticRegression(C=1 if k == 2 else 0.5, tol=1e-10, max_iter=1000).fit(features, labels, weight)
    assert_allclose(np.exp(log_softmax(ours @ with_intercept(features).T)).T, theirs.predict_proba(features), atol=1e-5)


def test_power_transforms_match_scipy():
    values = np.random.default_rng(1).lognormal(size=80)
    assert best_power(values, np.ones((80, 1))) == pytest.approx(stats.boxcox(values)[1], abs=1e-4)
    assert best_power(values - 1, np.ones((80, 1))) == pytest.approx(stats.yeojohnson(values - 1)[1], abs=1e-4)


def test_adjusting_removes_the_covariate_and_keeps_the_class():
    rng = np.random.default_rng(2)
    labels, age, noise = np.arange(300) % 3, rng.normal(size=(300, 1)), rng.normal(0, 0.2, 300)
    without = adjusted(np.exp(0.5 * labels + age[:, 0] + noise), one_hot(labels, 3).T, age)
    assert np.corrcoef(without, 0.5 * labels + noise)[0, 1] > 0.995
