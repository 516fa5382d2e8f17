"""The cross-product X'X of a training set, and of that set with some rows held out, without ever forming it.

On principal component scores X'X is diagonal, and holding rows out (and centring the rest again) subtracts a few outer
products. PLS and OSC need only its product with a vector, so every inner fold costs a thin matrix product.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, safe_divide
from diagcli.core.linear.pca import Pca

# v -> X'X v, for (folds, hold-outs, labellings, components) vectors.
Cross = Callable[[Floats], Floats]


def rows_of_groups(groups: Ints) -> Ints:
    """From a group number for each (folds, samples): folds x groups x the rows in each, padded with -1."""
    order = np.argsort(groups, axis=1, kind="stable")
    ordered = np.take_along_axis(groups, order, 1)
    place = np.arange(groups.shape[1])
    within = place - np.maximum.accumulate(place * (np.diff(ordered, axis=1, prepend=-1) > 0), axis=1)
    rows = np.full((len(groups), int(groups.max()) + 1, int(within.max()) + 1), -1)
    rows[np.arange(len(groups))[:, None], ordered, within] = order
    return rows


@dataclass(frozen=True)
class Scatter:
    """Arrays lead with folds x hold-outs."""

    pca: Pca
    held: Ints  # the rows that are held out, padded with -1
    removed: Floats  # their scores, then the mean of the rest times the root of their number
    size: Floats  # how many rows are left

    @staticmethod
    def of(pca: Pca, held: Ints | None = None) -> "Scatter":
        folds, n, _ = pca.scores.shape
        held = np.empty((folds, 1, 0), dtype=np.intp) if held is None else held
        rows = pca.scores[np.arange(folds)[:, None, None], held] * (held >= 0)[..., None]
        size = np.maximum(n - (held >= 0).sum(axis=-1, dtype=np.float64), 1)  # a lone subject leaves no one
        shift = -rows.sum(axis=-2, keepdims=True) / np.sqrt(size)[..., None, None]
        return Scatter(pca, held, np.concatenate([rows, shift], axis=-2), size)

    @property
    def mean(self) -> Floats:
        return self.removed[..., -1:, :] / np.sqrt(self.size)[..., None, None]

    @property
    def held_scores(self) -> Floats:
        """Centred on the rows that are left."""
        return self.removed[..., :-1, :] - self.mean

    @property
    def kept(self) -> Floats:
        """Folds x hold-outs x samples, as 0 or 1."""
        kept = np.ones((*self.held.shape[:2], self.pca.scores.shape[1] + 1))
        np.put_along_axis(kept, self.held, 0, -1)
        return kept[..., :-1]

    def __call__(self, vectors: Floats) -> Floats:
        image = vectors * self.pca.squares[:, None, None]
        image -= vectors @ self.removed.mT @ self.removed
        return image

    def matrix(self) -> Floats:
        return self.pca.squares[:, None, None] * np.eye(self.removed.shape[-1]) - self.removed.mT @ self.removed

    def of_held(self, values: Floats) -> Floats:
        """From (folds, rows, samples) values: folds x hold-outs x rows x held-out samples, 0 for padding."""
        return values.mT[np.arange(len(values))[:, None, None], self.held].mT * (self.held >= 0)[:, :, None]

    def moments(self, responses: Floats) -> tuple[Floats, Floats, Floats]:
        """For (folds, rows, samples) responses, over the samples that are left: the mean, X'y and y'y, all centred."""
        held = self.of_held(responses)
        total = responses.sum(axis=-1)[:, None] - held.sum(axis=-1)
        mean = safe_divide(total, self.size[..., None])
        product = (
            (responses @ self.pca.scores)[:, None] - held @ self.removed[..., :-1, :] - total[..., None] * self.mean
        )
        return mean, product, np.vecdot(responses, responses)[:, None] - np.vecdot(held, held) - total * mean
