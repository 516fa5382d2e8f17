"""`--impute`: filling missing cells."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats, column_quantiles
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Step
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True)
class Impute(Step):
    fill: Floats = stored("markers")
    description: str = ""

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if training.complete or not (training.trains_model or settings.impute):
            return None
        if settings.impute == "half-min":
            fill, words = training.half_minimum, "half the marker's smallest positive value"
        else:
            fill, words = column_quantiles(training.values, [0.5])[0], "the marker's median"
        return cls(fill, f"Missing values were replaced by {words}." if np.isnan(training.values).any() else "")

    def apply(self, rows: Measurements) -> Measurements:
        missing = np.isnan(rows.values)
        if not missing.any():
            return rows
        np.copyto(rows.values, self.fill, where=missing)
        return replace(rows, missing=missing)

    def describe(self) -> str:
        return self.description
