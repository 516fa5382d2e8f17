"""`--transform`, where it is one function for every marker."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats
from diagcli.core.stacked import stored
from diagcli.errors import DiagError, counted
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Step
from diagcli.settings.preprocessing import Preprocessing

FUNCTIONS: dict[str, np.ufunc] = {"log2": np.log2, "log10": np.log10, "sqrt": np.sqrt, "asinh": np.arcsinh}
LOGS = ("log2", "log10")


@dataclass(frozen=True)
class Transform(Step):
    function: str
    zero: Floats = stored("markers")  # what stands for zero under a log
    zeros_seen: int = 0

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if settings.transform not in FUNCTIONS:
            return None
        has_zeros = settings.transform in LOGS and (training.extremes[0] == 0).any()
        return cls(settings.transform, training.half_minimum, int((training.values == 0).sum()) if has_zeros else 0)

    def apply(self, rows: Measurements) -> Measurements:
        values, beyond = rows.values, rows.beyond
        if self.function != "asinh" and (values < 0).any():
            fold, row, column = np.argwhere(values < 0)[0]
            raise DiagError(
                f"sample {rows.sample(fold, row)}, marker {rows.markers[column]}: {values[fold, row, column]:g} is "
                f"negative and has no {self.function}; correct it, or start again with --clip LO:HI or --transform "
                "asinh"
            )
        untransformed = values.copy() if rows.purpose == "ranking" else None
        if self.function in LOGS and (zero := values == 0).any():
            np.copyto(values, self.zero, where=zero)
            beyond = None if beyond is None else np.where(zero, -1, beyond)
        with np.errstate(divide="ignore", invalid="ignore"):  # only a marker that is dropped anyway has no log
            FUNCTIONS[self.function](values, out=values)
        return replace(rows, untransformed=untransformed, beyond=beyond)

    def describe(self) -> str:
        zeros = f", {counted(self.zeros_seen, 'zero')} being replaced by half the marker's smallest positive value"
        return f"Values were {self.function}-transformed{zeros if self.zeros_seen else ''}."
