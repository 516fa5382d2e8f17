"""ROC supervision: each threshold on the markers' AUCs gives a candidate set of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, blocks, exact_type, take_along
from diagcli.core.roc.auc import binormal_auc, rank_sum_auc
from diagcli.core.roc.ranks import ranks_below
from diagcli.methods.protocol import Rows, Training
from diagcli.preprocess.steps.centre import scale_factor
from diagcli.settings.methods import Selection
from diagcli.settings.preprocessing import Scale
from diagcli.settings.ranking import AucKind

FALLBACK_SIZES = (10, 5, 3, 2)


def marker_aucs(training: Training, kind: AucKind) -> Floats:
    """Folds x labellings x markers, each in its better direction; the mean over pairs of classes. 0 if dropped."""
    rows, member = training.rows, training.member
    pairs = list(combinations(range(training.n_classes), 2))
    if kind == "binormal":
        aucs = sum(binormal_auc(rows.centred, member[:, :, a], member[:, :, b]) for a, b in pairs)
    elif len(pairs) == 1:
        aucs = rank_sum_auc(rows.once("ranks", lambda: column_ranks(rows.centred)), member[:, :, 1], either_way=True)
    else:
        aucs = np.zeros((*member.shape[:2], rows.sd.shape[-1]))
        for fold, labelling in np.ndindex(member.shape[:2]):
            labels = training.labels[fold, labelling]
            for a, b in pairs:
                pair = (labels == a) | (labels == b)
                ranks = column_ranks(rows.centred[None, fold, pair])[0]
                aucs[fold, labelling] += rank_sum_auc(ranks, member[fold, labelling, [b]][:, pair], either_way=True)[0]
    return np.where(rows.sd > 0, np.nan_to_num(np.round(np.divide(aucs, len(pairs)), 13), nan=0.5), 0)


def column_ranks(values: Floats) -> Floats:
    folds, n, markers = values.shape
    ranks = np.empty((folds, markers, n), dtype=exact_type(n * n))
    for block in blocks(markers, folds * n):
        ranks[:, block] = ranks_below(values[:, :, block].mT)
    return ranks


@dataclass(frozen=True)
class CandidateStack:
    """Candidate sets of about one size. Several may share a fold and a set of markers, which is then listed once."""

    at: tuple[Ints, Ints, Ints]  # each candidate's fold, labelling and place among the candidates
    subset: Ints  # and its row in the two below
    folds: Ints
    columns: Ints  # subsets x the greatest size; shorter ones are padded with -1

    def values(self, rows: Rows, scale: Scale) -> Floats:
        """Subsets x samples x markers. Padding is zero, which moves no distance and no component."""
        at = self.folds[:, None], self.columns
        return (rows.centred.mT[at] * (scale_factor(rows.sd.mT[at], scale) * (self.columns >= 0)[..., None])).mT


@dataclass(frozen=True)
class CandidateSets:
    markers: int
    order: Ints  # folds x labellings x the markers that any candidate may hold, best first
    sizes: Ints  # folds x labellings x candidates, longest list first; 0 for a candidate that is skipped
    thresholds: Floats  # likewise; NaN where no threshold made the candidate

    def used(self, candidate: Ints) -> Mask:
        """Folds x labellings x markers: those on the given candidate."""
        used = np.zeros((*candidate.shape, self.markers), dtype=bool)
        np.put_along_axis(
            used, self.order, np.arange(self.order.shape[-1]) < take_along(self.sizes, candidate)[..., None], -1
        )
        return used

    def stacks(self, samples: int, cells_each: int = 0) -> Iterator[CandidateStack]:
        """Every set, in stacks that fit in memory. `cells_each` is what one needs besides its markers' values."""
        # Sets share a stack if padding them to one size costs little beside the rest of their work.
        cost = np.log2(np.maximum(self.sizes, 1) * samples + cells_each).round() * (self.sizes > 0)
        for level in sorted(set(cost.ravel().tolist()) - {0}):
            every = np.argwhere(cost == level)
            for block in blocks(len(every), int(2**level), 1 << 20):
                fold, labelling, candidate = every[block].T
                sizes = self.sizes[fold, labelling, candidate, None]
                columns = self.order[fold, labelling, : sizes.max()]
                columns = np.sort(np.where(np.arange(columns.shape[1]) < sizes, columns, -1))
                seen: dict[tuple[int, bytes], int] = {}
                keys = zip(fold.tolist(), (row.tobytes() for row in columns), strict=True)
                subset = np.array([seen.setdefault(key, len(seen)) for key in keys])
                first = np.unique(subset, return_index=True)[1]
                yield CandidateStack((fold, labelling, candidate), subset, fold[first], columns[first])


def auc_filter(training: Training, selection: Selection, failed: Mask | bool = False) -> CandidateSets:
    """`failed` (folds x labellings x 1) marks where the thresholds' sets were tried in vain."""
    usable = training.usable
    available = np.maximum(usable.sum(axis=-1, keepdims=True), 1)
    if selection.unsupervised:
        return CandidateSets(
            usable.shape[-1], np.argsort(~usable, kind="stable"), available, np.full(available.shape, np.nan)
        )
    aucs = marker_aucs(training, selection.auc)
    spare = [np.inf] * (len(FALLBACK_SIZES) - len(selection.thresholds))
    thresholds = np.array([*sorted(selection.thresholds), *spare])
    sizes = np.stack([(aucs > threshold).sum(axis=-1) for threshold in thresholds], axis=-1)
    sizes[sizes < 2] = 0
    fallback = np.minimum(np.pad(FALLBACK_SIZES, (0, len(thresholds) - len(FALLBACK_SIZES))), available)
    empty = ~sizes.any(axis=-1, keepdims=True) | failed
    sizes = np.where(empty, fallback, sizes)
    sizes[..., 1:] *= sizes[..., 1:] != sizes[..., :-1]
    return CandidateSets(usable.shape[-1], leading(aucs, int(sizes.max())), sizes, np.where(empty, np.nan, thresholds))


def leading(aucs: Floats, count: int) -> Ints:
    """The places of the `count` highest, best first, without sorting the rest."""
    markers = aucs.shape[-1]
    # Markers are in order of name, so with its place in the key the name settles equal AUCs.
    keys = ((1 - aucs) * 1e10).astype(np.int64) * markers + np.arange(markers)
    places: Ints = np.sort(np.partition(keys, count - 1)[..., :count]) % markers
    return places


def describe_selection(selection: Selection) -> str:
    if selection.unsupervised:
        return "all markers"
    thresholds, sizes = (
        ", ".join(f"{each:g}" for each in sorted(values)) for values in (selection.thresholds, FALLBACK_SIZES)
    )
    return (
        f"the markers whose {selection.auc} AUC exceeded a threshold (chosen from {thresholds} by balanced accuracy; "
        f"where none gave a model, the best {sizes} were tried)"
    )
