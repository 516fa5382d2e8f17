"""A table of results: named columns of one length."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints

Column = NDArray[Any] | Sequence[Any]
Table = dict[str, Column]
Row = dict[str, Any]


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def cells(column: Column) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else list(column)


def rows_of(table: Table) -> list[Row]:
    return [dict(zip(table, row, strict=True)) for row in zip(*map(cells, table.values()), strict=True)]


def from_rows(rows: Sequence[Row], columns: Sequence[str] = ()) -> Table:
    names = dict.fromkeys([*columns, *(name for row in rows for name in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def take(table: Table, index: Sequence[int] | Ints) -> Table:
    rows = np.asarray(index, dtype=np.intp)
    chosen = rows.tolist()
    return {
        name: column[rows] if isinstance(column, np.ndarray) else [column[row] for row in chosen]
        for name, column in table.items()
    }


def concatenate(tables: Iterable[Table]) -> Table:
    """One table under another; a column that a table lacks is empty there."""
    tables = list(tables)
    joined: Table = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        parts = [table[name] if name in table else [None] * length(table) for table in tables]
        if all(isinstance(part, np.ndarray) for part in parts):
            joined[name] = np.concatenate([np.asarray(part) for part in parts])
        else:
            joined[name] = [cell for part in parts for cell in cells(part)]
    return joined


def led_by(table: Table, **constants: object) -> Table:
    return {name: [value] * length(table) for name, value in constants.items()} | table


def numbers(table: Table, column: str) -> Floats:
    return np.array(cells(table[column]), dtype=np.float64)


def where(table: Table, **wanted: object) -> Table:
    matching = [[cell == value for cell in cells(table[column])] for column, value in wanted.items()]
    return take(table, np.flatnonzero(np.logical_and.reduce(matching)))


def distinct(table: Table, column: str) -> list[Any]:
    return list(dict.fromkeys(cells(table[column])))


def with_interval(name: str, estimate: Sequence[Any]) -> Row:
    """The cells `name`, `name_low` and `name_high`."""
    return {name + end: float(value) for end, value in zip(("", "_low", "_high"), estimate, strict=True)}
