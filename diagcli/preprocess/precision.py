"""What a table's QCs and blanks say of each marker."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from diagcli.core.arrays import Floats, Mask, mean_of_defined, safe_divide
from diagcli.core.drift import failures, robust_scatter
from diagcli.dataset import Dataset
from diagcli.preprocess.run import Batch, Run, batch_column
from diagcli.preprocess.step import Names
from diagcli.preprocess.steps.correct import Correct, amounts, base_of, positive_logs
from diagcli.preprocess.steps.layout import plan_layout
from diagcli.settings.preprocessing import Preprocessing

FEWEST_VALUES = 3
USUAL_MAX_RSD = 0.3


def measured(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def sd_of_defined(values: Floats) -> Floats:
    """Down the samples of (..., samples, markers); NaN with too few values."""
    count = (values == values).sum(axis=-2)
    squares = np.nansum(np.square(values - mean_of_defined(values, -2)[..., None, :]), axis=-2)
    return np.sqrt(safe_divide(squares, np.where(count < FEWEST_VALUES, 0, count - 1)))


def rsd(values: Floats) -> Floats:
    return safe_divide(sd_of_defined(values), np.abs(mean_of_defined(values, -2)))


@dataclass(frozen=True, eq=False)
class Precision:
    """Arrays are amounts and not logs, as rows x `markers`, which are those after any --derive, range or --bin."""

    data: Dataset
    settings: Preprocessing

    @cached_property
    def markers(self) -> Names:
        return plan_layout(self.settings, self.data.markers).markers

    def amounts(self, values: Floats) -> Floats:
        return amounts(values, base_of(self.data))

    def laid_out(self, values: Floats) -> Floats:
        return plan_layout(self.settings, self.data.markers).compute(values)

    @cached_property
    def correction(self) -> Correct | None:
        kind = self.settings.correct
        return None if kind == "none" else Correct.of(self.data, self.data.markers, kind)

    @cached_property
    def batches(self) -> list[Batch]:
        """Those with QCs. If the QCs do not say which batch they are in, they are all in one."""
        for column in (batch_column(self.data), None) if self.data.qcs else ():
            if found := [each for each in Run(self.data, column, self.data.roles.order).batches() if len(each.qcs)]:
                return found
        return []

    @cached_property
    def failed(self) -> Mask:
        """The QC injections that failed as a whole. They say nothing of a marker's precision."""
        assert self.data.qcs is not None
        logs, failed = (
            positive_logs(self.amounts(self.data.qcs.columns(self.data.markers))),
            np.zeros(len(self.data.qcs.samples), bool),
        )
        ordered = any(batch.order is not None for batch in self.batches)
        scatter = robust_scatter([logs[batch.qcs] for batch in self.batches], ordered=ordered)
        for batch in (each for each in self.batches if len(each.qcs) >= FEWEST_VALUES):
            failed[batch.qcs] = failures(logs[batch.qcs], scatter, ordered=ordered)[0]
        return failed

    def of_sound_qcs(self, values: Floats) -> Floats:
        """NaN for a QC that failed, or whose batch holds no sample."""
        counts = np.isin(np.arange(len(values)), np.concatenate([batch.qcs for batch in self.batches])) & ~self.failed
        return self.amounts(self.laid_out(np.where(counts[:, None], measured(values), np.nan)))

    @cached_property
    def raw_qcs(self) -> Floats:
        if self.data.qcs is None:
            return np.empty((0, len(self.markers)))
        return self.of_sound_qcs(self.data.qcs.columns(self.data.markers))

    @cached_property
    def qcs(self) -> Floats:
        """After any correction, each by a curve that was fitted without it."""
        if self.correction is None:
            return self.raw_qcs
        return self.of_sound_qcs(self.correction.held_out_qcs(self.data, self.data.markers))

    @cached_property
    def rsd(self) -> Floats:
        return rsd(self.qcs)

    @cached_property
    def blank_level(self) -> Floats:
        """The mean blank, after any correction. What was not found in a blank counts as none."""
        blanks, markers = self.data.blanks, self.data.markers
        if blanks is None:
            return np.full(len(self.markers), np.nan)
        values = self.correction.corrected_blanks(self.data, markers) if self.correction else blanks.columns(markers)
        level = self.laid_out(np.where(np.isfinite(values), np.maximum(self.amounts(values), 0), 0).mean(axis=0))
        return np.where(plan_layout(self.settings, markers).of_kind("ratio"), 0, level)

    def d_ratio(self, samples: Floats) -> Floats:
        """The QCs' SD as a share of the samples'."""
        return safe_divide(sd_of_defined(self.qcs), sd_of_defined(self.amounts(samples)))

    def blank_ratio(self, samples: Floats) -> Floats:
        """The mean sample as a multiple of the mean blank. A median would lose a marker that only the cases have."""
        return safe_divide(mean_of_defined(self.amounts(samples), -2), self.blank_level, np.inf)


@lru_cache(maxsize=1)
def precision_of(data: Dataset, settings: Preprocessing) -> Precision:
    """Every fold asks, and the answer is the same."""
    return Precision(data, settings)
