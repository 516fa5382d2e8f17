"""`--max-missing`: dropping markers that are mostly missing, or constant."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Mask
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Names, Step
from diagcli.settings.preprocessing import Preprocessing

MAX_MISSING = 0.5


@dataclass(frozen=True)
class DropSparse(Step):
    """Folds drop different markers, so they are marked and keep their columns."""

    dropped: Mask = stored("markers")
    description: str = ""

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        needs_spread = training.trains_model or settings.scale is not None
        if not needs_spread and settings.max_missing is None:
            return None
        least, most = training.extremes
        dropped = ~(least < most) & needs_spread
        allowed = (
            settings.max_missing if settings.max_missing is not None else MAX_MISSING if training.trains_model else 1
        )
        if training.complete:
            return cls(dropped)
        share = np.isnan(training.values).mean(axis=-2, keepdims=True)
        description = f"Markers with over {100 * allowed:g}% missing were dropped." if share.any() else ""
        return cls(dropped | (share > allowed), description)

    def apply(self, rows: Measurements) -> Measurements:
        return replace(rows, dropped=self.dropped) if self.dropped.any() else rows

    def describe(self) -> str:
        return self.description

    def only(self, markers: Names, wanted: Names) -> tuple[None, Names]:
        return None, wanted
