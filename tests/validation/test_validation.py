import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from diagcli.analysis.study import Study, StudySettings
from diagcli.methods.pca_dbm import PcaDbm
from diagcli.settings.validation import Validation
from diagcli.validation.auc import pair_aucs
from tests.helpers import cohort, grid, write

BUILD = ("pca-dbm", "build")


def validated(found):
    return {name: float(cell) for name, cell in list(found.row(estimate="cross-validated").items())[2:] if cell}


def test_performance_follows_from_the_predictions(cli):
    path = write("t.csv", cohort(shift=0.8))
    row, found = validated(cli(*BUILD, path, "--prevalence", 0.02)), cli(*BUILD, path, "--show", "predictions")
    case, called = (np.array(found.column(name)) == "case" for name in ("label", "prediction"))
    split, score = np.array(found.column("split")), np.array(found.numbers("score"))
    sensitivity, specificity = called[case].mean(), 1 - called[~case].mean()
    wanted = {
        "n": 30,
        "auc": np.mean([roc_auc_score(case[split == each], score[split == each]) for each in set(split)]),
        "accuracy": np.mean(case == called),
        "balanced_accuracy": (sensitivity + specificity) / 2,
        "ppv": 0.02 * sensitivity / (0.02 * sensitivity + 0.98 * (1 - specificity)),
        "npv": 0.98 * specificity / (0.98 * specificity + 0.02 * (1 - sensitivity)),
        "lr_positive": sensitivity / (1 - specificity),
        "lr_negative": (1 - sensitivity) / specificity,
    }
    assert {name: row[name] for name in wanted} == pytest.approx(wanted)
    assert row["sensitivity_low"] < proportion_confint(sensitivity * 13, 13, method="wilson")[0]
    apparent = cli(*BUILD, path).row(estimate="apparent")
    assert float(apparent["specificity_low"]) == pytest.approx(
        proportion_confint(float(apparent["specificity"]) * 17, 17, method="wilson")[0]
    )
    assert all(row[f"{name}_low"] < row[name] < row[f"{name}_high"] for name in row if f"{name}_low" in row)
    confusion = cli(*BUILD, path, "--show", "confusion").row(
        estimate="cross-validated", label="case", prediction="case"
    )
    assert (float(confusion["count"]), float(confusion["rate"])) == pytest.approx((13 * sensitivity, sensitivity))


def test_repeats_do_not_narrow_the_intervals(cli):
    path = write("t.csv", cohort(shift=0.8))
    few, many = (validated(cli(*BUILD, path, "--repeats", repeats)) for repeats in (5, 50))
    assert many["auc_high"] - many["auc_low"] > 0.8 * (few["auc_high"] - few["auc_low"])


def test_leave_one_out_pools_its_scores(cli):
    path = write("t.csv", cohort(shift=0.8))
    found = cli(*BUILD, path, "--folds", "loo", "--show", "predictions")
    assert len(set(found.column("split"))) == 30
    wanted = roc_auc_score(np.array(found.column("label")) == "case", found.numbers("score"))
    assert validated(cli(*BUILD, path, "--folds", "loo", "--permutations", 5))["auc"] == pytest.approx(wanted)


def test_a_small_class_means_fewer_folds(cli):
    assert (
        len(
            set(cli(*BUILD, write("t.csv", cohort({"control": 9, "case": 3})), "--show", "predictions").column("split"))
        )
        == 15
    )


def test_on_noise_intervals_and_permutations_hold_their_level():
    design = StudySettings(validation=Validation(repeats=2, permutations=19))
    rows = [Study(cohort(markers=20, shifted=0, seed=seed), [PcaDbm()], design).row("pca-dbm") for seed in range(120)]
    assert np.mean([row["p_permutation"] <= 0.05 for row in rows]) < 0.1
    assert 0.42 < np.mean([row["p_permutation"] for row in rows]) < 0.62
    assert np.mean([row["auc_low"] > 0.5 for row in rows]) < 0.07


