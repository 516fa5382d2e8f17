from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from diagcli.preprocess.pipeline import FoldPreprocessor
from diagcli.settings.preprocessing import Preprocessing
from tests.helpers import cohort, write

SMALL = [["sample", "A", "B", "Cr+PCr"], ["x", 1, 3, 4], ["y", 2, 6, 12], ["z", 8, 4, 8]]


def prepared(cli, rows, *options):
    found = cli("prepare", write("t.csv", rows), *options)
    return {name: found.numbers(name) for name in list(found.rows[0])[1:]}


def test_a_fold_is_preprocessed_as_scikit_learn_would():
    data = cohort()
    data.values[::4, 1] = np.nan
    train, new = data.values[:20], data.values[20:]
    settings = Preprocessing(transform="log2")
    centring, learned, tested = FoldPreprocessor(data, settings).learn(np.arange(20)[None], np.arange(20, 30)[None])
    theirs = make_pipeline(
        SimpleImputer(strategy="median"), FunctionTransformer(np.log2), StandardScaler(with_std=False)
    ).fit(train)
    assert_allclose(learned.values[0], theirs.transform(train), atol=1e-12)
    assert_allclose(tested.values[0], theirs.transform(new), atol=1e-12)
    assert_allclose(centring.sd[0, 0], theirs.transform(train).std(axis=0, ddof=1))


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (["--clip", "2:5"], [2, 2, 5]),
        (["--clip", "2:"], [2, 2, 8]),
        (["--normalize", "sum"], [1 / 8, 2 / 20, 8 / 20]),
        (["--transform", "log2"], [0, 1, 3]),
        (["--transform", "log10"], np.log10([1, 2, 8])),
        (["--transform", "sqrt"], np.sqrt([1, 2, 8])),
        (["--transform", "asinh"], np.arcsinh([1, 2, 8])),
        (["--scale", "center"], np.array([1, 2, 8]) - 11 / 3),
        (["--scale", "unit"], (np.array([1, 2, 8]) - 11 / 3) / np.std([1, 2, 8], ddof=1)),
        (["--scale", "pareto"], (np.array([1, 2, 8]) - 11 / 3) / np.std([1, 2, 8], ddof=1) ** 0.5),
    ],
)
def test_each_step(cli, options, wanted):
    assert_allclose(prepared(cli, SMALL, *options)["A"], wanted)


def test_pqn_undoes_dilution_despite_one_wild_marker(cli):
    values = np.outer([1, 2, 5, 0.5], [1.0, 2, 3, 4, 5])
    values[1, 4] *= 50
    rows = [["sample", *"ABCDE"], *([f"s{row}", *each] for row, each in enumerate(values))]
    assert_allclose(prepared(cli, rows, "--normalize", "pqn")["A"], 1 / 15)


def test_derived_markers_are_parsed_and_stay_out_of_the_total(cli, refused):
    found = prepared(cli, SMALL, "--derive", "S=A+Cr+PCr", "--derive", "R = S / B", "--normalize", "sum")
    assert_allclose(found["A"], [1 / 8, 2 / 20, 8 / 20])
    assert_allclose(found["S"], [5 / 8, 14 / 20, 16 / 20])
    assert_allclose(found["R"], [5 / 3, 14 / 6, 4])
    assert "not a sum or a ratio" in refused("prepare", "t.csv", "--derive", "X=__import__('os')")
    assert "NAME=A+B" in refused("prepare", "t.csv", "--derive", "A+B", status=2)


def test_ranges_and_bins(cli, refused):
    rows = [["sample", "0.9", "1.0", "1.01", "1.02", "1.03", "4.7", "6.01"], ["x", 1, 2, 4, 8, 16, 32, 64]]
    found = prepared(cli, rows, "--keep-range", "10:0.94", "--drop-range", "4.5:6", "--bin", 0.02)
    assert found == {"1.01": [6], "1.03": [24], "6.01": [64]}
    assert "ppm or m/z" in refused("prepare", write("t.csv", SMALL), "--bin", 1)


def test_limit_words_zeros_and_gaps(cli):
    rows = [
        ["sample", "A", "B", "C"],
        ["w", "<LOD", -3, ""],
        ["x", 4, "nd", ""],
        ["y", "> ULOQ", 1, ""],
        ["z", 8, "", 2],
    ]
    assert cli("prepare", write("t.csv", rows)).column("A") == ["<LOD", "4.0", ">ULOQ", "8.0"]
    assert prepared(cli, rows, "--impute", "median", "--max-missing", 0.5) == {"A": [2, 4, 8, 8], "B": [-3, -3, 1, -3]}
    assert prepared(cli, rows, "--impute", "half-min")["C"] == [1, 1, 1, 2]
    assert prepared(cli, [["sample", "A"], ["x", 0], ["y", 4]], "--transform", "log2") == {"A": [1, 2]}


def test_a_negative_value_has_no_log(cli, refused):
    data = cohort()
    cli("pca-dbm", "build", write("t.csv", data), "--transform", "log2", "--unsupervised", "-o", "out")
    data.values[4, 1] = -2
    for command in (["pca-dbm", "build", "--transform", "log2"], ["predict", "out/model.json"]):
        assert "bad.csv: sample s004, marker m001: -2 is negative" in refused(*command, write("bad.csv", data))


def test_a_model_needs_only_its_own_markers_unless_it_normalises(cli, refused):
    data = cohort(shifted=2, shift=9)
    few = write("few.csv", replace(data, markers=data.markers[:2], values=data.values[:, :2]))
    cli("pca-dbm", "build", write("t.csv", data), "--derive", "S=m000+m001", "-o", "out")
    assert cli("predict", "out/model.json", few).out == cli("predict", "out/model.json", "t.csv").out
    cli("pca-dbm", "build", "t.csv", "--normalize", "sum", "-o", "out")
    assert "lacks 6 markers that the model needs: m002" in refused("predict", "out/model.json", few)


def test_a_gap_in_the_total_does_not_inflate_the_other_markers(cli):
    data = cohort(shifted=2, shift=9)
    data.values[:, -1] += 500
    cli("pca-dbm", "build", write("t.csv", data), "--normalize", "sum", "--thresholds", 0.9, "-o", "out")
    whole = cli("predict", "out/model.json", "t.csv")
    data.values[:, -1] = np.nan
    found = cli("predict", "out/model.json", write("new.csv", data))
    assert (found.column("prediction"), set(found.column("flag"))) == (whole.column("prediction"), {"imputed: m007"})


def test_clipping_does_not_hide_wrong_units(cli):
    data = cohort()
    cli("pca-dbm", "build", write("t.csv", data), "--clip", "19:24", "-o", "out")
    for factor in (1000, 0.001):
        found = cli("predict", "out/model.json", write("new.csv", replace(data, values=data.values * factor)))
        assert (set(found.column("prediction")), set(found.column("score"))) == ({"indeterminate"}, {""})


def test_mild_doubts_keep_the_call_and_get_a_flag(cli):
    data = cohort()
    cli("pca-dbm", "build", write("t.csv", data), "--unsupervised", "-o", "out")
    data.values[-1, 0], data.values[-2, 0] = 60, np.nan
    found = cli("predict", "out/model.json", write("new.csv", data))
    assert (found.column("flag")[-3:], set(found.column("prediction")[-3:])) == (
        ["", "imputed: m000", "outlier: m000"],
        {"case"},
    )
