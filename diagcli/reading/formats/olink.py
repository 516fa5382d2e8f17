"""Olink's NPX exports, long and wide."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from diagcli.errors import counted, listing
from diagcli.findings import warning
from diagcli.reading.export import AS_WRITTEN, Export, Format, key
from diagcli.reading.formats.blocks import Block, block_at, find_block, in_rows, row_starting, with_numbered_controls
from diagcli.reading.grid import Grid
from diagcli.reading.long import Long, pivot
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

NPX = Format(
    "Olink NPX",
    AS_WRITTEN._replace(missing=(*AS_WRITTEN.missing, "No Data")),
    "2",
    technical=(
        "index|panel.*|plate.*|wellid|qc.*|sampleqc|assay.*|normalization|block|.*version|sampletype|individualid"
    ),
)
CONCENTRATIONS = NPX._replace(name="Olink, quantified", logged=None)
CONTROL_ASSAY = re.compile(r"(?i)(inc|det|ext|amp)\w* (ctrl|control)( \d)?")
FOOTER = re.compile(
    r"(max|plate|assay)?lod|missingdatafreq|normalization|[lu]loq|lowestquantifiablelevel|assaywarning|unit"
)
# Olink's kinds of well, in the words that tell QCs and blanks anywhere.
WELLS = {"negativecontrol": "Blank", "negctrl": "Blank", "platecontrol": "Standard", "calibrator": "Standard",
         "ipc": "Standard", "samplecontrol": "QC", "controlsample": "QC"}  # fmt: skip


def read(opened: Opened, reading: Reading) -> Export | None:
    block = find_block(opened.grid, reading, "npx|quantifiedvalue", "sampleid", "assay")
    export = wide(opened.grid, reading) if block is None else long(block.whole(), reading)
    return export and with_warnings(export)


def sample_types(names: Sequence[str], stated: Sequence[str]) -> list[str]:
    """Where no column gives the kind of well, its name does."""
    found = []
    for name, kind in zip(names, stated, strict=True):
        named = next(
            (word for start, word in WELLS.items() if re.fullmatch(rf"{start}(as|us)?(cs)?\d*", key(name))), "Sample"
        )
        found.append("QC" if key(kind) == "control" else WELLS.get(key(kind), kind) or named)
    return found


def long(block: Block, reading: Reading) -> Export:
    assays = zip(block.text("assay"), block.text("assaytype"), strict=True)
    block = block.keep(not (CONTROL_ASSAY.fullmatch(name) or kind.endswith("_ctrl")) for name, kind in assays).whole()
    names, stated = block.text("sampleid"), block.text("sampletype")
    pairs = list(dict.fromkeys(zip(names, stated, strict=True)))
    types = dict(zip(pairs, sample_types(*zip(*pairs, strict=True)), strict=True))
    # Every plate has control wells of the same names.
    kinds = [types[pair] for pair in zip(names, stated, strict=True)]
    wells = zip(names, kinds, block.text("plateid"), strict=True)
    samples = [f"{name} {plate}".strip() if kind in WELLS.values() else name for name, kind, plate in wells]
    layout = Long(
        NPX if block.column("npx") is not None else CONCENTRATIONS,
        sample="sampleid",
        marker="assay",
        value="npx|quantifiedvalue",
        qualifiers=("panel", "olinkid"),
        gathered=("plateid", "qcwarning", "sampleqc"),
        about_markers="uniprot|geneid|olinkid|missingfreq|.*lod|[lu]loq|count|extnpx|pcnormalizednpx|sampletype",
    )
    return pivot(block.headed(), layout, reading, samples, {"sample type": kinds} if set(kinds) != {"Sample"} else {})


def wide(grid: Grid, reading: Reading) -> Export | None:
    """Each panel has its own columns of assays, then of plates and of warnings."""
    assays, ids = row_starting(grid, "Assay"), row_starting(grid, "Olink ?ID")
    if assays is None or ids is None or reading.header_row is not None:
        return None
    block = Block(grid, assays, block_at(grid, max(assays, ids)).body)
    block = block.keep(bool(name) and not FOOTER.fullmatch(key(name)) for name in block.cells(0)).whole()
    panels, numbers = grid.row(row_starting(grid, "Panel") or 0), grid.row(ids)
    measured = [column for column, each in enumerate(numbers) if re.fullmatch(r"OID\d+", each)]
    measured = [column for column in measured if not CONTROL_ASSAY.fullmatch(block.headings[column])]
    counts = Counter(block.headings[column] for column in measured)
    markers = {
        column: name if counts[name := block.headings[column]] == 1 else f"{name} {panels[column]}"
        for column in measured
    }
    variables = {}
    for name in dict.fromkeys(name for column, name in enumerate(block.headings) if name and not numbers[column]):
        cells = [block.cells(column) for column, heading in enumerate(block.headings) if heading == name]
        variables[name] = [" + ".join(sorted(set(each) - {""})) for each in zip(*cells, strict=True)]
    types = sample_types(block.cells(0), [""] * len(block.body))
    variables |= {"sample type": types} if set(types) != {"Sample"} else {}
    quantified = any(key(title).startswith("quant") for title in grid.column(0, range(assays)))
    names = with_numbered_controls(block.cells(0), types)
    return in_rows(CONCENTRATIONS if quantified else NPX, block, reading, markers, names, variables)


def with_warnings(export: Export) -> Export:
    for column, cells in export.variables.items():
        if key(column) in ("qcwarning", "sampleqc") and key(column) not in key("".join(export.reading.where)):
            named = zip(export.names or (), cells, strict=True)
            if flagged := [name for name, cell in named if re.search("(?i)warn|fail", cell)]:
                message = (
                    f"{column} flags {counted(len(flagged), 'sample')} ({listing(flagged, 3)}); --where "
                    f"'{column}=Pass' keeps only what passed"
                )
                return replace(export, findings=[*export.findings, warning(message)])
    return export
