import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from tests.helpers import cohort, grid, write

BUILD = ("pca-dbm", "build")


def by_the_book(train, labels, new, unit, zero):
    """The design's four steps, one after another, on scikit-learn."""
    aucs = np.array([max(auc := roc_auc_score(labels, marker), 1 - auc) for marker in train.T])
    sd = train.std(axis=0, ddof=1) if unit else 1
    scaled, scaled_new = ((each - train.mean(axis=0)) / sd for each in (train, new))
    fits = []
    for keep in (aucs > threshold for threshold in (0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98)):
        if keep.sum() >= 2:
            first = PCA(1).fit(scaled[:, keep])
            raw = first.transform(scaled[:, keep])[:, 0]
            factor = np.sign(raw[labels == 1].mean()) / raw.std(ddof=1)
            (m0, s0), (m1, s1) = (
                ((factor * raw[labels == c]).mean(), (factor * raw[labels == c]).std(ddof=1)) for c in (0, 1)
            )
            cut = 0 if zero else (m0 * s1 + m1 * s0) / (s0 + s1)
            q = np.square(scaled[:, keep] - first.inverse_transform(raw[:, None])).sum()
            score = factor * first.transform(scaled_new[:, keep])[:, 0]
            fits.append((balanced_accuracy_score(labels, factor * raw > cut), -q, score, score > cut))
    return max(fits, key=lambda fit: fit[:2])[2:]


@pytest.mark.parametrize(("scale", "rule"), [("unit", "weighted"), ("center", "zero")])
def test_out_of_fold_scores_match_scikit_learn(cli, scale, rule):
    data = cohort({"control": 25, "case": 15}, 60, 12, 1.0)
    found = cli(*BUILD, write("t.csv", data), "--scale", scale, "--rule", rule, "--repeats", 1, "--show", "predictions")
    for split in set(found.column("split")):
        rows = [row for row in found.rows if row["split"] == split]
        test = np.isin(data.samples, [row["sample"] for row in rows])
        score, case = by_the_book(
            data.values[~test], data.labels[~test], data.values[test], scale == "unit", rule == "zero"
        )
        assert_allclose([float(row["score"]) for row in rows], score, rtol=1e-8)
        assert [row["prediction"] == "case" for row in rows] == case.tolist()


def test_components_match_scikit_learn(cli):
    data = cohort()
    options = (*BUILD, write("t.csv", data), "--unsupervised", "--scale", "center", "--folds", 0, "--show")
    theirs = PCA().fit(data.values)
    assert_allclose(cli(*options, "eigenvalues").numbers("eigenvalue"), theirs.explained_variance_)
    loadings, scores = cli(*options, "loadings"), cli(*options, "scores")
    order = [data.markers.index(marker) for marker in loadings.column("marker")]
    for number, name in enumerate(["weight", "weight_2", "weight_3", "weight_4", "weight_5"]):
        assert_allclose(np.abs(loadings.numbers(name)), np.abs(theirs.components_[number, order]))
    projected = theirs.transform(data.values)
    assert_allclose(np.abs(scores.numbers("pc2")), np.abs(projected[:, 1] / projected[:, 1].std(ddof=1)))
    assert_allclose(scores.numbers("residual_q"), np.square(projected[:, 1:]).sum(axis=1))


def test_thresholds_that_keep_the_same_markers_are_one_setting(cli):
    found = cli(*BUILD, write("t.csv", cohort(shift=9)), "--thresholds", "0.95,0.9,0.98", "--show", "settings")
    assert [(row["threshold"], row["n_markers"], row["chosen"]) for row in found.rows] == [("0.9", "4", "true")]


def test_with_no_marker_above_a_threshold_the_best_few_are_tried(cli):
    found = cli(*BUILD, write("t.csv", cohort(markers=7, shifted=0)), "--thresholds", 0.99, "--show", "settings")
    assert found.column("n_markers") == ["7", "5", "3", "2"]
    assert "the best 2, 3, 5, 7 were tried" in found.err


def test_binormal_auc_can_select_other_markers(cli):
    rows = grid(cohort(markers=3, shifted=3, shift=4))
    rows[1][2] = "90"  # one wild control hardly moves the empirical AUC, and ruins the binormal one
    options = (*BUILD, write("t.csv", rows), "--thresholds", 0.9, "--show", "loadings", "--auc")
    assert set(cli(*options, "empirical").column("marker")) - set(cli(*options, "binormal").column("marker")) == {
        "m000"
    }


def test_compare_adds_a_yardstick_and_keeps_the_model(cli):
    found = cli(*BUILD, write("t.csv", cohort()), "--compare", "-o", "out")
    assert set(found.column("method")) == {"pca-dbm", "pca-dbm-unsupervised"}
    assert cli("predict", "out/model.json", "t.csv").column("method")[0] == "pca-dbm"
    assert cli("predict", "out/model-pca-dbm-unsupervised.json", "t.csv").column("method")[0] == "pca-dbm-unsupervised"


def test_classify_takes_a_model_or_a_table(cli):
    cli(*BUILD, write("t.csv", cohort()), "--transform", "log2", "-o", "out")
    saved = cli("pca-dbm", "classify", "out/model.json", write("new.csv", cohort(seed=1)))
    assert saved.out == cli("predict", "out/model.json", "new.csv").out
    direct = cli("pca-dbm", "classify", "t.csv", "new.csv", "--transform", "log2")
    assert (direct.column("score"), direct.column("prediction")) == (saved.column("score"), saved.column("prediction"))
    assert "not validated" not in direct.err
    assert "--rule changed nothing" in cli("pca-dbm", "classify", "out/model.json", "new.csv", "--rule", "zero").err


def test_more_markers_are_tried_if_pc1_is_a_contrast_that_misses_the_disease(cli):
    rng, data = np.random.default_rng(0), cohort({"control": 150, "case": 150}, 6, 0)
    contrast, common = rng.normal(size=(2, 300, 1))
    data.values[:, :2] += 2 * data.labels[:, None] + contrast * [1.5, -1.5]
    data.values[:, 2:] += 0.8 * data.labels[:, None] + common
    found = cli("pca-dbm", "build", write("t.csv", data), "--thresholds", 0.72, "--repeats", 1, "-o", "out")
    assert float(found.row(estimate="cross-validated")["auc"]) > 0.65
    assert len(json.loads(Path("out/model.json").read_text())["markers"]) > 2
