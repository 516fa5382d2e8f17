"""Between-group analysis, and Fisher's discriminant on PLS or PCA components."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagcli.core.arrays import Floats, Ints, argmax, batched_product, blocks, safe_divide, take_along
from diagcli.core.cut import mean_and_squares, weighted_cut
from diagcli.core.linear.discriminant import lda_cut, nearest_mean
from diagcli.core.linear.pca import descending_eigen
from diagcli.core.linear.pls import pls
from diagcli.core.linear.scatter import Scatter, rows_of_groups
from diagcli.methods.protocol import Method, Rows, Training
from diagcli.methods.rules import WEIGHTED_CUT, Linear, predicted
from diagcli.settings.methods import DiscriminantRule
from diagcli.settings.preprocessing import Scale

MOST_COMPONENTS = 15


@dataclass(frozen=True)
class Path:
    """A linear rule for each of folds x hold-outs x labellings x counts of components, on the principal components."""

    weights: Floats
    offsets: Floats
    cutoff: Floats

    def predict(self, scores: Floats) -> Ints:
        """For folds x hold-outs x samples x components."""
        return predicted(batched_product(self.weights, scores.mT) + self.offsets[..., None], self.cutoff)


@dataclass(frozen=True)
class Discriminant(Method):
    name: Literal["bga", "pls-da", "pca-da"]
    rule: DiscriminantRule = "weighted"
    max_components: int = MOST_COMPONENTS
    scale: Scale = "unit"

    def describe(self) -> str:
        reduction = {"pls-da": "PLS components", "pca-da": "principal components of unit-scaled markers"}
        model = "between-group analysis"
        if self.name in reduction:
            model = (
                f"discriminant analysis on up to {self.max_components} {reduction[self.name]}, their number chosen by "
                "inner cross-validation"
            )
        lda = "calls by linear discriminant analysis with the training proportions as priors"
        return (
            f"{model}, with {lda if self.rule == 'lda' else WEIGHTED_CUT + ' (of several classes, the nearest mean)'} "
            "[bga]"
        )

    @property
    def scaling(self) -> Scale:
        return "unit" if self.name == "pca-da" else self.scale  # the paper's PCA is always normed

    def most(self, samples: int, markers: int, n_classes: int) -> int:
        """Past samples - classes components, no variance is left within the classes."""
        return 1 if self.name == "bga" else max(1, min(self.max_components, markers, samples - n_classes))

    def directions(self, scatter: Scatter, sums: Floats, contrasts: Floats, count: int) -> Floats:
        """(..., counts, contrasts, components): each contrast of class means, divided by the total scatter of the
        components so far. Their scores are orthogonal, so that is a running sum; and it spans Fisher's axes.
        """
        if self.name == "bga":
            return contrasts[..., None, :, :]
        if self.name == "pls-da":
            fit = pls(scatter, sums[..., 1:, :] if sums.shape[-2] == 2 else sums, count)
            axes, squares = fit.rotations, fit.squares
        else:
            whole = scatter.pca.squares[:, None], np.eye(sums.shape[-1])[None, None]
            squares, vectors = descending_eigen(scatter.matrix()) if scatter.held.size else whole
            axes, squares = vectors[..., :count].mT[:, :, None], squares[:, :, None, :count]
        slopes = axes @ contrasts.mT * safe_divide(1, squares, 0)[..., None]
        so_far = np.tri(slopes.shape[-2])[:, None] * slopes.mT[..., None, :, :]
        running: Floats = so_far.reshape(*slopes.shape[:-2], -1, slopes.shape[-2]) @ axes
        return running.reshape(*slopes.shape, -1)

    def path(self, training: Training, scatter: Scatter) -> Path:
        k, scores = training.n_classes, scatter.pca.scores
        member = training.member[:, None] * scatter.kept[:, :, None, None]
        sizes = member.sum(axis=-1, keepdims=True)
        sums = batched_product(member, scores) - sizes * scatter.mean[:, :, None]
        means = safe_divide(sums, sizes, 0)
        if self.name == "bga" and k > 2 and self.rule == "weighted":  # BGA's axes keep the data's own metric
            return Path(
                means[..., None, :, :], -np.vecdot(means, means)[..., None, :] / 2, np.zeros((*means.shape[:3], 1))
            )
        count = self.most(member.shape[-1], training.rows.sd.shape[-1], k)
        directions = self.directions(scatter, sums, means[..., 1:, :] - means[..., :1, :], count)
        coordinates, member = batched_product(directions, scores.mT), member[..., None, :, :]
        coordinates -= batched_product(directions, scatter.mean.mT)
        if k > 2:
            slopes, offsets = nearest_mean(coordinates, member, priors=self.rule == "lda")
            return Path(slopes @ directions, offsets, np.zeros(offsets.shape[:-1]))
        score = coordinates[..., 0, :]
        cutoff = (weighted_cut if self.rule == "weighted" else lda_cut)(score, member[..., 0, :], member[..., 1, :])
        n, _, squares = mean_and_squares(score, member.sum(axis=-2))
        per_sd = np.sqrt(safe_divide(n - 1, squares, 0))
        return Path(directions * per_sd[..., None, None], np.zeros((*cutoff.shape, 1)), cutoff * per_sd)

    def by_count(self, training: Training, rows: Rows) -> Ints:
        """Folds x labellings x counts x samples: the calls on `rows` with every count of components."""
        pca = training.rows.pca(self.scaling)
        return self.path(training, Scatter.of(pca)).predict(pca.project(rows.scaled(self.scaling))[:, None])[:, 0]

    def tuned_count(self, training: Training) -> Ints:
        """The place of the count that calls most samples right in the inner folds."""
        if self.name == "bga":
            return np.zeros(training.labels.shape[:2], dtype=np.intp)
        pca, held, right = training.rows.pca(self.scaling), rows_of_groups(training.tuning_folds()), []
        for block in blocks(held.shape[1], training.labels.size * self.max_components, 1 << 18):
            scatter = Scatter.of(pca, held[:, block])
            truth = scatter.of_held(training.labels + 1.0) - 1
            right.append(
                (self.path(training, scatter).predict(scatter.held_scores) == truth[..., None, :]).sum(axis=-1)
            )
        return argmax(np.hstack(right).sum(axis=1, dtype=np.float64))

    def fit(self, training: Training) -> Linear:
        pca, place = training.rows.pca(self.scaling), self.tuned_count(training)
        path = self.path(training, Scatter.of(pca))
        weights, offsets, cutoff = (take_along(each[:, 0], place) for each in (path.weights, path.offsets, path.cutoff))
        return Linear(self.scaling, training.usable, pca.to_markers(weights), offsets, cutoff)
