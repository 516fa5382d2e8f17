"""What a workbook's XML says and its reader does not: its size before it is read, formulas and hidden rows."""

import re
from xml.etree.ElementTree import fromstring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from diagcli import limits
from diagcli.errors import DiagError
from diagcli.source import unpack_limit, within_limit

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>')
_UNPLACED_CELL = re.compile(rb'<(?:\w+:)?c(?:>|\s(?![^<>]*?\br="[A-Z]+\d+")[^<>]*>)')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v\b[^<>]*>([^<]*))?"
)
_STYLED_NUMBER = re.compile(rb'<(?:\w+:)?c\b([^<>]*\bs="(\d{1,9})"[^<>]*)>\s*<(?:\w+:)?v>(-?[\d.]+(?:[eE][+-]?\d+)?)<')
DATE_FORMATS = {*map(str, range(14, 23)), "45", "46", "47"}


def check_size(archive: ZipFile, content: bytes) -> None:
    """The reader fills the whole rectangle up to the farthest cell, so one stray cell can ask for all the memory."""
    room = unpack_limit(content)
    limits.at_most(
        sum(each.file_size for each in archive.infolist()), room, "bytes unpacked", "export the sheet as CSV"
    )
    if "xl/workbook.bin" in archive.namelist():
        raise DiagError("is a binary workbook (.xlsb); save it as .xlsx or CSV")
    for member in archive.infolist():
        last_row, last_column, tail, unplaced = 0, 0, b"", member.filename == "content.xml"
        with archive.open(member) as stream:
            for chunk in within_limit(stream, room):
                if found := _FILLED_CELL.findall(tail + chunk):
                    columns, rows = map(set, zip(*found, strict=True))
                    last_row = max(last_row, *map(int, rows))
                    last_column = max(last_column, *(column_number(each.decode()) for each in columns))
                unplaced = unplaced or (
                    "sheet" in member.filename
                    and member.filename.endswith(".xml")
                    and bool(_UNPLACED_CELL.search(tail + chunk))
                )
                tail = chunk[-500:]
        cells = Extent(archive.read(member)).cells if unplaced else last_row * last_column
        limits.at_most(cells, limits.CELLS // 5, "workbook cells", "delete stray cells, or export CSV")


class Extent:
    """The cells up to the farthest filled one, where a cell's place follows from those before it, as in .ods."""

    def __init__(self, xml: bytes) -> None:
        self.cells = self.row = self.column = self.last_row = self.last_column = 0
        parser = ParserCreate()
        parser.StartElementHandler = self.start
        parser.Parse(xml, True)
        self.start("table", {})

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, own = tag.rpartition(":")[2], {name.rpartition(":")[2]: value for name, value in attributes.items()}
        if tag == "table":  # all the sheets of an .ods are read at once
            self.cells += self.last_row * self.last_column
            self.row = self.last_row = self.last_column = 0
        elif tag in ("row", "table-row"):
            self.row, self.column = int(own.get("r", self.row + int(own.get("number-rows-repeated", 1)))), 0
        elif tag in ("c", "table-cell", "covered-table-cell"):
            self.column += int(own.get("number-columns-repeated", 1))
            if place := re.fullmatch(r"([A-Z]+)(\d+)", own.get("r", "").upper()):
                self.column, self.row = column_number(place[1]), int(place[2])
        if tag in ("v", "is", "f", "p") or (
            tag.endswith("table-cell") and any("value" in name or name == "formula" for name in own)
        ):
            self.last_row, self.last_column = max(self.last_row, self.row), max(self.last_column, self.column)


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[-9:])))


def of_sheet(archive: ZipFile, name: str) -> bytes:
    """Nothing, for a workbook of another kind than .xlsx."""
    if "xl/workbook.xml" not in archive.namelist():
        return b""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = [value for each in sheets if each.get("name") == name for tag, value in each.items() if tag.endswith("}id")]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = [
        each.get("Target", "").casefold().lstrip("/").removeprefix("xl/") for each in links if each.get("Id") in ids
    ]
    return b"".join(archive.read(each) for each in archive.namelist() if each.casefold().removeprefix("xl/") in targets)


def place_of(attributes: bytes) -> str:
    found = re.search(rb'\br="(\w+)"', attributes)
    return found[1].decode() if found else "(unnamed)"


def check_formulas(archive: ZipFile, xml: bytes) -> None:
    """A program that writes formulas cannot work them out. It leaves no value, or 0 and a request to recalculate."""
    formulas = _FORMULA.findall(xml) if re.search(rb"[<:]f[ >/]", xml) else []
    lacking = [cell for cell, value in formulas if not value and b't="str"' not in cell]
    if formulas and all(value in (b"", b"0") for _, value in formulas):
        recalculate = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        lacking = [cell for cell, _ in formulas] if recalculate else lacking
    if lacking:
        raise DiagError(
            f"the formula in cell {place_of(lacking[0])} was never calculated; open the workbook in a spreadsheet "
            "program, recalculate it and save it"
        )


def hidden_rows(xml: bytes) -> set[int]:
    rows = re.findall(rb'<(?:\w+:)?row\b[^<>]*\bhidden="(?:1|true)"[^<>]*>', xml) if b' hidden="' in xml else []
    return {int(place) for place in map(place_of, rows) if place.isdecimal()}


def wildest_date(archive: ZipFile, xml: bytes) -> str:
    """The place of the largest number that is formatted as a date."""
    styles = fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    dates = DATE_FORMATS | {
        each.get("numFmtId") for each in custom if re.search("(?i)[ydh]|mm|ss", each.get("formatCode", ""))
    }
    dated = {style for style, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if each.get("numFmtId") in dates}
    cells = [(abs(float(value)), cell) for cell, style, value in _STYLED_NUMBER.findall(xml) if int(style) in dated]
    return place_of(max(cells)[1])
