"""--annotations: readable names for markers, from another table."""

import re
from dataclasses import replace

from diagcli.dataset import Dataset
from diagcli.errors import DiagError, listing
from diagcli.findings import note
from diagcli.reading.cells import NO_LABEL
from diagcli.reading.header import mostly_numbers
from diagcli.reading.read import Input, side_table
from diagcli.reading.words import normalise, spaced
from diagcli.settings.reading import Reading
from diagcli.source import blaming

# The likeliest first.
NAME_HEADINGS = (
    r"label|name",
    r".*symbol|genes?( names?)?|.*name|metabolite|compound|biochemical|target",
    r"description|.*title",
)


def with_annotations(data: Dataset, annotations: Input, reading: Reading) -> Dataset:
    """The column that holds the most markers is the key. The names are in the one headed like it, or the first text."""
    frame = side_table(annotations, Reading(sheet=reading.annotation_sheet, encoding=reading.encoding))
    markers = {normalise(name): name for name in data.markers}
    columns = range(len(frame.names))
    key = max(columns, key=lambda column: len(markers.keys() & map(normalise, frame.text(column))))
    texts = [column for column in columns if column != key and not mostly_numbers(frame.kinds[:, [column]])[0]]
    texts = [column for column in texts if any(frame.text(column))]
    likely = (column for like in NAME_HEADINGS for column in texts if re.fullmatch(like, spaced(frame.names[column])))
    names: dict[str, str] = {}
    with blaming(annotations.name):
        if not texts or not markers.keys() & map(normalise, frame.text(key)):
            raise DiagError(
                f"needs a column of the markers ({listing(data.markers, 2)}) and a column of their names, and has "
                f"{listing(frame.names, 5)}; in a workbook, choose the sheet with --annotation-sheet"
            )
        column = next(likely, texts[0])
        for own, name in zip(frame.text(key), frame.text(column), strict=True):
            marker = markers.get(normalise(own))
            if marker and not NO_LABEL.fullmatch(name) and names.setdefault(marker, name) != name:
                raise DiagError(f"calls {marker} both {names[marker]} and {name}; keep one")
    told = note(f"{len(names):,} of {len(markers):,} markers are named by {frame.names[column]} in {annotations.name}")
    return replace(data, readable_names={**data.readable_names, **names}, findings=(*data.findings, told))
