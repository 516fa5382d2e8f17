"""Calibration, operating points and covariates."""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.metrics import brier_score_loss, roc_auc_score

from diagcli.analysis.study import Study, StudySettings
from diagcli.methods.registry import method_named
from diagcli.model.calibration import HeldOutScores, calibrate
from diagcli.model.threshold import cut_below
from diagcli.settings.validation import OperatingPoint, Validation
from tests.helpers import STAGES, cohort, grid, write

TWO = {"control": 60, "case": 40}


def slope_of(margins, labels):
    held_out = HeldOutScores(
        margins[None, :, None], labels[None], np.empty((len(labels), 0)), np.ones((1, len(labels)))
    )
    return np.diff(calibrate(held_out).weights[0, 0, :, 0]).item()


def test_calibration_is_logistic_regression_and_never_turns_a_score_around():
    rng = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    margins = rng.normal(labels, 1)
    assert slope_of(margins, labels) == pytest.approx(
        sm.Logit(labels, sm.add_constant(margins)).fit(disp=0).params[1], rel=0.01
    )
    assert 0 < slope_of(-margins, labels) < 0.001


def test_a_cut_is_passed_as_often_as_it_promises():
    rng = np.random.default_rng(0)
    cuts = [cut_below(rng.random(19), np.ones(19), 0.9) for _ in range(3000)]
    assert 1 - np.mean(cuts) == pytest.approx(0.9, abs=0.005)
    assert cut_below(np.array([1.0, 1, 1, 2, 2, 3, 3, 3, 3, 3]), np.ones(10), 0.8) < 1


@pytest.mark.parametrize("measure", ["sensitivity", "specificity"])
def test_an_operating_point_holds_on_new_patients(measure):
    settings = StudySettings(
        validation=Validation(repeats=1), operating_point=OperatingPoint(**{f"min_{measure}": 0.9})
    )
    new, label = cohort({"control": 500, "case": 500}, 30, 5, 0.8, seed=999), int(measure == "sensitivity")
    stated, true = [], []
    for seed in range(25):
        study = Study(cohort(TWO, 30, 5, 0.8, seed), [method_named("blend")], settings)
        stated.append(study.row("blend")[measure])
        true.append(np.mean(study.models["blend"].predict(new).calls.prediction[new.labels == label] == label))
    assert 0.88 < np.mean(true) < 0.94
    assert np.mean(stated) == pytest.approx(np.mean(true), abs=0.03)


def test_a_threshold_follows_the_prevalence_and_a_grey_zone_lies_between_the_calls(cli):
    path, new = write("t.csv", cohort(TWO, 10, 3, 0.9)), write("new.csv", cohort(TWO, 10, 3, 0.9, seed=1))
    assert cli("panel", path, "--threshold", 0.2, "--repeats", 1, "-o", "low").numbers("threshold")[0] == pytest.approx(
        0.2
    )
    for options in ((), ("--prevalence", 0.1)):
        found = cli("predict", "low/model.json", new, *options)
        assert [risk > 0.2 for risk in found.numbers("probability")] == [
            call == "case" for call in found.column("prediction")
        ]
    row = cli("panel", path, "--min-sensitivity", 0.95, "--min-specificity", 0.95, "--repeats", 1, "-o", "grey").rows[0]
    found = cli("predict", "grey/model.json", new)
    zones = np.searchsorted([float(row["threshold_negative"]), float(row["threshold"])], found.numbers("probability"))
    assert np.array(["control", "indeterminate", "case"])[zones].tolist() == found.column("prediction")
    assert found.row(prediction="indeterminate")["flag"] == "grey zone"


def test_the_threshold_of_a_default_call_is_where_it_turns(cli):
    row = cli("pca-dbm", "build", write("t.csv", cohort(TWO, 10, 3, 0.9)), "-o", "out").rows[0]
    found = cli("predict", "out/model.json", "t.csv")
    assert [risk > float(row["threshold"]) for risk in found.numbers("probability")] == [
        call == "case" for call in found.column("prediction")
    ]


def test_operating_points_that_cannot_be_had_are_refused(refused):
    path = write("t.csv", cohort())
    assert "13 subjects of case cannot support --min-sensitivity 0.95, which takes 19" in refused(
        "panel", path, "--min-sensitivity", 0.95
    )
    assert "calls by clustering" in refused("compare", path, "--method", "pam", "--threshold", 0.2, status=2)
    assert "--threshold" in refused("cluster-dbm", "build", path, "--threshold", 0.2, status=2)
    assert "sets the cut itself" in refused("panel", path, "--threshold", 0.2, "--min-specificity", 0.8, status=2)
    assert "need two classes" in refused("compare", write("t.csv", cohort(STAGES)), "--threshold", 0.2)


