import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from diagcli.errors import DiagError
from diagcli.methods.registry import METHODS
from diagcli.persistence.model_file import checksum, dump_model, load_model
from diagcli.persistence.schema import FORMAT_VERSION, RULE_RECORDS, STEP_RECORDS
from diagcli.source import Source
from tests.helpers import FIXTURES

RELEASED = sorted((FIXTURES / "models").glob("v*/*.json"))
NEW = FIXTURES / "models" / "new.csv"
TEXT = (FIXTURES / "models" / "v1" / "pca-dbm.json").read_text()


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_opens_whole_and_makes_the_calls_that_it_made(cli, path):
    with path.with_suffix(".csv").open() as file:
        wanted = list(csv.DictReader(file))
    new = path.with_name("study-new.csv") if path.stem.startswith("study") else NEW
    found = cli("predict", path, new)
    assert found.column("prediction") == [row["prediction"] for row in wanted]
    assert all(flag.startswith(row["flag"]) for flag, row in zip(found.column("flag"), wanted, strict=True))
    for name in list(wanted[0])[3:]:
        if name != "flag":
            assert_allclose(found.numbers(name), [float(row[name] or "nan") for row in wanted], rtol=1e-5, atol=1e-9)
    Path("again.json").write_bytes(dump_model(load_model(Source("model", path.read_bytes()))))
    assert cli("predict", "again.json", new).out == found.out


def test_every_method_step_and_rule_has_a_released_file():
    documents = [json.loads(path.read_text()) for path in RELEASED if path.parent.name == f"v{FORMAT_VERSION}"]
    assert {each["method"] for each in documents} >= set(METHODS)
    assert {step["kind"] for each in documents for step in each["steps"]} == set(STEP_RECORDS)
    assert {each["rule"]["kind"] for each in documents} == set(RULE_RECORDS) - {"plain"}
    assert any(each["covariates"] and each["threshold"] for each in documents)


def edited(change, *, signed=False):
    document = json.loads(TEXT)
    change(document)
    return json.dumps(document | ({"checksum": checksum(document)} if signed else {}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT[:300], "is not a whole JSON file"),
        ("[" * 100_000, "is not a whole JSON file"),
        ('{"model": "svm"}', "is not a diagcli model"),
        (
            edited(lambda model: model.update(format_version=3)),
            "format_version 3, and this diagcli reads up to 2; upgrade",
        ),
        (edited(lambda model: model.update(format_version="1")), '"1", and this diagcli reads up to 2; restore'),
        (edited(lambda model: model["classes"].reverse()), "was changed after it was written"),
        (edited(lambda model: model["rule"].update(cutoff=0.5)), "was changed after it was written"),
        (edited(lambda model: model["rule"].update(kind="svm"), signed=True), "unknown kind svm"),
        (edited(lambda model: model["rule"]["weight"].pop(), signed=True), "weight has the wrong shape"),
        (edited(lambda model: model["rule"].update(cutoff=None), signed=True), "cutoff is not all numbers"),
        (edited(lambda model: model["preprocessing"]["sd"].pop(), signed=True), "sd has the wrong shape"),
        (
            edited(lambda model: model["preprocessing"]["settings"].update(transform="exp"), signed=True),
            "function is 'exp'",
        ),
    ],
    ids=range(12),
)
def test_a_spoiled_file_gets_a_clear_error(refused, content, message):
    Path("model.json").write_text(content)
    error = refused("predict", "model.json", NEW)
    assert error.startswith("error: model.json: ")
    assert message in error


def test_indenting_a_file_again_does_it_no_harm(cli):
    Path("model.json").write_text(
        json.dumps(
            json.loads(TEXT, parse_float=lambda text: int(float(text)) if text.endswith(".0") else float(text)),
            indent=4,
            sort_keys=True,
        )
    )
    assert cli("predict", "model.json", NEW).out == cli("predict", FIXTURES / "models" / "v1" / "pca-dbm.json", NEW).out


@given(
    st.integers(0, len(TEXT)),
    st.integers(0, 20),
    st.binary(max_size=4) | st.sampled_from([b"1", b"-", b"NaN", b"1e999"]),
)
def test_any_damage_is_caught_or_harmless(at, cut, new):
    content = TEXT.encode()
    try:
        model = load_model(Source("model", content[:at] + new + content[at + cut :]))
    except DiagError:
        return
    assert dump_model(model) == dump_model(load_model(Source("model", content)))
