"""Tables rounded for reading, on a terminal or a page."""

import math
import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from diagcli.table import Table, cells, distinct, numbers, take

# The first columns to go when space is short.
LESSER = (
    "median_positive", "median_negative", "detected_positive", "detected_negative", "p_detection", "threshold_negative",
    "prevalence", "lr_negative", "lr_positive", "npv", "ppv", "n_negative", "n_positive", "se", "auc_binormal",
    "vus_trinormal", "indeterminate", "balanced_accuracy", "fold_change", "p", "rank",
)  # fmt: skip
P_VALUES = re.compile(r"[pq](_(?!sum|mean).+)?")


@dataclass(frozen=True)
class Shown:
    name: str
    texts: list[str]
    numeric: bool
    intervals: list[str] | None = None


def rounded(cell: object, name: str = "", decimals: int = 3) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    if not math.isfinite(cell):
        return "" if math.isnan(cell) else str(cell)
    if P_VALUES.fullmatch(name):
        return f"{cell:.2g}"
    if name in ("count", "indeterminate"):  # means over repeats
        return f"{cell:.1f}"
    if name.startswith("cutoff") or abs(cell) >= 1e6 or (0 < abs(cell) < 0.001 and decimals == 3):
        return f"{cell:.4g}"
    return f"{cell:.{decimals if abs(cell) < 100 else 1}f}"


def for_reading(name: str, table: Table) -> Table:
    """A comparison of many methods is read by its cross-validated rows, best first; a finding, with its fix."""
    if name == "findings":
        told = zip(table["message"], table["fix"], strict=True)
        leading = {column: table[column] for column in table if column not in ("message", "fix")}
        return leading | {"finding": [f"{message} \u2192 {fix}" if fix else message for message, fix in told]}
    if name != "performance" or "file" in table or "auto" not in distinct(table, "method"):
        return table
    honest = take(
        table, [row for row, estimate in enumerate(table["estimate"]) if estimate in ("cross-validated", "external")]
    )
    return take(honest, np.lexsort((-numbers(honest, "auc").round(12), np.array(honest["estimate"]))))


def displayed(table: Table, most_rows: int, most_columns: int = 1000) -> list[Shown]:
    """X, X_low and X_high become one column, and a column with nothing in it is left out."""
    shown = []
    for name in islice(table, most_columns):
        if name.endswith(("_low", "_high")) and name.rpartition("_")[0] in table:
            continue
        values = cells(table[name][:most_rows])
        texts = [rounded(cell, name) for cell in values]
        if values and not any(texts):
            continue
        numeric = not any(isinstance(cell, str | bool) for cell in values)
        intervals = None
        if f"{name}_low" in table and f"{name}_high" in table:
            low, high = (
                [rounded(cell, decimals=2) for cell in cells(table[name + end][:most_rows])]
                for end in ("_low", "_high")
            )
            intervals = [f"{a} to {b}" if a and b else "" for a, b in zip(low, high, strict=True)]
        shown.append(Shown(name, texts, numeric, intervals))
    return shown
