"""`--clip`: the user's own floor and ceiling."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Step
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True)
class Clip(Step):
    floor: float
    ceiling: float

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        return None if settings.clip is None else cls(*map(float, settings.clip))

    def apply(self, rows: Measurements) -> Measurements:
        values, beyond = np.clip(rows.values, self.floor, self.ceiling), rows.beyond
        if beyond is not None:  # a cell that was clipped is tied with the others at that bound
            beyond = beyond * np.where(beyond < 0, values > self.floor, values < self.ceiling)
        return replace(rows, values=values, unclipped=rows.values, beyond=beyond)

    def describe(self) -> str:
        return f"Values were clipped to between {self.floor:g} and {self.ceiling:g}."
