"""No call rests on a value that is no evidence."""

import json
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import SAMPLES, cohort, grid, write

TWO = {"control": 30, "case": 30}
BUILDS = {
    "pca-dbm": ("pca-dbm", "build", "--unsupervised"),
    "logistic": ("compare", "--method", "logistic"),
    "panel": ("panel", "--size", 4),
    "kmeans": ("cluster-dbm", "build", "--unsupervised", "--method", "kmeans"),
    "knn": ("osc-pls", "--rule", "knn"),
}


def built(cli, data, *words):
    cli(*words, write("t.csv", data), "--repeats", 1, "-o", "out")
    return lambda new, *options: cli("predict", "out/model.json", write("new.csv", new), *options)


def with_marker(data, column, values):
    changed = data.values.copy()
    changed[:, column] = values
    return replace(data, values=changed)


@pytest.mark.parametrize("method", BUILDS)
@pytest.mark.parametrize("spoil", [1000, 0.001, 18, -50])
def test_an_impossible_value_keeps_only_a_call_that_every_plausible_one_gives(cli, method, spoil):
    training, new = cohort(TWO, 4, 4, 2), cohort(TWO, 4, 4, 2, seed=1)
    predict = built(cli, training, *BUILDS[method])
    found = predict(with_marker(new, 1, new.values[:, 1] * spoil))
    calls = np.array(found.column("prediction"))
    made = calls != "indeterminate"
    assert 0 < made.sum() < len(made)
    for value in np.linspace(training.values[:, 1].min(), training.values[:, 1].max(), 5):
        assert (np.array(predict(with_marker(new, 1, value)).column("prediction")) == calls)[made].all()
    assert all("m001" in flag for flag in found.column("flag"))
    assert "m001 shifted across the whole cohort" in found.err


def test_tau_in_the_wrong_units_calls_nobody_impaired_who_is_not(cli):
    cli("pca-dbm", "build", SAMPLES / "alzheimer_csf_train.csv", "--repeats", 1, "-o", "out")
    rows = [line.split(",") for line in (SAMPLES / "alzheimer_csf_new.csv").read_text().splitlines()]
    right, tau = cli("predict", "out/model.json", write("new.csv", rows)).column("prediction"), rows[0].index("tau")
    for spoil in (lambda value: 1000 * value, lambda value: -999):
        spoiled = [rows[0], *([*row[:tau], spoil(float(row[tau])), *row[tau + 1 :]] for row in rows[1:])]
        calls = cli("predict", "out/model.json", write("new.csv", spoiled)).column("prediction")
        assert all(call in (wanted, "indeterminate") for call, wanted in zip(calls, right, strict=True))


def test_one_wild_gene_among_many_leaves_the_call_and_the_probability(cli):
    predict, new = built(cli, cohort(TWO, 1000, 200, 1), "osc-pls"), cohort(TWO, 1000, 200, 1, seed=1)
    right, found = predict(new), predict(with_marker(new, 0, 1e6))
    assert found.column("prediction") == right.column("prediction")
    assert set(found.column("flag")) == {"outlier: m000"}
    assert found.numbers("probability") == pytest.approx(right.numbers("probability"), abs=0.02)


def test_a_real_extreme_of_a_skewed_marker_is_evidence(cli):
    data = cohort(TWO, 2, 2, 2)
    data = replace(data, values=np.exp(data.values - 20))
    found = built(cli, data, *BUILDS["pca-dbm"])(with_marker(data.rows([0]), 0, 5 * data.values[:, 0].max()))
    assert (found.column("prediction"), found.column("flag")) == (["case"], ["outlier: m000"])


def test_a_wild_marker_stays_out_of_the_total(cli):
    predict = built(cli, cohort(TWO, 20, 2, 5), "pca-dbm", "build", "--normalize", "sum", "--thresholds", 0.97)
    new = cohort(TWO, 20, 2, 5, seed=1)
    found = predict(with_marker(new, 19, new.values[:, 19] * 8))
    assert np.mean(np.array(found.column("prediction")) == predict(new).column("prediction")) > 0.97
    assert set(found.column("flag")) == {"outlier: m019"}


@pytest.mark.parametrize(
    ("cell", "call"),
    [
        (">5", "indeterminate"),
        ("<100", "indeterminate"),
        (">1000", "indeterminate"),
        (">24", "case"),
        (">ULOQ", "case"),
        ("<19", "control"),
    ],
)
def test_a_limit_counts_only_if_it_says_something(cli, cell, call):
    predict = built(cli, cohort(TWO, 2, 2), *BUILDS["pca-dbm"])
    assert predict([["sample", "m000", "m001"], ["x", cell, 21]]).column("prediction") == [call]


def test_a_limit_amid_the_values_is_not_ranked_highest(cli):
    rows = grid(cohort(TWO, 1, 1, 9))
    rows[1][2] = ">5"
    found = cli("roc-rank", write("t.csv", rows))
    assert (found.column("auc"), found.column("n_negative")) == (["1.0"], ["29"])
    assert "took 1 cell of m000 for missing" in found.err


@pytest.mark.parametrize("normalize", ["sum", "pqn"])
def test_a_sample_is_not_normalised_by_a_few_markers(cli, normalize):
    predict = built(cli, cohort(TWO, 20, 2, 4), "pca-dbm", "build", "--normalize", normalize, "--thresholds", 0.9)
    new = cohort(TWO, 20, 2, 4, seed=1).rows([0, 1])
    new.values[0, 9:], new.values[1, 11:] = np.nan, np.nan
    found = predict(new)
    assert (found.column("prediction"), found.column("flag")[0]) == (
        ["indeterminate", "control"],
        "too many missing markers",
    )
    assert "no sample has a value for m011" in found.err


