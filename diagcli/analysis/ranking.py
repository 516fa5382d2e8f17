"""What `roc-rank` and `vus` share: the markers in blocks, their order, and paired comparisons of the best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from diagcli.analysis import describe
from diagcli.analysis.plain_words import percent
from diagcli.core.arrays import BLOCK_CELLS, Floats, Ints, Mask, blocks
from diagcli.core.intervals import Interval, auc_interval, logit_interval, wald
from diagcli.core.roc.delong import paired_difference, subject_counts
from diagcli.core.roc.stratified import batch_weights
from diagcli.dataset import Dataset
from diagcli.findings import Finding, note, warning
from diagcli.parallel import parallel_map
from diagcli.preprocess.whole_table import RankingTable, for_ranking
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.ranking import Ranking
from diagcli.table import Table, concatenate, led_by, take

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Markers:
    """A table in canonical order, and how it is to be ranked."""

    table: RankingTable
    preprocessing: Preprocessing
    settings: Ranking

    @staticmethod
    def of(data: Dataset, preprocessing: Preprocessing, settings: Ranking) -> "Markers":
        return Markers(for_ranking(data.canonical()[0], preprocessing), preprocessing, settings)

    @property
    def data(self) -> Dataset:
        return self.table.data

    @property
    def subjects(self) -> Ints | None:
        return self.data.subject_codes if self.data.subjects else None

    @cached_property
    def weights(self) -> Floats | None:
        """Under these, the classes have the same mix of batches."""
        data = self.data
        return None if data.strata is None else batch_weights(data.labels, data.strata, len(data.classes))

    @property
    def interval_kind(self) -> str:
        """The bootstrap does not compare within batches."""
        return "auto" if self.settings.ci == "bootstrap" and self.data.strata is not None else self.settings.ci

    def ranks(self, columns: slice | Ints) -> Floats:
        """Markers x samples, to rank by."""
        return np.ascontiguousarray(self.table.rankable[:, columns].T)

    def auc_interval(
        self, auc: Floats, se: Floats, placements: Floats, labels: Ints, subjects: Ints | None
    ) -> Interval:
        """Any kind but the bootstrap's, for which it gives DeLong's."""
        if self.interval_kind in ("delong", "bootstrap"):
            return wald(auc, se, self.settings.level)
        counts = subject_counts(1.0 - np.isnan(placements), labels, subjects)
        return (auc_interval if self.interval_kind == "auto" else logit_interval)(auc, se, counts, self.settings.level)

    def by_block(self, work: Callable[[slice], Columns]) -> Columns:
        n, count = self.table.rankable.shape
        if self.interval_kind == "bootstrap":  # blocks large enough to repay drawing the resamples, and several of them
            runs = blocks(count, 1, max(1, min(max(32, count // 8), (1 << 22) // max(n, self.settings.bootstrap))))
        else:
            runs = blocks(count, n, BLOCK_CELLS)
        parts = parallel_map(work, runs, "Ranking")
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def sparse(self, values: Floats) -> Mask:
        """Of markers x samples: which are filled in under half of some class."""
        labels, filled = self.data.labels, values == values
        if filled.all():
            return np.zeros(len(values), dtype=bool)
        shares = [filled[:, labels == label].mean(axis=1) for label in range(len(self.data.classes))]
        sparse: Mask = np.min(shares, axis=0) < 0.5
        return sparse

    @property
    def changes_of_scale(self) -> str:
        steps = {
            "--correct": self.preprocessing.correct,
            "--normalize": self.preprocessing.normalize,
            "--transform": self.preprocessing.transform,
        }
        return " and ".join(f"{option} {step}" for option, step in steps.items() if step != "none")

    def findings(self, q: Floats) -> Iterator[Finding]:
        yield from self.data.findings
        if steps := self.changes_of_scale:
            yield note(f"cut-offs apply to the values after {steps}, not to those in the table")
        if self.interval_kind != self.settings.ci:
            yield warning(
                f"the intervals are those of --ci auto, as the bootstrap cannot stay within each {self.data.stratum}"
            )
        if len(q) > 1 and not (q < 0.05).any():
            yield warning(
                f"no marker has q < 0.05: the best of {len(q):,} may be chance, which its interval does not allow for"
            )

    def sentences(self, read: Dataset, measure: str) -> Iterator[str]:
        yield from describe.cohort(read)
        yield from self.table.pipeline.describe()
        if np.isnan(self.table.rankable).any():
            yield "Missing values were left out marker by marker; a marker filled in under half of a class ranked last."
        spread = "percentile" if measure == "AUC" else "normal"
        how = {
            "auto": "were Wilson's score intervals at the effective sample size that DeLong's standard error gives "
            "[delong]",
            "logit": "were formed on the logit scale from DeLong's standard error [delong], or by a score method where "
            "that was zero",
            "delong": "were Wald intervals from DeLong's standard error [delong]",
            "bootstrap": (
                f"were {spread} intervals from {self.settings.bootstrap:,} bootstrap resamples stratified by class"
            ),
        }
        yield (
            f"{percent(self.settings.level)} confidence intervals for each marker's {measure} "
            f"{how[self.interval_kind]}."
        )
        if self.data.subjects:
            yield "Samples of one subject were treated as a cluster, by Obuchowski's method and in resampling."
        if self.data.within:
            yield (
                f"As the classes were spread unevenly, the {measure} and its test compared only samples from one "
                f"{self.data.stratum}."
            )

    def values_table(self, top: Ints) -> Table:
        data, labels = self.data, self.data.label_names()
        tables = (
            led_by({"label": labels, "value": data.values[:, column]}, marker=data.markers[column])
            for column in top.tolist()
        )
        return concatenate(tables)


def ranked_table(markers: Markers, found: Columns, by: str, sparse: Mask) -> tuple[Table, Ints]:
    """Best first, sparse markers after the others, and equals by name; and the column of each row."""
    names = markers.data.markers
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__))
    order = by_name[np.argsort((sparse - np.round(found[by], 13))[by_name], kind="stable")]
    return {"rank": np.arange(1, len(order) + 1), **take({"marker": names, **found}, order)}, order


def batch_sentence(data: Dataset, measure: str) -> Iterator[str]:
    if data.within:
        yield (
            f"The classes are spread unevenly, so samples were compared only within each {data.stratum}. The column "
            f"{measure}_unadjusted has the naive figure."
        )


def marker_pairs(markers: Markers, top: Ints, placements: Callable[[Ints, Floats], Floats]) -> Table:
    """`placements` gives those of some values, each row in the direction of the marker in that column."""
    names, labels = markers.data.markers, markers.data.labels
    pairs = np.array(list(combinations(top.tolist(), 2)), dtype=np.intp).reshape(-1, 2)
    tables: list[Table] = [
        {name: [] for name in ("marker_a", "marker_b", "difference", "difference_low", "difference_high", "p")}
    ]
    for block in blocks(len(pairs), len(labels)):
        first, second = pairs[block].T
        absent = np.isnan(markers.ranks(first) + markers.ranks(second))
        a, b = (placements(columns, np.where(absent, np.nan, markers.ranks(columns))) for columns in (first, second))
        named: Table = {"marker_a": [names[each] for each in first], "marker_b": [names[each] for each in second]}
        found = paired_difference(
            a, b, labels, markers.subjects, markers.settings.level, wald=markers.interval_kind != "auto"
        )
        tables.append({**named, **found})
    return concatenate(tables)
