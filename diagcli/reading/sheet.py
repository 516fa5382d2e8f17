"""Joining a table with its sample sheet. A wrong join scrambles the labels, so a doubtful one is refused."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Ints
from diagcli.errors import DiagError, listing
from diagcli.reading import words
from diagcli.reading.cells import EMPTY
from diagcli.reading.frame import Frame, is_counter, upright
from diagcli.reading.grid import Grid
from diagcli.reading.header import Headed, mostly_numbers
from diagcli.settings.reading import Orientation, Reading

MOST_TEXT_COLUMNS = 20


class Names(NamedTuple):
    """A column, or the header, that may name the samples."""

    column: int | None
    heading: str
    folded: list[str]
    counter: bool

    @staticmethod
    def of(frame: Frame, column: int) -> "Names":
        return Names(
            column,
            frame.names[column],
            [words.normalise(name) for name in frame.text(column)],
            is_counter(frame, column),
        )


def offered_names(table: Headed, reading: Reading) -> list[Names]:
    rows, offered = upright(table), []
    if reading.samples_in != "columns":
        if reading.id and (named := rows.find(reading.id)) is not None:
            return [Names.of(rows, named)]
        textual = np.flatnonzero(~mostly_numbers(rows.kinds))[:MOST_TEXT_COLUMNS].tolist()
        likely = [column for column in words.suspects(rows.names) if words.is_like(words.SAMPLE_ID, rows.names[column])]
        offered = [Names.of(rows, column) for column in dict.fromkeys([0, *likely, *textual])]
    header = Names(None, "", [words.normalise(name) for name in table.names], counter=False)
    distinct = [names for names in offered if 2 * len(set(names.folded)) > len(names.folded)]
    return distinct + [header] * (reading.samples_in != "rows")


def sheet_key(sheet: Frame, table: Headed, reading: Reading) -> tuple[int, Orientation, int | None]:
    """The sheet's column, the table's orientation and (in rows) the table's column that share the most names."""
    keys = [Names.of(sheet, column) for column in range(len(sheet.names))]
    pairs = [
        (key, own) for own in offered_names(table, reading) for key in keys if set(key.folded) & set(own.folded) - {""}
    ]
    # Row numbers match any other row numbers, and say nothing of which sample is which.
    pairs = [pair for pair in pairs if not (pair[0].counter and (pair[1].counter or len(pairs) > 1))]
    if not pairs:
        raise DiagError("shares no sample name with the --metadata sheet; both need a column of names, spelled alike")

    def merit(pair: tuple[Names, Names]) -> tuple[bool, int, bool, bool]:
        key, own = pair
        same = bool(key.heading) and words.spaced(key.heading) == words.spaced(own.heading)
        return (
            not own.counter,
            len(set(key.folded) & set(own.folded) - {""}),
            same,
            words.is_like(words.SAMPLE_ID, key.heading),
        )

    def rows_joined(key: Names, own: Names) -> list[int]:
        position = {name: row for row, name in enumerate(key.folded)}
        return [position.get(name, -1) for name in own.folded]

    key, own = top = max(pairs, key=merit)
    rivals = [pair for pair in pairs if merit(pair) == merit(top) and rows_joined(*pair) != rows_joined(key, own)]
    if rivals:
        headings = listing(dict.fromkeys(pair[0].heading for pair in (top, *rivals)))
        raise DiagError(
            f"could be joined to the --metadata sheet in several ways (by {headings}); head the names `sample` in both"
        )
    assert key.column is not None
    return key.column, "columns" if own.column is None else "rows", own.column


def with_empty_row(sheet: Frame) -> Frame:
    """As its last, for the samples that `align` does not find."""
    grid = sheet.grid
    below = ((0, 1), (0, 0))
    numbers, kinds = (
        np.pad(grid.numbers, below, constant_values=np.nan),
        np.pad(grid.kinds, below, constant_values=EMPTY),
    )
    longer = Grid(
        np.append(grid.lines, 0), np.append(grid.widths, 0), [*grid.texts, ""], numbers, kinds, grid.delimiter
    )
    return replace(sheet, grid=longer, samples=np.append(sheet.samples, len(grid.texts)))


def align(sheet: Frame, key: int, names: Sequence[str]) -> Ints:
    """The sheet's row for each name, or -1."""
    position: dict[str, int] = {}
    wanted = {words.normalise(name) for name in names}
    for row, name in enumerate(sheet.text(key)):
        if name and words.normalise(name) in wanted and position.setdefault(words.normalise(name), row) != row:
            raise DiagError(f"sample {name} is in the --metadata sheet twice ({sheet.where(row)}); keep one")
    return np.array([position.get(words.normalise(name), -1) for name in names])
