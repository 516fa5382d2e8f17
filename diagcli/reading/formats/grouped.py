"""MS-DIAL and Progenesis QI, which describe their samples in rows above the header."""

from itertools import accumulate

import numpy as np

from diagcli.reading.cells import EMPTY
from diagcli.reading.export import INTENSITIES, Export, Format, key
from diagcli.reading.formats.blocks import block_at, find_block, in_columns, rows_above
from diagcli.reading.grid import Grid
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

MS_DIAL = Format("MS-DIAL", INTENSITIES)
ABUNDANCES = ("normalisedabundance", "normalizedabundance", "rawabundance")


def read(opened: Opened, reading: Reading) -> Export | None:
    return ms_dial(opened.grid, reading) or progenesis(opened.grid, reading)


def ms_dial(grid: Grid, reading: Reading) -> Export | None:
    block = find_block(grid, reading, "alignmentid", "metabolitename")
    if block is None:
        return None
    classes = next((row for row in map(grid.row, range(block.header)) if "Class" in row), None)
    corner = classes.index("Class") if classes else block.column("msmsspectrum", "eispectrum")
    if corner is None:
        return None
    variables = rows_above(block, corner)
    samples = {
        column: name
        for column, name in enumerate(block.headings)
        if column > corner and name and not any(row[column] in ("Average", "Stdev") for row in variables.values())
    }
    readable = block.joined([block.column("metabolitename"), block.column("averagemz"), block.column("averagertmin")])
    return in_columns(
        MS_DIAL, block.whole(), reading, samples, block.text("alignmentid"), readable=readable, variables=variables
    )


def carried(last: str, cell: str) -> str:
    return cell or last


def progenesis(grid: Grid, reading: Reading) -> Export | None:
    """The first row heads each run of columns, and the second each group in it; both name only its first column."""
    titles = [key(cell) for cell in grid.row(0)]
    title = next((each for each in ABUNDANCES if each in titles), None)
    if title is None or len(grid.texts) < 3 or titles[0]:
        return None
    header = 1 if grid.kinds[1, 0] != EMPTY else 2
    if reading.header_row not in (None, grid.lines[header]):
        return None
    block, start = block_at(grid, header).whole(), titles.index(title)
    # Columns about the compounds may follow the last run, under no title. So a run is no longer than the first.
    runs = [column for column, each in enumerate(titles) if each and each != titles[column - 1]]
    end = next((column for column in runs if column > start), len(titles))
    if start != runs[0]:
        end = min(end, start + runs[1] - runs[0])
    elif (about := block.column("acceptedcompoundid", "acceptedid")) is not None and about > start:
        end = min(end, about)
    numeric = np.isfinite(grid.numbers[block.body]).any(axis=0) | (grid.kinds[block.body] != EMPTY).all(axis=0)
    samples = {column: block.headings[column] for column in range(start, end) if numeric[column]}
    groups = {"group": list(accumulate(grid.row(1), carried))} if header == 2 else {}
    format = Format(f"Progenesis QI, {grid.row(0)[start].lower()}", INTENSITIES)
    readable = block.text("accepteddescription", "description")
    return in_columns(format, block, reading, samples, block.cells(0), readable=readable, variables=groups)
