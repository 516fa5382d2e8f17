"""Each export is read with no options, the user's options win, and a damaged one is read or refused."""

import gzip
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagcli import limits
from diagcli.errors import DiagError
from tests.helpers import write
from tests.reading.exports import EXPORTS, FIRST, SAMPLES, SECOND, across, each
from tests.reading.test_read import assert_same, damaged, read, text, workbook

VALUES = [[1.5, 5], [2.5, 6], [3.5, 7], [4.5, 8]]
LABELS = ["ctl", "ctl", "hd", "hd"]


def content(name):
    return EXPORTS[name].content


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_options(name):
    export, found = EXPORTS[name], read(content(name))
    assert (found.format, "|".join(found.samples), "|".join(found.markers)) == (
        export.format,
        export.samples,
        export.markers,
    )
    assert found.values.tolist() == VALUES
    assert found.label_names() == (LABELS if export.labelled else [None] * 4)
    assert f"read as {export.format}" in found.summary(positive=False)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_saved_another_way_reads_the_same(name):
    rows = [[cell.strip('"') for cell in line.split("\t")] for line in content(name).splitlines()]
    ways = [content(name).replace("\n", "\r\n").encode("utf-16"), gzip.compress(content(name).encode())]
    for saved in ways + [workbook(rows), text(rows)] * (name not in ("xcms", "mwtab")):
        found, wanted = read(saved), read(content(name))
        assert (found.format, found.samples, found.values.tolist()) == (wanted.format, wanted.samples, VALUES)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_sample_sheet_joins_an_export(cli, name):
    Path("t.txt").write_text(content(name))
    names = "1234" if name == "lcmodel" else "abcd"
    write("sheet.csv", [["sample", "outcome"], *zip(names[::-1], ["poor", "poor", "good", "poor"], strict=True)])
    found = cli("prepare", "t.txt", "--metadata", "sheet.csv", "--label", "outcome", status=int(name == "lcmodel"))
    if name == "lcmodel":
        assert "no sample names to join" in found.err  # row numbers say nothing of which sample is which
    else:
        assert found.column("label") == ["poor", "good", "poor", "poor"]


@pytest.mark.parametrize("name", [name for name, export in EXPORTS.items() if export.zero_is_undetected])
def test_a_zero_intensity_is_undetected_unless_the_user_says_otherwise(name):
    zeroed = content(name).replace("\t2.5", "\t0")
    assert read(zeroed).values[1, 0] == -np.inf
    assert np.isnan(read(zeroed, missing=("0",)).values[1, 0])


def test_what_other_cells_mean():
    assert read(content("dia-nn").replace("2.5", "")).values[1, 0] == -np.inf
    assert read(content("metabolon").replace("2.5", "")).values[1, 0] == -np.inf
    assert read(content("featurecounts").replace("2.5", "0")).values[1, 0] == 0
    assert np.isnan(read(content("xcms").replace("2.5", "NA")).values[1, 0])
    assert np.isnan(read(content("olink wide").replace("2.5", "No Data")).values[1, 0])
    assert (read(content("olink long")).logged, read(content("olink long"), logged="none").logged) == ("2", None)
    assert read(content("olink wide").replace("NPX data", "Quant data")).logged is None


def test_npx_gives_the_fold_change_of_the_amounts(cli):
    Path("t.txt").write_text(content("olink long"))
    assert cli("roc-rank", "t.txt").numbers("fold_change") == [4, 4]


def test_an_exports_own_variables_take_their_roles():
    dial, kit, soma, olink = (read(content(name)) for name in ("ms-dial", "biocrates", "adat", "olink explore"))
    assert (dial.roles.batch, dial.roles.order, dial.blanks.samples) == ("Batch ID", "Injection order", ("w",))
    assert (kit.qcs.samples, kit.variables[kit.roles.order].numbers.tolist()) == (("QC2", "QC2 #2"), [3, 4, 5, 6])
    assert (soma.roles.batch, soma.blanks.samples, soma.readable_names["10-1"]) == ("PlateId", ("180",), "CRP")
    assert (olink.roles.batch, olink.blanks.samples, olink.qcs) == ("PlateID", ("NC1 p1",), None)
    assert read(content("metabolon")).roles.batch == "RUN_DAY"
    assert read(content("mwtab")).variables["Age"].numbers.tolist() == [41, 42, 43, 44]
    assert read(content("geo")).variables["age"].texts.tolist() == ["40", "51", "62", ""]


