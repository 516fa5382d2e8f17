"""`--transform auto`: marker by marker, a log where that is more symmetric, and a floor and ceiling on wild values."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats, Mask, blocks, mean_of_defined, safe_divide
from diagcli.core.stacked import stored
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import OUT_OF_RANGE_SDS, OUTLIER_SDS, Step
from diagcli.settings.preprocessing import Preprocessing

CLIP_SDS = 3


def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each marker's mean, SD and skewness."""
    mean = values.mean(axis=-2, keepdims=True)
    gaps = np.isnan(mean).any()
    mean = mean_of_defined(values, axis=-2)[:, None] if gaps else mean
    centred = np.nan_to_num(values - mean) if gaps else values - mean
    count = (values == values).sum(axis=-2) if gaps else values.shape[-2]
    sd = np.sqrt(safe_divide(np.vecdot(centred.mT, centred.mT), np.maximum(count - 1, 0), 0))
    skewness = safe_divide(np.vecdot(np.square(centred.mT), centred.mT), count * sd**3, 0)
    return mean, sd[:, None], skewness[:, None]


@dataclass(frozen=True)
class AutoTransform(Step):
    """All bounds are in the marker's own units."""

    logged: Mask = stored("markers")
    floor: Floats = stored("markers")
    ceiling: Floats = stored("markers")
    least_plausible: Floats = stored("markers")
    most_plausible: Floats = stored("markers")
    least_usual: Floats = stored("markers")
    most_usual: Floats = stored("markers")

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if settings.transform != "auto":
            return None
        values, zero = training.values, training.half_minimum
        logged = np.zeros(zero.shape, dtype=bool)
        mean, sd = np.empty((2, *zero.shape))
        are_logs = np.bool_(training.data.logged not in (None, "unknown"))
        for block in blocks(values.shape[-1], values[..., 0].size):
            own = values[..., block].mT.copy().mT  # each marker's values side by side in memory
            mean[..., block], sd[..., block], skewness = moments(own)
            if (positive := (zero[..., block] > 0) & (skewness > 0) & ~are_logs).any():
                logs = np.log2(np.maximum(own, np.where(positive, zero[..., block], 1), out=own), out=own)
                log_mean, log_sd, log_skewness = moments(logs)
                # A marker of two values is as skewed after any transform, and rounding must not decide.
                logged[..., block] = better = positive & (np.abs(log_skewness) < skewness - 1e-9)
                np.copyto(mean[..., block], log_mean, where=better)
                np.copyto(sd[..., block], log_sd, where=better)

        def bound(sds: float) -> Floats:
            reach: Floats = mean + sds * sd
            return np.exp2(np.minimum(reach, 1000), out=reach, where=logged)

        floor = np.where(logged, np.maximum(bound(-CLIP_SDS), zero), bound(-CLIP_SDS))
        least, most = training.extremes
        plausible = np.fmin(bound(-OUT_OF_RANGE_SDS), least), np.fmax(bound(OUT_OF_RANGE_SDS), most)
        return cls(logged, floor, bound(CLIP_SDS), *plausible, bound(-OUTLIER_SDS), bound(OUTLIER_SDS))

    def apply(self, rows: Measurements) -> Measurements:
        values = rows.values
        if rows.purpose == "new":
            undetected = self.logged & (values == 0)
            rows = rows.doubting(((values < self.least_plausible) & ~undetected) | (values > self.most_plausible))
            rows = replace(rows, unusual=((values < self.least_usual) & ~undetected) | (values > self.most_usual))
        untransformed = values.copy() if rows.purpose == "ranking" else None
        np.clip(values, self.floor, self.ceiling, out=values)
        if self.logged.any():
            for block in blocks(values.shape[-2], values[:, 0].size):
                own = values[:, block]
                with np.errstate(divide="ignore", invalid="ignore"):  # of markers that are not logged
                    np.copyto(own, np.log2(own), where=self.logged)
        return replace(rows, untransformed=untransformed)

    def describe(self) -> str:
        return (
            f"Each marker was log2-transformed if that lowered its skewness ({int(self.logged[0].sum()):,} of "
            f"{self.logged.shape[-1]:,} markers), and held within {CLIP_SDS} SDs of its mean."
        )
