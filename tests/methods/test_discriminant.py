from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import StandardScaler

from diagcli.methods.discriminant import Discriminant
from diagcli.model.recipe import FinalFit, Recipe
from tests.helpers import MICE, SAMPLES, STAGES, cohort, write


def by_the_book(name, count, rule, x, labels, new):
    k = labels.max() + 1
    if name == "bga" and k > 2 and rule == "weighted":
        return NearestCentroid().fit(x, labels).predict(new)
    if name == "pca-da":
        x, new = map(StandardScaler().fit(x).transform, (x, new))
        reduce = PCA(count, svd_solver="full").fit(x)
    elif name == "bga":
        reduce = PCA(k - 1).fit([x[labels == label].mean(axis=0) for label in range(k)])
    else:
        reduce = PLSRegression(count, scale=False, tol=1e-20, max_iter=9999).fit(x, np.eye(k)[labels][:, int(k == 2) :])
    x, new = reduce.transform(x), reduce.transform(new)
    # scikit-learn divides the pooled variance by n, where we and MASS divide by n - k; these priors make up for that.
    priors = np.bincount(labels) ** (len(x) / (len(x) - k) * (rule == "lda"))
    lda = LinearDiscriminantAnalysis(priors=priors / priors.sum()).fit(x, labels)
    if k > 2 or rule == "lda":
        return lda.predict(new)
    (m0, s0), (m1, s1) = (
        (own.mean(), own.std(ddof=1)) for own in (lda.decision_function(x[labels == label]) for label in (0, 1))
    )
    return 1 * (lda.decision_function(new) > (m0 * s1 + m1 * s0) / (s0 + s1))


@pytest.mark.parametrize("sizes", [MICE, STAGES | {"mild": 24}], ids=["two", "three"])
@pytest.mark.parametrize("rule", ["weighted", "lda"])
def test_accuracy_by_count_matches_scikit_learn(cli, sizes, rule):
    data = cohort(sizes, 50, 10, 0.7)
    tests = [np.arange(len(data.samples)) % 3 == each for each in range(3)]
    write("s.csv", [["sample", *"abc"], *zip(data.samples, *np.where(tests, "test", "train"), strict=True)])
    found = cli(
        "bga-compare",
        write("t.csv", data),
        "--splits",
        "s.csv",
        "--rule",
        rule,
        "--max-components",
        4,
        "--show",
        "components",
    )
    assert len(found.rows) == 9
    for row in found.rows:
        calls = (
            by_the_book(
                row["method"], int(row["components"]), rule, data.values[~test], data.labels[~test], data.values[test]
            )
            for test in tests
        )
        accuracy = [np.mean(each == data.labels[test]) for each, test in zip(calls, tests, strict=True)]
        assert_allclose(
            [float(row["accuracy"]), float(row["sd"])],
            [np.mean(accuracy), np.std(accuracy, ddof=1)],
            atol=1e-12,
            err_msg=str(row),
        )


@pytest.mark.parametrize("name", ["pls-da", "pca-da"])
def test_the_nested_count_wins_the_inner_folds(name):
    data, method = cohort(markers=30, shifted=10, shift=0.7), Discriminant(name, max_components=5)
    training = FinalFit(Recipe((method,)), data).training
    x, fold = training.rows.scaled("unit")[0], training.tuning_folds()[0]

    def right(count, test):
        if name == "pls-da":
            return by_the_book(name, count, "weighted", x[~test], data.labels[~test], x[test]) == data.labels[test]
        reduce = PCA(count).fit(x[~test])  # on the outer fold's scaling
        return (
            by_the_book(
                name, count, "weighted", reduce.transform(x[~test]), data.labels[~test], reduce.transform(x[test])
            )
            == data.labels[test]
        )

    totals = [sum(right(count, fold == each).sum() for each in range(5)) for count in range(1, 6)]
    assert method.tuned_count(training)[0, 0] == np.argmax(totals)


def test_bgas_axis_is_the_first_pls_component(cli):
    data = cohort(markers=60)
    found = cli("bga-compare", write("t.csv", data), "--runs", 1, "--show", "loadings")
    weights = {row["marker"]: float(row["weight"]) for row in found.rows if row["method"] == "bga"}
    first = PLSRegression(1, scale=False).fit(data.values, data.labels).x_weights_[:, 0]
    assert_allclose([weights[marker] for marker in data.markers], first * np.sign(first[0]), atol=1e-12)


def test_structure_uses_the_fifty_largest_t(cli):
    data = cohort(markers=80)
    found = cli("bga-compare", write("t.csv", data), "--show", "structure")
    top = np.argsort(-np.abs(stats.ttest_ind(data.values[17:], data.values[:17]).statistic))[:50]
    x = data.values[:, top] - data.values[:, top].mean(axis=0)
    means = np.array([x[:17].mean(axis=0), x[17:].mean(axis=0)])
    assert_allclose(found.numbers("bga"), x @ (means[1] - means[0]) / np.linalg.norm(means[1] - means[0]))
    within = PCA(2).fit(x - means[data.labels]).components_
    assert_allclose(np.abs([found.numbers("within_pc1"), found.numbers("within_pc2")]), np.abs(within @ x.T))


@pytest.mark.parametrize(
    ("dist", "angle", "word"), [(8, 90, "are split"), (3, 45, "is intermediate"), (0, 0, "are superposed")]
)
def test_the_situation_is_named(cli, dist, angle, word):
    Path("t.csv").write_text(cli("simulate", "--dist", dist, "--angle", angle, "--samples", 200, "--genes", 50).out)
    assert word in cli("bga-compare", "t.csv", "--no-nested", "--runs", 10).err


def test_comparison_agrees_with_the_other_tables(cli, refused):
    found = cli("bga-compare", write("t.csv", cohort(markers=40, shift=1)), "-o", "out")
    for row in found.rows:
        by_count = [
            each for each in cli("bga-compare", "t.csv", "--show", "components").rows if each["method"] == row["method"]
        ]
        assert float(row["accuracy"]) == pytest.approx(max(float(each["accuracy"]) for each in by_count))
        validated = cli("bga-compare", "t.csv", "--show", "performance").row(method=row["method"])
        assert float(row["accuracy_nested"]) == pytest.approx(float(validated["accuracy"]))
        assert cli("predict", f"out/model-{row['method']}.json", "t.csv").column("method")[0] == row["method"]
    assert found.numbers("majority_rate") == [17 / 30] * 3
    assert set(cli("bga-compare", "t.csv", "--no-nested").column("accuracy_nested")) == {""}
    assert "hold at most 18 components" in refused("bga-compare", "t.csv", "--max-components", 25)


def test_the_papers_table_4_on_its_own_data(cli):
    found = cli("bga-compare", SAMPLES / "all_leukaemia.csv.gz", "--label", "mdr", "--no-nested")
    assert_allclose(found.numbers("accuracy"), [0.60, 0.73, 0.57], atol=0.06)


def test_a_study_reproduces_a_cell_of_the_papers_table_1(cli, refused):
    options = ("simulate", "--study", "--datasets", 10, "--runs", 10, "--dist", 3)
    found = cli(*options, "--angle", "45,90")
    assert_allclose(found.numbers("accuracy")[:3], [0.73, 0.86, 0.85], atol=0.06)
    assert cli(*options, "--angle", 90, "--jobs", 1).rows == found.rows[3:]
    assert len(cli("simulate", "--study", "--datasets", 1, "--runs", 1).rows) == 90
    assert "need --study" in refused("simulate", "--dist", "1,2", status=2)
