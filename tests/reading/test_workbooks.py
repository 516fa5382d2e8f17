import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagcli.errors import DiagError
from tests.reading.test_read import BODY, CLEAN, HEADER, assert_same, damaged, read, text, workbook

SHEET = "xl/worksheets/sheet1.xml"


def changed(change, rows=CLEAN):
    book, out = openpyxl.load_workbook(io.BytesIO(workbook(rows))), io.BytesIO()
    change(book)
    book.save(out)
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def replaced(content, old, new, member=SHEET):
    members = members_of(content)
    assert old in members[member]
    return zipped(members | {member: members[member].replace(old, new)})


def test_merged_cells_are_expanded_but_for_titles_and_footnotes():
    def merge(book):
        for cells in ("A1:E1", "B3:B6", "B7:B10", "A11:E11"):
            book.active.merge_cells(cells)

    assert_same(read(changed(merge, [["A title"], *CLEAN, ["Measured in May"]])), read(text(CLEAN)))


def test_hidden_rows_are_read_and_mentioned():
    found = read(changed(lambda book: book.active.row_dimensions.group(3, 4, hidden=True)))
    assert len(found.samples) == 8
    assert "2 hidden rows too (3, 4)" in found.findings[0].message


def test_a_number_stored_as_text_is_spelled_as_in_a_csv():
    def retype(book):
        book.active["C2"], book.active["C3"], book.active["C4"] = "1.522,2", "1.465", 1.465

    assert read(changed(retype)).values[:3, 0].tolist() == [1522.2, 1465, 1.465]


def test_a_formula_needs_its_value():
    bare = changed(lambda book: book.active.cell(3, 3, "=D3*2"))
    empty = next(each for each in (b"<v />", b"<v/>", b"<v></v>") if each in members_of(bare)[SHEET])
    zero = replaced(bare, empty, b"<v>0</v>")
    for content in (bare, zero):
        with pytest.raises(DiagError, match="the formula in cell C3 was never calculated"):
            read(content)
    assert read(replaced(bare, empty, b"<v>41</v>")).values[1, 0] == 41
    assert read(replaced(zero, b'fullCalcOnLoad="1"', b"", "xl/workbook.xml")).values[1, 0] == 0


def test_a_date_that_is_too_large_is_named():
    def spoil(book):
        book.active["D2"] = 1e18
        book.active.cell(4, 3, 1e15).number_format = "[h]:mm:ss"

    with pytest.raises(DiagError, match="cell C4 is formatted as a date"):
        read(changed(spoil))


def test_the_first_sheet_with_cells_is_read_and_errors_name_the_others():
    assert_same(read(changed(lambda book: book.create_sheet("Chart", 0))), read(text(CLEAN)))
    with pytest.raises(DiagError, match="this is the sheet Notes; the others are Sheet"):
        read(changed(lambda book: book.create_sheet("Notes", 0).append(["See the next sheet"])))


def open_document(more=""):
    def row(cells):
        own = (
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>' for cell in cells
        )
        return f"<table:table-row>{''.join(own)}</table:table-row>"

    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    )
    table = f'<table:table table:name="a">{"".join(map(row, [HEADER, *BODY]))}{more}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def test_the_limit_on_cells_holds_for_every_kind_of_workbook():
    gap = '<table:table-row table:number-rows-repeated="90000"><table:table-cell/></table:table-row>'
    stray = (
        '<table:table-row><table:table-cell table:number-columns-repeated="900"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    assert_same(read(open_document(gap)), read(text(CLEAN)))
    unplaced = b'<row r="900000">' + b"<c><v>1</v></c>" * 100 + b"</row></sheetData>"
    for content in (open_document(gap + stray), replaced(workbook(CLEAN), b"</sheetData>", unplaced)):
        with pytest.raises(DiagError, match="workbook cells is past the limit"):
            read(content)


@given(data=st.data())
def test_garbled_xml_gives_a_table_or_a_clean_error(data):
    members = members_of(changed(lambda book: book.active.merge_cells("B2:B5")))
    name = data.draw(st.sampled_from([SHEET, "xl/workbook.xml", "xl/_rels/workbook.xml.rels"]))
    try:
        outcome = bool(read(zipped(members | {name: data.draw(damaged(members[name]))})).samples)
    except DiagError as error:
        outcome = str(error).startswith("t: ")
    assert outcome
