"""What the formats share: finding a header by its words, and making an Export of a block of cells."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diagcli.errors import DiagError, listing, suggestion
from diagcli.findings import Exclusion, note
from diagcli.reading import words
from diagcli.reading.cells import ABOVE, MISSING, NO_LABEL, TEXT
from diagcli.reading.export import Export, Format, Variables, key, numbered
from diagcli.reading.formats import worded_rows
from diagcli.reading.frame import Frame, expand, matched
from diagcli.reading.grid import Grid
from diagcli.reading.header import Headed, check_widths, lacks_row_names_heading
from diagcli.settings.reading import Reading


@dataclass(frozen=True, eq=False)
class Block:
    """A header and the rows under it."""

    grid: Grid
    header: int
    body: list[int]

    @cached_property
    def headings(self) -> list[str]:
        names = self.grid.row(self.header)
        return ["", *names[:-1]] if self.lacks_first_heading else names

    @cached_property
    def lacks_first_heading(self) -> bool:
        """R leaves the column of row names out of the header."""
        return bool(self.body) and lacks_row_names_heading(self.grid, self.header, np.array(self.body))

    @cached_property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.headings]

    def column(self, *keys: str) -> int | None:
        """The first of these that is there."""
        return next((self.keys.index(each) for each in keys if each in self.keys), None)

    def cells(self, column: int) -> list[str]:
        return self.grid.column(column, self.body)

    def text(self, *keys: str) -> list[str]:
        column = self.column(*keys)
        return [""] * len(self.body) if column is None else self.cells(column)

    def joined(self, columns: Iterable[int | None]) -> list[str]:
        parts = [self.cells(column) for column in columns if column is not None] or [[""] * len(self.body)]
        return [" ".join(cell for cell in row if not NO_LABEL.fullmatch(cell)) for row in zip(*parts, strict=True)]

    def keep(self, wanted: Iterable[bool]) -> "Block":
        return replace(self, body=[row for row, kept in zip(self.body, wanted, strict=True) if kept])

    def whole(self, width: int | None = None) -> "Block":
        """Refuses a row that is cut short or runs over."""
        if not self.body:
            raise DiagError(f"has no rows under its header on line {self.grid.lines[self.header]}; export it again")
        named = max((column + 1 for column, heading in enumerate(self.headings) if heading), default=0)
        check_widths(self.grid, self.header, np.array(self.body), named if width is None else width)
        return self

    def headed(self) -> Headed:
        return Headed(self.grid, self.headings, self.header, np.array(self.body), np.flatnonzero(self.headings))


def block_at(grid: Grid, header: int, end: int | None = None) -> Block:
    return Block(grid, header, list(range(header + 1, len(grid.texts) if end is None else end)))


def find_block(grid: Grid, reading: Reading, *needed: str) -> Block | None:
    """Under the first row that has all these keys; `a|b` is either."""
    for row in worded_rows(grid):
        words_of_row = key(grid.texts[row][:20_000]) if reading.header_row in (None, grid.lines[row]) else "\0"
        if any(each in words_of_row for each in needed[0].split("|")):
            block = block_at(grid, row)
            if all(block.column(*each.split("|")) is not None for each in needed):
                return block
    return None


def row_starting(grid: Grid, pattern: str, start: int = 0) -> int | None:
    """The first row from `start` whose first cell is this."""
    fits = re.compile(rf"\s*({pattern})\s*(\0|$)", re.I).match
    return next((row for row in range(start, len(grid.texts)) if fits(grid.texts[row])), None)


def cut_short(format: Format, lacking: str) -> DiagError:
    return DiagError(f"begins like {format.name}, and has no {lacking}; it may be cut short, so copy it again")


def rows_above(block: Block, corner: int) -> dict[str, list[str]]:
    """Sample variables over the header, each named in the column `corner`."""
    rows = (block.grid.row(row) for row in range(block.header))
    return {row[corner]: row for row in rows if row[corner] and any(row[corner + 1 :])}


def file_stem(name: str) -> str:
    return re.sub(r"(?i)^.*[\\/](?=.)|\.(mzx?ml|raw|d|wiff2?|cdf|dia|bam|sam|cnx)$", "", name)


def chosen_columns(block: Block, samples: Mapping[int, str], reading: Reading) -> dict[int, str]:
    """--samples may give the samples' names, or the headings of any columns."""
    ignored = matched(reading.ignore, block.headings)
    chosen = {} if reading.samples else dict(samples)
    columns, names = list(samples), list(samples.values())
    own = expand(reading.samples, [block.headings[column] for column in columns])
    for pattern, found in expand(reading.samples, names).items():
        headed = [columns[each] for each in own.get(pattern, ())] or sorted(matched([pattern], block.headings))
        if not found and not headed:
            raise DiagError(f"has no sample {pattern} for --samples; {suggestion(pattern, names)}")
        chosen |= {columns[each]: names[each] for each in found} or {each: block.headings[each] for each in headed}
    return {column: chosen[column] for column in sorted(chosen) if column not in ignored}


