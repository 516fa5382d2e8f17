"""OSC-PLS of one platform, whose response is the label or a score of a second platform, the guide."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diagcli.core.arrays import Floats, Ints, argmax, blocks, safe_divide
from diagcli.core.cut import weighted_cut
from diagcli.core.linear.osc import OscPls, osc_pls
from diagcli.core.linear.pca import Pca
from diagcli.core.linear.scatter import Scatter, rows_of_groups
from diagcli.core.roc.auc import rank_sum_auc
from diagcli.core.roc.ranks import ranks_below
from diagcli.errors import counted
from diagcli.methods.protocol import Method, Training
from diagcli.methods.rules import WEIGHTED_CUT, Linear, Neighbours, neighbours_rule
from diagcli.settings.methods import OscRule, Response
from diagcli.settings.preprocessing import Scale

MOST_COMPONENTS = 10
GUIDING_AUC = 0.75
# Past this many subjects, PRESS leaves out this many groups of them, which changes it by next to nothing.
MOST_HOLD_OUTS = 1000
# In one vector for each of the fits in hand. A fit keeps a few dozen, and fewer fits would not repay a call to NumPy.
VECTOR_CELLS = 40_000
RESPONSES = ("pc1", "pc2", "lv1", "label")


def standardised(response: Floats, case: Floats) -> Floats:
    """With mean 0 and SD 1, and higher in the positive class."""
    centred = response - response.mean(axis=-1, keepdims=True)
    sign = np.where(np.vecdot(centred, case) < 0, -1, 1)[..., None]
    return safe_divide(sign * centred, centred.std(axis=-1, ddof=1, keepdims=True), 0)


def fit_on(scatter: Scatter, response: Floats, osc: int, count: int) -> tuple[OscPls, Floats]:
    """Folds x hold-outs x labellings of fits, and the mean response of each."""
    mean, product, square = scatter.moments(response)
    return osc_pls(scatter, product, square, scatter.pca.squares[:, None, None], osc, count), mean


def first_score(pca: Pca, response: Floats, osc: int) -> Floats:
    fit = fit_on(Scatter.of(pca), response, osc, 1)[0]
    return fit.on_raw(fit.pls.rotations)[:, 0, :, 0] @ pca.scores.mT


@dataclass(frozen=True)
class Fit:
    """Folds x labellings. Directions are on the principal components of the main platform."""

    response: Floats
    source: Ints  # its place in RESPONSES
    model: OscPls  # with a hold-out axis of length one
    count: Ints

    @property
    def rotations(self) -> Floats:
        return self.model.on_raw(self.model.pls.rotations)[:, 0]

    @property
    def weights(self) -> Floats:
        return self.model.pls.weights[:, 0]

    @property
    def explained(self) -> Floats:
        """How much of the response's sum of squares each component accounts for."""
        return self.slopes**2 * self.model.pls.squares[:, 0]

    @property
    def slopes(self) -> Floats:
        """Zero past the chosen count."""
        slopes = self.model.pls.slopes[:, 0, :, :, 0]
        return np.where(np.arange(slopes.shape[-1]) < self.count[..., None], slopes, 0)


@dataclass(frozen=True)
class DirectedPls(Method):
    name: str = "osc-pls"
    response: Response = "auto"
    osc: int = 1
    components: int | None = None  # the count with the lowest PRESS
    rule: OscRule = "weighted"
    scale: Scale = "unit"
    guide_scale: Scale = "center"
    two_classes_only: ClassVar[bool] = True

    @property
    def holds_samples(self) -> bool:
        return self.rule == "knn"

    def describe(self) -> str:
        count = counted(self.components, "component") if self.components else "a leave-one-out choice of components"
        return (
            f"PLS with {count} after removing {counted(self.osc, 'component')} by orthogonal signal correction, with "
            f"{'calls by nearest neighbours' if self.rule == 'knn' else WEIGHTED_CUT} [osc]"
        )

    def responses(self, training: Training) -> tuple[Floats, Ints]:
        case, guide = training.case, training.rows.guide
        label = standardised(case, case)
        if guide is None or self.response == "label":
            return label, np.full(case.shape[:2], RESPONSES.index("label"))
        components = guide.pca(self.guide_scale)
        scores = np.pad(components.scores[..., :2], ((0, 0), (0, 0), (0, 1)))[..., :2].mT
        if self.response == "auto":
            aucs = rank_sum_auc(ranks_below(scores), case, either_way=True)
            source = np.where(aucs.max(axis=-1) >= GUIDING_AUC, argmax(aucs), RESPONSES.index("lv1"))
        else:
            source = np.full(case.shape[:2], RESPONSES.index(self.response))
        response = np.take_along_axis(scores, np.minimum(source, 1)[..., None], 1)
        if (latent := source == RESPONSES.index("lv1")).any():
            response = np.where(latent[..., None], first_score(components, label, self.osc), response)
        return standardised(response, case), source

    def most(self, training: Training) -> int:
        n, markers = training.rows.centred.shape[1:]
        return self.components or max(1, min(MOST_COMPONENTS, min(n - 2, markers) - self.osc))

    def press(self, training: Training, response: Floats) -> Floats:
        """Folds x labellings x counts: each subject is left out in turn, and OSC and PLS are fitted without it."""
        pca, held = training.rows.pca(self.scale), rows_of_groups(training.subjects % MOST_HOLD_OUTS)
        count = self.most(training)
        press = np.zeros((*response.shape[:2], count))
        folds, labellings, _ = response.shape
        size = pca.squares.shape[-1]
        for some in blocks(labellings, folds * size, VECTOR_CELLS):
            own = response[:, some]
            vectors = own.shape[1] + held.shape[2] // 4  # the rows that are held out take room too
            for block in blocks(held.shape[1], folds * vectors * size, VECTOR_CELLS):
                scatter = Scatter.of(pca, held[:, block])
                fit, mean = fit_on(scatter, own, self.osc, count)
                fitted = fit.fitted(scatter.held_scores[:, :, None]) + mean[..., None, None]
                errors = (fitted - scatter.of_held(own)[..., None, :]) * (scatter.held >= 0)[:, :, None, None]
                press[:, some] += np.square(errors).sum(axis=(1, 4))
        return press

    def latent(self, training: Training) -> Fit:
        response, source = self.responses(training)
        count = (
            np.full(source.shape, self.components) if self.components else argmax(-self.press(training, response)) + 1
        )
        model = fit_on(Scatter.of(training.rows.pca(self.scale)), response, self.osc, max(self.most(training), 2))[0]
        return Fit(response, source, model, count)

    def fit(self, training: Training) -> Linear | Neighbours:
        fit, pca = self.latent(training), training.rows.pca(self.scale)
        if self.rule == "knn":
            count = int(fit.count.max())
            rotations = fit.rotations[:, :, :count] * (np.arange(count) < fit.count[..., None])[..., None]
            return neighbours_rule(training, self.scale, pca.to_markers(rotations), fit.slopes[..., :count])
        direction = np.vecmat(fit.slopes, fit.rotations)
        cutoff = weighted_cut(direction @ pca.scores.mT, 1 - training.case, training.case)
        return Linear(
            self.scale, training.usable, pca.to_markers(direction)[:, :, None], np.zeros((*cutoff.shape, 1)), cutoff
        )
