"""Files of several sections: GEO series matrices, GCT, mwTab and mzTab-M."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from diagcli import limits
from diagcli.errors import DiagError
from diagcli.reading.cells import NO_LABEL
from diagcli.reading.export import AS_WRITTEN, Export, Format
from diagcli.reading.formats.blocks import Block, block_at, cut_short, in_columns, row_starting
from diagcli.reading.grid import JOINT, Grid
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

GEO = Format("GEO series matrix", technical="sample(?!sourcename|characteristics|group).*")
MWTAB = Format("mwTab", technical="rawfilename")
MZTAB = Format("mzTab-M", AS_WRITTEN, technical="subject")


def read(opened: Opened, reading: Reading) -> Export | None:
    grid = opened.grid
    first = grid.row(0)[0]
    if reading.header_row is not None:
        return None
    if first in ("#1.2", "#1.3"):
        return gct(grid, reading, first[1:])
    if first.startswith("#METABOLOMICS WORKBENCH"):
        return mwtab(grid, reading)
    if first.startswith(("!Series_", "!Sample_")):
        return geo(grid, reading)
    return mztab(grid, reading) if first in ("MTD", "COM") else None


def headings_from(block: Block, start: int) -> dict[int, str]:
    return {column: name for column, name in enumerate(block.headings) if column >= start and name}


def by_key(pairs: Iterable[tuple[int, str, str]], width: int) -> dict[str, list[str]]:
    """A whole row for each variable, from (column, variable, value)."""
    rows: dict[str, list[str]] = {}
    for column, name, value in pairs:
        if name.strip() not in rows:
            limits.at_most((len(rows) + 1) * width, limits.CELLS // 10, "cells of sample variables", "delete some")
            rows[name.strip()] = [""] * width
        row = rows[name.strip()]
        row[column] = "; ".join(filter(None, (row[column], value.strip())))
    return rows


def geo(grid: Grid, reading: Reading) -> Export:
    """A sample that lacks a characteristic has its others moved up, so they go by their keys and not by their rows."""
    begin, end = (row_starting(grid, f"!series_matrix_table_{edge}") for edge in ("begin", "end"))
    if begin is None or end is None:
        raise cut_short(GEO, "!series_matrix_table_end")
    if end <= begin + 2:
        raise DiagError("is a GEO series matrix with no values, as for RNA-seq; use the series' supplementary table")
    block, pairs = block_at(grid, begin + 1, end).whole(), []
    for name, *cells in (grid.row(row) for row in range(begin) if grid.texts[row].startswith("!Sample_")):
        keyed = name.startswith("!Sample_characteristics")
        for column, cell in enumerate(cells, start=1):
            own, colon, value = cell.partition(":")
            if keyed and colon:
                pairs.append((column, own + " ch2" * name.endswith("_ch2"), value))
            elif cell:
                pairs.append((column, name, cell))
    samples, variables = headings_from(block, 1), by_key(pairs, len(block.headings))
    variables = {name: row for name, row in variables.items() if name[:1] != "!" or len(set(row) - {""}) > 1}
    return in_columns(GEO, block, reading, samples, block.cells(0), variables=variables)


def gct(grid: Grid, reading: Reading, version: str) -> Export:
    """Line 2 counts the rows and samples and, in 1.3, the columns and rows that describe them."""
    format, wanted = Format(f"GCT {version}"), 2 if version == "1.2" else 4
    counts = " ".join(grid.row(1)).split() if len(grid.texts) > 3 else []
    if len(counts) not in (2, wanted) or not all(re.fullmatch("[0-9]{1,9}", count) for count in counts):
        raise cut_short(format, f"{wanted} counts on its second line")
    rows, columns, about_rows, about_columns = [*map(int, counts), int(version == "1.2"), 0][:4]
    whole = block_at(grid, 2).whole()
    block = replace(whole, body=whole.body[about_columns:])
    samples = headings_from(block, 1 + about_rows)
    if (len(block.body), len(samples)) != (rows, columns) or not rows:
        raise DiagError(
            f"line {grid.lines[1]} counts {rows:,} rows and {columns:,} samples, and there are {len(block.body):,} and "
            f"{len(samples):,}; the file may be cut short, so copy it again or correct that line"
        )
    variables = {
        row[0]: ["" if cell == "-666" else cell for cell in row] for row in map(grid.row, whole.body[:about_columns])
    }
    readable = block.text("description", "prgenesymbol", "genesymbol")
    readable = ["" if NO_LABEL.fullmatch(name) else name for name in readable]
    return in_columns(format, block, reading, samples, block.cells(0), readable=readable, variables=variables)


def mwtab(grid: Grid, reading: Reading) -> Export:
    begin = row_starting(grid, r"(MS_METABOLITE|NMR_METABOLITE|NMR_BINNED)_DATA_START")
    if begin is None:
        raise DiagError("is an mwTab file with no block of data; an untargeted study has it in a separate results file")
    end = row_starting(grid, r"\w+_DATA_END", begin)
    if end is None or end < begin + 2:
        raise cut_short(MWTAB, "end to its block of data")
    block = block_at(grid, begin + 1, end)
    block = block.keep(name != "Factors" for name in block.cells(0)).whole(width=1)  # empty cells may be left off
    samples, pairs = headings_from(block, 1), []
    columns = {name: column for column, name in samples.items()}
    for row in range(begin):
        kind, subject, sample, named, more, *_ = [*grid.texts[row].split(JOINT), "", "", "", ""]
        if kind.strip() == "SUBJECT_SAMPLE_FACTORS" and (column := columns.get(sample.strip())) is not None:
            own = [each.partition(":") for each in named.split("|")]
            cells = [("subject", "", subject), *own, *(each.partition("=") for each in more.split(";"))]
            pairs += [(column, name, value) for name, _, value in cells if value.strip() not in ("", "-")]
    variables = by_key(pairs, len(block.headings))
    return in_columns(MWTAB, block, reading, samples, block.cells(0), variables=variables)


def mztab(grid: Grid, reading: Reading) -> Export | None:
    kinds = grid.column(0, range(len(grid.texts)))
    described = [row for row, kind in enumerate(kinds) if kind == "MTD" and grid.widths[row] > 2]
    metadata = {cells[1]: cells[2] for cells in map(grid.row, described)}
    if "mzTab-version" not in metadata:
        return None
    if not metadata["mzTab-version"].endswith("-M"):
        raise DiagError(f"is mzTab {metadata['mzTab-version']}, and only mzTab-M is read; export its abundances as CSV")
    if "SMH" not in kinds:
        raise cut_short(MZTAB, "SMH line")
    block = Block(grid, kinds.index("SMH"), [row for row, kind in enumerate(kinds) if kind == "SML"]).whole()
    assays = {
        name.removeprefix("abundance_"): column
        for column, name in enumerate(block.headings)
        if name.startswith("abundance_assay[")
    }
    samples = {column: metadata.get(assay) or assay for assay, column in assays.items()}
    names = block.joined([block.column("chemicalname")])
    markers = [name or f"SML {number}" for name, number in zip(names, block.text("smlid"), strict=True)]
    variables = by_key(mztab_variables(metadata, assays), len(block.headings))
    return in_columns(MZTAB, block, reading, samples, markers, variables=variables)


def mztab_variables(metadata: Mapping[str, str], assays: Mapping[str, int]) -> Iterable[tuple[int, str, str]]:
    """Assays of one sample are replicates, so that sample is their subject."""
    for name, value in metadata.items():
        owner, _, field = name.partition("-")
        if field == "assay_refs" and owner.startswith("study_variable["):
            members = (assays[each] for each in re.findall(r"assay\[\d+]", value) if each in assays)
            yield from ((column, "group", metadata.get(owner, owner)) for column in members)
        elif field == "sample_ref" and owner in assays:
            yield assays[owner], "subject", metadata.get(value, value)
