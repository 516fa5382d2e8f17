"""A file as rows of cells, before anything is known about what they mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from fastnumbers import try_array
from numpy.typing import NDArray

from diagcli import limits
from diagcli.core.arrays import BLOCK_CELLS, Floats, Ints
from diagcli.errors import DiagError
from diagcli.reading.cells import EMPTY, clean, kind_of

Kinds = NDArray[np.uint8]
Record = tuple[int, Sequence[str]]  # the line that a row starts on, and its cells
# A row's text is kept as one string: a string per cell would take eight times the memory of the numbers.
JOINT = "\0"


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that are not blank. Short rows are padded with empty cells; `widths` has their own lengths."""

    lines: Ints
    widths: Ints
    texts: list[str]
    numbers: Floats
    kinds: Kinds
    delimiter: str = ""  # none for a workbook or a DataFrame

    def raw_row(self, row: int) -> list[str]:
        cells = self.texts[row].split(JOINT)
        return cells + [""] * (self.kinds.shape[1] - len(cells))

    def row(self, row: int) -> list[str]:
        return [clean(cell) for cell in self.raw_row(row)]

    @cached_property
    def _whole_columns(self) -> dict[int, list[str]]:
        return {}

    def column(self, column: int, rows: Iterable[int]) -> list[str]:
        rows = list(rows)
        if 2 * len(rows) <= len(self.texts):
            return self._cells(column, rows)
        if column not in self._whole_columns:  # those of names and labels are asked for again and again
            self._whole_columns[column] = self._cells(column, range(len(self.texts)))
        return list(map(self._whole_columns[column].__getitem__, rows))

    def _cells(self, column: int, rows: Iterable[int]) -> list[str]:
        width, texts = self.kinds.shape[1], self.texts
        cleaned = cache(clean)  # so that a long table's millions of equal cells are one string
        if 2 * column > width and (self.widths == width).all():  # it is nearer the end
            return [cleaned(texts[row].rsplit(JOINT, width - column)[1]) for row in rows]
        parts = (texts[row].split(JOINT, column + 1) for row in rows)
        return [cleaned(cells[column]) if column < len(cells) else "" for cells in parts]


def is_numeral_sign(cell: str) -> bool:
    return cell.isnumeric() and not cell.isdecimal()


def plain_numbers(cells: list[str], *, known_ascii: bool = False) -> Floats:
    """NaN for other text. fastnumbers would give a value to a footnote's ², a Roman numeral or a fraction sign."""
    if not (known_ascii or "".join(cells).isascii()):
        cells = [cell if cell.isascii() or not is_numeral_sign(cell.strip()) else "" for cell in cells]
    numbers: Floats = try_array(cells, on_fail=np.nan, on_overflow=np.inf)
    return numbers


def grid_of(records: Iterable[Record], delimiter: str = "") -> Grid:
    lines, widths, texts = [], [], []
    number_bytes, kind_bytes = bytearray(), bytearray()  # which grow in place
    waiting: list[str] = []
    all_ascii = True

    def parse() -> None:
        nonlocal all_ascii
        numbers, kinds = plain_numbers(waiting, known_ascii=all_ascii), np.zeros(len(waiting), dtype=np.uint8)
        other = np.flatnonzero(~np.isfinite(numbers))
        kinds[other] = list(map(cache(kind_of), map(waiting.__getitem__, other.tolist())))
        number_bytes.extend(numbers.data)
        kind_bytes.extend(kinds.data)
        waiting.clear()
        all_ascii = True

    for line, cells in records:
        if any(map(str.strip, cells)):
            lines.append(line)
            widths.append(len(cells))
            texts.append(JOINT.join(cells))
            waiting.extend(cells)
            all_ascii &= texts[-1].isascii()
            if len(waiting) > BLOCK_CELLS // 8:
                parse()
    parse()
    if not lines:
        raise DiagError("is empty; it needs a header and a row for each sample")
    limits.at_most(len(lines) * max(widths), limits.CELLS, "cells", "split the table")
    numbers = padded(np.frombuffer(number_bytes), widths, np.nan)
    kinds = padded(np.frombuffer(kind_bytes, dtype=np.uint8), widths, EMPTY)
    return Grid(np.array(lines), np.array(widths), texts, numbers, kinds, delimiter)


def padded(cells: NDArray[Any], widths: list[int], filler: float) -> NDArray[Any]:
    """Rows of these widths, laid end to end, as a matrix."""
    shape = len(widths), max(widths)
    if len(cells) == shape[0] * shape[1]:
        return cells.reshape(shape)
    matrix = np.full(shape, filler, dtype=cells.dtype)
    matrix[np.arange(shape[1]) < np.array(widths)[:, None]] = cells
    return matrix
