import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from diagcli.analysis.comparison import Comparison
from diagcli.analysis.study import StudySettings
from diagcli.methods.registry import METHODS, method_named
from diagcli.settings.validation import Validation
from tests.helpers import STAGES, cohort, write

FEW = ("--method", "logistic,best-marker,pca-dbm")


def test_every_method_runs_and_the_winner_is_saved(cli):
    found = cli("compare", write("t.csv", cohort(markers=20, shift=1)), "--repeats", 1, "-o", "out")
    rows = {row["method"]: row for row in found.rows if row["estimate"] == "cross-validated"}
    assert list(rows) == ["auto", *METHODS]
    saved = json.loads(Path("out/model.json").read_text())
    assert saved["method"] == "blend"
    assert saved["performance"]["selected"] is True
    assert saved["performance"]["auto"]["auc"] == float(rows["auto"]["auc"])
    assert rows["pca-dbm"] == cli("pca-dbm", "build", "t.csv", "--repeats", 1, "--transform", "auto").rows[0]


def test_without_the_blend_the_highest_auc_and_balanced_accuracy_win(cli):
    found = cli("compare", write("t.csv", cohort(markers=20, shift=1)), *FEW, "--repeats", 1, "-o", "out")
    merit = {
        row["method"]: float(row["auc"]) + float(row["balanced_accuracy"])
        for row in found.rows
        if row["estimate"] == "cross-validated" and row["method"] != "auto"
    }
    assert json.loads(Path("out/model.json").read_text())["method"] == max(merit, key=merit.get)


def test_a_difference_is_that_of_the_mean_aucs_over_the_splits(cli):
    options = ("compare", write("t.csv", cohort(markers=20, shift=1)), *FEW, "--show")
    row, predictions = cli(*options, "differences").rows[-1], cli(*options, "predictions").rows

    def aucs(method):
        splits = (
            [each for each in predictions if (each["method"], each["split"]) == (method, split)]
            for split in sorted({each["split"] for each in predictions})
        )
        return np.array(
            [
                roc_auc_score([each["label"] == "case" for each in own], [float(each["score"]) for each in own])
                for own in splits
            ]
        )

    gaps = aucs(row["method"]) - aucs(row["winner"])
    assert_allclose(float(row["difference"]), gaps.mean())
    assert float(row["difference_low"]) < gaps.mean() < float(row["difference_high"])


def test_on_noise_the_winner_is_flattered_and_auto_is_not():
    design, winners, autos = StudySettings(validation=Validation(repeats=1)), [], []
    for seed in range(25):
        methods = [method_named(name) for name in ("best-marker", "pca-dbm", "pca-da", "bga")]
        study = Comparison(cohort(markers=40, shifted=0, seed=seed), methods, design)
        winners.append(study.row(study.winner)["auc"])
        autos.append(study.row("auto")["auc"])
    assert abs(np.mean(autos) - 0.5) < 0.06 < np.mean(winners) - np.mean(autos)


def test_leave_one_out_and_permutations_reach_auto(cli):
    options = ("compare", write("t.csv", cohort()), *FEW, "--folds", "loo")
    row = cli(*options, "--permutations", 9).row(method="auto")
    assert (float(row["auc"]) > 0.9, float(row["p_permutation"])) == (True, 0.1)
    assert set(cli(*options, "--show", "differences").column("difference_low")) == {""}
    curve = cli(*options, "--show", "roc").row(estimate="cross-validated", method="auto", specificity="0.9")
    assert (float(curve["sensitivity"]) > 0.5, curve["sensitivity_low"]) == (True, "")


def test_probabilities_are_calibrated_at_the_stated_prevalence(cli):
    cli(
        "compare",
        write("t.csv", cohort({"control": 300, "case": 100}, 20, 4, 0.7)),
        "--method",
        "logistic",
        "--repeats",
        1,
        "-o",
        "out",
    )
    new = cohort({"control": 4500, "case": 500}, 20, 4, 0.7, seed=1)
    chance = np.array(
        cli("predict", "out/model.json", write("new.csv", new), "--prevalence", 0.1).numbers("probability")
    )
    for low, high in ((0, 0.05), (0.05, 0.2), (0.2, 1)):
        within = (low <= chance) & (chance < high)
        assert new.labels[within].mean() == pytest.approx(chance[within].mean(), rel=0.3, abs=0.01)
    assert "probability assumes control 75.0%, case 25.0%" in cli("predict", "out/model.json", "new.csv").err


def test_three_classes_leave_out_what_cannot_take_them(cli, refused):
    found = cli("compare", write("t.csv", cohort(STAGES)), "--repeats", 1)
    assert set(METHODS) - set(found.column("method")) == {"pca-dbm", "osc-pls", "panel"}
    assert "needs 2 classes" in refused("compare", "t.csv", *FEW)
    assert "did you mean logistic?" in refused("compare", "t.csv", "--method", "logistik", status=2)


def test_without_validation_there_is_no_winner(cli):
    assert "no winner" in cli("compare", write("t.csv", cohort()), *FEW, "--folds", 0, "-o", "out").err
    assert sorted(path.name for path in Path("out").glob("model*")) == [
        "model-best-marker.json",
        "model-logistic.json",
        "model-pca-dbm.json",
    ]
