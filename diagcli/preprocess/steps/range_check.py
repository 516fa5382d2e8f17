"""Doubting new values that are far beyond the training ones. A log would hide a thousandfold error of units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import OUT_OF_RANGE_FACTOR, Step
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True)
class RangeCheck(Step):
    floor: Floats = stored("markers")  # a positive value under this is out of range
    ceiling: Floats = stored("markers")  # and so is one of a greater size than this

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if not training.trains_model:
            return None
        seen = training if training.unclipped is None else training.with_values(training.unclipped)
        least, most = seen.half_minimum, seen.extremes[1]
        largest = np.maximum(np.abs(most), np.abs(least))
        return cls(np.maximum(2 * least / OUT_OF_RANGE_FACTOR, 0), OUT_OF_RANGE_FACTOR * largest)

    def apply(self, rows: Measurements) -> Measurements:
        if rows.purpose != "new":
            return rows
        values = rows.values if rows.unclipped is None else rows.unclipped
        return rows.doubting(((values > 0) & (values < self.floor)) | (np.abs(values) > self.ceiling))