def test_refusal_starts_past_half_of_the_markers(cli):
    new = cohort(TWO, 10, 10).rows([0, 1])
    new.values[0, :5], new.values[1, :6] = np.nan, np.nan
    assert built(cli, cohort(TWO, 10, 10), *BUILDS["pca-dbm"])(new).column("prediction") == ["control", "indeterminate"]


def test_a_marker_is_dropped_past_half_missing(cli):
    data = cohort(TWO, 3, 3)
    data.values[::2, :2], data.values[1, 1] = np.nan, np.nan
    built(cli, data, *BUILDS["pca-dbm"])
    assert json.loads(Path("out/model.json").read_text())["markers"] == ["m000", "m002"]


def test_shift_sets_the_new_medians_beside_the_training_range(cli):
    training, new = cohort(TWO, 2, 2), cohort(TWO, 2, 2, seed=1)
    found = built(cli, training, *BUILDS["pca-dbm"])(with_marker(new, 1, new.values[:, 1] + 5), "--show", "shift")
    assert found.numbers("median") == pytest.approx(np.median(new.values, axis=0) + np.array([0, 5]))
    assert found.numbers("training_min") == training.values.min(axis=0).tolist()
    assert found.numbers("training_max") == training.values.max(axis=0).tolist()
    assert found.column("shifted") == ["false", "true"]


@pytest.mark.parametrize("method", ["kmeans", "knn"])
def test_a_file_with_patients_is_private_and_in_an_order_that_says_nothing(cli, method):
    done = cli(*BUILDS[method], write("t.csv", cohort(TWO, 4, 4)), "--repeats", 1, "-o", "out", "--quiet")
    rows = json.loads(Path("out/model.json").read_text())["rule"]["rows"]
    assert [row[-1] for row in rows] == sorted(row[-1] for row in rows)
    assert stat.S_IMODE(Path("out/model.json").stat().st_mode) == 0o600
    assert "holds each training sample's values" in done.err.splitlines()[-1]


def test_training_samples_are_known_by_their_values(cli):
    training, others = cohort(TWO), cohort(TWO, seed=1)
    built(cli, training, "pca-dbm", "build")
    renamed = replace(training, samples=tuple(f"x{name}" for name in training.samples))

    def evaluated(rows):
        row = cli("evaluate", "out/model.json", write("new.csv", rows, "\t")).rows[0]
        return row["estimate"], row["n"]

    assert evaluated(renamed.rows(range(59, -1, -1))) == ("apparent", "60")
    assert evaluated(others) == ("external", "60")
    assert evaluated([*grid(others), *grid(renamed)[1::3]]) == ("external", "60")
    assert not any(
        repr(value) in Path("out/model.json").read_text() for value in np.sort(training.values[:, 0])[1:10].tolist()
    )


@pytest.mark.parametrize("method", BUILDS)
def test_a_sample_of_zeros_gets_no_call(cli, method):
    training, new = (
        replace(data, values=np.exp(data.values / 2 - 8))
        for data in (cohort(TWO, 4, 4, 1), cohort(TWO, 4, 4, 1, seed=1))
    )
    new.values[0], new.values[1, 0] = 0, 0
    calls = built(cli, training, *BUILDS[method])(new).column("prediction")
    assert calls[:2] == ["indeterminate", "control"]


def test_a_value_that_clipping_would_hide_is_flagged(cli):
    new = cohort(TWO, 4, 4, 2, seed=1)
    new.values[0, 1] = 32
    flags = built(cli, cohort(TWO, 4, 4, 2), *BUILDS["panel"])(new).column("flag")
    assert (flags[0], set(flags[1:])) == ("outlier: m001", {""})


def test_a_covariate_far_outside_its_range_gets_no_call_and_a_code_in_it_is_refused(cli, refused):
    data, ages, smoker = (
        cohort(TWO, 4, 4, 1),
        np.linspace(40, 80, 60).round()[np.arange(60) * 7 % 60],
        np.arange(60) % 2,
    )
    options = ("panel", "--covariate", "age", "--covariate", "smoker")
    predict = built(cli, grid(data, age=ages, smoker=smoker), *options)
    new = grid(cohort(TWO, 4, 4, 1, seed=1).rows(range(4)), age=[0, 25, 95, 60], smoker=[0, 0, 1, 2])
    assert [call == "indeterminate" for call in predict(new).column("prediction")] == [True, False, False, True]
    ages[:2] = 999
    assert "--missing=999" in refused(*options, write("t.csv", grid(data, age=ages, smoker=smoker)))


def test_a_marker_adds_nothing_by_standing_in_for_a_missing_covariate(cli):
    rng, data = np.random.default_rng(0), cohort({"control": 200, "case": 200}, 3, 0)
    age = rng.normal(60, 8, 400) + 15 * data.labels
    data.values[:, 0] += age / 3
    path = write("t.csv", grid(data, age=np.where(rng.random(400) < 0.4, "", age.round().astype(str))))
    assert cli("panel", path, "--covariate", "age", "--show", "added_value").numbers("difference")[0] < 0.01


def test_predict_tells_of_a_model_that_was_no_better_than_chance(cli):
    found = built(cli, cohort(TWO, 10, 0), "panel")(cohort(TWO, 10, 0, seed=1))
    assert "not clearly better than chance" in found.err
