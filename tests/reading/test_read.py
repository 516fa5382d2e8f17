"""A file as users save it gives the clean file's table, or a message that names the cause."""

import csv
import gzip
import io
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from diagcli.errors import DiagError
from diagcli.reading.cohort import Purpose
from diagcli.reading.read import read_table
from diagcli.settings.reading import Reading
from diagcli.source import Source
from tests.helpers import cohort, grid, write

CLEAN = grid(cohort({"control": 4, "case": 4}, 3))
CLEAN[0][2:] = ["Cr+PCr", "PC(16:0/18:1), \u00b5M", "Cr\u00e8me"]
HEADER, *BODY = CLEAN


def text(rows, delimiter=",", end="\n", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=end, **options).writerows(rows)
    return out.getvalue()


def workbook(rows, sheets_before=0):
    def typed(cell):
        try:
            return float(cell) if str(float(cell)) == cell else cell
        except ValueError:
            return cell or None

    book, out = openpyxl.Workbook(), io.BytesIO()
    for _ in range(sheets_before):
        book.active = book.create_sheet("Data")
    for row in rows:
        book.active.append([typed(cell) for cell in row])
    book.save(out)
    return out.getvalue()


def read(content, label="any", **options):
    return read_table(
        Source("t", content.encode() if isinstance(content, str) else content), Reading(**options), Purpose(label)
    )


def assert_same(found, wanted):
    assert (found.samples, found.markers, found.label_names()) == (wanted.samples, wanted.markers, wanted.label_names())
    assert_array_equal(found.values, wanted.values)


def commas(rows):
    return [rows[0], *([*row[:2], *(cell.replace(".", ",") for cell in row[2:])] for row in rows[1:])]


SAVED = {
    "tabs": text(CLEAN, "\t"),
    "semicolons": text(CLEAN, ";"),
    "bars": text(CLEAN, "|"),
    "spaces": text(CLEAN, " ", quoting=csv.QUOTE_ALL),
    "decimal commas": text(commas(CLEAN), ";").encode("cp1252"),
    "quoted decimal commas": text(commas(CLEAN)),
    "utf-16": text(CLEAN, "\t", "\r\n").encode("utf-16"),
    "byte order mark": text(CLEAN).encode("utf-8-sig"),
    "old mac": text(CLEAN, end="\r"),
    "gzip": gzip.compress(text(CLEAN).encode()),
    "workbook": workbook([["A title"], [], *CLEAN]),
    "sep line": "sep=;\n" + text(CLEAN, ";"),
    "titles": text([["Study 7", "", "", "", ""], ["Exported", "2024"], [], *CLEAN]),
    "a long title": "Serum, fasting, site A, plate 2, rerun, by AB, checked\n" + text(CLEAN),
    "comments": text([["# a", "b", "c", "d", "e", "f"], HEADER, *BODY[:3], ["# rerun"], *BODY[3:], ["# end"]]),
    "a row of groups": text([["", "", "Amines", "Lipids", "Lipids"], *CLEAN]),
    "a row of units": text([HEADER, ["", "", "mM", "mM", "uM"], *BODY]),
    "totals": text([*CLEAN, ["Total", "", "160.1", "160.2", "160.3"]]),
    "a footnote": text([*CLEAN, ["Measured in May", "", "", "", ""]]),
    "empty rows and columns": text([["", *row[:3], "", *row[3:], ""] for row in [HEADER, [""] * 5, *BODY]]),
    "padding": "\n".join(",".join(f' "{cell} "' for cell in row) for row in CLEAN),
    "letter case": text([*CLEAN[:-1], [BODY[-1][0], " CASE", *BODY[-1][2:]]]),
    "unnamed first column": text([["", *HEADER[1:]], *BODY]),
    "header one short": text([HEADER[1:], *BODY], "\t"),
    "commented header": "#" + text(CLEAN),
    "label last": text([[row[0], *row[2:], row[1]] for row in CLEAN]),
    "samples in columns": text(zip(*CLEAN, strict=True)),
    "columns and commas": text(zip(*commas(CLEAN), strict=True), ";"),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_another_way_reads_the_same(way):
    assert_same(read(SAVED[way]), read(text(CLEAN)))


names = st.text("abcXYZ \u00e9\u00b5,;\"'(/)+=-#1", min_size=1, max_size=8).map(lambda name: f"k{name}q")
cells = st.sampled_from([np.nan, np.inf, -np.inf]) | st.integers(-9999, 9999).map(lambda number: number / 16 + 1 / 32)


@given(
    st.data(),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "gzip", "xlsx"]),
    st.sets(st.sampled_from(["comma", "turned", "title", "quoted", "blank", "grouped"])),
)
def test_any_table_saved_any_way_reads_back(data, delimiter, end, encoding, ways):
    markers, samples = (
        data.draw(st.lists(names, min_size=least, max_size=7, unique_by=str.casefold)) for least in (1, 4)
    )
    values = np.array([[data.draw(cells) for _ in markers] for _ in samples])
    values[:2] = values[:, :1] = 1234.03125
    labels = ["case", "control"] * 4

    def written(value):
        number = f"{value:,}" if "grouped" in ways else str(value)
        number = number.translate(str.maketrans(".,", ",.")) if "comma" in ways and encoding != "xlsx" else number
        return {"nan": "NA", "inf": ">ULOQ", "-inf": "< LOD"}.get(number, number)

    rows = [
        ["sample", "group", *markers],
        *(
            [name, label, *map(written, row)]
            for name, label, row in zip(samples, labels, values.tolist(), strict=False)
        ),
    ]
    rows = [list(row) for row in zip(*rows, strict=True)] if "turned" in ways else rows
    rows = [["My study"]] * ("title" in ways) + rows[:2] + [[]] * ("blank" in ways) + rows[2:]
    content = text(rows, delimiter, end, quoting=csv.QUOTE_ALL if "quoted" in ways else csv.QUOTE_MINIMAL)
    found = read(
        workbook(rows)
        if encoding == "xlsx"
        else gzip.compress(content.encode())
        if encoding == "gzip"
        else content.encode(encoding)
    )
    assert (found.markers, found.samples, found.label_names()) == (
        tuple(markers),
        tuple(samples),
        labels[: len(samples)],
    )
    assert_array_equal(found.values, values)


