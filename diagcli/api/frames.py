"""DataFrames as inputs. They go through the same reader as files, so the same rules and checks hold."""

import hashlib
import os
from collections.abc import Iterator

import numpy as np
import pandas as pd

from diagcli.output.table_text import float_rows
from diagcli.reading.grid import JOINT, Record, grid_of
from diagcli.reading.read import InMemory, Input
from diagcli.source import blaming, load

TableLike = pd.DataFrame | str | os.PathLike[str]


def as_input(table: TableLike, name: str = "table") -> Input:
    if not isinstance(table, pd.DataFrame):
        return load(os.fspath(table))
    with blaming(name):
        grid = grid_of(records(table))
    digest = hashlib.sha256()
    for text in grid.texts:
        digest.update(text.encode(errors="replace") + b"\n")
    return InMemory(name, grid, digest.hexdigest())


def records(frame: pd.DataFrame) -> Iterator[Record]:
    """The index comes first, unless it is just the row numbers that pandas made up."""
    if frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame))):
        unnamed = "index" if pd.api.types.is_integer_dtype(frame.index.dtype) else "sample"
        index = frame.index.to_frame(index=False).set_axis([name or unnamed for name in frame.index.names], axis=1)
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
    floats = np.array([dtype.kind == "f" for dtype in frame.dtypes], dtype=bool)
    numbers = frame.iloc[:, floats].to_numpy(dtype=np.float64, na_value=np.nan)
    others = frame.iloc[:, ~floats].astype(object).to_numpy(na_value="")
    yield 1, [text(name) for name in frame.columns]
    cells = np.empty(len(floats), dtype=object)
    for row in range(len(frame)):
        cells[floats], cells[~floats] = float_rows(numbers[[row]])[0].split(","), [text(cell) for cell in others[row]]
        yield row + 2, cells.tolist()


def text(cell: object) -> str:
    return str(cell).replace(JOINT, "")
