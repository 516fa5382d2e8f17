"""The other rows of the directed-PLS paper's Table 1: PCA with nearest neighbours, and models of the guide platform."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from diagcli.core.arrays import Floats, Mask, safe_divide
from diagcli.methods.protocol import Calls, Method, Rows, Rule, Training
from diagcli.methods.rules import Neighbours, neighbours_rule
from diagcli.preprocess.steps.centre import scale_factor
from diagcli.settings.preprocessing import Scale

VARIANCE_KEPT = 0.8


@dataclass(frozen=True)
class PcaKnn(Method):
    name: str = "pca-knn"
    scale: Scale = "unit"
    two_classes_only: ClassVar[bool] = True

    @property
    def holds_samples(self) -> bool:
        return True

    def describe(self) -> str:
        return f"nearest neighbours on the principal components that hold {VARIANCE_KEPT:.0%} of the variance [osc]"

    def fit(self, training: Training) -> Neighbours:
        pca = training.rows.pca(self.scale)
        needed = pca.squares.cumsum(axis=-1) - pca.squares < VARIANCE_KEPT * pca.squares.sum(axis=-1, keepdims=True)
        count = max(1, int(needed.sum(axis=-1).max()))
        weights = pca.loadings(count) * needed[:, :count, None]
        return neighbours_rule(
            training, self.scale, np.broadcast_to(weights[:, None], (*training.labels.shape[:2], *weights.shape[1:]))
        )


@dataclass(frozen=True)
class OnPlatform(Method):
    """A method that sees the guide alone, or both platforms with equal total variance. It cannot be saved."""

    name: str
    method: Method
    platform: Literal["guide", "both"]
    scales: tuple[Scale, Scale]  # of the main platform and the guide
    two_classes_only: ClassVar[bool] = True

    def describe(self) -> str:
        return f"{self.method.describe()}, on {'the guide' if self.platform == 'guide' else 'both platforms'}"

    def view(self, rows: Rows) -> Rows:
        assert rows.guide is not None
        if self.platform == "guide":
            return rows.guide
        parts = []
        for block, scale in zip((rows, rows.guide), self.scales, strict=True):
            sd = block.sd * scale_factor(block.sd, scale)
            weight = safe_divide(1, np.linalg.norm(sd, axis=-1, keepdims=True), 0)
            parts.append((block.scaled(scale) * weight, sd * weight))
        centred, sd = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        return Rows(centred, sd)

    def fit(self, training: Training) -> "Viewed":
        rows = training.rows.once((self.platform, self.scales), lambda: self.view(training.rows))
        return Viewed(self, self.method.fit(replace(training, rows=rows)), training.usable & (self.platform == "both"))


@dataclass(frozen=True)
class Viewed(Rule):
    method: OnPlatform
    rule: Rule
    used: Mask  # of the main platform

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        return self.rule.call(self.method.view(rows))

    def influence(self) -> Floats:
        markers = self.used.shape[-1]
        return self.rule.influence()[..., :markers] if self.method.platform == "both" else 0.0 * self.used[:, :, None]
