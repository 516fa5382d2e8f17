"""A study before any model: its markers, and its samples beside its QCs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints, Mask, blocks, median, safe_divide
from diagcli.core.linear.pca import pca
from diagcli.core.outliers import Distances, bulk, bulk_sd, distances, skewness, wild_cells
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.pipeline import fit_steps
from diagcli.preprocess.precision import Precision, measured, rsd
from diagcli.preprocess.run import batch_column, texts_of
from diagcli.preprocess.steps.correct import base_of, positive_logs
from diagcli.preprocess.steps.limits import Limits
from diagcli.preprocess.steps.normalize import Normalize
from diagcli.preprocess.steps.qc_filter import failing
from diagcli.settings.preprocessing import Preprocessing
from diagcli.table import Table, concatenate, led_by, numbers, take

SMALLEST_CENTRE = 5  # a smaller class is measured from the median of all samples
MOST_WILD = 0.1  # with a greater share of wild cells, it is the sample that is wild
WORKING_CELLS = 1 << 18


def by_markers(compute: Callable[..., NDArray[Any]], *arrays: NDArray[Any]) -> NDArray[Any]:
    """`compute` of arrays whose last axis is the markers, some at a time, so that its working copies are small."""
    markers = arrays[0].shape[-1]
    found = None
    for block in blocks(markers, len(arrays[0]), WORKING_CELLS):
        part = compute(*(each[..., block] for each in arrays))
        found = np.empty((*part.shape[:-1], markers), part.dtype) if found is None else found
        found[..., block] = part
    assert found is not None
    return found


@dataclass(frozen=True, eq=False)
class Inspection:
    """Where an array has a row for each injection, the samples come first and then the QCs."""

    data: Dataset
    settings: Preprocessing

    @property
    def count(self) -> int:
        return len(self.data.samples)

    @cached_property
    def precision(self) -> Precision:
        return Precision(self.data, self.settings)

    @property
    def corrected(self) -> Floats:
        """The samples, with stand-ins for cells beyond a limit."""
        return self.injections[: self.count]

    @cached_property
    def kept(self) -> Mask:
        return ~failing(self.precision, self.corrected)

    @property
    def raw(self) -> Floats:
        return measured(np.vstack([part.columns(self.data.markers) for part in (self.data, self.data.qcs) if part]))

    @cached_property
    def injections(self) -> Floats:
        """After any correction. A QC is corrected as a sample is, by a curve that has not seen it."""
        data, correction = self.data, self.precision.correction
        rows = Measurements.of(data, "prepare")
        rows = correction.apply(rows) if correction else rows
        samples = np.squeeze(fit_steps([Limits], rows, self.settings)[1].values, axis=0)
        if not data.qcs:
            return samples
        qcs = correction.held_out_qcs(data, data.markers) if correction else data.qcs.columns(data.markers)
        return np.vstack([samples, measured(qcs)])

    @cached_property
    def prepared(self) -> Floats:
        """After any normalising too; a dropped marker is empty."""
        if self.kept.all() and self.settings.normalize == "none":
            return self.injections
        values = np.where(self.kept, self.injections, np.nan)
        samples = Measurements.of(self.data, "prepare").with_values(values[None, : self.count])
        step = Normalize.fit(samples, self.settings)
        return step.apply(replace(samples, values=values[None])).values[0] if step else values

    @cached_property
    def logged(self) -> Mask:
        """The markers that a log makes more symmetric, in their bulk or in their tails."""

        def helped(values: Floats) -> Mask:
            both = (values, np.clip(values, *bulk(values)))
            helps = [np.abs(skewness(positive_logs(each))) < np.abs(skewness(each)) for each in both]
            logged: Mask = np.any(helps, axis=0) & ~(values < 0).any(axis=0) & (base_of(self.data) is None)
            return logged

        return by_markers(helped, self.prepared[: self.count])

    @property
    def symmetric(self) -> Floats:
        """Made anew each time, which is quick, and saves keeping another copy of the table."""
        return by_markers(
            lambda values, logged: np.where(logged, positive_logs(values), values), self.prepared, self.logged
        )

    @cached_property
    def groups(self) -> Ints:
        """Each injection's class; the QCs are one more."""
        return np.concatenate([self.data.labels, np.full(len(self.injections) - self.count, len(self.data.classes))])

    @cached_property
    def residuals(self) -> Floats:
        """From the median of each one's class, so that a disease is no outlier."""

        def centred(values: Floats) -> Floats:
            centres = np.tile(median(values[: self.count], 0), (len(self.groups), 1))
            for group in set(self.groups.tolist()) - {UNLABELLED}:
                if (own := self.groups == group).sum() >= SMALLEST_CENTRE:
                    centres[own] = median(values[own], 0)
            return values - centres

        return by_markers(centred, self.symmetric)

    @cached_property
    def wild(self) -> Mask:
        """Single cells of the samples. A high one must also be wild both as it is and as a log: tails are long."""
        values, residuals = self.prepared[: self.count], self.residuals[: self.count]
        high = wild_cells(values) & (wild_cells(positive_logs(values)) | (values < 0).any(axis=0))
        wild = wild_cells(residuals) & (high | (residuals < 0))
        few: Mask = wild.sum(axis=1, keepdims=True) <= max(MOST_WILD * self.kept.sum(), 1)
        return wild & few

    def standardised(self, values: Floats) -> Floats:
        """In SDs of the samples, with 0 for a missing or a wild cell."""

        def in_sds(own: Floats) -> Floats:
            spread = bulk_sd(own[: self.count])
            return np.nan_to_num(safe_divide(own, spread * (spread > 1e-12 * np.abs(median(own, 0))), 0))

        wild = self.wild  # first, since finding them takes several copies of the table
        scaled = by_markers(in_sds, values)
        scaled[: self.count][wild] = 0
        return scaled

    @cached_property
    def distances(self) -> Distances:
        return distances(self.standardised(self.residuals), self.count)

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        """The first two scores of each injection, and their shares of the samples' variance."""
        scaled = self.standardised(by_markers(lambda own: own - median(own[: self.count], 0), self.symmetric))
        scaled -= scaled[: self.count].mean(axis=0)
        found = pca(scaled[: self.count])
        loadings = found.loadings(2)
        loadings = loadings * np.where((loadings**3).sum(axis=1, keepdims=True) < 0, -1, 1)
        spare = (0, 2 - len(loadings))
        shares = safe_divide(found.squares[:2], found.squares.sum(), 0)
        return np.pad(scaled @ loadings.T, ((0, 0), spare)), np.pad(shares, spare)

    @cached_property
    def outliers(self) -> Mask:
        failed = self.precision.failed if self.data.qcs else np.zeros(0, dtype=bool)
        return np.concatenate([self.distances.outlying[: self.count], failed])

    def markers(self) -> Table:
        data, precision = self.data, self.precision
        return {
            "marker": data.markers,
            "missing": np.isnan(data.values).mean(axis=0),
            "below_limit": (data.values == -np.inf).mean(axis=0),
            "qc_rsd": rsd(precision.raw_qcs),
            "qc_rsd_corrected": precision.rsd if precision.correction else np.full(len(data.markers), np.nan),
            "d_ratio": precision.d_ratio(self.corrected),
            "blank_ratio": precision.blank_ratio(self.corrected),
            "kept": self.kept,
        }

    def described(self, part: Dataset, kind: str) -> Table:
        order = part.variables[part.roles.order] if part.roles.order else None
        places = np.full(len(part.samples), np.nan) if order is None or order.numbers is None else order.numbers
        return {
            "sample": part.samples,
            "label": part.label_names(),
            "type": [kind] * len(part.samples),
            "batch": [text or None for text in texts_of(part, batch_column(self.data))],
            "order": [int(each) if each.is_integer() else each if each == each else None for each in places.tolist()],
            "missing": np.isnan(part.values).mean(axis=1),
            "total": np.nansum(measured(part.values), axis=1),
        }

    def of_injections(self) -> Table:
        parts = ((self.data, "sample"), (self.data.qcs, "QC"))
        return concatenate(self.described(part, kind) for part, kind in parts if part)

    def samples(self) -> Table:
        scores = self.components[0]
        table = self.of_injections() | {
            "pc1": scores[:, 0],
            "pc2": scores[:, 1],
            "t2": self.distances.t2,
            "residual_q": self.distances.q,
            "outlier": self.outliers,
        }
        return concatenate([table, self.described(self.data.blanks, "blank")]) if self.data.blanks else table

    def limits(self) -> Table:
        shares, found = self.components[1], self.distances
        return {"pc1_share": shares[:1], "pc2_share": shares[1:], "t2": [found.t2_limit], "residual_q": [found.q_limit]}

    def signal(self) -> Table:
        """In the order of the run: each injection's median marker, as a multiple of that marker's usual value."""
        table = self.of_injections()
        column, reference = batch_column(self.data), slice(self.count if self.data.qcs else 0, None)
        place = {level: code for code, level in enumerate(self.data.variables[column].levels if column else ())}
        batches = np.array([place.get(each, len(place)) for each in table["batch"]])
        run = np.lexsort((numbers(table, "order"), batches))
        stages = {"raw": self.raw} | ({"corrected": self.injections} if self.precision.correction else {})
        usual = median(positive_logs(self.precision.amounts(stages["raw"][reference])), 0)
        shown: dict[str, int | None] = {"median of all markers": None}
        if self.data.qcs and np.isfinite(raw := rsd(self.precision.raw_qcs)).any():
            # The upper quartile: enough drift to see, and no freak.
            typical = int(np.argsort(raw, kind="stable")[3 * np.isfinite(raw).sum() // 4])
            shown[self.data.markers[typical]] = typical
        tables = []
        for stage, values in stages.items():
            ratios = by_markers(
                lambda own, level: np.exp(positive_logs(self.precision.amounts(own)) - level), values, usual
            )
            for name, marker in shown.items():
                own = {key: table[key] for key in ("sample", "label", "type", "batch", "order")}
                own["signal"] = median(ratios, 1) if marker is None else ratios[:, marker].copy()
                tables.append(led_by(take(own, run) | {"injection": np.arange(len(run)) + 1}, stage=stage, of=name))
        return concatenate(tables)

    def trial_correction(self) -> Precision | DiagError | None:
        """The fullest correction that the table allows, or why that fails. None if there is nothing to go by."""
        if self.data.qcs is None or not (self.data.roles.order or batch_column(self.data)):
            return None
        trial = Precision(self.data, Preprocessing(correct="drift" if self.data.roles.order else "batch"))
        try:
            return trial if trial.correction else None
        except DiagError as error:
            return error
