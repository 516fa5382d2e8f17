"""A DataFrame as the reader's Grid. Columns of numbers are copied in, and get a text only when one is asked for."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast, overload

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from diagcli import limits
from diagcli.core.arrays import Floats, Ints, Mask, blocks
from diagcli.output.table_text import float_rows
from diagcli.reading.cells import EMPTY, INFINITE, NUMBER, clean
from diagcli.reading.grid import JOINT, Grid, grid_of

EXACT_INTEGERS = 2**53  # a longer one, such as a barcode, would lose digits as a float


def text_of(cell: object) -> str:
    return str(cell).replace(JOINT, "")


def name_text(name: object) -> str:
    """A column's name, of any type. The levels of a MultiIndex are joined by spaces."""
    if isinstance(name, str):
        return text_of(name)
    if isinstance(name, tuple):
        return " ".join(filter(None, map(name_text, name)))
    return "" if is_scalar(name) and pd.isna(name) else text_of(name)


@dataclass(frozen=True, eq=False)
class CellTexts(Sequence[str]):
    """What a file of the table would hold. Row 0 is the header."""

    names: list[str]
    numbers: Floats
    integer: Mask  # for each column
    worded: Ints  # the columns that are not of numbers
    words: Grid  # their cells, after a column of line numbers

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        rows = range(len(self))[at]
        return [self[row] for row in rows] if isinstance(rows, range) else JOINT.join(self.row(rows))

    def row(self, row: int) -> list[str]:
        if row == 0:
            return list(self.names)
        cells = float_rows(self.numbers[[row]])[0].split(",")
        for column in np.flatnonzero(self.integer).tolist():
            cells[column] = cells[column].removesuffix(".0")
        for column, text in zip(self.worded.tolist(), self.words.raw_row(row)[1:], strict=True):
            cells[column] = text
        return cells

    def column(self, column: int, rows: list[int]) -> list[str]:
        if column in self.worded:
            return self.words.column(1 + int(np.searchsorted(self.worded, column)), rows)
        cells = float_rows(self.numbers[rows, column][None])[0].split(",") if rows else []
        cells = [cell.removesuffix(".0") for cell in cells] if self.integer[column] else cells
        return [cell if row else clean(self.names[column]) for row, cell in zip(rows, cells, strict=True)]

    def sha256(self) -> str:
        digest = hashlib.sha256(self.numbers.data)
        digest.update(self.integer.tobytes() + self.worded.astype("<i8").tobytes())
        digest.update("\n".join([self[0], *self.words.texts]).encode(errors="replace"))
        return digest.hexdigest()


class FrameGrid(Grid):
    """Its `texts` are CellTexts, until the reader makes a copy with rewritten ones."""

    def raw_row(self, row: int) -> list[str]:
        texts: Sequence[str] = self.texts
        return texts.row(row) if isinstance(texts, CellTexts) else super().raw_row(row)

    def column(self, column: int, rows: Iterable[int]) -> list[str]:
        texts: Sequence[str] = self.texts
        return texts.column(column, list(rows)) if isinstance(texts, CellTexts) else super().column(column, rows)


def numbered(rows: Iterable[Sequence[str]]) -> Grid:
    """The cells as a file's would be read, each row after its line number, so that a blank one keeps its place."""
    return grid_of((line, [str(line), *cells]) for line, cells in enumerate(rows, start=1))


def frame_grid(frame: pd.DataFrame) -> tuple[FrameGrid, str]:
    """With a hash of its cells. The header is line 1, and the index is left out."""
    shape = len(frame) + 1, frame.shape[1]
    limits.at_most(shape[0] * shape[1], limits.CELLS, "cells", "split the table")
    types = np.array([dtype.kind for dtype in frame.dtypes])
    integer, numeric = np.isin(types, ["i", "u"]), np.isin(types, ["i", "u", "f"])
    numbers, kinds = np.full(shape, np.nan), np.full(shape, NUMBER, dtype=np.uint8)
    for block in blocks(shape[1], shape[0]):
        columns = np.arange(shape[1])[block][numeric[block]]
        values = frame.iloc[:, columns].to_numpy(dtype=np.float64, na_value=np.nan) + 0.0  # which turns -0 into 0
        numbers[1:, columns] = values
        if not np.isfinite(values).all():
            kinds[1:, columns] = np.select([np.isnan(values), np.isinf(values)], [EMPTY, INFINITE], NUMBER)
        if integer[columns].any():
            numeric[columns] &= ~(integer[columns] & (np.abs(values) >= EXACT_INTEGERS).any(axis=0))

    names, worded = [name_text(name) for name in frame.columns], np.flatnonzero(~numeric)
    others = frame.iloc[:, worded].astype(object).to_numpy(na_value="").tolist()
    header = numbered([names])
    words = numbered([[names[column] for column in worded], *(list(map(text_of, row)) for row in others)])
    numbers[0], kinds[0] = header.numbers[0, 1:], header.kinds[0, 1:]
    numbers[:, worded], kinds[:, worded] = words.numbers[:, 1:], words.kinds[:, 1:]

    filled = (kinds != EMPTY).any(axis=1)
    filled[0] = True
    lines = np.flatnonzero(filled) + 1
    if not filled.all():  # a blank row is passed over, as in a file
        numbers, kinds, words = (
            numbers[filled],
            kinds[filled],
            grid_of((line, words.raw_row(line - 1)) for line in lines.tolist()),
        )
    cells = CellTexts(names, numbers, integer & numeric, worded, words)
    return FrameGrid(lines, np.full(len(lines), shape[1]), cast("list[str]", cells), numbers, kinds), cells.sha256()
