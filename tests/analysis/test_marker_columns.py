"""The columns of `ranking` for detection and covariates, and Table 1."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from diagcli.core.association import fisher_p, independence_p, kruskal_wallis_p
from diagcli.core.normal import chi_squared_p
from tests.helpers import cohort, count_pairs, grid, write


def test_tests_of_association_agree_with_scipy():
    rng = np.random.default_rng(0)
    hits, others = rng.integers(14, size=60), rng.integers(21, size=60)
    assert_allclose(
        fisher_p(hits, 13, others, 20),
        [stats.fisher_exact([[a, 13 - a], [b, 20 - b]])[1] for a, b in zip(hits, others, strict=True)],
    )
    for freedom in (1, 2, 3, 8, 151):
        assert_allclose([chi_squared_p(x, freedom) for x in (0.1, 5, 200)], stats.chi2.sf([0.1, 5, 200], freedom))
    labels, values = rng.integers(3, size=80), rng.integers(6, size=80)
    assert kruskal_wallis_p(1.0 * values, labels) == pytest.approx(
        stats.kruskal(*(values[labels == each] for each in range(3)))[1]
    )
    pearson = stats.chi2_contingency(stats.contingency.crosstab(labels, values).count)
    assert independence_p(labels, values) == pytest.approx(stats.chi2.sf(pearson[0] * 79 / 80, pearson[2]))


def test_detection_is_reported_and_sparse_markers_rank_last(cli):
    data = cohort({"control": 20, "case": 20}, 4, 1, 1)
    data.values[:22, 2], data.values[2:38, 3] = np.nan, np.nan
    data.values[38:, 3] += 9
    path = write("t.csv", data)
    found = cli("roc-rank", path)
    assert found.column("marker") == ["m000", "m001", "m003", "m002"]
    assert [found.numbers(name)[-1] for name in ("detected_positive", "detected_negative")] == [0.9, 0]
    assert found.numbers("p_detection")[-1] == pytest.approx(stats.fisher_exact([[18, 2], [0, 20]])[1])
    assert found.numbers("median_positive")[0] == np.median(data.values[20:, 0])
    assert "follows the class for m002" in " ".join(cli("roc-rank", path, "--format", "table").out.split())
    best = cli("roc-rank", path, "--below-limit", "empty").rows[0]
    assert (best["marker"], best["auc"], best["detected_positive"]) == ("m002", "0.95", "0.9")


def confounded(markers, shift, seed=0):
    data, rng = cohort({"control": 80, "case": 60}, markers, markers, shift, seed), np.random.default_rng(seed)
    age, sex = rng.normal(55 + 10 * data.labels, 8).round(1), rng.choice(["F", "M"], 140)
    data.values[:] += (age / 5 + (sex == "M"))[:, None]
    return data, age, sex


def test_the_adjusted_auc_places_cases_among_controls_of_their_covariates(cli):
    data, age, sex = confounded(2, 1)
    data.values[::9, 1] = np.nan
    found = cli("roc-rank", write("t.csv", grid(data, age=age, sex=sex)), "--covariate", "age", "--covariate", "sex")
    design = sm.add_constant(np.column_stack([age, sex == "M"]))
    for marker, values in zip(data.markers, data.values.T, strict=True):
        control, case = ((data.labels == label) & (values == values) for label in (0, 1))
        residuals = values - sm.OLS(values[control], design[control]).fit().predict(design)
        assert float(found.row(marker=marker)["auc_adjusted"]) == pytest.approx(
            count_pairs(residuals[control], residuals[case])
        )


@pytest.mark.parametrize("shift", [0, 1])
def test_the_adjusted_aucs_interval_and_test_hold_their_level(cli, shift):
    data, age, sex = confounded(1000, shift)
    found = cli("roc-rank", write("t.csv", grid(data, age=age, sex=sex)), "--covariate", "age", "--covariate", "sex")
    low, high, p = (np.array(found.numbers(name)) for name in ("auc_adjusted_low", "auc_adjusted_high", "p_adjusted"))
    truth = stats.norm.cdf(shift / np.sqrt(2))
    assert 0.93 < np.mean((low < truth) & (truth < high)) < 0.98
    assert np.mean(p < 0.05) > 0.9 if shift else 0.02 < np.mean(p < 0.05) < 0.065


def test_a_model_has_table_one_and_the_flow_of_samples(cli):
    data, age, sex = confounded(3, 1)
    rows = grid(data, age=age, sex=sex)
    rows[1][1], rows[2][1] = "QC", ""
    options = ("panel", write("t.csv", rows), "--folds", 0, "--show")
    found = cli(*options, "baseline")
    assert found.row(variable="age")["case"] == "{1:.4g} ({0:.4g} to {2:.4g})".format(
        *np.quantile(age[80:], [0.25, 0.5, 0.75])
    )
    assert float(found.row(variable="age")["p"]) == pytest.approx(stats.kruskal(age[2:80], age[80:])[1])
    assert found.row(variable="sex", level="M")["case"].startswith(f"{np.sum(sex[80:] == 'M')} (")
    assert cli(*options, "flow").column("samples") == ["140", "1", "1", "138", "78", "60"]
