"""Centring, the last step. A method scales the centred values as it likes; for `prepare`, this does."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats, blocks, safe_divide
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import OUT_OF_RANGE_SDS, Step
from diagcli.settings.preprocessing import Preprocessing, Scale

PLAUSIBLE_SDS = 3
SCALES = {"unit": "scaled to unit variance", "pareto": "Pareto-scaled", "center": "mean-centred"}


def scale_factor(sd: Floats, scale: Scale) -> Floats:
    """What to multiply centred values by."""
    return safe_divide(1, {"unit": sd, "pareto": np.sqrt(sd), "center": sd > 0}[scale], otherwise=0)


@dataclass(frozen=True)
class Centre(Step):
    mean: Floats = stored("markers")
    sd: Floats = stored("markers")  # 0 for a dropped marker
    least: Floats = stored("markers")
    most: Floats = stored("markers")
    scale: Scale = "center"

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if not (training.trains_model or settings.scale):
            return None
        values, (least, most) = training.values, training.extremes
        kept = least < most if training.dropped is None else (least < most) & ~training.dropped
        mean, squares = np.zeros((2, *kept.shape))
        present = values.shape[-2] if training.trains_model else (values == values).sum(axis=-2, keepdims=True)
        total = np.sum if training.trains_model else np.nansum  # a model has filled its gaps
        np.divide(total(values, axis=-2, keepdims=True), present, out=mean, where=kept)
        for block in blocks(values.shape[-2], values[:, 0].size):
            squares += total(np.square(values[:, block] - mean), axis=-2, keepdims=True)
        sd = np.where(kept, np.sqrt(squares / np.maximum(present - 1, 1)), 0)
        return cls(mean, sd, least, most, "center" if training.trains_model else settings.scale or "center")

    def apply(self, rows: Measurements) -> Measurements:
        # A skewed marker has real values very many SDs up. As a ratio, they are no further from the highest training
        # value than that is from the lowest.
        reach = np.where(self.least >= 0, safe_divide(self.most**2, self.least, np.inf), -np.inf)
        in_the_tail = (rows.values > self.most) & (rows.values <= reach) if rows.purpose == "new" else None
        centred = np.subtract(rows.values, self.mean, out=rows.values)
        if not self.sd.all():
            np.copyto(centred, 0, where=self.sd == 0)
        if in_the_tail is not None:
            rows = rows.doubting((np.abs(centred) > OUT_OF_RANGE_SDS * self.sd) & ~in_the_tail)
        return rows.with_values(centred if self.scale == "center" else centred * scale_factor(self.sd, self.scale))

    @property
    def plausible(self) -> tuple[Floats, Floats]:
        """The least and greatest centred value that a patient could well have."""
        reach = PLAUSIBLE_SDS * self.sd
        low, high = np.fmin(self.least - self.mean, -reach), np.fmax(self.most - self.mean, reach)
        return np.where(self.sd > 0, low, 0), np.where(self.sd > 0, high, 0)
