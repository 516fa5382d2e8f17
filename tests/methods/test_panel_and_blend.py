import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge

from diagcli.core.forward_selection import forward_path
from diagcli.methods.blend import Blend
from diagcli.methods.panel import Panel
from diagcli.model.recipe import FinalFit, Recipe
from diagcli.validation.selection import choose
from tests.helpers import cohort, grid, write


def skewed(seed=0):
    data = cohort({"control": 50, "case": 40}, 12, 3, 1.2, seed)
    data.values[:, ::2] = np.exp(data.values[:, ::2] - 18)
    return data


def test_forward_selection_takes_what_refitting_every_candidate_would():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 9)) @ rng.normal(size=(9, 9))
    response, trains = values[:, :3].sum(axis=1) + rng.normal(size=40), np.arange(40) >= 8
    design, penalties = np.column_stack([values, np.ones(40)]), np.r_[np.full(9, 5.0), 0]
    taken, fitted = forward_path(
        design[None], response[None, None], 1.0 * trains[None, None], penalties, [9, 4], penalties[None, None] > 0, 6
    )

    def refit(columns):
        ridge = Ridge(5).fit(values[trains][:, columns], response[trains])
        predicted = ridge.predict(values[:, columns])
        return np.square(predicted - response)[trains].sum() + 5 * ridge.coef_ @ ridge.coef_, predicted

    chosen = [4]
    for step in range(2, 6):
        chosen.append(min(set(range(9)) - set(chosen), key=lambda column: refit([*chosen, column])[0]))
        assert_allclose(fitted[0, 0, step], refit(chosen)[1])
    assert taken[0, 0, 1:].tolist() == chosen


def test_a_panel_is_ridge_logistic_regression_on_its_markers():
    method, data = Panel(size=3), skewed()
    fit = FinalFit(Recipe((method,)), data)
    used = fit.rule(method).used[0, 0]
    theirs = LogisticRegression(C=0.25, class_weight="balanced", tol=1e-9).fit(
        stats.zscore(data.values[:, used], ddof=1), data.labels
    )
    assert_allclose(fit.rule(method).weights[0, 0, 0, used], theirs.coef_[0], atol=1e-4)


@pytest.mark.parametrize("markers", [8, 70])
def test_a_blend_is_the_mean_of_three_ridge_fits(markers, monkeypatch):
    monkeypatch.setattr("diagcli.methods.blend.STRETCHED_CELLS", 1000)
    data = cohort(markers=markers)
    values = stats.zscore(data.values, ddof=1)

    def ridge(importance):
        sds = np.sqrt(importance / (importance @ values.var(axis=0)))
        return Ridge(1).fit(values * sds, data.labels).coef_ * sds

    plain = ridge(np.ones(markers))
    wanted = (plain + ridge(np.square(values.T @ data.labels)) + ridge(plain**2)) / 3
    assert_allclose(FinalFit(Recipe((Blend(),)), data).rule(Blend()).weights[0, 0, 0], wanted, atol=1e-12)


def test_a_blend_finds_a_rare_class_among_many_markers(cli):
    row = cli("compare", write("t.csv", cohort({"control": 100, "case": 20}, 300, 30, 0.8)), "--method", "blend").rows[
        0
    ]
    assert min(float(row["sensitivity"]), float(row["specificity"])) > 0.7


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--transform", "none", "--clip", "1:22"),
        ("--transform", "log2", "--prevalence", 0.1),
        ("--min-sensitivity", 0.9),
    ],
)
def test_the_printed_equation_is_the_model(cli, options):
    rng = np.random.default_rng(0)
    covariates = {"age": rng.normal(60, 9, 90).round(), "sex": rng.choice(["F", "M"], 90)}
    options = (
        "panel",
        write("t.csv", grid(skewed(), **covariates)),
        "--size",
        4,
        "--keep",
        "M011",
        "--covariate",
        "age",
        "--covariate",
        "sex",
        *options,
    )
    intercept, *terms = cli(*options, "--repeats", 1, "--show", "coefficients", "-o", "out").rows
    assert [term["term"] for term in terms[4:]] == ["age", "sex=M"]
    assert "m011" in [term["term"] for term in terms]
    new = skewed(seed=1)
    columns = dict(zip(new.markers, new.values.T, strict=True)) | {
        "age": covariates["age"],
        "sex=M": 1.0 * (covariates["sex"] == "M"),
    }
    log_odds = float(intercept["coefficient"])
    for term in terms:
        value = np.clip(columns[term["term"]], float(term["floor"] or "-inf"), float(term["ceiling"] or "inf"))
        log_odds += float(term["coefficient"]) * (np.log2(value) if term["transform"] == "log2" else value)
        assert float(term["odds_ratio"]) == pytest.approx(np.exp(float(term["coefficient"])))
    needed = tuple(term["term"] for term in terms[:4])
    found = cli(
        "predict",
        "out/model.json",
        write("new.csv", grid(replace(new, markers=needed, values=new.columns(needed)), **covariates)),
    )
    sound = np.array(found.column("flag")) == ""
    assert sound.mean() > 0.9
    assert_allclose(np.array(found.numbers("probability"))[sound], 1 / (1 + np.exp(-log_odds[sound])))