def test_an_exports_blanks_need_not_be_in_the_sheet(cli):
    Path("t.txt").write_text(content("ms-dial"))
    write("sheet.csv", [["sample", "sex"], *zip("abcd", "fmfm", strict=True)])
    told = cli("prepare", "t.txt", "--metadata", "sheet.csv").err
    assert "1 sample marked Blank" in told
    assert "not in the sample sheet" not in told


@pytest.mark.parametrize(
    ("name", "old", "new", "option"),
    [
        ("adat", "1.02\tPASS", "1.02\tFLAG", "RowCheck=PASS"),
        ("olink wide", "Pass\t0.02", "Warning\t0.02", "QC Warning=Pass"),
    ],
)
def test_flagged_samples_are_named_and_the_hint_drops_them(name, old, new, option):
    flagged = content(name).replace(old, new)
    assert [
        each.message for each in read(flagged).findings if "1 sample (b)" in each.message and option in each.message
    ]
    found = read(flagged, where=(option,))
    assert (found.samples, found.findings) == (("a", "c", "d"), ())


SHEET = "--metadata sheet.txt"
WITH_OPTIONS = [
    ("mzmine 2", "--samples-in columns --samples '*Peak area'"),
    ("mzmine 3", "--samples-in columns --samples 'datafile:*:area'"),
    ("xcms", "--samples-in columns --samples '?'"),
    ("xcms", "--samples-in columns --ignore 'mz*,rt*,npeaks'"),
    ("ms-dial", "--samples-in columns --samples '[a-d]' --label Class"),
    ("metabolights nmr", f"{SHEET} --label Group --marker-names metabolite_identification,chemical_shift,multiplicity"),
    ("lcmodel", "--ignore '*%SD,*/Cr+PCr'"),
    ("lcmodel in r", "--ignore '*.SD,*.Cr,motion'"),
    ("biocrates", "--id 'Sample Identification' --where 'Sample Type=Sample' --label Group"),
    ("chenomx", "--samples-in columns --ignore 'Weight,Magnet Frequency,DSS*'"),
    ("gct 1.2", "--samples-in columns"),
    ("geo", "--label strain"),
    ("olink long", "--long Assay,NPX"),
    (f"Samples|a|b|c|d\nClass|ctl|ctl|hd|hd\nx|{FIRST}\ny|{SECOND}", ""),
    (f"dataMatrix|a|b|c|d\nx|{FIRST}\ny|{SECOND}", SHEET),
    (f'"a"|"b"|"c"|"d"\n"101"|{FIRST}\n"102"|{SECOND}', SHEET),
]


@pytest.mark.parametrize(("name", "options"), WITH_OPTIONS)
def test_options_that_describe_the_layout_agree_with_it(cli, name, options):
    Path("t.txt").write_text(content(name) if name in EXPORTS else name.replace("|", "\t"))
    write("sheet.txt", [["Term", "Term", "Sample Name", "Group"], *(["x", "y", *row[:2]] for row in SAMPLES)], "\t")
    found = cli("prepare", "t.txt", *shlex.split(options))
    assert [
        [float(cell) for name, cell in row.items() if name not in ("sample", "label")] for row in found.rows
    ] == VALUES
    assert "label" not in found.rows[0] or found.column("label") == LABELS


def test_the_users_options_win():
    raw = read(content("maxquant"), samples=("Intensity ?",))
    assert (raw.samples[0], raw.markers, raw.values.tolist()) == ("Intensity a", ("x", "y"), [[9, 9]] * 4)
    assert read(content("maxquant"), marker_names=("Gene names",), ignore=("LFQ intensity d", "Y")).values.shape == (
        3,
        1,
    )
    assert read(content("lcmodel"), markers=("*/Cr+PCr",)).markers == ("x/Cr+PCr", "y/Cr+PCr")
    assert read(content("skyline"), long=("Product Mz", "Background")).values[:, 0].tolist() == [1, 2, 3, 4]
    assert read(content("metabolon"), id="SAMPLE_NAME").samples[0] == "W1"
    assert read(content("adat"), markers=("NormScale_20", "10-1")).markers == ("NormScale_20", "10-1")
    assert read(content("olink long"), where=("Panel=ONC",)).markers == ("IL6",)


