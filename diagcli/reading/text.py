"""From a file's bytes to its rows of cells."""

import csv
import re
from collections.abc import Iterator

from diagcli import limits
from diagcli.errors import DiagError
from diagcli.reading.cells import WRITTEN
from diagcli.reading.grid import JOINT, Grid, Record, grid_of
from diagcli.source import Source, unzipped

DELIMITERS = "\t;,|"


def read_grid(source: Source, sheet: str | None = None) -> Grid:
    content = unzipped(source.content)
    if content.startswith(b"PK\x03\x04"):
        from diagcli.reading.workbook import workbook_records

        return grid_of(workbook_records(content, sheet))
    lines = text_lines(content)
    delimiter = delimiter_of(lines)
    if len(content) > limits.CELLS:  # a smaller file cannot hold that many
        limits.at_most(content.count(delimiter.encode()) + len(lines), limits.CELLS, "cells", "split the table")
    return grid_of(text_records(lines, delimiter), delimiter)


def text_lines(content: bytes) -> list[str]:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if JOINT in text:
        raise DiagError("is neither text nor an .xlsx workbook; save it as CSV (UTF-8) or .xlsx")
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).rstrip("\x1a").split("\n")


def delimiter_of(lines: list[str]) -> str:
    """Of the separators that most lines hold, the one that leaves the most digits in cells that are numbers."""
    filled = [line for line in lines if line and not line.isspace()]
    filled = [line for line in filled if not line.startswith(("#", "!"))] or filled
    sampled = filled[len(filled) // 2 :: max(1, len(filled) // 16)] + filled[-2:]
    unquoted = [re.sub(r'"([^"]*)("|$)', quoted_number, line[:1000]) for line in sampled]
    holding = {mark: sum(mark in line for line in unquoted) for mark in DELIMITERS}
    if 2 * max(holding.values()) < len(sampled):  # R's write.table separates with spaces
        return " " if sum(" " in line.strip() for line in unquoted) * 2 > len(sampled) else ","
    likely = [mark for mark, count in holding.items() if count >= 0.6 * max(holding.values())]

    def digits(mark: str) -> int:
        cells = (cell.strip() for line in unquoted for cell in line.split(mark))
        return sum(len(cell) for cell in cells if any(pattern.fullmatch(cell) for pattern in WRITTEN.values()))

    return likely[0] if len(likely) == 1 else max(likely, key=digits)


def quoted_number(match: re.Match[str]) -> str:
    """Quoted text cannot separate cells; it stands as a digit if it holds a number."""
    return "1" if WRITTEN["point"].fullmatch(match[1].strip()) or WRITTEN["comma"].fullmatch(match[1].strip()) else "x"


def text_records(lines: list[str], delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(1 << 24)
    lines.reverse()  # to let go of each as it is read
    ended = (lines.pop().rstrip(" " * (delimiter == " ")) + "\n" for _ in range(len(lines)))
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            # Two stray quotes would fold the rows between them into one cell, and lose them without a trace.
            if reader.line_num > start and any(
                "\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 2) for cell in cells
            ):
                raise csv.Error
            yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise DiagError(f'line {start} opens a quote (") that it does not close; remove or double it') from None
