"""`--max-rsd`, `--max-d-ratio` and `--min-blank-ratio`: dropping imprecise markers and contaminants."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagcli.core.arrays import Floats, Mask
from diagcli.core.stacked import single, stored
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Finding, note
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.precision import FEWEST_VALUES, Precision, precision_of
from diagcli.preprocess.run import HOW_QCS_ARE_KNOWN
from diagcli.preprocess.step import Names, Step
from diagcli.settings.preprocessing import Preprocessing


def failing(precision: Precision, samples: Floats) -> Mask:
    """For (..., samples, markers). A marker that the QCs cannot vouch for fails."""
    settings, data = precision.settings, precision.data
    passes = np.ones(samples[..., 0, :].shape, dtype=bool)
    if settings.filters_by_precision:
        if data.qcs is None:
            raise DiagError(f"has no QC rows for --max-rsd or --max-d-ratio; {HOW_QCS_ARE_KNOWN}")
        if np.isnan(precision.rsd).all():
            raise DiagError(
                f"has too few QCs for --max-rsd or --max-d-ratio, which take {FEWEST_VALUES} and, with --correct, two "
                "in a batch; drop those options"
            )
    if settings.max_rsd is not None:
        passes &= precision.rsd <= settings.max_rsd
    if settings.max_d_ratio is not None:
        passes &= precision.d_ratio(samples) <= settings.max_d_ratio
    if settings.min_blank_ratio is not None:
        if data.blanks is None:
            raise DiagError(
                "has no blanks for --min-blank-ratio; they are known by a class, a `type` or a name of blank"
            )
        passes &= precision.blank_ratio(samples) >= settings.min_blank_ratio
    return ~passes


def criteria(settings: Preprocessing) -> str:
    asked = [
        "" if settings.max_rsd is None else f"a QC RSD over {100 * settings.max_rsd:g}%",
        "" if settings.max_d_ratio is None else f"a D-ratio over {100 * settings.max_d_ratio:g}%",
        "" if settings.min_blank_ratio is None else f"a mean under {settings.min_blank_ratio:g} times the blanks'",
    ]
    return " or ".join(filter(None, asked))


@dataclass(frozen=True)
class QcFilter(Step):
    """The two ratios read the samples, so folds drop different markers. For a model, those keep empty columns."""

    dropped: Mask = stored("markers")
    keeps_columns: bool = True
    criteria: str = ""
    held_out: bool = False

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        if not criteria(settings):
            return None
        dropped = failing(precision_of(training.data, settings), training.values)[:, None]
        if dropped.all(axis=-1).any():
            raise DiagError(f"every marker has {criteria(settings)}; `diagcli qc --show markers` shows what to ask for")
        held_out = settings.correct != "none" and settings.filters_by_precision
        return cls(dropped, training.trains_model, criteria(settings), held_out)

    def apply(self, rows: Measurements) -> Measurements:
        if not self.keeps_columns:
            return rows.columns(np.flatnonzero(~single(self.dropped)))
        return rows.emptying(self.dropped) if self.dropped.any() else rows

    def names(self, markers: Names, *, dropped: bool) -> Names:
        return tuple(name for name, gone in zip(markers, single(self.dropped), strict=True) if gone == dropped)

    def outputs(self, markers: Names) -> Names:
        return markers if self.keeps_columns else self.names(markers, dropped=False)

    def findings(self, data: Dataset, markers: Names) -> Iterator[Finding]:
        if gone := self.names(markers, dropped=True):
            yield note(f"dropped {counted(len(gone), 'marker')} for {self.criteria}: {listing(gone, 5)}")

    def describe(self) -> str:
        judged = ", each QC being corrected by a fit that left it out" if self.held_out else ""
        return (
            f"Markers with {self.criteria} were dropped ({int(self.dropped.sum()):,} of {self.dropped.size:,}){judged}."
        )

    def only(self, markers: Names, wanted: Names) -> tuple[Step | None, Names]:
        gone = set(self.names(markers, dropped=True))
        needed = tuple(name for name in wanted if name not in gone)
        return None if needed == wanted else Pad(wanted), needed


@dataclass(frozen=True)
class Pad(Step):
    """In a saved model: empty columns for dropped markers, where a later step was fitted with them in place."""

    markers: Names

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> None:
        return None

    def apply(self, rows: Measurements) -> Measurements:
        position = {name: column for column, name in enumerate(rows.markers)}
        padded = rows.columns(np.array([position.get(name, 0) for name in self.markers], dtype=np.intp))
        absent = np.array([name not in position for name in self.markers])
        return replace(padded.emptying(absent), markers=self.markers)

    def outputs(self, markers: Names) -> Names:
        return self.markers

    def only(self, markers: Names, wanted: Names) -> tuple[Step | None, Names]:
        known = set(markers)
        needed = tuple(name for name in wanted if name in known)
        return None if needed == wanted else Pad(wanted), needed