def damaged(content):
    edits = st.lists(
        st.tuples(
            st.integers(0, len(content)),
            st.integers(0, 30),
            st.binary(max_size=3) | st.sampled_from([b",", b'"', b"\n", b"#", b"\t"]),
        ),
        max_size=4,
    )

    def edited(changes):
        found = content
        for at, cut, new in changes:
            found = found[:at] + new + found[at + cut :]
        return found

    return edits.map(edited)


@pytest.mark.parametrize(
    "contents",
    [
        st.binary(max_size=200),
        st.text('ab1.,;\t\n"#< ', max_size=60),
        *(
            damaged(each)
            for each in (text(CLEAN).encode(), SAVED["samples in columns"].encode(), SAVED["gzip"], SAVED["workbook"])
        ),
    ],
)
@given(data=st.data())
def test_any_bytes_give_a_table_or_a_clean_error(contents, data):
    for label in ("any", "positive"):
        try:
            found = read(data.draw(contents), label)
        except DiagError as error:
            outcome = str(error).startswith("t: ") and "\n" not in str(error)
        else:
            outcome = found.values.shape == (len(set(found.samples)), len(set(found.markers)))
        assert outcome


def column(*values, delimiter=","):
    return text([["sample", "m"], *([f"s{row}", value] for row, value in enumerate(values))], delimiter)


@pytest.mark.parametrize(
    ("values", "delimiter", "wanted"),
    [
        (["1,234.5", "2,000", "7"], ",", [1234.5, 2000, 7]),
        (["1.234,5", "2.000", "7"], ";", [1234.5, 2000, 7]),
        (["1.234.567", "2.000"], ";", [1234567, 2000]),
        (["1 234,5", "1\u202f000"], "\t", [1234.5, 1000]),
        (["1'234.5", "\u22122"], ";", [1234.5, -2]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "2.345"], ";", [1.234, 2.345]),
        (["1,5E-3", "<0,05"], ";", [0.0015, -np.inf]),
    ],
)
def test_numbers_as_countries_write_them(values, delimiter, wanted):
    assert read(column(*values, delimiter=delimiter)).values[:, 0].tolist() == wanted


@pytest.mark.parametrize(
    ("values", "delimiter"),
    [
        (["1,234", "987"], ","),
        (["1,234", "2,345"], "\t"),
        (["1.234", "987"], ";"),
        (["1,234", "987"], ";"),
        (["1.234", "987"], "\t"),
    ],
)
def test_a_mark_that_could_be_either_needs_the_option(values, delimiter):
    with pytest.raises(DiagError, match="say --decimal point or --decimal comma"):
        read(column(*values, delimiter=delimiter))
    assert {read(column(*values, delimiter=delimiter), decimal=mark).values[0, 0] for mark in ("point", "comma")} == {
        1.234,
        1234,
    }


def test_words_for_gaps_and_limits():
    words = {
        np.nan: ["", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "-"],
        -np.inf: ["<LOD", "< LLOQ", "<0.05", "ND", "n.d.", "BLQ"],
        np.inf: ["> ULOQ", ">1000"],
    }
    for value, spellings in words.items():
        rows = [["sample", "a", "m"], *([f"s{row}", 1.5, cell] for row, cell in enumerate([2.5, *spellings]))]
        assert_array_equal(read(text(rows)).values[1:, 1], value)


