"""The table of predictions from which every measure of a model is computed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, safe_divide
from diagcli.core.roc.ranks import ranks_below
from diagcli.core.roc.stratified import batch_weights
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.methods.protocol import Calls
from diagcli.validation.auc import class_scores_of


@dataclass(frozen=True, eq=False)
class Predictions:
    """Calls on labelled rows of `data`, which has their variables. Cross-validation meets a row in each repeat."""

    data: Dataset
    rows: Ints
    split: Ints  # calls with one number came from one model
    prediction: Ints
    score: Floats
    class_scores: Floats  # rows x classes; NaN if refused
    margin: Floats  # of two classes: the score past its model's own cut, which other models' can be pooled with
    risks: Callable[[], Floats | None]  # computes `probability`, which in cross-validation takes a nested one
    pooled: bool = False  # whether the AUC compares scores across splits
    splits_count_alike: bool = True  # if not, by their pairs of samples
    training_share: float | None = None  # of the final model's subjects, if other models made these calls
    rations_markers: bool = False  # as of a Method
    has_intervals: bool = True  # False where no interval is known to hold its level
    within_batches: bool = True  # False for the naive figure

    @staticmethod
    def of_one_model(
        data: Dataset, calls: Calls, refused: Mask | bool = False, probability: Floats | None = None
    ) -> "Predictions":
        everyone = np.arange(len(data.samples))
        return Predictions(
            data=data,
            rows=everyone,
            split=np.zeros_like(everyone),
            prediction=calls.prediction,
            score=calls.score,
            class_scores=class_scores_of(calls, refused),
            margin=np.where(refused, np.nan, calls.margins[:, -1]),
            risks=lambda: probability,
        ).where(data.labels != UNLABELLED)

    def where(self, kept: Mask) -> "Predictions":
        return replace(
            self,
            rows=self.rows[kept],
            split=self.split[kept],
            prediction=self.prediction[kept],
            score=self.score[kept],
            class_scores=self.class_scores[kept],
            margin=self.margin[kept],
            risks=lambda: None if self.probability is None else self.probability[kept],
        )

    @cached_property
    def probability(self) -> Floats | None:
        """Of the positive class, with two classes."""
        return self.risks() if len(self.data.classes) == 2 else None

    @cached_property
    def labels(self) -> Ints:
        return self.data.labels[self.rows]

    @cached_property
    def subjects(self) -> Ints:
        return self.data.subject_codes[self.rows]

    @cached_property
    def visits(self) -> Ints:
        """How often each call's row was tested."""
        return np.bincount(self.rows)[self.rows]

    @cached_property
    def strata(self) -> Ints | None:
        return self.data.strata[self.rows] if self.within_batches and self.data.strata is not None else None

    @cached_property
    def weights(self) -> Floats:
        """Under these, every class has the same mix of batches."""
        return batch_weights(self.labels, self.strata, len(self.data.classes))

    @cached_property
    def training_noise(self) -> float:
        """The share of the scores' variance within a class that is owed to which subjects trained the model.

        Models that score one sample differ in only the subjects that each leaves out, so they show just that part of
        it. Without repeats there is nothing to go by, and all of it may be.
        """
        if self.training_share is None:
            return 0
        repeated = len(self.rows) - len(np.unique(self.rows))
        if not repeated:
            return 1
        ranks = ranks_below(np.nan_to_num(self.margin))
        in_class, in_sample = (
            ranks - safe_divide(np.bincount(by, ranks), np.bincount(by))[by] for by in (self.labels, self.rows)
        )
        unsteady = safe_divide(in_sample @ in_sample / repeated, in_class @ in_class / len(ranks), 0)
        return min(float(unsteady) / (1 - self.training_share), 1)

    @cached_property
    def rate_counts(self) -> Floats:
        """The subjects of each class that a rate is worth. Training noise counts again here as in the AUC, but
        averaging a sample's calls over the repeats takes about half as much out.
        """
        return (
            self.effective_counts / (1 + self.training_noise / 2)
            if self.has_intervals
            else self.effective_counts * np.nan
        )

    @cached_property
    def effective_counts(self) -> Floats:
        """For each class, how many equally weighted subjects would be as informative (Kish 1965)."""
        counts = []
        for label in range(len(self.data.classes)):
            own = self.labels == label
            weights = np.bincount(self.subjects[own], (self.weights / self.visits)[own])
            counts.append(weights.sum() ** 2 / (weights @ weights) if weights.any() else 0)
        return np.array(counts, dtype=np.float64).round(9)
