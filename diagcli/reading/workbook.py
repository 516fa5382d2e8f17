"""The cells of an .xlsx sheet, as the text that a CSV of it would hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from diagcli import limits
from diagcli.errors import DiagError, suggestion
from diagcli.source import unpack_limit, within_limit

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def workbook_records(content: bytes, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    try:
        check_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        if sheet is None:
            wanted = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        else:
            wanted = [name for name in names if name.strip().casefold() == sheet.strip().casefold()]
        if not wanted:
            raise DiagError(f"has no sheet {sheet or 'that is visible'}; {suggestion(sheet or '', names)}")
        rows = workbook.get_sheet_by_name(wanted[0], load_merged_cells=False).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise DiagError("is not a readable .xlsx workbook; open it and save it again, or export CSV") from None
    for line, row in enumerate(rows, start=1):
        yield line, [as_text(cell) for cell in row]


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace("\0", "")


def check_size(content: bytes) -> None:
    """The reader fills the whole rectangle up to the farthest cell, so one stray cell can ask for all the memory."""
    room = unpack_limit(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.at_most(size, room, "bytes unpacked", "export the sheet as CSV")
        for member in archive.infolist():
            last_row, last_column, tail = 0, 0, b""
            with archive.open(member) as stream:
                for chunk in within_limit(stream, room):
                    if found := _FILLED_CELL.findall(tail + chunk):
                        columns, rows = map(set, zip(*found, strict=True))
                        last_row = max(last_row, *map(int, rows))
                        last_column = max(last_column, *map(column_number, columns))
                    tail = chunk[-500:]
            limits.at_most(
                last_row * last_column, limits.CELLS // 5, "workbook cells", "delete stray cells, or export CSV"
            )


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
