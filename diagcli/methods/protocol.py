"""What a method is. To write one for a plain matrix, see `plain`.

A method may fit a whole stack at once, which is much faster. Arrays then lead with two axes: `folds`, each with its own
training rows and preprocessing, and `labellings`, the true labels or permutations of them. What does not depend on the
labels (ranks, principal components) is worked out once per fold. A saved model is a stack of one by one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, one_hot
from diagcli.core.linear.pca import Pca, pca
from diagcli.core.resampling.folds import stratified_group_folds
from diagcli.core.stacked import single
from diagcli.preprocess.steps.centre import scale_factor
from diagcli.settings.preprocessing import Scale

NO_CALL = -1
TUNING_FOLDS = 5
Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class Rows:
    """Preprocessed samples, folds x samples x markers, centred on their fold's training mean."""

    centred: Floats
    sd: Floats  # folds x 1 x markers, of the training rows; 0 for a dropped marker
    guide: "Rows | None" = None
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Share label-blind work between methods and labellings."""
        if key not in self._kept:
            self._kept[key] = compute()
        value: Kept = self._kept[key]
        return value

    def forget(self) -> None:
        """Give back the memory of that work."""
        self._kept.clear()

    def scaled(self, scale: Scale) -> Floats:
        if scale == "center":
            return self.centred
        return self.once(scale, lambda: self.centred * scale_factor(self.sd, scale))

    def scaled_beside(self, scale: Scale, columns: Floats) -> Floats:
        """With further columns after the markers. `scaled` is then a view of this, and not a second copy."""
        self._kept.pop(scale, None)
        markers = self.centred.shape[-1]
        joined = np.empty((*columns.shape[:-1], markers + columns.shape[-1]))
        joined[..., markers:] = columns
        self._kept[scale] = np.multiply(self.centred, scale_factor(self.sd, scale), out=joined[..., :markers])
        return joined

    def pca(self, scale: Scale) -> Pca:
        return self.once(("pca", scale), lambda: pca(self.scaled(scale)))


@dataclass(frozen=True, eq=False)
class Training:
    rows: Rows
    markers: tuple[str, ...]
    labels: Ints  # folds x labellings x samples; every class is present in each
    n_classes: int
    true_labels: Ints  # folds x samples; they balance the tuning folds under every labelling
    subjects: Ints  # folds x samples, numbered from 0 within the fold
    seed: int
    # Folds x samples x terms, standardised. A method may fit them beside the markers, but scores by the markers alone:
    # the model's calibration stage joins the two.
    covariates: Floats

    def tuning_folds(self) -> Ints:
        """Folds x samples: the inner fold that holds each sample out, for tuning."""
        pairs = zip(self.true_labels, self.subjects, strict=True)
        return np.stack(
            [stratified_group_folds(*pair, TUNING_FOLDS, np.random.default_rng(self.seed)) for pair in pairs]
        )

    @property
    def usable(self) -> Mask:
        """Folds x labellings x markers: those that were not dropped."""
        return np.broadcast_to(self.rows.sd > 0, (*self.labels.shape[:2], self.rows.sd.shape[-1]))

    @property
    def member(self) -> Floats:
        """Folds x labellings x classes x samples, as 0 or 1."""
        return one_hot(self.labels, self.n_classes)

    @property
    def case(self) -> Floats:
        return np.where(self.labels == 1, 1.0, 0.0)


@dataclass(frozen=True)
class Calls:
    """Folds x labellings x samples, or just samples once `single` has been taken."""

    prediction: Ints  # a class, or NO_CALL
    score: Floats  # higher is more like the last class; on one scale from fit to fit
    class_scores: Floats | None = None  # with more than two classes: a further axis, higher for a likelier class
    cutoff: Floats | None = None  # folds x labellings: with two classes, the score at which the call turns; else 0
    details: dict[str, Floats] = field(default_factory=dict)  # the method's own columns
    why_not: str = ""  # the reason for a NO_CALL

    @property
    def margins(self) -> Floats:
        """(..., samples, axes): how far the score is past the cut, or each class's score past their mean."""
        if self.class_scores is not None:
            centred: Floats = self.class_scores - self.class_scores.mean(axis=-1, keepdims=True)
            return centred
        return (self.score if self.cutoff is None else self.score - self.cutoff[..., None])[..., None]

    def single(self) -> "Calls":
        return Calls(
            prediction=single(self.prediction),
            score=single(self.score),
            class_scores=None if self.class_scores is None else single(self.class_scores),
            cutoff=None if self.cutoff is None else single(self.cutoff),
            details={name: single(column) for name, column in self.details.items()},
            why_not=self.why_not,
        )


class Rule(ABC):
    """What a method learned: a frozen dataclass whose arrays are declared with `stored`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    used: Mask  # folds x labellings x markers

    @abstractmethod
    def call(self, rows: Rows, *, detailed: bool = False) -> Calls: ...

    @abstractmethod
    def influence(self) -> Floats:
        """Folds x labellings x axes x markers, positive where a higher value raises that axis of `Calls.margins`."""

    def training_calls(self, training: Rows) -> Calls:
        return self.call(training)


class Method(ABC):
    """A frozen dataclass of settings."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    name: str
    two_classes_only: ClassVar[bool] = False
    rations_markers: ClassVar[bool] = False  # whether a marker that it takes keeps another out
    calls_by_cut: ClassVar[bool] = True  # if not, it takes no operating point

    @property
    def selects_markers(self) -> bool:
        return False

    @property
    def holds_samples(self) -> bool:
        """Whether its rule keeps the training rows."""
        return False

    @abstractmethod
    def fit(self, training: Training) -> Rule: ...

    @abstractmethod
    def describe(self) -> str:
        """For the methods paragraph, after "The model was". [key] cites a reference."""
