"""A table for a person: the best rows and the columns that fit, rounded, with names whole."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from diagcli.cli.console import emit, printable
from diagcli.errors import counted, listing
from diagcli.output.display import LESSER, Shown, displayed, for_reading
from diagcli.settings.tables import TABLES
from diagcli.table import Table, length


def inline(column: Shown) -> list[str]:
    intervals = column.intervals or [""] * len(column.texts)
    return [
        printable(f"{text} ({interval})" if interval else text)
        for text, interval in zip(column.texts, intervals, strict=True)
    ]


def width_of(column: Shown) -> int:
    return 2 + max(map(cell_len, [column.name, *inline(column)]))


def fitted(columns: list[Shown], width: int) -> list[Shown]:
    """Give up, in turn: lesser columns, intervals but the first, and columns from the right."""
    columns = list(columns)

    def too_wide() -> bool:
        return sum(map(width_of, columns)) - 2 > width

    for name in LESSER:
        if too_wide():
            columns = [column for column in columns if column.name != name]
    for at in [at for at, column in enumerate(columns) if column.intervals][1:] if too_wide() else ():
        columns[at] = replace(columns[at], intervals=None)
    while too_wide() and len(columns) > 3:
        columns.pop()
    return columns


def show_table(name: str, table: Table, answer: Sequence[str]) -> None:
    console = Console(
        width=shutil.get_terminal_size((120, 24)).columns, force_terminal=sys.stdout.isatty() or None, highlight=False
    )
    most, table = TABLES[name].terminal_rows, for_reading(name, table)
    every = displayed(table, most, most_columns=console.width)
    columns = fitted(every, console.width)
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        grid.add_column(Text(printable(column.name)), justify="right" if column.numeric else "left", overflow="fold")
    for row in zip(*map(inline, columns), strict=True):
        grid.add_row(*(Text(cell) for cell in row))
    kept = {column.name for column in columns}
    hidden = [column.name for column in every if column.name not in kept] + list(table)[console.width :]
    more = [counted(length(table) - most, "more row")] * (length(table) > most) + [
        f"columns {listing(hidden, 3)}"
    ] * bool(hidden)
    with console.capture() as captured:
        console.print(grid)
        if more:
            console.print(Text(printable(f"Not shown: {'; '.join(more)}. --format csv has all."), style="dim"))
        if answer:
            console.print()
        for line in answer:
            console.print(Text(printable(line)))
    emit(captured.get())
