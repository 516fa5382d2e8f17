"""From a file's bytes to its rows of cells."""

import csv
import logging
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from diagcli import limits
from diagcli.errors import DiagError
from diagcli.reading.cells import WRITTEN
from diagcli.reading.grid import JOINT, Grid, Record, grid_of
from diagcli.source import Source, unzipped

if TYPE_CHECKING:
    from diagcli.reading.workbook import Workbook

DELIMITERS = "\t;,|"
# These formats have sections of other widths, and prose.
TABBED = re.compile(r"#METABOLOMICS WORKBENCH|(MTD|COM|!Series_\w+|!Checksum)\t|\^HEADER\s*$")
ENCODING_FIX = "save it as UTF-8, or name its encoding with --encoding (such as shift_jis, gbk or cp1251)"


class Opened(NamedTuple):
    grid: Grid
    workbook: "Workbook | None" = None
    is_records: bool = False  # whether the first row is known to be the header, and each other row a sample


def opened(source: Source, sheet: str | None = None, encoding: str | None = None) -> Opened:
    content = unzipped(source.content)
    if content.startswith(b"PK\x03\x04"):
        from diagcli.reading.workbook import Workbook

        workbook = Workbook(content, sheet)
        try:
            return Opened(workbook.grid(workbook.sheet), workbook)
        except DiagError as error:
            raise DiagError(f"{error}{workbook.other_sheets}") from None
    lines = text_lines(content, encoding)
    if re.match(r'\s*(\[\s*)?\{\s*["\'}]', " ".join(line[:100] for line in lines[:10])):
        from diagcli.reading.json_records import json_records

        return Opened(grid_of(json_records("\n".join(lines))), is_records=True)
    tabbed = TABBED.match(lines[0]) and any("\t" in line for line in lines[:10])
    delimiter, quoted = "\t" if tabbed else delimiter_of(lines), not (tabbed and lines[0].startswith("#"))
    if len(content) > limits.CELLS:  # a smaller file cannot hold that many
        limits.at_most(content.count(delimiter.encode()) + len(lines), limits.CELLS, "cells", "split the table")
    return Opened(grid_of(text_records(lines, delimiter, quoted=quoted), delimiter))


def text_lines(content: bytes, encoding: str | None) -> list[str]:
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it would announce what is refused here
    decoded = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if JOINT in text:
        raise DiagError("is neither text nor an .xlsx workbook; save it as CSV (UTF-8) or .xlsx")
    if text and (decoded.contains_replacement_characters or (encoding and len(decoded.tried_encodings) > 1)):
        raise DiagError(f"is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text; {ENCODING_FIX}")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    # Pasted together from two files, it would spell one class in two ways.
    if (
        not encoding
        and decoded.original_encoding == "cp1252"
        and (garbled := re.search("[\xc2\xc3\xce][\xa0-\xbf]", text))
    ):
        line = text.count("\n", 0, garbled.start()) + 1
        raise DiagError(f"line {line} is UTF-8 text, and some other line is not; {ENCODING_FIX}")
    return text.rstrip("\x1a").split("\n")


def delimiter_of(lines: list[str]) -> str:
    """Of the separators that most lines hold, the one that leaves the most digits in cells that are numbers."""
    filled = [line for line in lines if line and not line.isspace()]
    if any(line.startswith("Geneid\tChr\t") for line in filled[:2]):  # featureCounts lists every exon in a cell
        return "\t"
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

    # Lists such as 1;1;1 within the cells of a tabbed file differ in length, and its rows do not.
    if (
        len(likely) > 1
        and "\t" in likely
        and len(tabs := {line.count("\t") for line in sampled}) == 1
        and min(tabs) > 2
    ):
        return "\t"
    return likely[0] if len(likely) == 1 else max(likely, key=digits)


def quoted_number(match: re.Match[str]) -> str:
    """Quoted text cannot separate cells; it stands as a digit if it holds a number."""
    return "1" if WRITTEN["point"].fullmatch(match[1].strip()) or WRITTEN["comma"].fullmatch(match[1].strip()) else "x"


def text_records(lines: list[str], delimiter: str, *, quoted: bool) -> Iterator[Record]:
    csv.field_size_limit(1 << 24)
    lines.reverse()  # to let go of each as it is read
    ended = iter(lambda: lines.pop().rstrip(" " * (delimiter == " ")) + "\n" if lines else "", "")
    reader = csv.reader(
        ended, delimiter=delimiter, skipinitialspace=True, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    )
    total = len(lines)
    while lines:
        start = total - len(lines) + 1
        if '"' not in lines[-1] and " " not in lines[-1]:  # nothing to unquote or trim
            yield start, lines.pop().split(delimiter)
            continue
        try:
            cells = next(reader)
            # Two stray quotes would fold the rows between them into one cell, and lose them without a trace.
            if total - len(lines) > start and any(
                "\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 2) for cell in cells
            ):
                raise csv.Error
        except csv.Error:
            raise DiagError(f'line {start} opens a quote (") that it does not close; remove or double it') from None
        yield start, cells
