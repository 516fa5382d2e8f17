"""Finding the table in a grid: which row is the header, and which rows are its body."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Ints, Mask
from diagcli.errors import DiagError, counted, shorten
from diagcli.reading import words
from diagcli.reading.cells import ABOVE, EMPTY, MISSING
from diagcli.reading.grid import JOINT, Grid, Kinds

MOST_TITLE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Headed:
    grid: Grid
    names: list[str]  # of every column of the grid
    header: int
    body: Ints
    columns: Ints  # those with a name or a cell

    @property
    def line(self) -> int:
        return int(self.grid.lines[self.header])


def mostly_numbers(kinds: Kinds) -> Mask:
    """Per column, whether at least half of the filled cells are numbers or limit words."""
    numeric = (kinds <= ABOVE).sum(axis=0)
    mostly: Mask = (numeric > 0) & (2 * numeric >= (kinds < MISSING).sum(axis=0))
    return mostly


def find_table(grid: Grid, header_row: int | None) -> Headed:
    marked = np.array([text.lstrip().startswith(("#", "!")) for text in grid.column(0, range(len(grid.lines)))])
    if header_row is None:
        header = likely_header(grid, marked)
    elif header_row in grid.lines:
        header = int(np.searchsorted(grid.lines, header_row))
    else:
        raise DiagError(f"line {header_row} is empty or past the end; check --header-row")
    # A comment holds no measurement; a sample may well be called #1.
    comment = (
        marked & ~(grid.kinds <= ABOVE).any(axis=1) & (2 * (grid.kinds != EMPTY).sum(axis=1) <= grid.widths[header] + 1)
    )
    body = np.flatnonzero(~comment & (np.arange(len(marked)) > header))
    if not len(body):
        raise DiagError(
            f"has no rows under its header on line {grid.lines[header]}; check the file, or give --header-row"
        )
    names, used = grid.row(header), (grid.kinds[body] != EMPTY).any(axis=0)
    named = last_true(np.array([bool(name) for name in names]))
    if lacks_row_names_heading(grid, header, body):
        names, named = ["", *names[:-1]], named + 1  # R leaves the row names' column out of the header
    check_widths(grid, header, body, named)
    return Headed(grid, names, header, body, np.flatnonzero(used | np.array([bool(name) for name in names])))


def lacks_row_names_heading(grid: Grid, header: int, body: Ints) -> bool:
    width = grid.widths[header]
    longer = (grid.widths[body] == width + 1).all() and (grid.kinds[body, width] != EMPTY).any()
    return bool(longer) and row_names(grid, body, grid.row(header)[0])


def row_names(grid: Grid, body: Ints, first_name: str) -> bool:
    """Whether the rows' extra cell is R's row name. If it is a stray separator, shifting would misplace every value."""
    first = grid.numbers[body, 0]
    if words.is_like(words.SAMPLE_ID, first_name):  # the names have a column already, so these must be row numbers
        return bool((np.floor(first) == first).all() and (len(body) > 1 or first[0] == 1))
    return not (np.floor(first) < first).any()


def last_true(flags: Mask) -> int:
    return int(np.flatnonzero(flags).max(initial=-1)) + 1


def likely_header(grid: Grid, marked: Mask) -> int:
    """Of the rows above the data, the one that names the most columns. If none names many, as in a spectrum whose
    names are numbers, it is the row that passed for the first of the data.
    """
    plain = np.flatnonzero(~marked if not marked.all() else marked)
    late, top = plain[len(plain) // 2 :], grid.kinds[:MOST_TITLE_ROWS]
    width = int(np.sort(grid.widths[late])[len(late) // 2])
    used, numeric = (grid.kinds[late] != EMPTY).any(axis=0), mostly_numbers(grid.kinds[late])
    first = first_data_row(grid, late, numeric, (top[:, used.argmax()] != EMPTY) & ~marked[: len(top)])
    if first is not None and words.is_like(words.SAMPLE, grid.row(first)[used.argmax()]):
        return first

    def merit(row: int) -> tuple[bool, bool, int, bool]:
        cells, kinds = grid.texts[row].split(JOINT), grid.kinds[row, numeric]
        distinct = len({cell.strip() for cell, counts in zip(cells[1:], used[1:], strict=False) if counts} - {""})
        worded = not ((kinds <= ABOVE) | (kinds == MISSING)).any()
        return worded, not marked[row], distinct, grid.widths[row] in (width, width - 1)

    # Most columns, and two at least; but a table of two columns may leave the first unnamed.
    wide = 2 * (top[:first][:, used] != EMPTY).sum(axis=1) > used.sum() - (used.sum() <= 2 and first == 1)
    # A comment with many commas is still no header, unless it has as many as the rows.
    rivals = [row for row in np.flatnonzero(wide).tolist() if not marked[row] or merit(row)[-1]]
    return max(rivals, key=merit) if len(rivals) > 1 else next(iter(rivals), first or 0)


def first_data_row(grid: Grid, late: Ints, numeric: Mask, begins: Mask) -> int | None:
    """The first row that begins where the `late` ones do, and has numbers where they do or repeats their words."""
    typical = np.sort((grid.kinds[late][:, numeric] <= ABOVE).sum(axis=1))[len(late) // 2]
    numbers = np.flatnonzero(begins & (2 * (grid.kinds[: len(begins), numeric] <= ABOVE).sum(axis=1) > typical))
    if len(numbers):
        return int(numbers[0])
    # A sample sheet may hold no number at all.
    seen = {cell for row in late[-50:].tolist() for cell in enumerate(grid.row(row)) if cell[1]}
    return next(
        (row for row in np.flatnonzero(begins[: late[0]]).tolist() if seen & set(enumerate(grid.row(row)))), None
    )


def check_widths(grid: Grid, header: int, body: Ints, named: int) -> None:
    """Cells cannot be trusted to lie under their names in a row that is short, or longer than the header."""
    widths, room = grid.widths[body], max(int(grid.widths[header]), named)
    wrong = (widths < named) | (grid.kinds[body, room:] != EMPTY).any(axis=1)
    if wrong.any():
        row = int(body[wrong.argmax()])
        if grid.widths[row] < named:
            fix = "the file may be cut short; complete or delete the line"
        else:
            fix = "quote the cell that holds the separator"
        raise DiagError(
            f"line {grid.lines[row]} ({shorten(grid.row(row)[0])!r}) has {counted(int(grid.widths[row]), 'cell')} and "
            "the header on "
            f"line {grid.lines[header]} has {named}: {fix} (if that is not the header, give --header-row)"
        )
