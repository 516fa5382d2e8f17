"""`--normalize`: taking each sample's dilution out."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from diagcli.core.arrays import Floats, Mask, blocks, column_quantiles, mean_of_defined, median, safe_divide
from diagcli.core.stacked import stored
from diagcli.errors import DiagError
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import OUT_OF_RANGE_FACTOR, OUT_OF_RANGE_SDS, Names, Step
from diagcli.settings.preprocessing import Preprocessing

# One wild cell is kept out of a new sample's total if it would change that total by more than this share.
MOST_SWAY = 0.1


def totals(values: Floats, counted: Mask) -> Floats:
    """Each sample's sum over the markers that count; NaN unless it is positive."""
    total = np.nansum(values if counted.all() else values * counted, axis=-1, keepdims=True)
    return np.where(total > 0, total, np.nan)


@dataclass(frozen=True)
class Normalize(Step):
    by: Literal["sum", "pqn"]
    # Of the sum-normalised samples: the median for PQN (Dieterle et al. 2006), and else each marker's mean share.
    reference: Floats = stored("markers")
    counted: Mask = stored("markers")  # a derived marker stays out of the divisor
    diluted: Mask = stored("markers")  # and a ratio is not divided
    least_share: Floats = stored("markers")
    most_share: Floats = stored("markers")
    fewest_markers: Floats = stored()  # a sample with fewer has no trustworthy divisor

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if settings.normalize == "none":
            return None
        values = training.values
        counted, diluted = np.ones((2, len(values), 1, values.shape[-1]), dtype=bool)
        for column, name in enumerate(training.markers) if training.derived else ():
            counted[..., column], diluted[..., column] = (
                name not in training.derived,
                training.derived.get(name) != "ratio",
            )
        total, present = totals(values, counted), ((values == values) & counted).sum(axis=-1, dtype=np.float64)
        if (lost := np.isnan(total[..., 0]) & (present > 0)).any():
            sample = training.sample(*np.argwhere(lost)[0])
            raise DiagError(f"sample {sample} has no positive total to normalise by; drop --normalize, or use --clip")
        shares = training.with_values(values / total)
        if settings.normalize == "pqn":
            reference = column_quantiles(shares.values, [0.5])[0]
            least, most = np.full(reference.shape, -np.inf), np.full(reference.shape, np.inf)  # a median is not swayed
        else:
            reference = mean_of_defined(shares.values, axis=-2)[:, None]
            least, most = swaying_shares(shares, reference)
        fewest = median(present, axis=-1)[:, None] / 2
        return cls(settings.normalize, reference, counted, diluted, least, most, fewest)

    def median_quotient(self, values: Floats) -> Floats:
        usable = self.counted & (self.reference > 0)
        factors = (
            median(np.where(usable & (rows != 0), safe_divide(rows, self.reference), np.nan), axis=-1)
            for rows in (values[:, block] for block in blocks(values.shape[1], values[:, 0].size))
        )
        return np.concatenate(list(factors), axis=-1)[..., None]

    def total(self, values: Floats) -> Floats:
        """A total with a gap in it would inflate every other marker, so it is made up by the gap's usual share."""
        usual = np.nan_to_num(self.reference) * self.counted
        lacking = safe_divide(np.isnan(values) @ usual.mT, usual.sum(axis=-1, keepdims=True), 0)
        return safe_divide(totals(values, self.counted), 1 - lacking)

    def apply(self, rows: Measurements) -> Measurements:
        trusted = rows.values
        if self.by == "sum" and rows.purpose == "new":
            shares = safe_divide(trusted, self.median_quotient(trusted))
            wild = self.counted & ((shares < self.least_share) | (shares > self.most_share))
            rows, trusted = rows.doubting(wild), np.where(wild, np.nan, trusted)
        factor = self.total(trusted) if self.by == "sum" else self.median_quotient(trusted)
        enough = ((trusted == trusted) & self.counted).sum(axis=-1) >= self.fewest_markers
        factor = np.where((factor > 0) & enough[..., None], factor, np.nan)
        divisor = factor if self.diluted.all() else np.where(self.diluted, factor, 1)
        unclipped = None if rows.unclipped is None else rows.unclipped / divisor
        return replace(
            rows, values=np.divide(rows.values, divisor, out=rows.values), unclipped=unclipped, complete=False
        )

    def describe(self) -> str:
        return f"Each sample was normalised {'to its total' if self.by == 'sum' else 'by probabilistic quotient'}."

    def only(self, markers: Names, wanted: Names) -> tuple[Self, Names]:
        return self, markers


def swaying_shares(shares: Measurements, usual: Floats) -> tuple[Floats, Floats]:
    """The shares past which a cell is both out of range and enough to sway the total."""
    least, most = shares.extremes
    spread = OUT_OF_RANGE_SDS * np.sqrt(mean_of_defined(np.square(shares.values - usual), axis=-2))[:, None]
    low = np.maximum(usual - spread, np.where(least > 0, least / OUT_OF_RANGE_FACTOR, -np.inf))
    high = np.minimum(usual + spread, np.abs(most) * OUT_OF_RANGE_FACTOR)
    return np.minimum(low, usual - MOST_SWAY), np.maximum(high, usual + MOST_SWAY)
