import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from diagcli.core.resampling.bootstrap import bootstrap_shares, percentiles, resample_counts
from diagcli.core.resampling.folds import permuted_labels, stratified_group_folds
from tests.helpers import count_pairs


def test_a_resample_of_counts_equals_a_resample_of_rows():
    rng = np.random.default_rng(0)
    labels, values = np.repeat([0, 1], [9, 7]), rng.integers(0, 5, (1, 16)).astype(float)
    values[0, 3] = np.nan
    shares = bootstrap_shares(values, labels, np.arange(16), np.array([[0, 1]]), 20, seed=5)
    counts = resample_counts(labels, np.arange(16), 20, np.random.default_rng([5, 0])).astype(int)
    for share, count in zip(shares[0], counts.T, strict=True):
        rows = np.repeat(np.arange(16), count)
        rows = rows[rows != 3]
        assert_allclose(
            share, count_pairs(values[0, rows[labels[rows] == 0]], values[0, rows[labels[rows] == 1]]), rtol=1e-6
        )


def test_resamples_keep_class_sizes_and_whole_subjects():
    labels, subjects = np.repeat([0, 1], [8, 6]), np.repeat(np.arange(7), 2)
    counts = resample_counts(labels, subjects, 50, np.random.default_rng(1))
    assert_array_equal(counts[::2], counts[1::2])
    assert set(counts[:8].sum(axis=0)) == {8}
    assert set(counts[8:].sum(axis=0)) == {6}
    assert counts.std() > 0.5


def test_percentiles_match_numpy():
    shares = np.random.default_rng(2).random((3, 101))
    shares[1, :7] = np.nan
    assert_allclose(percentiles(shares, 0.9), np.nanquantile(shares, [0.05, 0.95], axis=1))


def test_folds_are_even_in_each_class():
    labels = np.repeat([0, 1], [17, 13])
    fold = stratified_group_folds(labels, np.arange(30), 5, np.random.default_rng(3))
    assert set(np.bincount(fold)) == {6}
    assert set(np.bincount(fold[labels == 1])) == {2, 3}


def test_permutations_move_whole_subjects_or_stay_within_one():
    subjects = np.repeat(np.arange(12), 2)
    labels = np.r_[np.repeat([0, 1], 6), np.tile([0, 1], 6)]
    rng = np.random.default_rng(4)
    permuted = np.array([permuted_labels(labels, subjects, rng) for _ in range(40)]).reshape(40, 12, 2)
    assert_array_equal(permuted[:, :6, 0], permuted[:, :6, 1])
    assert set(permuted[:, :6].sum(axis=(1, 2))) == {6}
    assert set(permuted[:, 6:].sum(axis=2).ravel()) == {1}
    assert permuted.std(axis=0).min() > 0.3