def test_a_panel_passes_over_copies_and_stops_when_nothing_is_gained(cli):
    data = cohort({"control": 150, "case": 150}, 20, 2, 1.2)
    data.values[:, 0] += 0.5 * data.labels
    data.values[:, 2:5] = data.values[:, :1] + np.random.default_rng(1).normal(0, 0.15, (300, 3))
    path = write("t.csv", data)
    assert "m001" in cli("panel", path, "--size", 2, "--show", "coefficients").column("term")
    sizes = cli("panel", path, "--max-size", 6, "--repeats", 1, "--show", "sizes")
    assert (sizes.column("size"), sizes.row(chosen="true")["size"]) == (list("123456"), "2")
    assert sizes.numbers("auc")[2] == cli("panel", path, "--size", 3, "--repeats", 1).numbers("auc")[0]
    assert "Log odds of case = " in cli("panel", path, "--repeats", 1, "--format", "table", "-o", "out", "--report").out
    assert Path("out/figures/sizes.svg").exists()


def test_separable_classes_give_finite_coefficients(cli):
    found = cli("panel", write("t.csv", cohort(shift=30)), "--transform", "none", "--show", "coefficients")
    assert 0 < found.numbers("coefficient")[1] < 1


def test_a_panel_that_cannot_be_had_is_refused(refused):
    path = write("t.csv", cohort())
    assert "has 8 usable markers, and --size is 9" in refused("panel", path, "--size", 9)
    assert "did you mean" in refused("panel", path, "--keep", "m0001")
    assert "--keep names 2 markers" in refused("panel", path, "--size", 1, "--keep", "m000", "--keep", "m001", status=2)
    assert "give a number" in refused("panel", path, "--size", "few", status=2)


def test_auto_logs_what_is_skewed_and_clips_at_three_sds(cli):
    data = skewed()
    data.values[:, 1] = 100 - np.exp(data.values[:, 1] - 20)
    found = cli("prepare", write("t.csv", data), "--transform", "auto")
    for marker, values in (("m000", np.log2(data.values[:, 0])), ("m001", data.values[:, 1])):
        reach = 3 * values.std(ddof=1)
        assert_allclose(found.numbers(marker), np.clip(values, values.mean() - reach, values.mean() + reach))
    assert min(found.numbers("m001")) > data.values[:, 1].min()


def test_blend_wins_unless_it_is_beaten_by_more_than_chance(cli):
    sizes, even = np.array([50, 50]), np.full(3, 0.7)
    assert choose(np.array([0.8, 0.84, 0.7]), even, sizes, default=0) == 0
    assert choose(np.array([0.8, 0.84, 0.95]), even, sizes, default=0) == 2
    cli("compare", write("t.csv", cohort(markers=20, shift=1)), "--repeats", 1, "-o", "out")
    assert json.loads(Path("out/model.json").read_text())["method"] == "blend"
    assert not any("rows" in json.loads(path.read_text())["rule"] for path in Path("out").glob("model*"))
    assert len(Path("out/loadings.csv").read_text().splitlines()) == 21


def test_logs_are_not_logged_again(cli):
    data = cohort({"control": 40, "case": 40}, 2, 2, 1)
    data.values[:] = np.exp(data.values - 20)
    options = ("panel", write("t.csv", data), "--size", 2, "--repeats", 1, "--show", "coefficients")
    assert cli(*options).column("transform")[1:] == ["log2", "log2"]
    assert cli(*options, "--logged", 2).column("transform")[1:] == ["none", "none"]
