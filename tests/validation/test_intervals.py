"""Intervals hold their level, by simulation. benchmarks/honesty.py does this on more cells."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

from diagcli.analysis.study import Study, StudySettings
from diagcli.core.intervals import auc_interval
from diagcli.core.roc.auc import roc_of
from diagcli.core.roc.delong import paired_difference, placement_se
from diagcli.methods.protocol import Calls
from diagcli.methods.registry import method_named
from diagcli.settings.validation import Validation
from diagcli.validation.cross_validation import permutation_p
from diagcli.validation.predictions import Predictions
from diagcli.validation.rates import performance
from tests.helpers import STAGES, cohort, write


def markers(controls, cases, auc, spread, rng):
    labels = np.repeat([0, 1], [controls, cases])
    shift = stats.norm.ppf(auc) * np.hypot(1, spread)
    return roc_of(
        rng.normal(shift * labels, np.where(labels, spread, 1), (2000, len(labels))), labels, None, fix_direction=True
    ), labels


@pytest.mark.parametrize("cell", [(300, 15, 0.97, 2), (101, 24, 0.9, 4), (8, 8, 0.8, 1), (200, 200, 0.6, 1)])
def test_a_markers_interval_and_a_paired_difference_cover(cell):
    rng, auc = np.random.default_rng(0), cell[2]
    (first, labels), (second, _) = markers(*cell, rng), markers(*cell[:2], auc - 0.08, 1, rng)
    low, high = auc_interval(first.auc, placement_se(first.placements, labels), np.array([cell[:2]], dtype=float), 0.95)
    assert np.mean((low <= auc) & (auc <= high)) >= 0.93
    found = paired_difference(first.placements, second.placements, labels, None, 0.95, wald=False)
    assert np.mean((found["difference_low"] <= 0.08) & (found["difference_high"] >= 0.08)) >= 0.93


def test_a_cross_validated_interval_covers_the_final_models_truth():
    new, covered = cohort({"control": 500, "case": 500}, 40, 5, 0.7, seed=999), []
    for seed in range(120):
        study = Study(cohort({"control": 60, "case": 40}, 40, 5, 0.7, seed), [method_named("pca-dbm")], StudySettings())
        row, calls = study.row("pca-dbm"), study.models["pca-dbm"].predict(new).calls
        truth = {"auc": roc_auc_score(new.labels, calls.score), "sensitivity": np.mean(calls.prediction[500:] == 1)}
        covered.append([row[f"{name}_low"] <= value <= row[f"{name}_high"] for name, value in truth.items()])
    assert (np.mean(covered, axis=0) >= 0.92).all()


def test_a_near_perfect_model_is_not_taken_for_noise():
    studies = (
        Study(cohort({"control": 12, "case": 12}, 4, 4, 1.7, seed), [method_named("pca-dbm")], StudySettings())
        for seed in range(30)
    )
    assert min(row["auc_low"] for study in studies if (row := study.row("pca-dbm"))["auc"] >= 0.95) > 0.6


def test_training_noise_is_small_for_a_settled_model_and_whole_on_noise():
    def share(data):
        return Study(data, [method_named("pca-dbm")], StudySettings()).assessed[0].predictions.training_noise

    assert share(cohort({"control": 300, "case": 300}, 4, 4, 1.5)) < 0.1
    assert share(cohort(markers=100, shifted=0)) == 1


def test_leave_one_out_gets_no_interval(cli):
    found = cli("pca-dbm", "build", write("t.csv", cohort()), "--folds", "loo")
    assert {cell for name, cell in found.rows[0].items() if name.endswith(("_low", "_high"))} == {""}
    assert "has no interval" in found.err


def test_a_permutation_with_no_auc_counts_as_a_hit():
    assert permutation_p(np.array([0.9, 0.5, np.nan, 0.6])) == 0.5


def test_the_roc_table_pools_each_repeat(cli):
    options = (
        "compare",
        write("t.csv", cohort({"control": 40, "case": 40}, 1, 1, 1.2)),
        "--method",
        "logistic",
        "--transform",
        "none",
        "--show",
    )
    scores, curve = cli(*options, "predictions"), cli(*options, "roc")
    case, score = np.array(scores.column("label")[:400]) == "case", np.array(scores.numbers("score")[:400])
    curves = [
        roc_curve(labels, own, drop_intermediate=False)
        for labels, own in zip(case.reshape(5, -1), score.reshape(5, -1), strict=True)
    ]
    wanted = [
        np.mean([true[1 - false >= least - 1e-9].max() for false, true, _ in curves])
        for least in curve.numbers("specificity")
    ]
    assert_allclose(curve.numbers("sensitivity"), wanted, atol=1e-12)
    assert (np.array(curve.numbers("sensitivity_low")) <= wanted).all()
    assert curve.numbers("sensitivity_low")[-1] == 0 < curve.numbers("sensitivity_high")[-1]


def test_each_pair_of_classes_has_its_auc(cli):
    data = cohort(STAGES, shifted=0)
    data.values[data.labels == 2] += 3
    study = Study(data, [method_named("blend")], StudySettings(validation=Validation(repeats=2)))
    options = ("compare", write("t.csv", data), "--method", "blend", "--transform", "none", "--repeats", 2)
    aucs = cli(*options, "--show", "class_pairs").numbers("auc")
    assert aucs[0] < 0.7 < 0.98 < min(aucs[1:])
    assert np.mean(aucs) == pytest.approx(study.row("blend")["auc"])
    assert f"mild against moderate {aucs[0]:.2f}" in " ".join(cli(*options, "--format", "table").out.split())


def test_a_balanced_accuracy_near_one_reaches_as_high_as_wilsons_interval():
    data = cohort({"control": 15, "case": 15})
    prediction = np.r_[1, data.labels[1:]]
    calls = Calls(prediction, 1.0 * prediction, cutoff=np.array(0.5))
    row = performance(Predictions.of_one_model(data, calls), ())[0]
    assert row["balanced_accuracy_high"] == pytest.approx(binomtest(29, 30).proportion_ci(method="wilson").high)
