"""Tables, labels and patients as Python holds them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagcli import api
from diagcli.api.frame_grid import frame_grid
from diagcli.api.frames import as_input
from diagcli.reading.grid import grid_of, plain_numbers
from tests.helpers import cohort

pytestmark = pytest.mark.filterwarnings("ignore::diagcli.api.DiagWarning")
DATA = cohort(shift=1)
X = pd.DataFrame(DATA.values, columns=DATA.markers, index=DATA.samples)
Y = pd.Series(DATA.label_names(), index=DATA.samples, name="group")
WORDS = st.sampled_from(["", " ", "a", " b ", "<0.5", "ND", "1,5", "007", "NA", "#1", "'=A1", 2, 0.25, None, True])
CELLS = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "int64": st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9),
    "Int64": st.none() | st.integers(-(2**55), 2**55),
    "Float64": st.none() | st.floats(allow_nan=False),
    "bool": st.booleans(),
    "category": st.sampled_from(["x", "y", None]),
    "object": WORDS,
}


@st.composite
def frames(draw):
    rows, types = draw(st.integers(1, 4)), draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))
    columns = [pd.Series(draw(st.lists(CELLS[each], min_size=rows, max_size=rows)), dtype=each) for each in types]
    return pd.concat(columns, axis=1).set_axis([" a", 7, 0.5, "NA", ""][: len(types)], axis=1)


@given(frames())
def test_a_frames_grid_is_that_of_its_text(frame):
    rows = frame.astype(object).to_numpy(na_value="").tolist()
    wanted = grid_of(enumerate([list(map(str, row)) for row in (frame.columns, *rows)], start=1))
    found, _ = frame_grid(frame)
    for part in ("lines", "widths", "numbers", "kinds"):
        np.testing.assert_array_equal(getattr(found, part), getattr(wanted, part))
    every = range(len(wanted.lines))
    for column, dtype in enumerate(frame.dtypes):
        texts = found.column(column, every)
        assert texts == [found.row(row)[column] for row in every]
        if dtype.kind == "f":  # whose exponents have more than one spelling
            np.testing.assert_array_equal(plain_numbers(texts), wanted.numbers[:, column])
        else:
            assert texts == wanted.column(column, every)
    assert [text.split("\0") for text in found.texts] == [found.raw_row(row) for row in every]
    assert found.texts[1:] == list(found.texts)[1:]


def test_a_grid_follows_texts_that_the_reader_rewrites():
    grid = replace(frame_grid(pd.DataFrame({"a": [1.5], "b": ["trace"]}))[0], texts=["a\0b", "1.5\0" + "1"])
    assert (grid.row(1), grid.column(1, [1])) == (["1.5", "1"], ["1"])


@pytest.mark.parametrize(
    ("cell", "words"),
    [(np.inf, "line 4, column m001: 'inf' is not a finite"), (1e200, "too large"), (-999, "like a code for no result")],
)
def test_numbers_are_checked_as_in_a_file(cell, words):
    table = X.copy()
    table.iloc[2:4, 1] = cell
    with pytest.raises(api.DiagError, match=words):
        api.roc_rank(table, label=Y)


def test_the_hash_follows_every_cell_and_name():
    table = X.assign(group=Y)
    changed = [
        table + pd.Series({name: "x" if name == "group" else 0 for name in table}),
        table.rename(columns=str.upper),
    ]
    changed += [table.assign(m003=table["m003"] + 1e-9), table.rename(index=str.upper)]
    assert len({as_input(each).sha256 for each in (table, table.copy(), *changed)}) == 5


def test_a_result_does_not_follow_later_changes_to_the_frame():
    table = X.copy()
    result = api.roc_rank(table, label=Y)
    table.iloc[:] = 0.0
    pd.testing.assert_frame_equal(result.table, api.roc_rank(X, label=Y).table)


@pytest.mark.parametrize(
    "labels",
    [Y, Y[::-1], Y.to_numpy(), Y.tolist(), Y.astype("category"), Y == "case", DATA.labels, DATA.labels.astype(float)],
    ids=["series", "reversed", "array", "list", "category", "bool", "int", "float"],
)
def test_labels_may_be_given_as_values(labels):
    pd.testing.assert_frame_equal(api.roc_rank(X, label=labels).table, api.roc_rank(X.assign(group=Y)).table)
    assert "group" not in X


def test_the_column_that_labels_were_made_from_is_no_marker():
    assert set(api.roc_rank(X, label=X["m000"] > 20.5).table["marker"]) == set(X) - {"m000"}
    unrelated = pd.Series(DATA.labels, name=0)
    assert len(api.roc_rank(pd.DataFrame(DATA.values), label=unrelated).table) == 8


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (Y.reset_index(drop=True), "index of `label` lacks s000.*to_numpy"),
        (pd.concat([Y, Y]), "has repeats"),
        (DATA.labels[1:], "29 values and the table 30 rows"),
        (Y.to_frame(), "a value for each row"),
    ],
)
def test_labels_that_do_not_fit_the_rows_are_refused(labels, words):
    with pytest.raises(api.DiagError, match=words):
        api.roc_rank(X, label=labels)


def test_subjects_may_be_given_as_values():
    assert "15 subjects" in api.roc_rank(X, label=Y, subject=np.arange(30) // 2).notes[0]


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        (range(8), ["0", "3"]),
        (np.arange(8) / 4 + 1, ["1.0", "1.75"]),
        (pd.MultiIndex.from_product([["plasma", "urine"], range(4)]), ["plasma 0", "plasma 3"]),
    ],
)
def test_columns_need_not_be_named_by_text(columns, names):
    table = X.set_axis(columns, axis=1)
    found = api.roc_rank(table, label=Y, markers=[table.columns[0], table.columns[3]]).table.set_index("marker")
    assert (
        found["auc"][names].tolist()
        == api.roc_rank(X, label=Y).table.set_index("marker")["auc"][["m000", "m003"]].tolist()
    )


def test_an_array_trains_and_is_diagnosed():
    model = api.compare(DATA.values, label=DATA.labels, method="logistic", folds=0).model
    calls = model.predict(DATA.values)
    assert model.evaluate(DATA.values, label=DATA.labels).table["accuracy"][0] == np.mean(
        calls["prediction"].astype(int) == DATA.labels
    )
    with pytest.raises(api.DiagError, match="lacks 1 marker"):  # though the rows' numbers hold every name
        model.predict(pd.DataFrame(DATA.values[:, :7])[::-1])


def test_one_patient_is_a_dict_or_a_series():
    table = X.assign(group=Y, sex=["F", "M"] * 15, age=np.arange(30) % 11 + 40)
    model = api.compare(table, method="logistic", covariate=["sex", "age"], folds=0).model
    assert model.covariates == ("sex", "age")
    wanted, patient = model.predict(table).iloc[20], table.iloc[20]
    for given_as in (patient, patient.to_dict(), [patient.to_dict()], table[20:21].to_dict("list")):
        calls = model.predict(given_as)
        assert calls["probability"].tolist() == pytest.approx([wanted["probability"]])
    assert model.predict(patient)["sample"][0] == "s020"
    assert model.predict(patient.to_dict() | {"m001": None})["flag"][0] == "imputed: m001"
    with pytest.raises(api.DiagError, match="lacks age"):
        model.predict(patient.drop("age"))


def test_shift_sets_new_samples_beside_the_training_range():
    model = api.compare(X, label=Y, method="logistic", folds=0).model
    new = X.assign(m002=X["m002"] * 10)
    shift = model.shift(new).set_index("marker")
    assert shift["median"].tolist() == pytest.approx(new.median().tolist())
    assert shift["training_max"].tolist() == pytest.approx(X.max().tolist())
    assert shift.index[shift["shifted"]].tolist() == ["m002"]
