"""The table as it passes from one preprocessing step to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask
from diagcli.dataset import Dataset

# "fold" and "model" are training rows: of a validation split, and of the final model. "new" rows have trained nothing.
Purpose = Literal["ranking", "prepare", "fold", "model", "new"]
Doubt = tuple[tuple[str, ...], Mask]  # markers, and which of their cells


@dataclass(frozen=True, eq=False)
class Measurements:
    """Arrays are folds x samples x markers. A step may overwrite `values`; it then returns a new Measurements."""

    data: Dataset  # for the sample variables, the QCs and the blanks
    rows: Ints  # folds x samples: which rows of `data` these are
    purpose: Purpose
    markers: tuple[str, ...]
    values: Floats
    complete: bool = False  # True if no row that these steps will meet has a missing cell
    derived: Mapping[str, str] = field(default_factory=dict)  # "sum" or "ratio", for each marker that is one
    bounds: Floats | None = None  # as in Dataset
    unclipped: Floats | None = None  # clipping hides wrong units, so the range check reads these
    untransformed: Floats | None = None  # for fold changes
    beyond: Ints | None = None  # for ranking: -1 below a limit and 1 above it
    stood_in: Mask | None = None  # the laboratory said that these are beyond a limit, so they are never doubted
    missing: Mask | None = None  # cells that were filled
    doubtful: Mask | None = None  # cells whose value is no evidence
    unusual: Mask | None = None  # cells that were far out before they were clipped
    doubts: tuple[Doubt, ...] = ()  # the same, by the markers' names at the step that doubted them
    dropped: Mask | None = None  # folds x 1 x markers

    @staticmethod
    def of(data: Dataset, purpose: Purpose, markers: tuple[str, ...] | None = None) -> "Measurements":
        """All of `data`, as a single fold."""
        names = data.markers if markers is None else markers
        columns = data.positions(names)
        bounds = None if data.bounds is None else data.bounds.take(columns, axis=1)[None]
        everyone = np.arange(len(data.samples))[None]
        return Measurements(data, everyone, purpose, names, data.values.take(columns, axis=1)[None], bounds=bounds)

    @property
    def trains_model(self) -> bool:
        return self.purpose in ("fold", "model")

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Each marker's least and greatest value, folds x 1 x markers."""
        return np.fmin.reduce(self.values, axis=-2, keepdims=True), np.fmax.reduce(self.values, axis=-2, keepdims=True)

    @cached_property
    def half_minimum(self) -> Floats:
        """The stand-in for a value too small to measure: half the least positive one, or the least if negative."""
        least = self.extremes[0]
        if (zero := least == 0).any():
            positive = np.fmin.reduce(np.where(self.values > 0, self.values, np.nan), axis=-2, keepdims=True)
            least = np.where(zero & (positive > 0), positive, least)
        return np.where(least > 0, least / 2, least)

    def with_values(self, values: Floats) -> "Measurements":
        return replace(self, values=values)

    def folds(self, rows: Ints, purpose: Purpose) -> "Measurements":
        """A copy of some rows (folds x samples) of a single fold."""
        bounds = None if self.bounds is None else self.bounds[0, rows]
        return Measurements(self.data, rows, purpose, self.markers, self.values[0, rows], self.complete, bounds=bounds)

    def columns(self, index: Ints) -> "Measurements":
        cells = {
            name: each[..., index] for name, each in vars(self).items() if name in _PER_MARKER and each is not None
        }
        return replace(self, markers=tuple(self.markers[column] for column in index.tolist()), **cells)

    def emptying(self, markers: Mask) -> "Measurements":
        """With no value in these markers, and so nothing to doubt."""
        return replace(
            self,
            values=np.where(markers, np.nan, self.values),
            unclipped=None if self.unclipped is None else np.where(markers, np.nan, self.unclipped),
            doubtful=None if self.doubtful is None else self.doubtful & ~markers,
            complete=False,
        )

    def doubting(self, cells: Mask) -> "Measurements":
        cells = cells if self.stood_in is None else cells & ~self.stood_in
        if not cells.any():
            return self
        doubtful = cells if self.doubtful is None else self.doubtful | cells
        return replace(self, doubtful=doubtful, doubts=(*self.doubts, (self.markers, cells)))

    def sample(self, fold: int, row: int) -> str:
        return self.data.samples[int(self.rows[fold, row])]


_PER_MARKER = ("values", "bounds", "unclipped", "untransformed", "beyond", "stood_in", "missing", "doubtful", "dropped")
