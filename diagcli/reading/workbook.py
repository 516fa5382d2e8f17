"""The cells of a workbook's sheet, as the text that a CSV of it would hold."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from diagcli import limits
from diagcli.errors import DiagError, counted, listing, suggestion
from diagcli.findings import Finding, warning
from diagcli.reading import sheet_xml
from diagcli.reading.cells import NUMBER, SPELLED
from diagcli.reading.grid import JOINT, Grid, grid_of

# Metabolon puts a sheet of explanations first.
DATA_SHEETS = ("origscale", "peak area data")
DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    ExpatError,
    ParseError,
    LookupError,
)


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise DiagError("is not a readable .xlsx workbook; open it and save it again, or export CSV") from None


class Workbook:
    def __init__(self, content: bytes, sheet: str | None) -> None:
        """Its `sheet` is the one that is asked for, or else the first visible one that has cells."""
        with readable():
            self.archive = zipfile.ZipFile(io.BytesIO(content))
            sheet_xml.check_size(self.archive, content)
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            self.merges = "content.xml" not in self.archive.namelist()  # which are not offered for OpenDocument
            self.findings: list[Finding] = []
            visible = [each.name for each in self.book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            visible.sort(key=lambda name: name.strip().casefold() not in DATA_SHEETS)
            wanted = visible if sheet is None else self.named(sheet)
            if not wanted:
                names = self.book.sheet_names
                raise DiagError(f"has no sheet {sheet or 'that is visible'}; {suggestion(sheet or '', names)}")
            loaded = map(self.load, wanted)
            self.sheet = next((each for each in loaded if each.end is not None), None) or self.load(wanted[0])

    def named(self, sheet: str) -> list[str]:
        return [name for name in self.book.sheet_names if name.strip().casefold() == sheet.strip().casefold()]

    def load(self, name: str) -> CalamineSheet:
        return self.book.get_sheet_by_name(name, load_merged_cells=self.merges)

    @property
    def other_sheets(self) -> str:
        """For the end of an error's message."""
        others = [name for name in self.book.sheet_names if name != self.sheet.name]
        return f" (this is the sheet {self.sheet.name}; the others are {listing(others)})" if others else ""

    def grid_if_there(self, sheet: str) -> Grid | None:
        with readable():
            return next((self.grid(self.load(name)) for name in self.named(sheet)), None)

    def grid(self, sheet: CalamineSheet) -> Grid:
        with readable():
            xml = sheet_xml.of_sheet(self.archive, sheet.name)
            sheet_xml.check_formulas(self.archive, xml)
            try:
                rows = sheet.to_python(skip_empty_area=False)
            except OverflowError:
                raise DiagError(
                    f"cell {sheet_xml.wildest_date(self.archive, xml)} is formatted as a date or time, and its number "
                    "is too large for one; format it as a number"
                ) from None
            expand_merged(rows, (self.merges and sheet.merged_cell_ranges) or [])
        grid = grid_of((line, [as_text(cell) for cell in row]) for line, row in enumerate(rows, start=1))
        for row, line in enumerate(grid.lines.tolist()):
            # A number that is stored as text is spelled as in a CSV: 1.465 may be over a thousand.
            typed = [column for column, cell in enumerate(rows[line - 1]) if type(cell) is str and "." in cell]
            if typed:
                grid.kinds[row, typed] = np.where(grid.kinds[row, typed] == NUMBER, SPELLED, grid.kinds[row, typed])
        if hidden := sorted(sheet_xml.hidden_rows(xml) & set(grid.lines.tolist())):
            self.findings.append(
                warning(
                    f"read {counted(len(hidden), 'hidden row')} too ({listing(map(str, hidden), 5)}); delete any that "
                    "should not count"
                )
            )
        return grid


def expand_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Overwrites each merged cell with the first of its range. A title or a footnote stays one cell."""
    filled, done = [sum(cell != "" for cell in row) for row in rows] if ranges else [], 0
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]) and (filled[top] > 1 or left == right):
            width = max(min(right + 1, len(rows[top])) - left, 0)
            done += (min(bottom + 1, len(rows)) - top) * max(width, 1)
            limits.at_most(done, limits.CELLS // 5, "merged cells", "export the sheet as CSV")
            for row in rows[top : bottom + 1]:
                row[left : left + width] = [rows[top][left]] * width


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace(JOINT, "")
