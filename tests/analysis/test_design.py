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
    assert (record["auc"], record["within"]) == (float(stated[0]["auc"]), ["plate"])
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


@pytest.mark.parametrize(
    "name", ["{run:03d}_P{subject}_{repeat}.mzML", "P{subject}({repeat})", "P{subject}_{letter}_S{run}_L1"]
)
def test_any_word_of_the_names_can_be_the_subject(cli, name):
    assert "24 subjects (by the sample names)" in cli("roc-rank", write("t.csv", replicated(name=name))).err


def test_replicates_that_nothing_names_are_found_by_their_closeness(cli):
    assert "24 subjects (by nearly identical rows)" in cli("roc-rank", write("t.csv", replicated())).err
    few = cohort({"control": 30, "case": 30}, 60, 0)
    few.values[:5] = few.values[5:10] + np.random.default_rng(0).normal(0, 0.1, (5, 60))
    assert len(set(with_subjects(few).subjects)) == 55


@pytest.mark.parametrize("factors", [1, 2, 5])
def test_patients_who_differ_in_a_few_ways_are_no_replicates(factors):
    for seed in range(20):
        rng, data = np.random.default_rng(seed), cohort({"control": 20, "case": 20}, 60, 0, seed=seed)
        data.values[:] += 3 * rng.normal(size=(40, factors)) @ rng.normal(size=(factors, 60))
        assert with_subjects(data).subjects is None


def test_a_placeholder_is_no_patient(cli):
    patients = ["NL"] * 40 + [f"P{max(row, 1)}" for row in range(40)]
    path = write("t.csv", grid(cohort({"control": 40, "case": 40}), patient=patients))
    assert "79 subjects (by patient)" in cli("roc-rank", path).err


def test_a_scan_is_found_behind_the_regions_of_the_brain(cli):
    rng, data = np.random.default_rng(0), cohort({"control": 65, "case": 65}, 20, 0)
    scan, region = np.divmod(np.arange(130), 13)
    data.values[:] += 2 * rng.normal(size=(10, 20))[scan] + 4 * rng.normal(size=(13, 20))[region]
    path = write("t.csv", grid(data, visit_code=[f"V{each}" for each in scan], area=[f"A{each}" for each in region]))
    assert "10 subjects (by visit_code)" in cli("roc-rank", path).err


def drifting(seed):
    rng, data = np.random.default_rng(seed), cohort({"control": 80, "case": 80}, 20, 0, seed=seed)
    order = np.argsort(np.argsort(data.labels + rng.normal(0, 0.6, 160)))
    data.values[:] += np.outer(order / 50, rng.normal(size=20))
    return data, order


@pytest.mark.parametrize("column", ["injection_order", "run_date"])
def test_drift_along_the_run_is_no_diagnosis(cli, column):
    aucs = []
    for data, order in map(drifting, range(6)):
        cells = order + 1 if column == "injection_order" else np.datetime64("2024-01-01") + order // 2
        found = cli(*BUILD, write("t.csv", grid(data, **{column: list(map(str, cells))})))
        aucs.append([float(found.row(estimate=kind)["auc"]) for kind in ("cross-validated", "unadjusted")])
        assert f"within each stretch of {column}" in found.err
    assert np.mean(aucs, axis=0) == pytest.approx([0.5, 0.87], abs=0.08)


def test_classes_that_were_run_one_after_the_other_are_an_error(cli, refused):
    path = write("t.csv", grid(cohort(), run_order=list(range(1, 31))))
    assert "one class was run after the other" in refused("roc-rank", path)
    assert cli("roc-rank", path, "--order-column", "none").rows[0]["marker"] in ("m000", "m001")


def test_a_second_grouping_and_an_empty_batch_are_allowed_for(cli):
    rng, data = np.random.default_rng(0), cohort({"control": 100, "case": 100}, 2, 0)
    site, plate = np.where(rng.random((2, 200)) < 0.8, data.labels, 1 - data.labels)
    data.values[:] += 3 * np.transpose([site, plate])
    found = cli("roc-rank", write("t.csv", grid(data, site=site + 1, plate=np.where(plate, "", "A"))))
    assert max(found.numbers("auc")) < 0.62
    assert min(abs(auc - 0.5) for auc in found.numbers("auc_unadjusted")) > 0.2


def test_evaluate_remembers_the_batch_column(cli):
    data, second, _ = two_plates()
    cli(*BUILD, write("t.csv", grid(data, box=np.where(second, "B", "A"))), "--batch-column", "box", "-o", "out")
    new, second, _ = two_plates(seed=1)
    found = cli("evaluate", "out/model.json", write("new.csv", grid(new, box=np.where(second, "B", "A"))))
    assert found.column("estimate") == ["external", "external-unadjusted"]


def test_gaps_that_follow_the_class_are_pointed_out(cli):
    data = cohort({"control": 30, "case": 30}, 20, 0)
    data.values[30:][np.random.default_rng(0).random((30, 20)) < 0.3] = np.nan
    assert "the case samples have more missing values" in cli(*BUILD, write("t.csv", data)).err


def test_the_plain_two_by_two_table_stands_beside_the_weighted_one(cli):
    cli(*BUILD, two_plates(shift=1)[2], "-o", "out")
    new = ("evaluate", "out/model.json", two_plates(seed=1, shift=1)[2], "--show")
    calls = [(row["label"], row["prediction"]) for row in cli(*new, "calls").rows]
    plain = [row for row in cli(*new, "confusion").rows if row["estimate"] == "external-unadjusted"]
    assert [int(row["count"]) for row in plain] == [calls.count((row["label"], row["prediction"])) for row in plain]
    assert len(plain) == 4


def test_a_subgroup_of_cases_alone_has_a_sensitivity(cli):
    data, second, _ = two_plates(shift=3)
    stage = np.where(data.labels == 1, np.tile(["I", "II"], 60), "")
    found = cli(
        *BUILD,
        write("t.csv", grid(data, plate=1 + second, stage=stage)),
        "--label",
        "group",
        "--by",
        "stage",
        "--show",
        "subgroups",
    )
    assert float(found.row(estimate="cross-validated", level="II")["sensitivity"]) > 0.8
