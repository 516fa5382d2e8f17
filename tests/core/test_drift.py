import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_t

from diagcli.core.drift import (
    CANDIDATES,
    NOISE_FREEDOM,
    Curves,
    LongCurves,
    Prior,
    failures,
    fit_curves,
    learn_prior,
    robust_scatter,
)

ORDER = np.array([1, 2, 7, 12, 18, 23, 29, 35, 40, 41.0])
either_way = pytest.mark.parametrize("kind", [Curves, LongCurves])


def batch(seed=0, markers=9, gaps=0.2):
    rng = np.random.default_rng(seed)
    logs = 7 + np.sin(ORDER / 12)[:, None] * rng.normal(0, 0.3, markers) + rng.normal(0, 0.05, (len(ORDER), markers))
    logs[rng.random(logs.shape) < gaps] = np.nan
    return logs, Prior(rng.uniform(0.03, 0.1, markers), rng.dirichlet(np.ones(len(CANDIDATES))))


def textbook(logs, places, noise, weights):
    """Ordinary kriging under each candidate, averaged by the density of the contrasts, which is Student's."""
    seen, values = ORDER[logs == logs], logs[logs == logs]
    means, chances, count = [], [], len(seen)
    for (kernel, variance), weight in zip(CANDIDATES, weights, strict=True):
        scale = variance / (1 - kernel(np.abs(ORDER[:, None] - ORDER) / 40).mean())
        among = scale * kernel(np.abs(seen[:, None] - seen) / 40) + np.eye(count)
        between = scale * kernel(np.abs(seen[:, None] - places) / 40)
        system = np.block([[among, np.ones((count, 1))], [np.ones((1, count)), np.zeros((1, 1))]])
        means.append(values @ np.linalg.solve(system, np.vstack([between, np.ones(len(places))]))[:count])
        steps = np.diff(np.eye(count), axis=0)
        density = multivariate_t(shape=noise**2 * steps @ among @ steps.T, df=NOISE_FREEDOM)
        chances.append(weight * density.pdf(steps @ values))
    return np.average(means, axis=0, weights=chances)


@either_way
def test_curves_are_the_textbooks_with_any_qcs_missing(kind):
    (logs, prior), places = batch(), np.arange(1.0, 42, 3)
    expected = [textbook(own, places, noise, prior.weights) for own, noise in zip(logs.T, prior.noise, strict=True)]
    assert_allclose(kind(logs, ORDER).at(places, prior), np.transpose(expected), atol=1e-4)


@either_way
def test_a_held_out_qc_gets_the_curve_of_the_others(kind):
    logs, prior = batch(1)
    found = kind(logs, ORDER).held_out(prior)
    for qc, marker in np.ndindex(logs.shape):
        others = np.where(np.arange(len(ORDER)) == qc, np.nan, logs[:, marker])
        assert_allclose(found[qc, marker], textbook(others, ORDER[[qc]], prior.noise[marker], prior.weights), atol=1e-4)


@either_way
def test_without_an_order_the_curve_is_the_mean(kind):
    logs, prior = batch(2, gaps=0)
    curves = kind(logs, None)
    assert_allclose(curves.at(np.zeros(1), prior)[0], logs.mean(axis=0))
    assert_allclose(curves.held_out(prior), (logs.sum(axis=0) - logs) / (len(logs) - 1), atol=1e-5)
    assert np.isnan(kind(logs[:1], None).held_out(prior)).all()


@either_way
def test_a_curve_is_level_beyond_its_qcs(kind):
    logs, prior = batch(3)
    found = kind(logs, ORDER).at(np.array([-500, -10, 50, 500.0]), prior)
    assert_allclose(found[[0, 2]], found[[1, 3]])
    assert np.abs(found - 7).max() < 1


def test_a_long_batch_has_the_same_curves_either_way(monkeypatch):
    monkeypatch.setattr("diagcli.core.drift.WORKING_CELLS", 20_000)
    rng = np.random.default_rng(4)
    order = np.cumsum(rng.integers(1, 9, 300)).astype(float)
    walks = rng.normal(0, 0.02, (300, 30)).cumsum(axis=0) * (np.arange(30) % 3 == 0)
    logs = 7 + walks + np.sin(order / 400)[:, None] * rng.normal(0, 0.2, 30) + rng.normal(0, 0.05, (300, 30))
    logs[rng.random(logs.shape) < 0.05] = logs[1:, 1] = logs[150:, 2] = np.nan
    inverted, filtered = Curves(logs, order), fit_curves(logs, order)
    assert isinstance(filtered, LongCurves)
    prior, places = learn_prior([inverted]), np.arange(-20, order[-1] + 20)
    for ours, theirs in zip(learn_prior([filtered]), prior, strict=True):
        assert_allclose(ours, theirs, rtol=1e-3)
    assert_allclose(filtered.at(places, prior), inverted.at(places, prior), atol=1e-5)
    assert_allclose(filtered.held_out(prior), inverted.held_out(prior), atol=1e-5)


@either_way
def test_a_marker_with_no_qc_has_no_curve(kind):
    logs, prior = batch(5)
    logs[:, 0] = np.nan
    curves = kind(logs, ORDER)
    for found in (curves.at(ORDER, prior), curves.held_out(prior)):
        assert np.isnan(found[:, 0]).all()
        assert np.isfinite(found[:, 1:]).all()


def test_a_long_batch_takes_less_memory_than_one_matrix_of_its_qcs():
    logs, order = np.random.default_rng(0).normal(7, 0.1, (1500, 2)), np.arange(1500.0)
    tracemalloc.start()
    curves = fit_curves(logs, order)
    curves.held_out(learn_prior([curves]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(order) ** 2


def test_the_noise_and_the_absence_of_drift_are_learned():
    rng = np.random.default_rng(0)
    noise = np.repeat([0.02, 0.2], 200)
    prior = learn_prior([Curves(rng.normal(level, noise, (len(ORDER), 400)), ORDER) for level in (3, 5, 9)])
    assert_allclose(np.median(prior.noise.reshape(2, -1), axis=1), [0.02, 0.2], rtol=0.2)
    assert prior.weights[0] > 0.4


def test_failed_injections_and_wild_cells_are_told_from_a_step():
    logs = np.random.default_rng(0).normal(7, 0.03, (20, 30))
    logs[10:] += 1
    logs[[0, 5, 6]] -= 1
    logs[15, 3] += 1
    logs[17, 4:] = np.nan
    failed, wild = failures(logs, robust_scatter([logs], ordered=True), ordered=True)
    assert np.flatnonzero(failed).tolist() == [0, 5, 6, 17]
    assert np.argwhere(wild & ~failed[:, None]).tolist() == [[15, 3]]


def test_a_marker_with_no_qc_does_not_vote_against_drift():
    logs = np.hstack([batch(5)[0], np.full((len(ORDER), 3), np.nan)])
    inverted, filtered = (learn_prior([kind(logs, ORDER)]).weights for kind in (Curves, LongCurves))
    assert_allclose(inverted, filtered, atol=1e-4)
