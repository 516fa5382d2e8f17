"""Methods that are written for one plain matrix, and the loop that lets them take a stack."""

from abc import abstractmethod
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints, Mask, blocks
from diagcli.core.cut import weighted_cut
from diagcli.core.stacked import stored
from diagcli.methods.protocol import Calls, Method, Rows, Rule, Training
from diagcli.methods.registry import method_named
from diagcli.methods.rules import calls_of
from diagcli.settings.preprocessing import Scale

Numbers = dict[str, Floats]


class PlainMethod(Method):
    """`values` is samples x markers, centred and scaled, with no gap and no constant marker."""

    scale: Scale

    @abstractmethod
    def learn(self, values: Floats, labels: Ints) -> Numbers:
        """Named arrays, which go into the model file."""

    @abstractmethod
    def score(self, learned: Numbers, values: Floats) -> Floats:
        """With two classes, a score for each sample that is high in cases. With more, samples x classes."""

    def fit(self, training: Training) -> "PlainRule":
        scaled, usable = training.rows.scaled(self.scale), training.usable
        learned, cutoff = np.empty(usable.shape[:2], dtype=object), np.zeros(usable.shape[:2])
        for fit in np.ndindex(learned.shape):
            values, labels = scaled[fit[0]][:, usable[fit]], training.labels[fit]
            learned[fit] = numbers = self.learn(values, labels)
            if training.n_classes == 2:
                cutoff[fit] = weighted_cut(self.score(numbers, values), 1.0 - labels, 1.0 * labels)
        return PlainRule(asdict(self), usable, learned, cutoff)


@dataclass(frozen=True)
class PlainRule(Rule):
    settings: dict[str, Any]  # of the method, with its name
    used: Mask = stored("markers")
    learned: NDArray[np.object_] = stored()
    cutoff: Floats = stored()

    @property
    def method(self) -> PlainMethod:
        method = method_named(**self.settings)
        assert isinstance(method, PlainMethod)
        return method

    def axes(self, fit: tuple[int, ...], values: Floats) -> Floats:
        return np.reshape(self.method.score(self.learned[fit], values), (len(values), -1)).T

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        scaled = rows.scaled(self.method.scale)
        scores = [self.axes(fit, scaled[fit[0]][:, self.used[fit]]) for fit in np.ndindex(self.cutoff.shape)]
        return calls_of(np.reshape(scores, (*self.cutoff.shape, *scores[0].shape)), self.cutoff)

    def influence(self) -> Floats:
        """By moving each marker in turn from the training mean."""
        slopes = []
        for fit in np.ndindex(self.cutoff.shape):
            columns = np.flatnonzero(self.used[fit])
            count = len(columns)
            at_mean = self.axes(fit, np.zeros((1, count)))
            slopes.append(np.zeros((len(at_mean), self.used.shape[-1])))
            for block in blocks(count, count, 1 << 20):
                slopes[-1][:, columns[block]] = (
                    self.axes(fit, np.eye(block.stop - block.start, count, block.start)) - at_mean
                )
        return np.reshape(slopes, (*self.cutoff.shape, *slopes[0].shape))
