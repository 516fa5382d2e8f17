"""Keeping some markers. A saved model has this after a step that needs more markers than the model uses."""

from dataclasses import dataclass

import numpy as np

from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Names, Step
from diagcli.settings.preprocessing import Preprocessing


@dataclass(frozen=True)
class Select(Step):
    markers: Names

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> "Select | None":
        return None

    def apply(self, rows: Measurements) -> Measurements:
        position = {name: column for column, name in enumerate(rows.markers)}
        return rows.columns(np.array([position[name] for name in self.markers], dtype=np.intp))

    def outputs(self, markers: Names) -> Names:
        return self.markers

    def only(self, markers: Names, wanted: Names) -> tuple[None, Names]:
        return None, wanted