def test_evaluate_measures_risks_as_statsmodels_and_the_definitions_do(cli):
    cli("pca-dbm", "build", write("t.csv", cohort(TWO, 10, 3, 0.9)), "-o", "model")
    new, age = cohort({"control": 200, "case": 100}, 10, 3, 0.7, seed=1), np.arange(300) % 60 + 20
    options = (
        "evaluate",
        "model/model.json",
        write("new.csv", grid(new, sex="FM" * 150, age=age)),
        "--by",
        "sex",
        "--by",
        "age",
        "--show",
    )
    risk, case = np.array(cli(*options, "calls").numbers("probability")), new.labels
    log_odds, row = np.log(risk / (1 - risk)), cli(*options, "calibration").rows[0]
    line = sm.Logit(case, sm.add_constant(log_odds)).fit(disp=0)
    level = sm.GLM(case, np.ones(300), sm.families.Binomial(), offset=log_odds).fit()
    assert_allclose(
        [float(row[name]) for name in ("brier", "intercept", "slope")],
        [brier_score_loss(case, risk), level.params[0], line.params[1]],
        atol=1e-5,
    )
    assert_allclose([float(row["slope_low"]), float(row["slope_high"])], line.conf_int()[1], atol=0.04)
    curve = cli(*options, "decision_curve")
    wanted = [np.mean((risk >= cut) * np.where(case, 1, -cut / (1 - cut))) for cut in curve.numbers("threshold")]
    assert_allclose(curve.numbers("net_benefit"), wanted, atol=1e-12)
    assert curve.numbers("net_benefit_all")[19] == pytest.approx(1 / 3 - 2 / 3 / 4)
    at_one_in_ten = cli(*options, "decision_curve", "--prevalence", 0.1).numbers("net_benefit_all")
    assert at_one_in_ten[9] == pytest.approx(0)
    groups = cli(*options, "subgroups")
    assert groups.column("level") == ["F", "M", "20 to 39", "40 to 59", "60 to 79"]
    assert_allclose(
        groups.numbers("auc")[::4],
        [roc_auc_score(case[each], risk[each]) for each in (slice(None, None, 2), age >= 60)],
    )


def test_the_calibration_plot_shows_observed_against_stated(cli):
    cli("pca-dbm", "build", write("t.csv", cohort(TWO, 10, 3, 1.5)), "-o", "model")
    new = cohort({"control": 540, "case": 60}, 10, 3, 1.5, seed=1)
    found = cli("evaluate", "model/model.json", write("new.csv", new), "--show", "calls", "-o", "out", "--report")
    risk = np.array(found.numbers("probability"))
    groups = np.argsort(risk, kind="stable").reshape(10, -1)
    drawn = np.genfromtxt("out/figures/calibration_curve.csv", delimiter=",", names=True)
    assert_allclose([drawn["stated"], drawn["observed"]], [risk[groups].mean(axis=1), new.labels[groups].mean(axis=1)])


def aged(shift, seed=0):
    """Cases are older, and three markers follow age. Only the fourth knows more, by `shift`."""
    data, rng = cohort({"control": 120, "case": 120}, 10, 0, seed=seed), np.random.default_rng([seed, 1])
    age = rng.normal(55 + 12 * data.labels, 8).round()
    data.values[:, :3] += age[:, None] / 5
    data.values[:, 3] += shift * data.labels
    return grid(data, age=age, sex=rng.choice(["F", "M"], 240))


@pytest.mark.parametrize(
    "build",
    [
        ("panel",),
        ("compare", "--method", "blend"),
        ("compare", "--method", "logistic"),
        ("pca-dbm", "build", "--thresholds", 0.85),
    ],
)
def test_markers_add_value_only_if_they_know_more_than_the_covariates(cli, build):
    options = ("--covariate", "age", "--covariate", "sex", "--repeats", 2, "--show", "added_value")
    idle, useful = (cli(*build, write("t.csv", aged(shift)), *options) for shift in (0, 2.5))
    assert abs(idle.numbers("difference")[0]) < 0.02
    assert idle.numbers("difference_low")[0] < 0 < useful.numbers("difference_low")[0]
    assert idle.numbers("auc_covariates")[0] == pytest.approx(0.85, abs=0.05)


def test_covariates_are_not_normalised_and_are_needed_by_predict(cli, refused):
    rows = aged(1.5)
    cli(
        "panel",
        write("t.csv", rows),
        "--covariate",
        "age",
        "--covariate",
        "sex",
        "--normalize",
        "pqn",
        "--repeats",
        1,
        "--permutations",
        3,
        "-o",
        "out",
    )
    means = json.loads(Path("out/model.json").read_text())["calibration"]["covariate_means"]
    assert means[0] == pytest.approx(np.mean([float(row[2]) for row in rows[1:]]))
    assert "lacks age" in refused("predict", "out/model.json", write("new.csv", [[*row[:2], *row[3:]] for row in rows]))
    new = aged(1.5, seed=1)
    assert (
        float(
            cli("evaluate", "out/model.json", write("new.csv", new), "--show", "added_value").rows[0]["auc_covariates"]
        )
        > 0.75
    )
    new[1][2], new[2][2] = "999", ""
    found = cli("predict", "out/model.json", write("new.csv", new))
    assert (found.column("prediction")[0], found.column("flag")[:2]) == (
        "indeterminate",
        ["out of range: check the units of age", "imputed: age"],
    )
    new[1][3] = "X"
    assert "sex has X, which the model has never seen" in refused("predict", "out/model.json", write("new.csv", new))


@pytest.mark.parametrize(
    ("cells", "message"),
    [([7] * 30, "the same for every sample"), (["no"] * 17 + ["yes"] * 13, "the label in disguise")],
)
def test_a_useless_covariate_is_refused(refused, cells, message):
    assert message in refused("panel", write("t.csv", grid(cohort(), extra=cells)), "--covariate", "extra")
