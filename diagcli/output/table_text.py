"""Tables as CSV, TSV and JSON text, at full precision."""

import json
import re
from itertools import chain, groupby
from typing import Literal

import numpy as np
import orjson

from diagcli.core.arrays import blocks
from diagcli.strict_json import plain
from diagcli.table import Column, Table, cells, rows_of

TextFormat = Literal["csv", "tsv", "json"]
_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def float_rows(values: np.ndarray, delimiter: str = ",") -> list[str]:
    """Each row of a matrix as the shortest texts that read back as its numbers; ten times as fast as `repr`."""
    rows: list[str] = []
    for block in blocks(len(values), values.shape[1]):
        part = np.ascontiguousarray(values[block], dtype=np.float64) + 0.0  # which turns -0 into 0
        text = orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY).decode()[2:-2]
        if not (finite := np.isfinite(part)).all():  # JSON has written these as null
            words = ("" if cell != cell else str(cell) for cell in part[~finite].tolist())
            text = "".join(chain.from_iterable(zip(text.split("null"), (*words, ""), strict=True)))
        rows += text.replace(",", delimiter).split(f"]{delimiter}[")
    return rows


def cell_text(cell: object, delimiter: str) -> str:
    if isinstance(cell, str):
        if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
            cell = "'" + cell
        bare = delimiter not in cell and '"' not in cell and "\n" not in cell and "\r" not in cell
        return cell if bare else '"' + cell.replace('"', '""') + '"'
    if isinstance(cell, float):
        return orjson.dumps(float(cell) + 0.0).decode() if abs(cell) < np.inf else "" if cell != cell else str(cell)
    return "" if cell is None else str(cell).lower()


def all_floats(column: Column) -> bool:
    return (
        column.dtype.kind == "f" if isinstance(column, np.ndarray) else all(isinstance(cell, float) for cell in column)
    )


def column_texts(column: Column, delimiter: str) -> list[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return list(map(str, column.tolist()))
    values = cells(column)
    words = [cell for cell in set(values) if isinstance(cell, str)]
    texts = {cell: cell if cell.isalnum() else cell_text(cell, delimiter) for cell in words}
    return [texts.get(cell) or cell_text(cell, delimiter) for cell in values]


def table_text(table: Table, form: TextFormat = "csv") -> str:
    if form == "json":
        rows = (json.dumps(plain(row), ensure_ascii=False) for row in rows_of(table))
        return "[\n" + ",\n".join(rows) + "\n]\n"
    delimiter = "," if form == "csv" else "\t"
    parts = []
    for floats, group in groupby(table.values(), all_floats):
        run = list(group)
        parts += [float_rows(np.array(run).T, delimiter)] if floats else [column_texts(each, delimiter) for each in run]
    header = delimiter.join(cell_text(name, delimiter) for name in table)
    return "\n".join([header, *map(delimiter.join, zip(*parts, strict=True)), ""])
