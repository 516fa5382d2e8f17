import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from diagcli.core import intervals
from diagcli.core.normal import benjamini_hochberg
from diagcli.core.roc import curve as roc_curve
from diagcli.core.roc.auc import binormal_auc, empirical_roc, mann_whitney_p, rank_sum_auc
from diagcli.core.roc.delong import placement_se
from diagcli.core.roc.ranks import rank, ranks_below
from tests.helpers import count_pairs

tied = st.lists(st.integers(0, 6).map(float), min_size=2, max_size=12)
extreme = st.lists(st.sampled_from([-1e99, -1e-300, 0, 5e-324, 1, 1 + 2e-16, 1e99]), min_size=2, max_size=8)


def fitted(controls, cases, gaps=0):
    values = np.array([[*controls, *cases, *[np.nan] * gaps]], dtype=float)
    labels = np.array([0] * len(controls) + [1] * len(cases) + [gap % 2 for gap in range(gaps)])
    ranked = rank(values)
    return ranked, labels, empirical_roc(ranked, labels)


@given(tied | extreme, tied | extreme, st.integers(0, 3))
def test_auc_and_se_match_counting_pairs(controls, cases, gaps):
    _, labels, roc = fitted(controls, cases, gaps)
    auc = count_pairs(controls, cases)
    assert_allclose(roc.auc[0], max(auc, 1 - auc))
    assert roc.higher[0] == (auc >= 0.5)
    variance = np.var([count_pairs(controls, [case]) for case in cases], ddof=1) / len(cases)
    variance += np.var([count_pairs([control], cases) for control in controls], ddof=1) / len(controls)
    assert_allclose(placement_se(roc.placements, labels)[0], variance**0.5, atol=1e-12)


@given(tied, tied, st.integers(0, 3))
def test_p_matches_scipy(controls, cases, gaps):
    ranked, _, roc = fitted(controls, cases, gaps)
    constant = len({*controls, *cases}) == 1
    assert_allclose(
        mann_whitney_p(ranked, roc)[0],
        1 if constant else stats.mannwhitneyu(controls, cases, method="asymptotic").pvalue,
    )


@given(tied, tied, st.integers(0, 2), st.sampled_from([None, 0.5, 0.9]))
def test_operating_point_is_the_best_of_all_cutoffs(controls, cases, gaps, floor):
    ranked, labels, roc = fitted(controls, cases, gaps)
    sign, distinct = (1 if roc.higher[0] else -1), np.unique([*controls, *cases])
    cuts = [*(distinct[1:] + distinct[:-1]) / 2, *([-np.inf, np.inf] if floor else [])]
    points = [
        (np.mean(sign * np.array(cases) > sign * cut), np.mean(sign * np.array(controls) < sign * cut), cut)
        for cut in cuts
    ]
    cutoff, sensitivity, specificity = roc_curve.operating_point(roc_curve.roc_curve(ranked, labels, roc.higher), floor)
    if not points:
        assert np.isnan(cutoff[0])
        return
    wanted = max(points, key=lambda p: (p[0] >= floor, p[1], p[0]) if floor else (round(p[0] + p[1], 9), p[0]))
    assert_allclose(
        [sensitivity[0], specificity[0], cutoff[0]], [*wanted[:2], wanted[2] if np.isfinite(wanted[2]) else np.nan]
    )


@given(tied, tied, st.sampled_from([0.0, 0.55, 0.9]))
def test_partial_auc_matches_scikit_learn(controls, cases, floor):
    ranked, labels, roc = fitted(controls, cases)
    area = roc_curve.partial_auc(roc_curve.roc_curve(ranked, labels, roc.higher), floor)[0]
    score = np.array([*controls, *cases]) * (1 if roc.higher[0] else -1)
    chance = (1 - floor) ** 2 / 2
    assert_allclose((1 + (area - chance) / (1 - floor - chance)) / 2, roc_auc_score(labels, score, max_fpr=1 - floor))


