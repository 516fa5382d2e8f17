import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import VarianceThreshold
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from diagcli import api
from diagcli.estimators import DiagnosticClassifier
from diagcli.methods.registry import METHODS
from tests.helpers import ROOT, SAMPLES, STAGES, cohort

pytestmark = pytest.mark.filterwarnings("ignore::diagcli.api.DiagWarning")
SIZES = {"control": 90, "case": 45}
SLOW = ("fuzzy", "kmeans", "pam", "cmeans")  # they share everything but their kernel with `hierarchical`


def samples(sizes=SIZES, shift=0.8, seed=0):
    data = cohort(sizes, shift=shift, seed=seed)
    return pd.DataFrame(data.values, columns=data.markers), np.array(data.label_names())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("method", [name for name in METHODS if name not in SLOW])
def test_it_passes_scikit_learns_checks(method):
    results = check_estimator(DiagnosticClassifier(method))
    assert sum(result["status"] == "passed" for result in results) > 50


def test_it_checks_the_names_of_columns():
    check_dataframe_column_names_consistency("DiagnosticClassifier", DiagnosticClassifier())


@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((method, {}) for method in METHODS),
        ("blend", {"min_sensitivity": 0.9, "min_specificity": 0.9, "prevalence": 0.1}),
        ("logistic", {"threshold": 0.2, "normalize": "pqn", "clip": [18, 23], "scale": "pareto"}),
    ],
)
def test_it_is_the_model_that_compare_builds(method, options):
    (X, y), (new, _) = samples({"control": 30, "case": 20}), samples({"control": 20, "case": 20}, seed=1)
    X.iloc[::7, 2] = new.iloc[::5, 1] = np.nan
    wanted = api.compare(X, label=y, method=method, repeats=1, **options).model.predict(new)
    fitted = DiagnosticClassifier(method, own_call=True, indeterminate="indeterminate", **options).fit(X, y)
    assert fitted.predict(new).tolist() == wanted["prediction"].tolist()
    assert fitted.classes_.tolist() == ["case", "control"]
    np.testing.assert_allclose(fitted.predict_proba(new)[:, 0], wanted["probability"])
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fitted)).model_.predict(new), wanted)


def test_three_classes_keep_their_own_labels():
    (X, y), (new, truth) = samples(STAGES, shift=3), samples(STAGES, shift=3, seed=1)
    numbers = {"mild": 9, "moderate": 10, "severe": -1}
    for own_call in (False, True):
        fitted = DiagnosticClassifier("logistic", own_call=own_call).fit(X, [numbers[name] for name in y])
        assert fitted.score(new, [numbers[name] for name in truth]) > 0.9


def test_it_works_in_a_pipeline_and_a_search():
    X, y = samples()
    folds, pipeline = StratifiedKFold(3), make_pipeline(VarianceThreshold(), DiagnosticClassifier())
    by_hand = [
        roc_auc_score(y[test] == "case", clone(pipeline).fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 0])
        for train, test in folds.split(X, y)
    ]
    assert cross_val_score(pipeline, X, y, cv=folds, scoring="roc_auc") == pytest.approx(by_hand)
    grid = {"method_options": [{"size": 1}, {"size": 4}]}
    search = GridSearchCV(DiagnosticClassifier("panel"), grid, cv=folds, scoring="roc_auc", error_score="raise")
    assert len(search.fit(X, y).best_estimator_.model_.markers) == 4


def test_the_operating_point_is_about_the_disease_wherever_it_sorts():
    (X, y), (new, truth) = samples(), samples({"control": 500, "case": 500}, seed=1)
    found = DiagnosticClassifier(min_sensitivity=0.95).fit(X, y).predict(new) == "case"
    assert found[truth == "case"].mean() > 0.9 > 0.8 > (~found[truth == "control"]).mean()
    letters = np.where(y == "case", "A", "B")
    with pytest.raises(ValueError, match="cannot tell which of A, B is the disease"):
        DiagnosticClassifier(min_sensitivity=0.95).fit(X, letters)
    named = DiagnosticClassifier(min_sensitivity=0.95, positive="A").fit(X, letters)
    assert ((named.predict(new) == "A") == found).all()


def test_a_sample_with_no_call_is_never_called_in_silence():
    X, y = samples(shift=2)
    new = X.iloc[[-1, -2, -3]] * np.array([[1], [1000], [np.nan]])
    fitted = DiagnosticClassifier().fit(X, (y == "case").astype(int))
    assert fitted.is_indeterminate(new).tolist() == [False, True, True]
    np.testing.assert_allclose(fitted.predict_proba(new)[1:], [[2 / 3, 1 / 3]] * 2)
    with pytest.warns(api.DiagWarning, match="no call for 2 samples"):
        assert fitted.predict(new).tolist() == [1, 0, 0]
    for mark in (-1, "indeterminate"):
        assert fitted.set_params(indeterminate=mark).predict(new).tolist() == [1, mark, mark]


def test_a_subjects_rows_do_not_calibrate_each_other():
    rng, subjects, spreads = np.random.default_rng(0), np.repeat(np.arange(30), 4), []
    for _ in range(10):  # on noise, honest probabilities hardly vary
        X, y = rng.normal(size=(30, 100))[subjects] + rng.normal(0, 1, (120, 100)), subjects % 2
        new = rng.normal(size=(200, 100))
        spreads.append(
            [DiagnosticClassifier().fit(X, y, groups).predict_proba(new).std() for groups in (None, subjects)]
        )
    torn, whole = np.mean(spreads, axis=0)
    assert whole < torn / 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "blnd"}, "did you mean blend"),
        ({"method": "panel", "method_options": {"sise": 2}}, "did you mean size"),
        ({"method": "panel", "method_options": {"keep": ["m00"]}}, "no marker m00"),
        ({"method": "bga", "method_options": {"rule": "qda"}}, "choose from weighted, lda"),
        ({"method": "pam", "threshold": 0.3}, "calls by clustering"),
        ({"transformation": "log"}, "choose from none, auto"),
        ({"positive": "cases"}, "did you mean case"),
    ],
)
def test_a_bad_parameter_is_a_value_error_with_the_fix(options, words):
    with pytest.raises(ValueError, match=words):
        DiagnosticClassifier(**options).fit(*samples())


def test_the_manuals_example_runs(cli):
    Path("sample_data").symlink_to(SAMPLES)
    names = {}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S)[-1], names)
    assert names["aucs"].mean() > 0.8
    assert "tau" in names["markers"]
