"""Stand-ins for cells below the limit of detection and above the assay's range."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats, column_quantiles
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Step
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True)
class Limits(Step):
    """A cell such as <100 says that the value is low only if 100 is low for that marker. Else it is no evidence."""

    below: Floats = stored("markers")
    above: Floats = stored("markers")
    least: Floats = stored("markers")  # with `above`, the training range
    low_quartile: Floats = stored("markers")
    high_quartile: Floats = stored("markers")
    description: str = ""

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if training.complete:
            return None
        beyond = np.isinf(training.values)
        if not (beyond.any() or training.trains_model):
            return None
        measured = training.with_values(np.where(beyond, np.nan, training.values)) if beyond.any() else training
        low, high = measured.extremes
        if training.purpose == "model" or training.bounds is not None:
            low, high = column_quantiles(measured.values, [0.25, 0.75])
        description = (
            "Values beyond a limit were ranked lowest or highest, tied."
            if training.purpose == "ranking"
            else "Values below a limit became half the marker's smallest positive value, and those above it the "
            "largest."
        )
        return cls(
            measured.half_minimum,
            measured.extremes[1],
            measured.extremes[0],
            low,
            high,
            description if beyond.any() else "",
        )

    def apply(self, rows: Measurements) -> Measurements:
        if rows.purpose == "new" and (zero := rows.values == 0).any():
            # One zero may be a marker that was not detected. Zeros for most that never had one are a failed sample.
            zero &= self.least > 0
            rows = rows.doubting(zero & (zero.mean(axis=-1, keepdims=True) > 0.5))
        if not np.isinf(rows.values).any():
            return rows
        below, above = rows.values == -np.inf, rows.values == np.inf
        low, high = self.below, self.above
        if rows.bounds is not None:
            low, high = np.fmin(low, rows.bounds), np.fmax(high, rows.bounds)
            empty = (below & (rows.bounds > self.low_quartile)) | (above & (rows.bounds < self.high_quartile))
            np.copyto(rows.values, np.nan, where=empty)
            rows, below, above = rows.doubting(empty), below & ~empty, above & ~empty
        np.copyto(rows.values, low, where=below)
        np.copyto(rows.values, high, where=above)
        beyond = above.astype(np.int8) - below if rows.purpose == "ranking" else None
        return replace(
            rows, bounds=None, beyond=beyond, stood_in=(below & (low == self.below)) | (above & (high == self.above))
        )

    def describe(self) -> str:
        return self.description