def in_columns(
    format: Format,
    block: Block,
    reading: Reading,
    samples: Mapping[int, str],
    markers: Sequence[str],
    *,
    readable: Sequence[str] = (),
    variables: Variables | None = None,
) -> Export:
    """`samples` names columns. `markers` and `readable` name the block's rows, and each variable is a whole row."""
    grid, samples = block.grid, chosen_columns(block, samples, reading)
    if not samples:
        raise DiagError(
            f"looks like {format.name}, and has no column of a sample's values among "
            f"{listing(filter(None, block.headings))}; export those, or choose them with --samples GLOB"
        )
    if reading.marker_names:
        naming = expand(reading.marker_names, block.headings)
        if absent := next((name for name, found in naming.items() if not found), None):
            raise DiagError(f"has no column {absent} for --marker-names; {suggestion(absent, block.headings)}")
        markers = block.joined(column for found in naming.values() for column in found)
    columns, body = np.array(list(samples)), np.array(block.body)
    # Users add a row of classes under the header.
    kinds, first = grid.kinds[np.ix_(body[:10], columns)], block.grid.column(0, block.body[:10])
    worded = ((kinds == TEXT).sum(axis=1) > (kinds <= ABOVE).sum(axis=1)).tolist()
    asked = {key(name) for name in (reading.label, reading.subject, *reading.covariate) if name}
    titles = [name or cell for name, cell in zip(markers[:10], first, strict=True)]
    added = {
        place: name
        for place, name in enumerate(titles)
        if name and (worded[place] or key(name) in asked or words.is_like(words.SURE_LABEL, name))
    }
    rows = {**(variables or {}), **{name: grid.row(block.body[place]) for place, name in added.items()}}
    filled = (grid.kinds[body][:, columns] < MISSING).any(axis=1).tolist()
    kept = [place for place, name in enumerate(markers) if place not in added and (name or filled[place])]
    totals = [markers[place] for place in kept[-1:] if words.is_like(words.SUMMARY, markers[place])]
    kept = kept[: len(kept) - len(totals)]
    given = [markers[place] or f"line {grid.lines[block.body[place]]}" for place in kept]
    names = numbered(given)
    repeats = [name for name, before in zip(names, given, strict=True) if name != before]
    headings = [block.headings[column] for column in samples]
    return Export(
        format,
        Frame(grid, columns, body[kept], names, turned=True, headings=block.headings),
        list(samples.values()),
        {name: [row[column] for column in samples] for name, row in rows.items()},
        replace(reading, samples=()),
        aliases=(headings, [file_stem(name) for name in samples.values()]),
        readable={
            name: readable[place] for name, place in zip(names, kept, strict=True) if readable and readable[place]
        },
        exclusions=[Exclusion(1, "row", "named like a summary", (name,), surprising=True) for name in totals],
        findings=[note(f"numbered the markers whose names repeat: {listing(repeats, 3)}")] if repeats else [],
    )


def in_rows(
    format: Format,
    block: Block,
    reading: Reading,
    markers: Mapping[int, str],
    names: Sequence[str] | None,
    variables: Variables,
    *,
    readable: Sequence[str] = (),
) -> Export:
    """`markers` names columns, and `readable` is a whole row. Another column is a marker if --markers names it."""
    kinds = block.grid.kinds[block.body]
    added = [
        column for column in np.flatnonzero(2 * (kinds == TEXT).sum(axis=0) > len(kinds)).tolist() if column in markers
    ]
    added = [column for column in added if not (kinds[:, column] <= ABOVE).any() and len(set(block.cells(column))) > 1]
    variables = {**variables, **columns_of(block, added)}  # users add a column of classes at the end
    markers = {column: name for column, name in markers.items() if column not in added}
    if not markers:
        raise DiagError(f"looks like {format.name}, and has no column of measurements; export it again")
    own = set(markers.values())
    spare = [column for column, name in enumerate(block.headings) if name and column not in markers and name not in own]
    titles = [*(block.headings[column] for column in spare), *markers.values()]
    frame = Frame(block.grid, np.array(block.body), np.array([*spare, *markers]), titles, aside=len(spare))
    shown = {name: readable[column] for column, name in markers.items() if readable and readable[column]}
    return Export(format, frame, names, variables, reading, readable=shown)


def columns_of(block: Block, columns: Iterable[int]) -> dict[str, list[str]]:
    """Those that have a heading and a cell."""
    found = {block.headings[column]: block.cells(column) for column in columns if block.headings[column]}
    return {name: cells for name, cells in found.items() if any(cells)}


def with_numbered_controls(names: Sequence[str], types: Sequence[str]) -> list[str]:
    """One QC or blank is measured many times under one name, or under none."""
    controls = [words.is_quality_control(each) for each in types]
    renamed = iter(numbered([name or kind for name, kind, flag in zip(names, types, controls, strict=True) if flag]))
    return [next(renamed) if flag else name for name, flag in zip(names, controls, strict=True)]


def leaving_out(export: Export, names: Sequence[str], reason: str) -> Export:
    gone = [Exclusion(len(names), "feature", reason, tuple(names[:2]) if len(names) < 3 else ())] if names else []
    return replace(export, exclusions=[*export.exclusions, *gone])