def test_permutations_find_a_signal(cli):
    assert validated(cli(*BUILD, write("t.csv", cohort()), "--permutations", 49))["p_permutation"] == pytest.approx(
        0.02
    )


def test_replicates_stay_together_and_count_once(cli):
    data = cohort(markers=100, shifted=0)
    header, *rows = grid(data, patient=data.samples)
    path = write("t.csv", [header, *([f"{row[0]}-{copy}", *row[1:]] for row in rows for copy in range(3))])
    once = validated(cli(*BUILD, write("once.csv", data), "--rule", "zero"))
    assert validated(cli(*BUILD, path, "--subject", "patient", "--rule", "zero")) == pytest.approx(once)
    assert validated(cli(*BUILD, path, "--rule", "zero")) == pytest.approx(once)


def test_own_splits_are_followed_and_checked(cli, refused):
    data = cohort()
    path = write("t.csv", grid(data, pair=[row // 2 for row in range(30)]))
    sides = [
        ["sample", "mine"],
        *([sample, "Test" if row % 3 == 0 else "train"] for row, sample in enumerate(data.samples)),
    ]
    found = cli(*BUILD, path, "--ignore", "pair", "--splits", write("s.csv", sides), "--show", "predictions")
    assert (set(found.column("split")), found.column("sample")) == ({"mine"}, list(data.samples[::3]))
    assert "trains and tests on subject" in refused(*BUILD, path, "--subject", "pair", "--splits", "s.csv")
    assert "s.csv: has no row for s029" in refused(*BUILD, path, "--splits", write("s.csv", sides[:-1]))
    assert "line 31, column mine" in refused(*BUILD, path, "--splits", write("s.csv", [*sides[:-1], ["s029", "tset"]]))


def test_an_external_cohort_is_scored_as_evaluate_scores_it(cli):
    built = cli(
        *BUILD, write("t.csv", cohort(shift=1)), "--test", write("new.csv", cohort(shift=1, seed=1)), "-o", "out"
    )
    assert built.row(estimate="external") == cli("evaluate", "out/model.json", "new.csv").rows[0]
    calls = cli("evaluate", "out/model.json", "new.csv", "--show", "calls")
    assert calls.out == Path("out/calls.csv").read_text()
    assert_allclose(
        float(built.row(estimate="external")["auc"]),
        roc_auc_score(np.array(calls.column("label")) == "case", calls.numbers("score")),
    )
    assert json.loads(Path("out/model.json").read_text())["performance"]["auc"] == validated(built)["auc"]


def test_testing_on_training_samples_is_pointed_out(cli):
    path = write("t.csv", grid(cohort(), part=["a", "b"] * 15))
    assert "they are not scored" in cli(*BUILD, path, "--where", "part=a", "--test", path).err
    assert (
        cli(*BUILD, path, "--where", "part=a", "--test", path, "--test-where", "part=b", "-o", "out").row(
            estimate="external"
        )["n"]
        == "15"
    )
    assert "also trained the model" in cli("evaluate", "out/model.json", path).err


def test_an_unlabelled_test_table_gets_calls_alone(cli):
    new = write("new.csv", [[row[0], *row[2:]] for row in grid(cohort(seed=1))])
    assert "external" not in cli(*BUILD, write("t.csv", cohort()), "--test", new, "-o", "out").column("estimate")
    assert Path("out/calls.csv").read_text() == cli("predict", "out/model.json", new).out


def test_evaluate_maps_class_names_and_counts_no_call_as_wrong(cli, refused):
    cli(*BUILD, write("t.csv", cohort(shift=6)), "-o", "out")
    other = cohort({"HE": 5, "GC": 5}, shift=6, seed=1)
    other.values[-1] *= 1000
    assert "the model has control, case" in refused("evaluate", "out/model.json", write("other.csv", other))
    assert "in that order" in refused("evaluate", "out/model.json", "t.csv", "--classes", "case,control")
    row = cli("evaluate", "out/model.json", "other.csv", "--classes", "HE,GC").rows[0]
    assert (row["indeterminate"], row["sensitivity"], row["specificity"], row["lr_positive"]) == (
        "1",
        "0.8",
        "1.0",
        "inf",
    )


def test_a_refused_sample_ties_in_the_auc_and_is_no_call_in_predictive_values(cli):
    cli(*BUILD, write("t.csv", cohort(shift=6)), "-o", "out")
    new = cohort({"control": 10, "case": 10}, shift=6, seed=1)
    new.values[:4] *= 1000
    row = cli("evaluate", "out/model.json", write("new.csv", new), "--report", "-o", "check").rows[0]
    assert [float(row[name]) for name in ("auc", "specificity", "ppv", "npv")] == pytest.approx(
        [0.6 + 0.4 / 2, 0.6, 1, 1]
    )
    new.values[4:] *= 1000
    assert cli("evaluate", "out/model.json", write("new.csv", new), "--report", "-o", "check").numbers("auc") == [0.5]


def test_copied_rows_and_shared_subjects_are_pointed_out(cli):
    data = cohort(markers=12)
    data.values[1] = data.values[0]
    assert "29 subjects (by identical rows)" in cli(*BUILD, write("t.csv", data)).err
    first, second = (write(f"{seed}.csv", grid(cohort(seed=seed), patient=range(30))) for seed in (0, 1))
    assert "external" not in cli(*BUILD, first, "--subject", "patient", "--test", second).column("estimate")
    unasked = cli(*BUILD, first, "--test", second)
    assert ("external" in unasked.column("estimate"), "30 samples of --test also trained" in unasked.err) == (
        False,
        True,
    )
    renumbered = cli(*BUILD, first, "--test", second, "--subject", "none")
    assert (renumbered.row(estimate="external")["n"], "shares 30 sample names" in renumbered.err) == ("30", True)


def test_three_paired_subjects_get_a_result_from_every_method(cli):
    path = write("t.csv", grid(cohort({"control": 3, "case": 3}), patient=[*"abc"] * 2))
    assert all(
        0 <= auc <= 1
        for auc in cli("compare", path, "--subject", "patient", "--folds", 2, "--repeats", 1).numbers("auc")
    )


def test_a_cohort_of_cases_alone_has_a_sensitivity_and_no_auc(cli):
    cli(*BUILD, write("t.csv", cohort(shift=6)), "-o", "out")
    row = cli("evaluate", "out/model.json", write("cases.csv", cohort(shift=6, seed=1).rows(range(17, 30)))).rows[0]
    assert (row["sensitivity"], row["specificity"], row["auc"]) == ("1.0", "", "")


def test_several_prevalences_give_a_row_each(cli):
    found = cli(*BUILD, write("t.csv", cohort(shift=1)), "--prevalence", "0.01,0.2")
    assert found.numbers("prevalence") == [0.01, 0.2] * 2
    assert found.numbers("ppv")[0] < found.numbers("ppv")[1]


def test_stability_counts_the_folds_that_chose_each_marker(cli):
    found = cli(*BUILD, write("t.csv", cohort(shifted=2, shift=9)), "--show", "stability")
    assert [(row["marker"], row["selected"], row["in_model"]) for row in found.rows] == [
        ("m000", "25", "true"),
        ("m001", "25", "true"),
    ]


def test_many_classes_average_their_pairs():
    rng = np.random.default_rng(0)
    labels, evidence = np.arange(30) % 3, rng.normal(size=(30, 3))
    pairs = [(a, b, np.isin(labels, (a, b))) for a, b in ((0, 1), (0, 2), (1, 2))]
    wanted = np.mean(
        [roc_auc_score(labels[keep] == b, (evidence[:, b] - evidence[:, a])[keep]) for a, b, keep in pairs]
    )
    assert_allclose(pair_aucs(evidence, labels)[0].mean(), wanted)
