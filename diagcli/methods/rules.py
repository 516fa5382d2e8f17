"""Fitted rules that several methods end in."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, batched_product, one_hot, safe_divide
from diagcli.core.cluster.neighbours import best_count, votes
from diagcli.core.stacked import stored
from diagcli.methods.protocol import Calls, Rows, Rule, Training
from diagcli.settings.preprocessing import Scale

WEIGHTED_CUT = "a cut between the class means weighted by their SDs"


def predicted(values: Floats, cutoff: Floats) -> Ints:
    """From (..., axes, samples): one axis is a score to cut, and several are a score for each class."""
    return np.where(values[..., 0, :] > cutoff[..., None], 1, 0) if values.shape[-2] == 1 else values.argmax(axis=-2)


def calls_of(values: Floats, cutoff: Floats) -> Calls:
    """From folds x labellings x axes x samples."""
    prediction = predicted(values, cutoff)
    if values.shape[2] == 1:
        return Calls(prediction, values[:, :, 0], cutoff=cutoff)
    return Calls(prediction, values[:, :, -1] - values[:, :, :-1].max(axis=2), class_scores=values.mT)


def class_contrasts(rows: Floats, labels: Ints, n_classes: int) -> Floats:
    """(..., axes, columns): each class's mean row or, with two classes, their difference."""
    member = one_hot(labels, n_classes)
    means = safe_divide(member @ rows, member.sum(axis=-1, keepdims=True), 0)
    return np.diff(means, axis=-2) if n_classes == 2 else means


@dataclass(frozen=True)
class Linear(Rule):
    scale: Scale
    used: Mask = stored("markers")
    weights: Floats = stored("axes", "markers")
    offsets: Floats = stored("axes")
    cutoff: Floats = stored()

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        return calls_of(
            batched_product(self.weights, rows.scaled(self.scale).mT) + self.offsets[..., None], self.cutoff
        )

    def influence(self) -> Floats:
        return self.weights


@dataclass(frozen=True)
class Neighbours(Rule):
    scale: Scale
    scored_by: Literal["response", "votes"]
    used: Mask = stored("markers")
    weights: Floats = stored("components", "markers")
    slopes: Floats = stored("components")  # of the response on the components
    rows: Floats = stored("rows", "components")
    labels: Ints = stored("rows")
    neighbours: Ints = stored()

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        latent = batched_product(self.weights, rows.scaled(self.scale).mT).mT
        shares = np.empty(latent.shape[:3])
        for at in np.ndindex(shares.shape[:2]):
            shares[at] = votes(latent[at], self.rows[at], self.labels[at])[:, self.neighbours[at] - 1]
        score = np.matvec(latent, self.slopes) if self.scored_by == "response" else shares
        return Calls((shares > 0.5).astype(np.intp), score)

    def influence(self) -> Floats:
        return class_contrasts(self.rows, self.labels, 2) @ self.weights


def neighbours_rule(training: Training, scale: Scale, weights: Floats, slopes: Floats | None = None) -> Neighbours:
    latent, labels = batched_product(weights, training.rows.scaled(scale).mT).mT, training.labels
    counts = [best_count(latent[at], labels[at], training.subjects[at[0]]) for at in np.ndindex(labels.shape[:2])]
    return Neighbours(
        scale,
        "votes" if slopes is None else "response",
        training.usable,
        weights,
        np.zeros(weights.shape[:3]) if slopes is None else slopes,
        latent,
        labels,
        np.reshape(counts, labels.shape[:2]),
    )
