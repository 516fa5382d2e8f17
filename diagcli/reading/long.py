"""Long tables, which have a row for each sample and marker."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diagcli import limits
from diagcli.core.arrays import Ints
from diagcli.errors import DiagError, shorten
from diagcli.findings import Exclusion
from diagcli.reading import words
from diagcli.reading.cells import kind_of
from diagcli.reading.conditions import meeting_all
from diagcli.reading.export import Export, Format, Variables, key
from diagcli.reading.frame import Frame, upright
from diagcli.reading.grid import JOINT, Grid
from diagcli.reading.header import Headed
from diagcli.reading.labels import Variable
from diagcli.settings.parsing import condition
from diagcli.settings.reading import Reading


class Long(NamedTuple):
    """Columns are given by their `key`; `a|b` is the first of them that is there."""

    format: Format
    sample: str = ""
    marker: str = ""
    value: str = ""
    qualifiers: tuple[str, ...] = ()  # these join a marker's name where it alone would be ambiguous
    gathered: tuple[str, ...] = ()  # sample variables that may have several values for one sample
    readable: str = ""
    about_markers: str = ""  # matches columns that are no sample variables
    repeats: bool = False  # whether a value may stand in several rows
    absent: str = "NA"  # the cell where there is no row


ANY_LONG_TABLE = Long(Format("long table"))


def column_of(frame: Frame, keys: str) -> int | None:
    own = [key(name) for name in frame.names]
    return next((own.index(each) for each in keys.split("|") if each and each in own), None)


def coded(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct texts in order of appearance, and each one's place among them."""
    place: dict[str, int] = {}
    codes = np.fromiter((place.setdefault(text, len(place)) for text in texts), np.intp, len(texts))
    return list(place), codes


def roles_of(frame: Frame, layout: Long, reading: Reading) -> tuple[int, int, int]:
    """The columns of the sample, the marker and the value."""
    marker, value = (
        (frame.need(name, "--long") for name in reading.long)
        if reading.long
        else (column_of(frame, each) for each in (layout.marker, layout.value))
    )
    others = [column for column in range(len(frame.names)) if column not in (marker, value)]
    named = (
        column
        for like in (words.SAMPLE, words.SAMPLE_ID)
        for column in others
        if words.is_like(like, frame.names[column])
    )
    sample = frame.need(reading.id, "--id") if reading.id else column_of(frame, layout.sample)
    sample = next(named, others[0] if others else None) if sample is None else sample
    if sample is None or marker is None or value is None or len({sample, marker, value}) < 3:
        raise DiagError("needs three columns for --long: of samples (--id), of markers and of values")
    return sample, marker, value


def marker_names(frame: Frame, marker: int, layout: Long) -> list[str]:
    names = frame.text(marker)
    for column in (column_of(frame, each) for each in layout.qualifiers):
        if column is not None:
            pairs = list(zip(names, frame.text(column), strict=True))
            first = dict(pairs)
            ambiguous = {name for name, more in pairs if first[name] != more}
            names = [f"{name} {more}" if name in ambiguous else name for name, more in pairs]
    return names


def varies(texts: Sequence[str], rows: Ints) -> bool:
    """Within some sample. A cell may be filled in only one of a sample's rows."""
    seen: dict[int, str] = {}
    return any(seen.setdefault(row, text) != text for row, text in zip(rows.data, texts, strict=True) if text)


