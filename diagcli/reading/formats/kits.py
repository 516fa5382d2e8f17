"""Concentrations from Biocrates, Nightingale, Chenomx and LCModel."""

import re
from dataclasses import replace

from diagcli.dataset import CellCodes
from diagcli.reading.cells import EMPTY
from diagcli.reading.export import AS_WRITTEN, Export, Format, key
from diagcli.reading.formats import TOP_ROWS, worded_rows
from diagcli.reading.formats.blocks import (
    block_at,
    columns_of,
    find_block,
    in_columns,
    in_rows,
    leaving_out,
    row_starting,
    with_numbered_controls,
)
from diagcli.reading.frame import matched
from diagcli.reading.grid import Grid
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

BIOCRATES = Format(
    "Biocrates",
    technical="plate.*|sample(barcode|type|identification|volume)|submissionname|collectiondate|species|material|op|"
    "calibration|lodalgorithm|orginfo|wellposition|runnumber|injectionnumber|measurementtime",
)
NIGHTINGALE = Format("Nightingale", CellCodes(missing=("TAG",)))
CHENOMX = Format("Chenomx")
LCMODEL = Format("LCModel", AS_WRITTEN, technical="row|col")
CHENOMX_NOTES = re.compile(r".*(id|registry|author|formula|accessionnumber|weight|smiles|inchi(key)?|date|version)")


def read(opened: Opened, reading: Reading) -> Export | None:
    grid = opened.grid
    return biocrates(grid, reading) or nightingale(grid, reading) or chenomx(grid, reading) or lcmodel(grid, reading)


def biocrates(grid: Grid, reading: Reading) -> Export | None:
    """Rows of classes and limits lie under the header, and are named in the last column before the metabolites."""
    whole = find_block(grid, reading, "sampleidentification", "sampletype")
    if whole is None:
        return None
    types = whole.text("sampletype")
    last = whole.column("measurementtime")
    if types and not types[0]:
        last = int((grid.kinds[whole.body[0]] != EMPTY).argmax())
    if last is None or last < max(whole.column(each) or 0 for each in ("sampletype", "sampleidentification")):
        return None
    block = whole.keep(map(bool, types)).whole()
    markers = {
        column: name
        for column, name in enumerate(block.headings)
        if column > last and name and not name.endswith(" Status")
    }
    variables, types = columns_of(block, range(last + 1)), block.text("sampletype")
    times = [re.findall(r"\d+", time)[:6] for time in block.text("measurementtime")]
    if all(time and len(time[0]) == 4 for time in times):
        order = {time: str(place) for place, time in enumerate(sorted(set(map(tuple, times))), start=1)}
        variables = {"run order": [order[tuple(time)] for time in times]} | variables
    names = with_numbered_controls(block.text("sampleidentification"), types)
    return in_rows(BIOCRATES, block, reading, markers, names, variables)


def nightingale(grid: Grid, reading: Reading) -> Export | None:
    whole = find_block(grid, reading, "sampleid")
    if whole is None or "Success %" not in whole.text("sampleid")[:6]:
        return None
    about = ("", "unit", "success", "group", "subgroup")
    block = whole.keep(key(name) not in about for name in whole.text("sampleid")).whole()
    success = grid.row(whole.body[whole.text("sampleid").index("Success %")])
    first = block.keys.index("sampleid")
    markers = {
        column: name for column, name in enumerate(block.headings) if column > first and name and success[column]
    }
    variables = columns_of(block, (column for column in range(first + 1, len(success)) if column not in markers))
    readable = grid.row(block.header - 1) if block.header else ()
    return in_rows(NIGHTINGALE, block, reading, markers, block.cells(first), variables, readable=readable)


def chenomx(grid: Grid, reading: Reading) -> Export | None:
    """Under the header come the spectra's own properties, and then the compounds."""
    header = next((row for row in range(min(len(grid.texts), TOP_ROWS)) if grid.kinds[row, 0] == EMPTY), None)
    if row_starting(grid, "Profiled Data Type") != 0 or header is None or reading.header_row is not None:
        return None
    whole = block_at(grid, header).whole()
    named = {column: name for column, name in enumerate(whole.headings) if name}
    samples = {column: name for column, name in named.items() if name.endswith(".cnx")} or {
        column: name for column, name in named.items() if not CHENOMX_NOTES.fullmatch(key(name))
    }
    names = whole.cells(0)
    properties = [
        name for name in names if key(name) in ("magnetfrequency", "comments", "ph", "pulsesequence", "temperature")
    ]
    standards = [
        name for name in names if "chemicalshapeindicator" in key(name) and not (reading.markers or reading.samples_in)
    ]
    block = whole.keep(name not in (*properties, *standards) for name in names).whole()
    export = in_columns(CHENOMX, block, reading, samples, block.cells(0))
    frame = replace(export.frame, headings=[*export.frame.headings, *properties, *standards])  # --ignore may name them
    return leaving_out(replace(export, frame=frame), standards, "added as the standard")


def lcmodel(grid: Grid, reading: Reading) -> Export | None:
    """A metabolite has its %SD beside it, and then its ratio to creatine. R turns `%SD` into `.SD`."""
    header = next((row for row in worded_rows(grid) if re.search(r"[%.]SD\s*(\0|$)", grid.texts[row])), None)
    if header is None or reading.markers or reading.header_row not in (None, grid.lines[header]):
        return None
    block = block_at(grid, header)
    names = [*block.headings, "", ""]
    fitted = [
        column
        for column, name in enumerate(names[:-2])
        if name and re.fullmatch(rf"{re.escape(name)}[ .]*[%.]SD", names[column + 1])
    ]
    ratios = [
        column + 2 for column in fitted if names[column + 2].startswith((f"{names[column]}/", f"{names[column]}."))
    ]
    ratios = [column for column in ratios if column not in fitted]
    errors = {column + 1 for column in fitted}
    if not (ratios or (fitted and {"row", "col"} <= set(block.keys))) or errors <= matched(reading.ignore, names):
        return None
    others = (column for column in range(len(block.headings)) if column not in {*fitted, *errors, *ratios})
    variables = {
        name: cells
        for name, cells in columns_of(block.whole(), others).items()
        if name not in ("Row", "Col") or len(set(cells)) > 1
    }
    return in_rows(LCMODEL, block, reading, {column: names[column] for column in fitted}, None, variables)
