"""A new method and a new step each take one file, as docs/development.md shows. These are those files."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from diagcli.methods import registry
from diagcli.persistence import schema
from diagcli.preprocess import pipeline
from tests.helpers import FIXTURES, STAGES, cohort, write


@pytest.fixture
def extend():
    before = dict(registry.METHODS), dict(schema.STEP_RECORDS), list(pipeline.STEPS)
    yield lambda name: exec((FIXTURES / "extensions" / name).read_text(), {"__name__": __name__})
    for table, kept in zip((registry.METHODS, schema.STEP_RECORDS), before, strict=False):
        table.clear()
        table.update(kept)
    pipeline.STEPS[:] = before[2]


@pytest.mark.parametrize("sizes", [{"control": 17, "case": 13}, STAGES])
def test_a_plain_method_gets_validation_a_model_file_and_a_report(cli, extend, sizes):
    extend("nearest_median.py")
    options = ("--method", "nearest-median", "--repeats", 1, "--permutations", 9, "-o", "out", "--report")
    row = cli("compare", write("t.csv", cohort(sizes, shift=3)), *options).row(method="nearest-median")
    assert (float(row["auc"]) > 0.95, float(row["p_permutation"])) == (True, 0.1)
    new = cohort(sizes, shift=3, seed=1)
    new.values[0, -1] = 1e6
    found = cli("predict", "out/model.json", write("new.csv", new))
    assert np.mean(np.array(found.column("prediction")) == new.label_names()) > 0.9
    assert "m007" in found.column("flag")[0]
    assert "The nearest-median model was the class whose median is nearest." in Path("out/report.html").read_text()


def test_a_step_reaches_models_ranking_and_prepare(cli, extend):
    extend("cap.py")
    data = cohort()
    path, caps = write("t.csv", data), np.quantile(data.values, 0.9, axis=0)
    assert_allclose(max(cli("prepare", path, "--impute", "median").numbers("m000")), caps[0])
    assert max(cli("roc-rank", path, "--markers", "m000", "--show", "curves").numbers("cutoff")[1:-1]) < caps[0]
    cli("pca-dbm", "build", path, "--thresholds", 0.8, "-o", "out", "--report")
    model = json.loads(Path("out/model.json").read_text())
    saved = next(step for step in model["steps"] if step["kind"] == "cap")
    assert_allclose(saved["highest"], caps[data.positions(model["markers"])])
    scores = cli("pca-dbm", "build", path, "--thresholds", 0.8, "--show", "scores").numbers("score")
    assert_allclose(cli("predict", "out/model.json", path).numbers("score"), scores)
    assert "capped at their 90th percentile" in Path("out/report.html").read_text()
