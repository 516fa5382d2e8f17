"""Subjects and batches are found, and the figures allow for them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from diagcli.analysis.subjects import with_subjects
from diagcli.core.resampling.folds import permuted_labels
from diagcli.core.roc.rank_sum import clustered_rank_sum_p
from diagcli.core.roc.stratified import batch_weights
from diagcli.methods.registry import method_named
from diagcli.model.recipe import FinalFit, Recipe
from diagcli.validation.splits import folds_within
from diagcli.variables import SampleVariable
from tests.helpers import STAGES, cohort, count_pairs, grid, write

BUILD = ("pca-dbm", "build", "--repeats", 2)


def replicated(seed=0, name="run{run}", noise=0.3):
    data = cohort({"control": 12, "case": 12}, 60, 0, seed=seed).rows(np.arange(72) // 3)
    names = tuple(
        name.format(run=run, subject=run // 3, repeat=run % 3 + 1, letter="abc"[run % 3]) for run in range(72)
    )
    return replace(
        data, samples=names, values=(data.values + np.random.default_rng(seed).normal(0, noise, (72, 60))).round(3)
    )


@pytest.mark.parametrize("column", ["patient", "USUBJID", "MRN", "ID", "record_id", "animal", "Class2"])
def test_a_column_of_subjects_is_found(cli, column):
    path = write("t.csv", grid(replicated(), **{column: [f"U{run // 3}" for run in range(72)]}))
    found = cli(*BUILD, path, "--format", "table")
    assert f"24 subjects (by {column})" in found.err
    assert "come from 24 subjects" in found.out
    assert cli(*BUILD, path).out == cli(*BUILD, path, "--subject", column).out
    assert cli(*BUILD, path, "--subject", "none").rows[0]["n"] == "72"


@pytest.mark.parametrize(
    "name", ["P{subject:02d}_rep{repeat}", "P{subject}-{repeat}", "S{subject}{letter}", "v{repeat}_P{subject}"]
)
def test_a_stem_of_the_names_is_found(cli, name):
    assert "24 subjects (by the sample names)" in cli("roc-rank", write("t.csv", replicated(name=name))).err


def test_a_first_column_of_repeated_patients_is_the_subject(cli):
    rows = grid(replicated(name="P{subject}"))
    rows[0][0] = "patient"
    assert "24 subjects (by patient)" in cli("roc-rank", write("t.csv", rows)).err


def test_copies_are_one_subject_unless_their_values_are_common(cli):
    copied = replicated(noise=0)
    assert (
        "24 subjects (by identical rows)"
        in cli("roc-rank", write("t.csv", replace(copied, values=(100 * copied.values).round()))).err
    )
    coarse = cohort({"control": 100, "case": 100}, 3)
    assert "subjects" not in cli("roc-rank", write("t.csv", replace(coarse, values=coarse.values.round() / 2))).err


def test_replicated_noise_scores_at_chance(cli):
    paths = [write(f"t{seed}.csv", replicated(seed, "P{subject}_rep{repeat}")) for seed in range(12)]
    assert np.mean(cli(*BUILD, *paths, "--jobs", 1).numbers("auc")[::2]) < 0.6
    assert np.mean(np.array(cli("roc-rank", *paths, "--jobs", 1).numbers("p")) < 0.05) < 0.08


def test_independent_rows_stay_independent():
    for seed in range(100):
        data, rng = cohort({"control": 30, "case": 30}, 30, seed=seed), np.random.default_rng(seed)
        diet = np.arange(60) % 3
        values = data.values + rng.normal(size=(60, 1)) + np.outer(diet, rng.normal(size=30))
        variables = {"diet": diet, "box": np.arange(60) // 3}
        data = replace(
            data,
            samples=tuple(f"{row // 30}_{row % 30}" for row in rng.permutation(60)),
            values=values,
            variables={name: SampleVariable(codes.astype(str).astype(object)) for name, codes in variables.items()},
        )
        assert with_subjects(data).subjects is None


def test_tuning_and_nested_folds_keep_a_subject_whole():
    data = replace(replicated(), subjects=tuple(f"U{run // 3:02d}" for run in range(72)))
    folds = FinalFit(Recipe((method_named("logistic"),)), data).training.tuning_folds()[0].reshape(24, 3)
    assert (folds == folds[:, :1]).all()
    assert not any(set(split.train // 3) & set(split.test // 3) for split in folds_within(np.arange(72), data, 5, 0))


def two_plates(seed=0, shift=0.0, share=0.85, sizes=None):
    """Half of the markers differ between the plates, and most of the last class lies on the second."""
    data = cohort(sizes or {"control": 60, "case": 60}, 20, 2, shift, seed)
    size = data.class_sizes[0]
    second = np.arange(len(data.labels)) % size < size * np.where(data.labels == data.labels.max(), share, 1 - share)
    data.values[:, 10:] += 2 * second[:, None]
    return data, second, write(f"t{seed}.csv", grid(data, plate=np.where(second, "B", "A")))


def test_a_plate_is_no_diagnosis(cli):
    paths = [two_plates(seed)[2] for seed in range(10)]
    found = cli(*BUILD, *paths, "--permutations", 19, "--jobs", 1, "-o", "out")
    stated, naive = (
        [row for row in found.rows if row["estimate"] == kind] for kind in ("cross-validated", "unadjusted")
    )
    for measure in ("auc", "balanced_accuracy"):
        assert np.mean([float(row[measure]) for row in stated]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([float(row["p_permutation"]) for row in stated]) > 0.25
    assert np.mean([float(row["auc"]) for row in naive]) > 0.75
    record = json.loads(Path("out/t0/model.json").read_text())["performance"]
    assert (record["auc"], record["within"]) == (float(stated[0]["auc"]), "plate")
    risks = [np.std(cli("predict", f"out/t{seed}/model.json", "t0.csv").numbers("probability")) for seed in range(10)]
    assert np.mean(risks) < 0.08


def test_a_markers_auc_counts_pairs_from_one_plate(cli):
    data, second, path = two_plates(shift=1)
    row, values, case = cli("roc-rank", path).row(marker="m010"), data.values[:, 10], data.labels == 1
    sign = 1 if row["direction"] == "higher" else -1
    pairs = [(sign * values[plate & ~case], sign * values[plate & case]) for plate in (second, ~second)]
    wanted = np.average([count_pairs(*each) for each in pairs], weights=[len(a) * len(b) for a, b in pairs])
    assert_allclose(
        [float(row["auc"]), float(row["auc_unadjusted"])],
        [wanted, count_pairs(sign * values[~case], sign * values[case])],
    )
    assert set(cli("roc-rank", path).column("marker")[:2]) == {"m000", "m001"}


def test_the_stratified_test_is_van_elterens():
    rng = np.random.default_rng(0)
    values, labels, strata = rng.normal(size=50), rng.integers(2, size=50), rng.integers(3, size=50)
    statistic = variance = 0
    for own in (strata == stratum for stratum in range(3)):
        n, cases = own.sum(), labels[own].sum()
        statistic += stats.rankdata(values[own]) @ labels[own] / (n + 1) - cases / 2
        variance += cases * (n - cases) / (12 * (n + 1))
    assert_allclose(
        clustered_rank_sum_p(values[None], labels, np.arange(50), strata),
        2 * stats.norm.sf(abs(statistic) / variance**0.5),
    )


def test_weights_and_permutations_respect_the_batches():
    rng = np.random.default_rng(0)
    labels, strata = rng.integers(2, size=90), rng.integers(4, size=90)
    labels[strata == 3] = 1
    weights = batch_weights(labels, strata, 2)
    controls, cases = (np.bincount(strata, weights * (labels == label)) / np.sum(labels == label) for label in (0, 1))
    assert_allclose(controls, cases)
    assert (cases[3], cases.sum()) == (0, pytest.approx(1))
    shuffled = permuted_labels(labels, np.arange(90), rng, strata)
    assert (shuffled != labels).any()
    assert_allclose(np.bincount(strata, shuffled), np.bincount(strata, labels))


def test_every_one_of_many_classes_is_shuffled():
    labels = np.repeat(np.arange(12, dtype=np.int8), 5)
    shuffled = permuted_labels(labels, np.arange(60), np.random.default_rng(0))
    assert np.mean(shuffled[labels >= 7] == labels[labels >= 7]) < 0.4


def test_a_vus_is_compared_within_plates(cli):
    found = cli(
        "vus",
        two_plates(sizes=dict.fromkeys(STAGES, 60), share=0.75)[2],
        "--classes",
        ",".join(STAGES),
        "--markers",
        "m01*",
        "--direction",
        "rising",
    )
    assert np.mean(found.numbers("vus")) < 0.22 < 0.26 < np.mean(found.numbers("vus_unadjusted"))
    assert min(found.numbers("q")) > 0.05


def test_complete_confounding_is_an_error(cli, refused):
    path = two_plates(share=1)[2]
    for command in (BUILD, ("roc-rank",)):
        assert "no plate holds more than one class" in refused(*command, path)
    assert cli(*BUILD, path, "--batch-column", "none").numbers("auc")[0] > 0.95


def test_a_balanced_batch_changes_nothing_and_the_one_that_tracks_the_class_is_taken(cli):
    data, second, _ = two_plates(shift=1)
    even = ["x", "y"] * 60
    assert cli(*BUILD, write("t.csv", grid(data, batch=even))).out == cli(*BUILD, write("t.csv", data)).out
    assert "batch: site" in cli("roc-rank", write("t.csv", grid(data, batch=even, site=second))).err


def test_leaving_out_a_batch_shows_calls_that_do_not_travel(cli):
    data = cohort({"control": 45, "case": 45}, 4, 4, 1.2)
    batch = np.arange(90) % 2
    data.values[:] += 5 * batch[:, None]
    options = (
        "compare",
        write("t.csv", grid(data, batch=batch)),
        "--method",
        "bga",
        "--transform",
        "none",
        "--folds",
        "batch",
    )
    splits = cli(*options, "--show", "splits")
    assert (splits.column("split"), splits.column("n")) == (["0", "1"], ["45", "45"])
    assert min(splits.numbers("auc")) > 0.85
    assert "no better than chance" in " ".join(cli(*options, "--format", "table").out.split())
