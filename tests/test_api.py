import inspect
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from diagcli import api
from tests.helpers import STAGES, cohort, grid, write

pytestmark = pytest.mark.filterwarnings("ignore::diagcli.api.DiagWarning")


def frame(data, **columns):
    # pandas' own parser can be off in the last digit.
    return pd.read_csv(write("t.csv", grid(data, **columns)), converters=dict.fromkeys(data.markers, float))


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (
            api.roc_rank,
            {"ci": "bootstrap", "min_specificity": 0.8, "markers": "m00[12]"},
            "roc-rank --ci bootstrap --min-specificity 0.8 --markers m00[12]",
        ),
        (
            api.pca_dbm,
            {"thresholds": [0.6, 0.9], "clip": (19, 23), "prevalence": 0.1},
            "pca-dbm build --thresholds 0.6,0.9 --clip 19:23 --prevalence 0.1",
        ),
        (
            api.cluster_dbm,
            {"method": ["pam", "kmeans"], "folds": "loo"},
            "cluster-dbm build --method pam,kmeans --folds loo",
        ),
        (api.osc_pls, {"guide": "t.csv", "components": 2}, "osc-pls --guide t.csv --components 2"),
        (api.bga_compare, {"runs": 5, "rule": "lda"}, "bga-compare --runs 5 --rule lda"),
        (
            api.compare,
            {"method": ["bga", "logistic"], "permutations": 3},
            "compare --method bga,logistic --permutations 3",
        ),
        (api.vus, {"classes": list(STAGES), "covariate": "age"}, "vus --classes mild,moderate,severe --covariate age"),
    ],
)
def test_every_table_equals_the_commands(cli, function, options, words):
    data = cohort(STAGES) if function is api.vus else cohort(shift=1)
    result = function(frame(data, age=np.arange(len(data.samples)) % 17 + 30.5), **options)
    cli(*words.split(), "t.csv", "-o", "out")
    result.save("saved")
    assert set(result) == {path.stem for path in Path("out").glob("*.csv")}
    for name, table in result.items():
        assert Path(f"saved/{name}.csv").read_text() == Path(f"out/{name}.csv").read_text()
        assert table.shape == pd.read_csv(f"out/{name}.csv").shape


def test_models_pass_between_the_api_and_the_command(cli):
    result = api.pca_dbm(frame(cohort()), transform="log2")
    Path("model.json").write_text(result.model.to_json())
    new = frame(cohort(seed=1))
    wanted = pd.read_csv(io.StringIO(cli("predict", "model.json", "t.csv").out))
    for model in (result.model, api.load_model("model.json")):
        assert model.predict(new)["score"].tolist() == pytest.approx(wanted["score"].tolist())
        assert model.evaluate(new).table["accuracy"][0] == np.mean(wanted["prediction"] == new["group"])
    assert "On samples that it has not seen" in repr(result)


def test_an_index_names_the_samples_and_pandas_types_are_understood(cli):
    table = pd.DataFrame(
        {
            "sick": [0, 0, 1, 1],
            "a": pd.array([1, None, 3, 9], "Int64"),
            "b": [0.1, np.nan, 0.3, 1e-7],
            "c": ["<LOD", 2, None, 4.5],
        },
        index=["007", "x", "y", "z"],
    )
    found = api.prepare(table, label="sick", classes=[0, 1])
    assert found["sample"].tolist() == ["007", "x", "y", "z"]
    assert found["label"].tolist() == ["0", "0", "1", "1"]
    np.testing.assert_array_equal(found[["a", "b"]], [[1, 0.1], [np.nan, np.nan], [3, 0.3], [9, 1e-7]])
    assert api.prepare(table.set_axis([1006, 1021, 1003, 7])[["a", "b"]].fillna(1))["sample"].tolist() == [
        "1006",
        "1021",
        "1003",
        "7",
    ]
    assert found["c"][0] == "<LOD"


def test_errors_and_warnings_are_pythons(cli):
    table = frame(cohort(), age=range(30))
    with pytest.warns(api.DiagWarning, match="left out age"):
        api.roc_rank(table)
    with pytest.raises(api.DiagError, match="did you mean group"):
        api.roc_rank(table, label="grop")
    with pytest.raises(api.DiagError, match="choose from none, auto, log2"):
        api.roc_rank(table, transform="log")
    with pytest.raises(TypeError, match="'permutation'"):
        api.pca_dbm(table, permutation=100)


def test_simulate_feeds_the_others():
    assert api.bga_compare(api.simulate(dist=9, samples=30, genes=40), runs=3).table["accuracy"].min() > 0.8


def test_keywords_are_in_the_signature_and_the_docstring():
    assert inspect.signature(api.compare).parameters["transform"].default == "auto"
    assert "max_missing\n    Drop markers" in api.compare.__doc__
    assert "out" not in inspect.signature(api.compare).parameters


def test_a_range_may_run_from_high_to_low(cli):
    spectrum = pd.DataFrame({"sample": ["a", "b"], "1.0": [1.5, 2.5], "5.0": [2.5, 1.5]})
    for given in ([(6, 4.5)], (4.5, 6)):
        assert list(api.prepare(spectrum, drop_range=given)) == ["sample", "1.0"]


def test_warnings_are_complete_before_any_table_is_read(cli):
    assert any("no signal" in warning for warning in api.pca_dbm(frame(cohort(shifted=0))).warnings)
