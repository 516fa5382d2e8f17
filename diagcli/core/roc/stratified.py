"""AUCs that count only the pairs within a group, such as a batch or a fold, and weights that even out the groups."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, one_hot, safe_divide
from diagcli.core.roc.ranks import rank, ranks_below


def group_sums(values: Floats | Mask, groups: Ints) -> Floats:
    """Rows x groups, from rows x samples. `groups` numbers the samples from 0, for all rows or for each."""
    rows, count = len(values), int(groups.max()) + 1
    cells = np.broadcast_to(groups + count * np.arange(rows)[:, None], values.shape)
    return np.bincount(cells.ravel(), values.ravel(), rows * count).astype(np.float64, copy=False).reshape(rows, count)


def of_group(sums: Floats, groups: Ints) -> Floats:
    """Back from `group_sums` to each sample."""
    return np.take_along_axis(sums, np.broadcast_to(groups, (len(sums), groups.shape[-1])), 1)


@dataclass(frozen=True)
class Comparisons:
    """Rows x samples: how many of the other class each sample meets, and with how many it is in order."""

    wins: Floats
    met: Floats
    case: Mask
    control: Mask

    @property
    def pairs(self) -> Floats:
        total: Floats = (self.met * self.case).sum(axis=1)
        return total

    @property
    def auc(self) -> Floats:
        return safe_divide((self.wins * self.case).sum(axis=1), self.pairs)

    @property
    def placements(self) -> Floats:
        """Scaled so that DeLong's formula applies: each class's mean is the AUC. NaN for a sample that meets no one."""
        counts = self.met > 0
        cases, controls = ((counts & member).sum(axis=1, keepdims=True) for member in (self.case, self.control))
        auc = self.auc[:, None]
        influence = safe_divide(self.wins - auc * self.met, self.pairs[:, None])
        return np.where(counts, auc + influence * np.where(self.case, cases, controls), np.nan)

    def weighted(self, weights: Floats) -> "Comparisons":
        return Comparisons(self.wins * weights, self.met * weights, self.case, self.control)


def compare_within(scores: Floats, case: Mask, control: Mask, groups: Ints | None = None) -> Comparisons:
    """Cases are taken to be higher, and a tie counts half. A NaN score ties with every other.

    `scores` is rows x samples, and the rest broadcast to it. A sample that is neither case nor control is passed over.
    """
    case, control = np.broadcast_to(case, scores.shape), np.broadcast_to(control, scores.shape)
    scored, keys = scores == scores, scores
    if groups is None:
        groups = np.zeros(scores.shape[1], dtype=np.intp)
    else:  # sorted by group, and then by score
        keys = ranks_below(scores) + groups * scores.shape[1]
    ranked = rank(keys)

    def count(member: Mask) -> tuple[Floats, Floats, Floats]:
        """In each sample's group, the members that score below it, that have a score, and in all."""
        sizes = group_sums(member & scored, groups)
        below = ranked.by_sample(np.add(*ranked.totals(np.take_along_axis(member & scored, ranked.order, 1))) / 2)
        earlier = of_group(sizes.cumsum(axis=1) - sizes, groups)
        return below - earlier, of_group(sizes, groups), of_group(group_sums(member, groups), groups)

    (controls_below, controls_scored, controls), (cases_below, cases_scored, cases) = count(control), count(case)
    met = np.where(case, controls, cases) * (case | control)
    lead = np.where(case, controls_below - controls_scored / 2, cases_scored / 2 - cases_below)
    return Comparisons(met / 2 + lead * (scored & (case | control)), met, case, control)


def batch_weights(labels: Ints, strata: Ints | None, n_classes: int) -> Floats:
    """(..., samples) weights under which every class has the same mix of batches, and keeps its size.

    A batch counts by the harmonic mean of its classes' sizes, as in Mantel and Haenszel's weights. With more than two
    classes it counts for those that it holds, if they are at least two.
    """
    if strata is None:
        return np.ones(labels.shape)
    member, batches = one_hot(labels, n_classes), one_hot(strata, int(strata.max()) + 1)
    counts = member @ batches.mT
    held = (counts > 0).sum(axis=-2, keepdims=True)
    worth = safe_divide(held, safe_divide(1, counts, 0).sum(axis=-2, keepdims=True), 0) * (held > 1) * (counts > 0)
    mix = safe_divide(worth, worth.sum(axis=-1, keepdims=True), 0)
    each = safe_divide(mix * counts.sum(axis=-1, keepdims=True), counts, 0)
    weights: Floats = ((each @ batches) * member).sum(axis=-2)
    return weights
