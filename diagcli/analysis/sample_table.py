"""A Dataset as a table that diagcli can read back."""

import numpy as np

from diagcli.dataset import Dataset
from diagcli.errors import DiagError
from diagcli.table import Column, Table, cells


def limit_word(value: float, bound: float) -> float | str:
    if not np.isinf(value):
        return value
    sign, word = ("<", "LOD") if value < 0 else (">", "ULOQ")
    return sign + (word if np.isnan(bound) else f"{bound:.15g}")


def as_table(data: Dataset) -> Table:
    table: Table = {"sample": data.samples} | ({"label": data.label_names()} if data.classes else {})
    if clash := set(table) & set(data.markers):
        raise DiagError(
            f"the marker {clash.pop()} would share its name with a column of the output; rename or --ignore it"
        )
    columns: list[Column] = list(data.values.T)
    for number in np.flatnonzero(np.isinf(data.values).any(axis=0)).tolist():
        bounds = [np.nan] * len(data.samples) if data.bounds is None else data.bounds[:, number].tolist()
        columns[number] = list(map(limit_word, cells(columns[number]), bounds))
    return table | dict(zip(data.markers, columns, strict=True))
