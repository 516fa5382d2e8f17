"""ROC-supervised PCA: diagnosis by the first principal component of the markers with high AUCs."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, safe_divide, take_along
from diagcli.core.cut import balanced_accuracy, weighted_cut
from diagcli.core.linear.pca import pca
from diagcli.core.linear.residual_q import residual_q
from diagcli.core.stacked import stored
from diagcli.methods.auc_filter import CandidateSets, auc_filter, describe_selection
from diagcli.methods.protocol import Calls, Method, Rows, Rule, Training
from diagcli.methods.rules import WEIGHTED_CUT
from diagcli.settings.methods import PcaRule, Selection
from diagcli.settings.preprocessing import Scale

# If two good markers happen to correlate the other way within the classes, PC1 is their contrast and misses the
# disease. A balanced accuracy under this, on the training rows, tells that.
USELESS = 0.6


@dataclass(frozen=True)
class FirstComponent(Rule):
    scale: Scale
    used: Mask = stored("markers")
    weight: Floats = stored("markers")
    score_sd: Floats = stored()
    cutoff: Floats = stored()

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        scaled = rows.scaled(self.scale)
        score = safe_divide(self.weight @ scaled.mT, self.score_sd[..., None], otherwise=0)
        details = {}
        if detailed:
            details["residual_q"] = residual_q(scaled[:, None] * self.used[:, :, None], self.weight[..., None])
        return Calls((score > self.cutoff[..., None]).astype(np.intp), score, cutoff=self.cutoff, details=details)

    def influence(self) -> Floats:
        return self.weight[:, :, None]


@dataclass(frozen=True)
class CandidateFits:
    """Every candidate set of markers, fitted: folds x labellings x candidates, and NaN where one is skipped."""

    candidates: CandidateSets
    weight: Floats
    measures: dict[str, Floats]

    @property
    def choice(self) -> Ints:
        return argmax(self.measures["balanced_accuracy"], -self.measures["q_sum"], -1.0 * self.candidates.sizes)


@dataclass(frozen=True)
class PcaDbm(Method):
    selection: Selection = Selection()
    rule: PcaRule = "weighted"
    scale: Scale = "unit"
    name: str = "pca-dbm"
    two_classes_only: ClassVar[bool] = True

    @property
    def selects_markers(self) -> bool:
        return not self.selection.unsupervised

    def describe(self) -> str:
        cut = WEIGHTED_CUT if self.rule == "weighted" else "a cut at zero"
        return f"the first principal component of {describe_selection(self.selection)}, with {cut} [pca]"

    def candidate_fits(self, training: Training) -> CandidateFits:
        fits = self.fit_sets(training, auc_filter(training, self.selection))
        best = np.fmax.reduce(fits.measures["balanced_accuracy"], axis=-1, keepdims=True)
        failed = (best < USELESS) & ~np.isnan(fits.candidates.thresholds).all(axis=-1, keepdims=True)
        if not failed.any():
            return fits
        candidates = auc_filter(training, self.selection, failed)
        again = self.fit_sets(training, replace(candidates, sizes=candidates.sizes * failed))
        fits.weight[failed[..., 0]] = again.weight[failed[..., 0]]
        measures = {name: np.where(failed, again.measures[name], each) for name, each in fits.measures.items()}
        return CandidateFits(candidates, fits.weight, measures)

    def fit_sets(self, training: Training, candidates: CandidateSets) -> CandidateFits:
        _, n, markers = training.rows.centred.shape
        weights = np.zeros((*candidates.sizes.shape, markers + 1))  # the last takes the padding
        measures: dict[str, Floats] = {}
        for stack in candidates.stacks(n):
            values, subset = stack.values(training.rows, self.scale), stack.subset
            components = pca(values)
            loading, sd = components.loadings(1), np.sqrt(components.squares[:, 0] / (n - 1))
            labels = training.labels[stack.at[:2]]
            score = safe_divide(components.scores[..., 0], sd[:, None], otherwise=0)[subset]
            sign = np.where(np.vecdot(score, labels) < 0, -1.0, 1.0)[:, None]
            score *= sign
            cutoff = weighted_cut(score, 1.0 - labels, 1.0 * labels) if self.rule == "weighted" else 0 * sd[subset]
            prediction = (score > cutoff[:, None]).astype(np.intp)
            found = {
                "accuracy": (prediction == labels).mean(axis=1),
                "balanced_accuracy": balanced_accuracy(prediction, labels, 2),
                "q_sum": residual_q(values, loading.mT).sum(axis=1)[subset],
                "variance_explained": safe_divide(components.squares[:, 0], components.squares.sum(axis=1))[subset],
                "score_sd": sd[subset],
                "cutoff": cutoff,
            }
            for name, measure in found.items():
                measures.setdefault(name, np.full(candidates.sizes.shape, np.nan))[stack.at] = measure
            weights[*(index[:, None] for index in stack.at), stack.columns[subset]] = sign * loading[subset, 0]
        return CandidateFits(candidates, weights[..., :-1], measures)

    def fit(self, training: Training) -> FirstComponent:
        fits = self.candidate_fits(training)
        choice = fits.choice
        score_sd, cutoff = (take_along(fits.measures[name], choice) for name in ("score_sd", "cutoff"))
        return FirstComponent(
            self.scale, fits.candidates.used(choice), take_along(fits.weight, choice), score_sd, cutoff
        )
