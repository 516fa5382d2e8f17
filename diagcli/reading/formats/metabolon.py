"""Metabolon's workbooks: the older with samples in columns, and the newer with a sheet for each kind of thing."""

from collections.abc import Sequence
from dataclasses import replace

from diagcli.reading.cells import EMPTY
from diagcli.reading.export import INTENSITIES, Export, Format, key
from diagcli.reading.formats.blocks import Block, columns_of, find_block, in_columns, in_rows, rows_above
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

METABOLON = Format(
    "Metabolon",
    INTENSITIES._replace(below_limit=("empty",)),
    technical="(parent|client)?sample(name|id|number|amount.*|box.*)|.*identifier|.*matrix|boxnumber|lccolumn|neg|polar|"
    "pos(early|late)|subject(id)?",
)


def read(opened: Opened, reading: Reading) -> Export | None:
    if block := find_block(opened.grid, reading, "biochemical|biochemicalname", "compid|superpathway"):
        return samples_in_columns(block.whole(), reading)
    block = find_block(opened.grid, reading, "parentsamplename")
    if block and block.keys[0] == "parentsamplename" and all(each.isdecimal() for each in block.keys[1:] if each):
        return samples_in_rows(block.whole(), opened, reading)
    return None


def samples_in_columns(block: Block, reading: Reading) -> Export | None:
    """The corner cell heads both its row and its column, as in `Group   HMDB`."""
    if not block.header:
        return None
    corner = int((block.grid.kinds[block.header - 1] != EMPTY).argmax())
    variables = rows_above(block, corner)
    if len(title := block.headings[corner].split()) > 1 and key(title[0]) == "group":
        variables.setdefault(title[0], block.headings)
    columns = [
        column for column in range(corner + 1, len(block.headings)) if any(row[column] for row in variables.values())
    ]
    by_key = {key(name): row for name, row in variables.items()}
    offered = (by_key[each] for each in ("clientidentifier", "samplename", "sampleid") if each in by_key)
    names = next((row for row in offered if are_names([row[column] for column in columns])), block.headings)
    markers = block.text("biochemical", "biochemicalname")
    return in_columns(METABOLON, block, reading, {each: names[each] for each in columns}, markers, variables=variables)


def are_names(cells: Sequence[str]) -> bool:
    return len(set(cells) - {""}) == len(cells)


def samples_in_rows(block: Block, opened: Opened, reading: Reading) -> Export:
    def other_sheet(name: str, *needed: str) -> Block | None:
        grid = opened.workbook.grid_if_there(name) if opened.workbook else None
        return find_block(grid, Reading(), *needed) if grid else None

    names, variables = block.cells(0), {}
    if samples := other_sheet("Sample Meta Data", "parentsamplename"):
        for heading, cells in columns_of(samples, range(len(samples.headings))).items():
            known = dict(zip(samples.text("parentsamplename"), cells, strict=True))
            variables[heading] = [known.get(name, "") for name in names]
    markers = {column: name for column, name in enumerate(block.headings) if column and name}
    export = in_rows(METABOLON, block, reading, markers, names, variables)
    if chemicals := other_sheet("Chemical Annotation", "chemid", "chemicalname"):
        return replace(
            export, readable=dict(zip(chemicals.text("chemid"), chemicals.text("chemicalname"), strict=True))
        )
    return export