def spoiled(row, at, cell):
    rows = [list(each) for each in CLEAN]
    rows[row][at] = cell
    return text(rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (spoiled(3, 2, "12.3 hemolysed"), "line 4, column Cr+PCr: '12.3 hemolysed' is not a finite number"),
        (spoiled(3, 2, "-Inf"), "line 4, column Cr+PCr: '-Inf'"),
        (spoiled(3, 2, "1e200"), "'1e200' is too large"),
        (spoiled(3, 2, "20,5"), "'20,5' does not fit the table's decimal point"),
        (spoiled(3, 0, "s000"), "sample s000 is in both line 2 and line 4"),
        (spoiled(3, 0, ""), "line 4 has no sample name"),
        (spoiled(0, 4, "Cr+PCr"), "marker Cr+PCr is in both column 3 and column 5"),
        (spoiled(0, 2, ""), "column 3 holds numbers and has no name"),
        (text(CLEAN)[:-15], "line 9 ('s007') has 4 cells"),
        (text(CLEAN).replace("s002,", "s002,x,"), "line 4 ('s002') has 6 cells"),
        (text(CLEAN).replace("s002", '"s002').replace("s004", 's004"'), "line 4 opens a quote"),
        ("sample,glu,ala\nP1,6.5,1,900", "line 2 ('P1') has 4 cells"),
        ("glu,ala\n6.5,1,900", "line 2 ('6.5') has 3 cells"),
        (text([["", "", *HEADER[2:]], ["sample", "group", "mM", "umol/L", "%"], *BODY]), "the header has units"),
        (
            "Compound,Path,a,b,c,d\nGroup,,x,x,y,y\n" + "".join(f"m{n},p{n % 2},1.1,2,3,4\n" for n in range(4)),
            "both in a column and in a row",
        ),
        (workbook([HEADER, *BODY, ["s9", "case", "5,410", "1.5", "2.5"]]), "5,410 may hold a decimal mark"),
        (text(BODY[::-1]), "is the header missing"),
        (text(BODY), "is the header missing"),
        (text([HEADER]), "no rows under its header"),
        (text([*CLEAN, *CLEAN]), "missing or repeated"),
        ("\n \n", "is empty"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "neither text nor an .xlsx"),
        (gzip.compress(text(CLEAN).encode())[:-9], "damaged or cut short"),
        (workbook(CLEAN)[:-30], "not a readable .xlsx"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_bad_tables_are_refused_by_place(content, message):
    with pytest.raises(DiagError) as raised:
        read(content)
    assert message in str(raised.value)


def test_headers_of_numbers_and_lone_rows():
    spectrum = [["sample", "group", "0.5", "3.5", "7.5"], *BODY]
    assert_same(read(text([["", "", "aliphatic", "sugar", "aromatic"], *spectrum])), read(text(spectrum)))
    numbered = [["group", "sample", "m"], *([row[1], number, row[2]] for number, row in enumerate(BODY))]
    assert read(text(zip(*numbered, strict=True))).label_names() == [row[1] for row in BODY]
    assert read(text([HEADER, BODY[0], ["# a"], ["# b"]])).samples == ("s000",)
    assert len(read("#" + text([HEADER, ["x", "case", "NA", "NA", "1.5"], *BODY])).samples) == 9


def test_names_stay_as_typed(cli):
    names = ["007", "7", "1e3", "NA", "#5", "=1+1", "'=x", "-"]
    path = write(
        "t.csv",
        [HEADER, *(["'" * name.startswith("'") + name, *row[1:]] for name, row in zip(names, BODY, strict=True))],
    )
    assert read(Path(path).read_bytes()).samples == tuple(names)
    written = cli("prepare", path)
    assert written.column("sample")[5:] == ["'=1+1", "''=x", "'-"]
    assert read(written.out).samples == tuple(names)


def test_stdin_sheets_and_header_rows(cli, refused, monkeypatch):
    wanted = cli("prepare", write("t.csv", CLEAN)).out
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED["gzip"])))
    assert cli("prepare", "-").out == wanted
    Path("t.xlsx").write_bytes(workbook(CLEAN, sheets_before=1))
    assert cli("prepare", "t.xlsx", "--sheet", "data").out == wanted
    book = openpyxl.load_workbook("t.xlsx")
    for row in CLEAN:
        book["Sheet"].append([row[0], "arm" if row is HEADER else row[1][::-1]])
    book.save("t.xlsx")
    assert (
        cli(
            "prepare",
            "t.xlsx",
            "--sheet",
            "Data",
            "--metadata",
            "t.xlsx",
            "--metadata-sheet",
            "Sheet",
            "--label",
            "arm",
        ).column("label")[-1]
        == "esac"
    )
    assert "did you mean Data?" in refused("prepare", "t.xlsx", "--sheet", "Dat")
    assert cli("prepare", write("t.csv", [list("vwxyz"), [], *CLEAN]), "--header-row", 3).out == wanted
