"""What cells mean, and which columns of numbers are no markers."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from diagcli.errors import DiagError
from diagcli.reading import words
from diagcli.reading.values import looks_logged
from tests.helpers import cohort, grid, write
from tests.reading.test_read import assert_same, read, text

DATA = cohort({"control": 10, "case": 10}, 3, 2)
RNG = np.random.default_rng


def with_cells(column, cells):
    rows = grid(DATA)
    for row, cell in cells.items():
        rows[row + 1][column + 2] = cell
    return text(rows)


def long_rows():
    header, *rows = grid(DATA)
    return [
        ["sample", "group", "analyte", "result"],
        *([*row[:2], *pair] for row in rows for pair in zip(header[2:], row[2:], strict=True)),
    ]


def test_a_long_table_is_refused_and_the_hint_reads_it(cli, refused):
    for subject in ("sample", "patient"):
        path = write("t.csv", [[subject, *long_rows()[0][1:]], *long_rows()[1:]])
        hint = re.search(r"say (--long \S+),", refused("roc-rank", path))[1]
        assert cli("roc-rank", path, *shlex.split(hint)).out == cli("roc-rank", write("wide.csv", DATA)).out


def test_a_long_table_in_any_order_with_gaps_and_other_columns():
    header, *rows = long_rows()
    rows = [[*row, f"unit {row[2]}", "fm"[int(row[0][1:]) % 2]] for row in rows[:0:-1]]
    found = read(text([[*header, "unit", "sex"], *rows]), long=("analyte", "result"))
    wanted = DATA.values.copy()
    wanted[0, 0] = np.nan
    assert_array_equal(found.values, wanted[::-1, ::-1])
    assert (list(found.variables), found.exclusions[0].names) == (["sex"], ("unit",))


def test_a_long_tables_errors_name_its_own_lines():
    rows = long_rows()
    with pytest.raises(DiagError, match="sample s000 has two values of m001, on line 3 and line 62"):
        read(text([*rows, rows[2]]), long=("analyte", "result"))
    visits = [[*rows[0], "visit"], *([*row, visit] for visit in "12" for row in rows[1:])]
    assert_same(read(text(visits), long=("analyte", "result"), where=("visit=2",)), DATA)
    rows[6][3] = "clotted"
    with pytest.raises(DiagError, match=r"line 7 \(m002\): 'clotted'"):
        read(text(rows), long=("analyte", "result"))


@pytest.mark.parametrize(("base", "log"), [("2", np.log2), ("10", np.log10), ("e", np.log)])
def test_logged_values_give_the_fold_change_of_the_amounts(cli, base, log):
    amounts = [100, 200, 300, 700, 800, 900]
    rows = [
        ["sample", "group", "m"],
        *([f"s{n}", "case" if n > 2 else "control", log(x)] for n, x in enumerate(amounts)),
    ]
    assert cli("roc-rank", write("t.csv", rows), "--logged", base).numbers("fold_change") == pytest.approx([4])


def test_a_table_that_looks_logged_has_no_fold_change(cli):
    logs = RNG(0).normal(np.linspace(8, 25, 30), 0.6, (20, 30))
    assert looks_logged(logs)
    assert looks_logged(logs - 15)
    assert looks_logged(RNG(0).normal(np.linspace(3, 12, 200), np.linspace(0.15, 0.7, 200), (20, 200)))
    assert not looks_logged(2**logs)
    assert not looks_logged(RNG(0).lognormal(np.linspace(-1, 2.5, 30), 0.2, (20, 30)))
    rows = [
        ["sample", "group", *(f"g{n}" for n in range(30))],
        *([*row[:2], *own] for row, own in zip(grid(DATA)[1:], logs, strict=True)),
    ]
    found = cli("roc-rank", write("t.csv", rows))
    assert set(found.column("fold_change")) == {""}
    assert "--logged" in found.err
    assert all(cli("roc-rank", "t.csv", "--logged", "none").column("fold_change"))


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("Ct", np.inf), ("GAPDH Cq", np.inf), ("miR21_ct", np.inf), ("CTLA4", -np.inf), ("Lactate", -np.inf)],
)
def test_a_well_that_never_amplifies_has_the_highest_cycle(name, wanted):
    table = with_cells(0, {0: "ND", 1: "Undetermined", 2: "<15"}).replace("m000", name)
    assert read(table).values[:3, 0].tolist() == [wanted, wanted, -np.inf]
    assert read(table, below_limit=("ND",)).values[0, 0] == -np.inf


def test_a_footnote_mark_is_passed_over_with_a_note():
    found = read(with_cells(1, {0: "*20.8", 1: "19.5\u2020", 2: "21 **"}))
    assert found.values[:3, 1].tolist() == [20.8, 19.5, 21]
    assert "3 cells such as *20.8" in found.findings[0].message


def test_codes_are_refused_until_named_and_a_model_remembers_them(cli):
    coded = with_cells(0, dict.fromkeys((1, 5, 12), "-999"))
    with pytest.raises(DiagError, match=r"-999 stands 3 times in m000.*--missing=-999"):
        read(coded)
    for option, wanted in {"missing": np.nan, "below_limit": -np.inf, "above_limit": np.inf}.items():
        assert_array_equal(read(coded, **{option: ("-999",)}).values[[1, 5, 12], 0], wanted)
    assert read(coded, missing=("none",)).values[1, 0] == -999
    assert_array_equal(
        read(with_cells(0, {0: "QNS", 1: ""}), missing=("qns",), below_limit=("empty",)).values[:2, 0],
        [np.nan, -np.inf],
    )
    Path("t.csv").write_text(coded)
    Path("gaps.csv").write_text(coded.replace("-999", ""))
    cli("pca-dbm", "build", "t.csv", "--missing=-999", "-o", "out")
    assert cli("predict", "out/model.json", "t.csv").out == cli("predict", "out/model.json", "gaps.csv").out


def test_a_sample_below_the_limit_in_everything_still_counts():
    rows = [[*row[:2], "" if number in (1, 2) else row[2]] for number, row in enumerate(grid(DATA))]
    assert read(text(rows), "positive", below_limit=("empty",)).values[:2, 0].tolist() == [-np.inf] * 2


def test_the_number_in_a_limit_is_kept(cli):
    table = with_cells(0, {0: "<0.05", 1: ">50", 2: "<LOD"})
    assert_array_equal(read(table).bounds[:4, 0], [0.05, 50, np.nan, np.nan])
    Path("t.csv").write_text(table)
    assert cli("prepare", "t.csv").column("m000")[:3] == ["<0.05", ">50", "<LOD"]


DIPSTICK = ["neg"] * 6 + ["trace"] * 5 + ["1+", "NEG", ""] + ["2+"] * 6
LEVELS = "dipstick=neg,trace,1+,2+"


@pytest.mark.parametrize("turned", [False, True])
def test_ordered_text_is_a_marker(turned):
    rows = grid(DATA, dipstick=DIPSTICK)
    table = text(zip(*rows, strict=True) if turned else rows)
    assert_array_equal(read(table, levels=(LEVELS,)).values[:, 0], [0] * 6 + [1] * 5 + [2, 0, np.nan] + [3] * 6)
    with pytest.raises(DiagError, match=r"'1\+' is none of the levels"):
        read(table, levels=("dipstick=neg,trace,2+",))


def test_a_model_remembers_the_levels(cli, refused):
    path = write("t.csv", grid(DATA, dipstick=DIPSTICK))
    cli("pca-dbm", "build", path, "--levels", LEVELS, "--markers", "dipstick,m002", "--unsupervised", "-o", "out")
    new = write("new.csv", [["dipstick", "m002"], ["2+", 20], ["neg", 20]])
    assert cli("predict", "out/model.json", new).column("prediction") == ["case", "control"]
    assert "none of the levels" in refused(
        "predict", "out/model.json", write("new.csv", [["dipstick", "m002"], ["3", 20]])
    )
    assert "each level once" in refused("prepare", path, "--levels", "dipstick=neg", status=2)


def test_annotations_name_markers_in_tables_and_figures(cli, refused):
    path = write("t.csv", DATA)
    names = write(
        "names.csv", [["Idx", "Pathway", "Name", "Label"], [1, "TCA", "m000", "citrate"], [2, "TCA", "m001", ""]]
    )
    found = cli("roc-rank", path, "--annotations", names, "-o", "out", "--report")
    assert list(found.rows[0])[1:3] == ["marker", "name"]
    assert (found.row(marker="m000")["name"], found.row(marker="m001")["name"]) == ("citrate", "m001")
    assert "citrate" in Path("out/figures/auc.svg").read_text()
    built = cli("pca-dbm", "build", path, "--annotations", names, "-o", "model", "--show", "loadings")
    assert built.row(marker="m000")["name"] == "citrate"
    assert len(cli("predict", "model/model.json", path).rows) == 20
    assert "needs a column of the markers" in refused("roc-rank", path, "--annotations", path)


def test_other_encodings_are_named_and_never_guessed(cli, refused):
    table = text(grid(DATA)).replace("control", "\u5bfe\u7167").replace("case", "\u60a3\u8005")
    Path("t.csv").write_bytes(table.encode("shift_jis"))
    assert "--encoding" in refused("prepare", "t.csv")
    assert cli("prepare", "t.csv", "--encoding", "shift_jis").column("label")[0] == "\u5bfe\u7167"
    assert "is not ascii text" in refused("prepare", "t.csv", "--encoding", "ascii")
    assert "is unknown" in refused("prepare", "t.csv", "--encoding", "klingon", status=2)
    mixed = text(grid(DATA)).replace("control", "Contr\u00f4le").encode() + "s9,Contr\u00f4le,1,2,3\n".encode("cp1252")
    with pytest.raises(DiagError, match="line 2 is UTF-8 text, and some other line is not"):
        read(mixed)


def test_patients_as_json(cli, refused):
    cli("pca-dbm", "build", write("t.csv", DATA), "--unsupervised", "-o", "out")
    header, *rows = grid(DATA)
    rows[1][2], rows[2][3] = "", "<0.5"
    wanted = cli("predict", "out/model.json", write("new.csv", [header, *rows])).rows
    patients = [
        {name: float(cell) if cell[0].isdigit() else cell for name, cell in zip(header, row, strict=True) if cell}
        for row in rows
    ]

    def calls(document):
        Path("new.json").write_text(document)
        return "predict", "out/model.json", "new.json"

    assert cli(*calls(json.dumps(patients, indent=2))).rows == wanted
    alone = cli(*calls(json.dumps(patients[1] | {"m000": None})))
    assert (alone.column("flag"), alone.numbers("score")) == (
        [wanted[1]["flag"]],
        [pytest.approx(float(wanted[1]["score"]))],
    )
    assert cli(*calls('{"m000": 20, "m001": 20, "m002": 20}')).column("sample") == ["1"]
    assert "m000 twice" in refused(*calls('{"m000": 20, "m000": 21}'))
    assert "one flat object" in refused(*calls('{"sample": "a", "values": {"m000": 20}}'))
    assert "not valid JSON" in refused(*calls('[{"m000": 20}'))
    assert "lacks 2 markers" in refused(*calls('{"m000": 20}'))


BOOKKEEPING = [
    "Hospital number",
    "DOB",
    "Lab No.",
    "Lab No",
    "InjOrder",
    "Run Day",
    "Storage time",
    "QC Deviation from median Inc Ctrl",
    "date of birth",
]


@pytest.mark.parametrize("name", BOOKKEEPING)
def test_bookkeeping_is_known_by_its_name(name):
    found = read(text(grid(DATA, **{name: RNG(1).integers(1, 500, 20)})))
    assert (found.markers, list(found.variables)) == (DATA.markers, [name])


@pytest.mark.parametrize(
    ("values", "what"),
    [
        (range(1, 21), "row numbers"),
        ([19500101 + 10203 * (n % 5) for n in range(20)], "dates"),
        (45000 + RNG(2).integers(0, 500, 20), "a spreadsheet's dates"),
        (7_400_000 + RNG(2).permutation(900)[:20], "record numbers"),
        (RNG(2).integers(20_000, 90_000, 20), ""),
    ],
)
def test_bookkeeping_is_known_by_its_values(values, what):
    table = text(grid(DATA, k=values))
    found = read(table)
    assert ("k" in found.variables, "k" in found.markers) == (bool(what), not what)
    assert not what or f"k ({what})" in found.findings[0].message
    assert read(table, markers=("k",)).markers == ("k",)


def test_the_quick_search_for_suspects_agrees_with_the_words():
    names = [
        *BOOKKEEPING,
        "batch 2",
        "Unnamed: 12",
        "eid",
        "SampleType",
        "row m/z",
        "g17",
        "IL6",
        "",
        "a\nb",
        "Plate\nID",
    ]
    like = (words.COVARIATE, words.ANNOTATION, words.SAMPLE_TYPE)
    assert words.suspects(names) == [
        n for n, name in enumerate(names) if any(words.is_like(each, name) for each in like)
    ]


def test_nitric_oxide_is_a_marker_and_no_is_a_number():
    def first(name, values):
        return read(text([cell, *row[1:]] for cell, row in zip([name, *values], grid(DATA), strict=True)))

    shuffled = RNG(0).permutation(400)[:20]
    assert first("NO", shuffled).markers[0] == "NO"
    assert "--id" in first("NO", shuffled).findings[0].message
    assert first("NO", sorted(shuffled)).markers == first("No", shuffled).markers == DATA.markers


def test_wild_cells_are_named():
    assert (
        "m000 of s003 (1e+06), m002 of s011"
        in read(with_cells(0, {3: "1e6"}).replace(repr(DATA.values[11, 2].item()), "5e4"), "positive")
        .findings[0]
        .message
    )
    assert not read(with_cells(0, {3: "900"}), "positive").findings


def test_a_ratio_to_zero_is_above_the_limit(cli):
    rng = RNG(3)
    rows = grid(DATA, A=rng.uniform(2, 3, 20), B=np.where(np.arange(20) > 12, 0, rng.uniform(1, 3, 20)))
    rows[1][2:4] = ["0", "0"]
    options = (write("t.csv", rows), "--derive", "R=A/B", "--markers", "A,B")
    ratio = cli("roc-rank", *options).row(marker="R")
    assert (ratio["n_positive"], ratio["n_negative"], ratio["direction"]) == ("10", "9", "higher")
    ratios = cli("prepare", *options).numbers("R")
    assert ratios[13:] == [max(ratios[1:13])] * 7
    assert cli("pca-dbm", "build", *options, "--unsupervised", "-o", "out").row(estimate="apparent")[
        "indeterminate"
    ] in ("0", "0.0")
    assert "control" not in cli("predict", "out/model.json", "t.csv").column("prediction")[13:]


def test_doubt_about_the_label_never_stops_prepare(cli, refused):
    rows = grid(DATA, sex="fm" * 10)
    rows[0][1] = "arm"
    assert "took no label: it could be any of arm, sex" in cli("prepare", write("t.csv", rows)).err
    assert "choose with --label" in refused("roc-rank", "t.csv")
    design = {"type": ["QC", "serum", "plasma", "serum"] * 5, "batch": [0] * 10 + [1] * 10, "order": range(1, 21)}
    found = read(text([row[0], *row[2:]] for row in grid(DATA, **design)))
    assert (found.classes, found.markers, len(found.qcs.samples)) == ((), DATA.markers, 5)
    assert (found.roles.sample_type, found.roles.batch, found.roles.order) == ("type", "batch", "order")


def test_a_label_of_only_qcs_and_empty_cells():
    header, *rows = grid(DATA)
    found = read(text([header, *([row[0], "" if number % 4 else "QC", *row[2:]] for number, row in enumerate(rows))]))
    assert (len(found.samples), len(found.qcs.samples), found.classes) == (15, 5, ())


def test_variables_keep_their_roles():
    table = text(
        grid(DATA, who=list("abcdefghij") * 2, day=[1, 2] * 10, seq=range(40, 20, -1), age=range(50, 70), sex="fm" * 10)
    )
    found = read(table, subject="who", batch_column="day", order_column="seq", covariate=("age",), by=("sex",))
    assert found.roles[:6] == ("who", "day", "seq", None, ("age",), ("sex",))
    assert (found.markers, found.subjects[10], found.variables["age"].numbers[-1]) == (DATA.markers, "a", 69)
    assert read(table.replace("day", "plate"), batch_column="none").roles.batch is None


@pytest.mark.parametrize(
    ("where", "count"), [("age>=60", 10), ("age>60", 9), ("age<52", 2), ("age<=52", 3), ("age!=52", 19)]
)
def test_where_compares(where, count):
    assert len(read(text(grid(DATA, age=range(50, 70))), where=(where,)).samples) == count


def test_one_class_against_the_rest():
    found = read(text(grid(cohort({"a": 4, "b": 5, "c": 6}))), "positive", positive="b")
    assert (found.classes, found.class_sizes.tolist()) == (("not b", "b"), [10, 5])
