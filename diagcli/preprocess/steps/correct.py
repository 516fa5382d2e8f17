"""`--correct`: bringing each batch's QCs to one level, and following them along the run."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Ints, median
from diagcli.core.drift import Curves, Prior, failures, fit_curves, learn_prior, robust_scatter
from diagcli.core.stacked import single, stored
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Finding, note, warning
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.run import Batch, Run, batch_column, names_of
from diagcli.preprocess.step import Names, Step
from diagcli.settings.preprocessing import Preprocessing


class Fitted(NamedTuple):
    batch: Batch
    curves: Curves
    failed: Ints  # rows of the QCs


class Seen(NamedTuple):
    """The curves of the table that a step was learned from, which need not be fitted twice."""

    data: Dataset
    markers: Names
    batches: list[Fitted]


def positive_logs(values: Floats) -> Floats:
    """A zero, or a cell beyond a limit, says nothing of the level."""
    return np.log(np.where((values > 0) & (values < np.inf), values, np.nan))


def base_of(data: Dataset) -> float | None:
    """If the values are logs to a known base."""
    return None if data.logged in (None, "unknown") else np.e if data.logged == "e" else float(str(data.logged))


def amounts(values: Floats, base: float | None) -> Floats:
    """With any log undone."""
    with np.errstate(over="ignore"):
        return values if base is None else np.where(np.isfinite(values), np.power(base, values), values)


def fit_batches(run: Run, logs: Floats, scatter: Floats) -> list[Fitted]:
    found = []
    for batch in run.batches():
        own = logs[batch.qcs]
        failed, wild = failures(own, scatter, ordered=run.order is not None)
        found.append(
            Fitted(batch, fit_curves(np.where(failed[:, None] | wild, np.nan, own), batch.order), batch.qcs[failed])
        )
    return found


@dataclass(frozen=True)
class Correct(Step):
    """Reads QC rows alone. A later batch is brought to the same level by its own QCs."""

    learns_from_samples: ClassVar[bool] = False

    batch: str | None
    order: str | None  # None for --correct batch
    level: Floats = stored("markers")  # the median QC; NaN for a marker that is left as it is
    scatter: Floats = stored("markers")  # these three are as in core.drift
    noise: Floats = stored("markers")
    weights: Floats = stored("candidates")
    base: float | None = None  # of the logs that the table holds, which are shifted and not scaled
    seen: Seen | None = field(default=None, repr=False)

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> "Correct | None":
        return None if settings.correct == "none" else cls.of(training.data, training.markers, settings.correct)

    @staticmethod
    def of(data: Dataset, markers: Names, kind: Literal["batch", "drift"]) -> "Correct":
        run = Run(data, batch_column(data), data.roles.order if kind == "drift" else None)
        run.check()
        if kind == "drift" and run.order is None:
            raise DiagError("has no run order for --correct drift; name it with --order-column, or use --correct batch")
        values, batches = amounts(run.qcs.columns(markers), base_of(data)), run.batches()
        own = np.concatenate([batch.qcs for batch in batches])
        signed = ((values[own] < 0) & (values[own] > -np.inf)).any(axis=0)
        logs = np.where(signed, np.nan, positive_logs(values))
        if 2 * signed.sum() > len(markers) or np.isnan(logs[own]).all():
            raise DiagError(
                "its QCs are mostly negative or empty, and --correct divides by them; give the intensities as they "
                "were measured or, for logs, say --logged"
            )
        scatter = robust_scatter([logs[batch.qcs] for batch in batches], ordered=run.order is not None)
        fitted = fit_batches(run, logs, scatter)
        prior = learn_prior([each.curves for each in fitted])
        learned = (each[None, None] for each in (np.exp(median(logs[own], 0)), scatter, prior.noise, prior.weights))
        level, scatter, noise, weights = learned
        return Correct(run.batch, run.order, level, scatter, noise, weights, base_of(data), Seen(data, markers, fitted))

    @property
    def prior(self) -> Prior:
        return Prior(single(self.noise), single(self.weights))

    def run(self, data: Dataset) -> Run:
        """A model of one batch can meet a table of several."""
        return Run(data, self.batch or batch_column(data), self.order)

    def fitted(self, data: Dataset, markers: Names) -> list[Fitted]:
        if self.seen and self.seen.data is data and self.seen.markers == markers:
            return self.seen.batches
        run = self.run(data)
        run.check()
        return fit_batches(run, positive_logs(amounts(run.qcs.columns(markers), self.base)), single(self.scatter))

    def factors(self, curve: Floats) -> Floats:
        """What to multiply by. NaN where a batch's QCs lack the marker: its values there compare with no others."""
        level = single(self.level)
        return np.where(level == level, level * np.exp(-curve), 1)

    def scaled(self, values: Floats, factors: Floats) -> Floats:
        """A cell beyond a limit stays so."""
        changed = values * factors if self.base is None else values + np.log(factors) / np.log(self.base)
        np.copyto(changed, values, where=np.isinf(values))
        return changed

    def apply(self, rows: Measurements) -> Measurements:
        data = rows.data
        factors, places = np.empty((len(data.samples), len(rows.markers))), self.run(data).places(data)
        for batch, curves, _ in self.fitted(data, rows.markers):
            if not curves.present.any() and 2 * np.isfinite(self.level).sum() > self.level.size:
                raise DiagError(
                    f"the QCs of {batch.name} are empty or contradict each other, so --correct has nothing to go by; "
                    "take out those that failed, or leave it out with --where"
                )
            factors[batch.samples] = self.factors(curves.at(places[batch.samples], self.prior))
        factors = factors[rows.rows]
        bounds = None if rows.bounds is None else self.scaled(rows.bounds, factors)
        return replace(rows, values=self.scaled(rows.values, factors), bounds=bounds, complete=False)

    def held_out_qcs(self, data: Dataset, markers: Names) -> Floats:
        """Each QC, corrected by a curve that was fitted without it: what a new sample can expect."""
        values = self.run(data).qcs.columns(markers)
        corrected = np.full(values.shape, np.nan)
        for batch, curves, _ in self.fitted(data, markers):
            corrected[batch.qcs] = self.scaled(values[batch.qcs], self.factors(curves.held_out(self.prior)))
        return corrected

    def corrected_blanks(self, data: Dataset, markers: Names) -> Floats:
        """A blank that cannot be placed in the run stays as it is."""
        assert data.blanks is not None
        values, places = data.blanks.columns(markers).copy(), self.run(data).places(data.blanks)
        for batch, curves, _ in self.fitted(data, markers):
            factors = np.nan_to_num(self.factors(curves.at(places[batch.blanks], self.prior)), nan=1)
            values[batch.blanks] = self.scaled(values[batch.blanks], factors)
        return values

    def findings(self, data: Dataset, markers: Names) -> Iterator[Finding]:
        yield from self.shortfalls(data, markers)
        if len(failed := np.concatenate([each.failed for each in self.fitted(data, markers)])):
            names = names_of(self.run(data).qcs, failed)
            yield note(f"the correction left out {counted(len(failed), 'failed QC injection')}: {names}")

    def shortfalls(self, data: Dataset, markers: Names) -> Iterator[Finding]:
        """Where the QCs allowed less than was asked for."""
        fitted, known = self.fitted(data, markers), np.isfinite(single(self.level))
        yield from self.run(data).findings()
        if data.logged and self.base is None:
            yield warning("the values look like logs, and were corrected as amounts; if they are logs, say --logged")
        if left := [markers[column] for column in np.flatnonzero(~known)]:
            yield warning(
                f"the correction left {counted(len(left), 'marker')} unchanged, as empty or negative in the QCs: "
                f"{listing(left, 3)}"
            )
        values = data.columns(markers)
        lost = [known & np.isnan(each.curves.level) & np.isfinite(values[each.batch.samples]) for each in fitted]
        if names := [markers[column] for column in np.flatnonzero(np.vstack(lost).any(axis=0))]:
            yield warning(
                f"the correction took {counted(sum(int(each.sum()) for each in lost), 'cell')} of {listing(names, 3)} "
                "for missing: no QC of their batch has a value to correct them by"
            )

    def describe(self) -> str:
        within = f" within each {self.batch}" if self.batch else ""
        if self.order is None:
            return f"Each marker was scaled{within} so that the QC samples had one geometric mean."
        return (
            f"Drift along the run order was corrected{within}, marker by marker, by a Gaussian process fitted to the "
            "logs of the QC samples alone."
        )

    def variables(self) -> Names:
        return tuple(filter(None, (self.batch, self.order)))

    def only(self, markers: Names, wanted: Names) -> tuple[Step | None, Names]:
        return Step.only(replace(self, seen=None), markers, wanted)
