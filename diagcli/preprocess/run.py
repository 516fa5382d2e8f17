"""An analytical run: which QCs belong to each batch of samples, and where each was injected."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Finding, warning

FEWEST_FOR_DRIFT = 4
FAR_GAPS = 2  # a sample is far outside its batch's QCs if it is this many of their mean gaps away
HOW_QCS_ARE_KNOWN = "QC rows are known by a class, a `type` column or a name such as QC, PBQC or pool"


class Batch(NamedTuple):
    name: str  # as a message has it
    samples: Ints  # rows of the Dataset
    qcs: Ints  # rows of its QCs, in run order if that is followed
    blanks: Ints
    order: Floats | None  # of the QCs; None if only their level is used


def batch_column(data: Dataset) -> str | None:
    """Of several groupings, the one that the QCs are in: a pool is run on a plate, and is from no hospital."""
    names = data.roles.like_batch or tuple(filter(None, [data.roles.batch]))
    if (qcs := data.qcs) is None:
        return data.roles.batch
    return min(
        names, key=lambda name: ("" in qcs.variables[name].texts, "batch" not in name.casefold(), name), default=None
    )


def texts_of(data: Dataset | None, column: str | None) -> NDArray[np.object_]:
    if data is None or column is None:
        return np.full(len(data.samples) if data else 0, "", dtype=object)
    return data.variables[column].texts


@dataclass(frozen=True, eq=False)
class Run:
    data: Dataset
    batch: str | None
    order: str | None  # None to go by levels alone

    @property
    def qcs(self) -> Dataset:
        assert self.data.qcs is not None
        return self.data.qcs

    def places(self, part: Dataset) -> Floats:
        """The run order of the samples, the QCs or the blanks; NaN where it is unknown."""
        numbers = part.variables[self.order].numbers if self.order else None
        return np.full(len(part.samples), np.nan) if numbers is None else numbers

    def batches(self) -> list[Batch]:
        """Those that hold samples."""
        data, places = self.data, self.places(self.qcs)
        own, of_qcs, of_blanks = (texts_of(part, self.batch) for part in (data, data.qcs, data.blanks))
        in_order = np.lexsort((np.array(self.qcs.samples), places))
        found = []
        for level in data.variables[self.batch].levels if self.batch else [""]:
            qcs = in_order[of_qcs[in_order] == level]
            followed = len(qcs) >= FEWEST_FOR_DRIFT and bool((np.diff(places[qcs]) > 0).all())
            name = f"{self.batch} {level}" if self.batch else "the run"
            samples, blanks = np.flatnonzero(own == level), np.flatnonzero(of_blanks == level)
            found.append(Batch(name, samples, qcs, blanks, places[qcs] if followed else None))
        return found

    def check(self) -> None:
        """Refuse a run that cannot be corrected."""
        data = self.data
        if data.qcs is None:
            raise DiagError(f"has no QC rows, and --correct needs each batch's own; {HOW_QCS_ARE_KNOWN}")
        for part in (data, data.qcs) if self.batch else ():
            if lacking := names_of(part, np.flatnonzero(texts_of(part, self.batch) == "")):
                raise DiagError(
                    f"{self.batch} is empty for {lacking}, and --correct needs it; fill it in, or name the analytical "
                    "batch with --batch-column"
                )
        batches = self.batches()
        if bare := [batch.name for batch in batches if not len(batch.qcs)]:
            raise DiagError(
                f"there is no QC in {listing(bare, 5)}, so --correct has nothing to go by; add its QC rows, or leave "
                "it out with --where"
            )
        for batch in batches if self.order else ():
            self.check_order(batch)

    def check_order(self, batch: Batch) -> None:
        names = [self.data.samples[row] for row in batch.samples] + [self.qcs.samples[row] for row in batch.qcs]
        places = np.concatenate([self.places(self.data)[batch.samples], self.places(self.qcs)[batch.qcs]])
        if unknown := [name for name, place in zip(names, places, strict=True) if np.isnan(place)]:
            raise DiagError(
                f"{self.order} has no number for {listing(unknown, 3)}, and --correct drift needs it; fill it in, or "
                "use --correct batch"
            )
        first: dict[float, str] = {}
        for name, place in zip(names, places.tolist(), strict=True):
            if first.setdefault(place, name) != name:
                raise DiagError(
                    f"{first[place]} and {name} both have {self.order} {place:g} in {batch.name}; correct that or, if "
                    "the count starts again in each batch, name the batches with --batch-column"
                )

    def findings(self) -> Iterator[Finding]:
        batches, places = self.batches(), self.places(self.data)
        if self.order and (few := [f"{each.name} ({len(each.qcs)})" for each in batches if each.order is None]):
            yield warning(
                f"it takes {FEWEST_FOR_DRIFT} QCs to follow drift, so only the level was corrected in {listing(few, 5)}"
            )
        if lone := [each.name for each in batches if len(each.qcs) == 1]:
            yield warning(f"the level of {listing(lone, 5)} rests on one QC, whose error every sample there takes on")
        far = np.zeros(len(places), dtype=bool)
        for batch in batches:
            if batch.order is not None:
                own, reach = places[batch.samples], FAR_GAPS * np.diff(batch.order).mean()
                far[batch.samples] = (own < batch.order[0] - reach) | (own > batch.order[-1] + reach)
        if far.any():
            yield warning(
                f"the drift is unknown for {counted(int(far.sum()), 'sample')} run long before the first QC or after "
                f"the last ({names_of(self.data, np.flatnonzero(far))}); the curve was held level there"
            )


def names_of(data: Dataset, rows: Ints) -> str:
    return listing((data.samples[row] for row in rows.tolist()), 3)
