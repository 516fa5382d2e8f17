"""DataFrames, arrays and dicts as inputs. They go through the reader of files, so the same rules and checks hold."""

import os
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_integer_dtype, is_list_like

from diagcli.api.frame_grid import frame_grid, name_text
from diagcli.errors import DiagError, UsageError, counted, listing
from diagcli.reading.read import InMemory, Input
from diagcli.source import blaming, load

FilePath = str | os.PathLike[str]
TableLike = pd.DataFrame | NDArray[Any] | Mapping[Any, Any] | Sequence[Mapping[Any, Any]] | pd.Series | FilePath
# These options name a column, and may give its values instead.
COLUMN_OPTIONS = ("label", "subject", "batch_column", "order_column")


def as_frame(table: TableLike) -> pd.DataFrame:
    """A Series, or a dict of single values, is one patient."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame().T.infer_objects()
    if isinstance(table, Mapping):
        return pd.DataFrame(dict(table) if any(map(is_list_like, table.values())) else [dict(table)])
    if isinstance(table, np.ndarray) and not table.dtype.names and table.ndim != 2:
        raise UsageError("an array needs a row for each sample and a column for each marker; for one, give array[None]")
    if not isinstance(table, np.ndarray | list):
        raise TypeError(f"a table is a DataFrame, an array, a dict, a Series or a path, not {type(table).__name__}")
    return pd.DataFrame(table)


def as_input(table: TableLike, name: str = "table") -> Input:
    if isinstance(table, str | os.PathLike):
        return load(os.fspath(table))
    frame = as_frame(table)
    with blaming(name):
        if frame.empty:
            raise DiagError("is empty; it needs a row for each sample and a column for each marker")
        return InMemory(name, *frame_grid(with_index_first(frame)))


def with_index_first(frame: pd.DataFrame) -> pd.DataFrame:
    """Unless it is just the row numbers that pandas made up."""
    if not frame.index.name and frame.index.equals(pd.RangeIndex(len(frame))):
        return frame
    unnamed = "index" if is_integer_dtype(frame.index.dtype) else "sample"
    index = frame.index.to_frame(index=False)
    index = index.set_axis([name or unnamed for name in frame.index.names], axis=1)
    return pd.concat([index, frame.reset_index(drop=True)], axis=1)


def with_given_columns(table: TableLike, options: Mapping[str, Any]) -> tuple[TableLike, dict[str, Any]]:
    """The table with a column for each option that was given as values, and the options with those columns' names."""
    options = dict(options)
    given = [name for name in COLUMN_OPTIONS if is_list_like(options.get(name)) and type(options[name]) is not tuple]
    if isinstance(table, str | os.PathLike):
        if given:
            raise UsageError(f"with a path, `{given[0]}` is the name of a column; other labels go in `metadata`")
        return table, options
    frame = as_frame(table)
    if given and options.get("samples_in") == "columns":
        raise UsageError(f"`{given[0]}` as values needs a row for each sample; give table.T, without `samples_in`")
    # Where rows and columns are both numbered, the numbers of rows could pass for the names of markers.
    numbered = is_integer_dtype(frame.columns.dtype) and is_integer_dtype(frame.index.dtype)
    if (given or numbered) and not options.get("samples_in") and not options.get("marker_names"):
        options["samples_in"] = "rows"
    for option in given:
        values = in_row_order(options[option], frame.index, option, by_name=isinstance(table, pd.DataFrame))
        names = [name_text(name) for name in frame.columns]
        unused = (name for number in count(1) if (name := option + f"_{number}" * (number > 1)) not in names)
        options[option] = name_text(values.name) or next(unused)
        if options[option] in names:
            if not isinstance(values.name, str):  # a Series numbered 0 need not have come from the column 0
                options[option] = next(unused)
            else:  # what the labels were made from must not be a marker
                frame = frame.iloc[:, np.array(names) != options[option]]
        frame = pd.concat([frame, values.to_frame(options[option])], axis=1)
    return frame, options


def in_row_order(values: Any, rows: pd.Index, option: str, *, by_name: bool) -> pd.Series:
    """A Series is matched to a DataFrame by its index, as pandas would; anything else goes by position."""
    if np.ndim(values) != 1:
        raise UsageError(f"`{option}` is the name of a column, or an array, list or Series with a value for each row")
    if by_name and isinstance(values, pd.Series) and not values.index.equals(rows):
        absent = rows[~rows.isin(values.index)]
        if len(absent) or not values.index.is_unique:
            fault = f"lacks {listing(map(name_text, absent), 3)}" if len(absent) else "has repeats"
            raise DiagError(
                f"the index of `{option}` {fault}; give it the table's index or, if it is in the table's order, "
                "pass its .to_numpy()"
            )
        return values.reindex(rows)
    if len(values) != len(rows):
        raise DiagError(f"`{option}` has {counted(len(values), 'value')} and the table {counted(len(rows), 'row')}")
    return pd.Series(values).set_axis(rows)