@pytest.mark.parametrize("classes", ["ctl\tctl\thd\thd", "0\t0\t1\t1"])
def test_a_row_of_classes_that_was_added_to_an_export_is_the_label(classes):
    found = read(content("metaboscape").replace("\n7\t", f"\nClass\t\t\t\t\t\t{classes}\n7\t"))
    assert (found.label_names(), found.markers) == (classes.split("\t"), ("7", "9"))


def test_the_newer_metabolon_workbook(cli):
    book = openpyxl.Workbook()
    book.active.append(["Data Key & Explanation"])
    for title, rows in {
        "Chemical Annotation": [["CHEM_ID", "CHEMICAL_NAME"], [35, "alanine"], [50, "valine"]],
        "Sample Meta Data": [["PARENT_SAMPLE_NAME", "GROUP_NAME"], *(row[:2] for row in SAMPLES[::-1])],
        "Peak Area Data": [
            ["PARENT_SAMPLE_NAME", 35, 50],
            *([row[0], *own] for row, own in zip(SAMPLES, VALUES, strict=True)),
        ],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("t.xlsx")
    found = cli("roc-rank", "t.xlsx")
    assert (found.column("marker"), found.column("name")) == (["35", "50"], ["alanine", "valine"])
    assert found.column("direction") == ["higher"] * 2


def test_a_model_reads_new_samples_of_its_format_alike(cli):
    rng = np.random.default_rng(0)
    names = [f"s{number}.raw" for number in range(24)]
    values = rng.lognormal(8, 0.2, (4, 24)).round(1).astype(str).astype(object)
    values[0, :11] = ""
    rows = [
        ["Protein.Group", "Protein.Names", "Genes", *names],
        *([f"P{n}", "N", f"G{n}", *row] for n, row in enumerate(values)),
    ]
    write("sheet.csv", [["sample", "group"], *zip(names, ["control"] * 12 + ["case"] * 12, strict=True)])
    built = cli(
        "pca-dbm", "build", write("t.tsv", rows, "\t"), "--metadata", "sheet.csv", "-o", "out", "--show", "loadings"
    )
    assert built.row(marker="P0")["name"] == "G0"
    calls = cli("predict", "out/model.json", "t.tsv")
    assert calls.column("prediction")[:11] == ["control"] * 11
    plain = [["sample", "P0", "P1", "P2", "P3"], *([name, *row] for name, row in zip(names, values.T, strict=True))]
    assert cli("predict", "out/model.json", write("plain.csv", plain)).out == calls.out
    failed = [[*row[:3], row[3] if row is rows[0] else "", row[-1]] for row in rows]
    assert cli("predict", "out/model.json", write("new.tsv", failed, "\t")).column("prediction") == [
        "indeterminate",
        "case",
    ]


@pytest.mark.parametrize(
    ("name", "cut", "message"),
    [
        ("geo", "21\t", "may be cut short"),
        ("mwtab", "MS_METABOLITE_DATA_END", "may be cut short"),
        ("mwtab", "MS_METABOLITE_DATA_START", "separate results file"),
        ("gct 1.3", "y\t", "counts 2 rows and 4 samples, and there are 1"),
        ("mztab-m", "SMH", "no SMH line"),
        ("adat", "PlateId\tSampleId\tSampleType", "may be cut short"),
        ("maxquant", "\t7\t8", "line 4"),
        ("olink long", "0.2\t8", "line 9"),
    ],
)
def test_a_file_that_is_cut_short_is_refused(name, cut, message):
    with pytest.raises(DiagError, match=message):
        read(content(name).partition(cut)[0])


def test_an_unknown_feature_table_is_refused_and_the_hint_reads_it():
    table = f"Feature|Adduct|m/z|{across('run {}')}\nx|M+H|90.1|{FIRST}\ny|M+H|120.2|{SECOND}".replace("|", ",")
    with pytest.raises(DiagError, match=r"has the columns Adduct, m/z.*--samples-in columns.*--samples GLOB"):
        read(table)
    with pytest.raises(DiagError, match="m/z look like notes"):
        read(table, samples_in="columns")
    assert read(table, samples_in="columns", samples=("run *",)).values.tolist() == VALUES


def test_a_plain_table_with_a_formats_words_stays_plain():
    rows = [
        ["sample", "group", "Replicate", "NPX", "PSD", "biochemical"],
        *([*row[:2], "1", *row[2:], "0.5"] for row in SAMPLES),
    ]
    found = read(text(rows))
    assert (found.format, found.markers) == ("", ("NPX", "PSD", "biochemical"))
    assert_same(read(text(rows), header_row=1), found)


def test_the_limit_on_cells_holds_for_a_long_table(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 1000)
    with pytest.raises(DiagError, match="400 cells is past the limit"):
        read("SampleID,Assay,NPX\n" + "".join(f"s{n},m{n},1.5\n" for n in range(20)))


def scrambled(original):
    """Whole lines and cells, which get further into a format's code than stray bytes do."""
    rows = [line.split("\t") for line in original.splitlines()]
    cells = st.sampled_from(sorted({cell for row in rows for cell in row} | {"", "NA", "1,5"}))
    edits = st.tuples(
        st.sampled_from(["line", "copy", "cell", "column", "cut"]), st.integers(0, 99), st.integers(0, 99), cells
    )

    def edited(changes):
        found = [list(row) for row in rows]
        for what, row, column, cell in changes:
            row %= len(found)
            column %= len(found[row]) or 1
            if what == "cell":
                found[row][column : column + 1] = [cell]
            elif what == "column":
                found = [each[:column] + each[column + 1 :] for each in found]
            else:
                found = {"line": found[:row] + found[row + 1 :], "copy": [*found, found[row]], "cut": found[:row]}[
                    what
                ] or [[]]
        return "\n".join(map("\t".join, found))

    return st.lists(edits, min_size=1, max_size=4).map(edited)


@pytest.mark.parametrize("name", EXPORTS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_cut_or_garbled_export_gives_a_table_or_a_clean_error(name, data):
    whole = content(name).encode()
    cut = st.integers(0, len(whole)).map(lambda end: whole[:end])
    try:
        found = read(
            data.draw(cut | damaged(whole) | scrambled(content(name))), data.draw(st.sampled_from(["any", "positive"]))
        )
    except DiagError as error:
        outcome = str(error).startswith("t: ") and "\n" not in str(error)
    else:
        outcome = found.values.shape == (len(set(found.samples)), len(set(found.markers)))
    assert outcome


def test_a_column_of_classes_that_was_added_to_an_export_is_the_label():
    lines = content("biocrates").replace("Group", "Material").splitlines()
    cells = ["", "Diagnosis", *[""] * 5, *LABELS]
    found = read("\n".join(f"{line}\t{cell}" for line, cell in zip(lines, cells, strict=True)))
    assert (found.label_names(), found.markers) == (LABELS, ("x", "y"))


@pytest.mark.parametrize(
    ("table", "hint"),
    [
        (f"gene|a|b|c|d\nx|{FIRST}\ny|{SECOND}", "--samples-in columns"),
        ("sample|x|x CRLB|y\n" + each("{s}|{x}|{n}|{y}"), "--ignore '*CRLB'"),
        ("sample|x|x.SD|y\n" + each("{s}|{x}|{n}|{y}"), "--ignore '*SD'"),
        ("sample|assay|value\n" + each("{s}|x|{x}\n{s}|y|{y}"), "--long assay,value"),
    ],
)
def test_following_a_hint_gives_the_right_reading(cli, refused, table, hint):
    Path("t.txt").write_text(table.replace("|", "\t"))
    assert hint in refused("prepare", "t.txt")
    assert cli("prepare", "t.txt", *shlex.split(hint)).out.split()[:2] == ["sample,x,y", "a,1.5,5.0"]


def test_a_row_of_totals_under_an_export_is_no_marker():
    assert read(content("mzmine 2") + "Total" + "\t20" * 10 + "\t\n").markers == ("1", "2")