def test_one_ranking_serves_every_labelling():
    rng = np.random.default_rng(0)
    values, labels = rng.integers(0, 9, (4, 20)).astype(float), rng.permuted(np.tile([0.0, 1.0], (3, 10)), axis=1)
    wanted = [[roc_auc_score(labelling, marker) for marker in values] for labelling in labels]
    assert_allclose(rank_sum_auc(ranks_below(values), labels), wanted)


def test_binormal_auc_survives_a_large_offset():
    rng = np.random.default_rng(1)
    a, b = rng.normal(0, 1, 15), rng.normal(1, 2, 12)
    case = np.repeat([0.0, 1.0], [15, 12])[None]
    wanted = stats.norm.cdf(abs(b.mean() - a.mean()) / np.hypot(a.std(ddof=1), b.std(ddof=1)))
    assert_allclose(binormal_auc(np.r_[a, b][:, None] + 1e9, 1 - case, case), wanted, rtol=1e-6)


def test_clustered_se_follows_obuchowski():
    rng = np.random.default_rng(2)
    subjects, labels = rng.integers(0, 9, 40), rng.integers(0, 2, 40)
    values = rng.normal(size=40) + labels + subjects / 4
    x, y = ([values[(subjects == i) & (labels == label)] for i in range(9)] for label in (1, 0))
    cases, controls = values[labels == 1], values[labels == 0]
    auc, m, n = count_pairs(controls, cases), len(cases), len(controls)
    v10 = np.array([sum(count_pairs(controls, [each]) - auc for each in own) for own in x])
    v01 = np.array([sum(count_pairs([each], cases) - auc for each in own) for own in y])
    i10, i01, i = sum(len(own) > 0 for own in x), sum(len(own) > 0 for own in y), len(set(subjects))
    variance = (
        i10 / (i10 - 1) * (v10 @ v10) / m**2
        + i01 / (i01 - 1) * (v01 @ v01) / n**2
        + 2 * i / (i - 1) * (v10 @ v01) / (m * n)
    )
    placements = empirical_roc(rank(values[None]), labels).placements
    assert_allclose(placement_se(placements, labels, subjects), variance**0.5)
    assert_allclose(placement_se(placements, labels, np.arange(40)), placement_se(placements, labels))


def test_newcombe_limits_solve_his_equation():
    low, high = intervals.newcombe(np.array([1.0, 0.5]), np.full(2, 17.0), np.full(2, 13.0), 0.95)
    assert high[0] == 1
    for auc, t in ((1, low[0]), (0.5, low[1]), (0.5, high[1])):
        variance = t * (1 - t) * (1 + 14 * (1 - t) / (2 - t) + 14 * t / (1 + t)) / (17 * 13)
        assert (auc - t) ** 2 == pytest.approx(stats.norm.ppf(0.975) ** 2 * variance)


@pytest.mark.parametrize("hits", [0, 3, 17])
def test_wilson_matches_statsmodels(hits):
    assert_allclose(
        intervals.wilson(np.array(hits / 17), 17, 0.95), proportion_confint(hits, 17, method="wilson"), atol=1e-12
    )


def test_ratio_interval_covers_the_truth():
    rng = np.random.default_rng(3)

    def share(p):
        found = np.array(rng.binomial(30, p) / 30)
        return tuple(map(float, (found, *intervals.wilson(found, 30, 0.95))))

    limits = np.array([intervals.ratio_interval(share(0.8), share(0.1)) for _ in range(1000)])
    assert 0.93 < np.mean((limits[:, 0] < 8) & (limits[:, 1] > 8)) < 0.985


def test_q_matches_scipy_and_skips_undefined_p():
    p = np.random.default_rng(4).random(30) ** 3
    assert_allclose(benjamini_hochberg(np.r_[np.nan, p]), np.r_[np.nan, stats.false_discovery_control(p)])