def pivot(
    table: Headed, layout: Long, reading: Reading, samples: Sequence[str] = (), added: Variables | None = None
) -> Export:
    """`samples` and `added` have a cell for each row, and take the place of the table's own."""
    frame = upright(table)
    sample, marker, value = roles_of(frame, layout, reading)
    if reading.long and value != column_of(frame, layout.value):
        layout = layout._replace(format=ANY_LONG_TABLE.format._replace(technical=layout.format.technical))
    each_row = frame.text(sample) if reading.id or not samples else samples
    # A condition on something that changes within a sample, such as the panel or the visit, chooses rows.
    names, rows = coded(each_row)
    columns = {text: frame.find(condition(text).column) for text in reading.where}
    early = {text: at for text, at in columns.items() if at is not None and varies(frame.text(at), rows)}
    met = meeting_all({condition(text): Variable(frame, at) for text, at in early.items()}, reading, len(rows))
    if not met.any():
        raise DiagError(f"has no row that meets --where {' and '.join(early)}; check those conditions")
    kept = np.flatnonzero(met)
    if not met.all():
        frame, (names, rows) = frame.keep(met), coded([each_row[row] for row in kept.data])
    markers, places = coded(marker_names(frame, marker, layout))
    for texts, found, noun in ((names, rows, "sample"), (markers, places, "marker")):
        if "" in texts:
            raise DiagError(f"{frame.where(int((found == texts.index('')).argmax()))} names no {noun}; fill it in")
    limits.at_most(len(names) * len(markers), limits.CELLS // 5, "cells", "check --long and --id, or split the table")
    source = np.full((len(names), len(markers)), -1)
    filled, earliest = np.unique(rows * len(markers) + places, return_index=True)
    source.flat[filled] = earliest
    cells, first = np.array([*frame.text(value), layout.absent], dtype=object), source[rows, places]
    if (twice := cells[first] != cells[:-1] if layout.repeats else first != np.arange(len(rows))).any():
        row = int(twice.argmax())
        raise DiagError(
            f"sample {shorten(names[rows[row]])} has two values of {shorten(markers[places[row]])}, on "
            f"{frame.where(int(first[row]))} and {frame.where(row)}; delete one, choose rows with --where, or name "
            "the samples by another column with --id"
        )
    variables, varying = sample_variables(frame, rows, layout, {sample, marker, value})
    starts = np.unique(rows, return_index=True)[1].tolist()
    variables |= {name: [texts[kept[row]] for row in starts] for name, texts in (added or {}).items()}
    shown = column_of(frame, layout.readable)
    return Export(
        layout.format,
        spread_out(frame, value, source, cells, markers, starts),
        names,
        variables,
        replace(reading, id=None, where=tuple(text for text in reading.where if text not in early)),
        readable={} if shown is None else dict(zip((markers[each] for each in places), frame.text(shown), strict=True)),
        exclusions=[
            *([Exclusion(int((~met).sum()), "row", "outside --where")] if not met.all() else []),
            *([Exclusion(len(varying), "column", "that vary within a sample", tuple(varying))] if varying else []),
        ],
    )


def spread_out(
    frame: Frame, value: int, source: Ints, cells: np.ndarray, markers: list[str], starts: list[int]
) -> Frame:
    """`source` is samples x markers: each cell's row in the long table, or -1 for the last of `cells`."""
    lines = frame.grid.lines[frame.samples]
    grid = Grid(
        lines[starts],
        np.full(len(starts), len(markers)),
        [JOINT.join(cells[row].tolist()) for row in source],
        np.append(frame.plain(np.array([value]))[:, 0], np.nan)[source],
        np.append(frame.kinds[:, value], kind_of(cells[-1])).astype(np.uint8)[source],
        frame.grid.delimiter,
    )
    everyone, every = np.arange(len(starts)), np.arange(len(markers))
    return Frame(grid, everyone, every, markers, headings=frame.names, cell_lines=lines[source])


def sample_variables(frame: Frame, rows: Ints, layout: Long, taken: set[int]) -> tuple[dict[str, list[str]], list[str]]:
    """The columns that have one value for each sample, and the names of the others."""
    variables, varying = {}, []
    for column, name in enumerate(frame.names):
        if column in taken or not name or re.fullmatch(layout.about_markers, key(name)):
            continue
        texts = frame.text(column)
        if key(name) not in layout.gathered and varies(texts, rows):
            varying += [] if layout.format.is_technical(name) else [name]
            continue
        found: list[list[str]] = [[] for _ in range(rows.max() + 1)]
        for row, text in sorted(set(zip(rows.data, texts, strict=True))):
            found[row] += [text] if text else []
        variables[name] = [" + ".join(each) for each in found]
    return variables, varying
