"""`blend`: the mean of three ridge fits that differ in which markers they expect to matter."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, blocks, safe_divide
from diagcli.core.cut import weighted_cut
from diagcli.core.linear.discriminant import nearest_mean
from diagcli.methods.protocol import Method, Training
from diagcli.methods.rules import Linear
from diagcli.settings.preprocessing import Scale

STRETCHED_CELLS = 1 << 19


class WeightedRidge:
    """Ridge regression on one centred table, with any prior variance for each marker's coefficient.

    The priors are scaled so that the markers are expected to explain as much as they leave unexplained. That is a
    penalty of 1 whatever the number of markers, so there is nothing to tune.
    """

    def __init__(self, values: Floats) -> None:
        self.values, self.variances = values, np.einsum("ij,ij->j", values, values) / len(values)
        self.wide = values.shape[1] > values.shape[0]
        self.gram = np.empty(0) if self.wide else values.T @ values

    def system(self, importance: Floats) -> tuple[Floats, Floats]:
        """The prior SDs, and the matrix to invert: over samples if the table is wide, and else over markers."""
        sds = np.sqrt(safe_divide(importance, importance @ self.variances, 0))
        if self.wide:
            matrix = np.zeros((len(self.values), len(self.values)))
            for block in blocks(len(sds), len(self.values), STRETCHED_CELLS):
                stretched = self.values[:, block] * sds[block]
                matrix += stretched @ stretched.T
        else:
            matrix = self.gram * sds * sds[:, None]
        return sds, matrix + np.eye(len(matrix))

    def fit(self, importance: Floats, responses: Floats) -> Floats:
        """Responses x markers, from responses x samples."""
        sds, matrix = self.system(importance)
        if self.wide:
            on_stretched = np.linalg.solve(matrix, responses.T).T @ self.values * sds
        else:
            on_stretched = np.linalg.solve(matrix, (responses @ self.values * sds).T).T
        weights: Floats = on_stretched * sds
        return weights

    def leverages(self) -> Floats:
        """Of the plain fit: how much each sample's own response counts in its fitted value."""
        sds, matrix = self.system(np.ones(len(self.variances)))
        inverse = np.linalg.inv(matrix)
        own: Floats = (
            1 - np.diag(inverse) if self.wide else np.vecdot(self.values @ (inverse * sds * sds[:, None]), self.values)
        )
        return own


def without_covariates(values: Floats, covariates: Floats) -> Floats:
    """Fitting to what the covariates leave of samples x columns is fitting them too, unpenalised."""
    return values - covariates @ np.linalg.lstsq(covariates, values, rcond=1e-9)[0] if covariates.shape[1] else values


@dataclass(frozen=True)
class Blend(Method):
    name: str = "blend"
    scale: Scale = "unit"

    def describe(self) -> str:
        return (
            "the mean of three ridge regressions on the class: a plain one, one whose penalties followed each marker's "
            "correlation with the class, and one whose penalties followed the plain fit's coefficients"
        )

    def fit(self, training: Training) -> Linear:
        scaled, member = training.rows.scaled(self.scale), training.member
        indicators = member[:, :, 1:]  # the first class is what the others are not
        weights = np.empty((*indicators.shape[:3], scaled.shape[-1]))
        held_out = np.empty(indicators.shape)
        for fold, (values, covariates) in enumerate(zip(scaled, training.covariates, strict=True)):
            ridge = WeightedRidge(without_covariates(values, covariates))
            leverages = ridge.leverages()
            for labelling, own in enumerate(indicators[fold]):
                responses = without_covariates((own - own.mean(axis=1, keepdims=True)).T, covariates).T
                weights[fold, labelling], held_out[fold, labelling] = blended(ridge, responses, leverages)
        if training.n_classes > 2:
            slopes, offsets = nearest_mean(held_out, member, priors=False)
            return Linear(self.scale, training.usable, slopes @ weights, offsets, np.zeros(member.shape[:2]))
        cutoff = weighted_cut(held_out[:, :, 0], member[:, :, 0], member[:, :, 1])
        return Linear(self.scale, training.usable, weights, np.zeros((*cutoff.shape, 1)), cutoff)


def over_classes(by_response: Floats) -> Floats:
    """Each marker's sum of squares, counting the first class, whose coefficients are minus the sum of the others'."""
    total: Floats = np.square(by_response).sum(axis=0) + np.square(by_response.sum(axis=0))
    return total


def blended(ridge: WeightedRidge, responses: Floats, leverages: Floats) -> tuple[Floats, Floats]:
    """The weights; and the training samples' scores, less the pull of their own labels on the plain fit.

    A cut between scores that still had that pull would lie too far from the larger class.
    """
    plain = ridge.fit(np.ones(len(ridge.variances)), responses)
    univariate = ridge.fit(over_classes(safe_divide(responses @ ridge.values, ridge.variances, 0)), responses)
    sparse = ridge.fit(over_classes(plain), responses)
    weights = (plain + univariate + sparse) / 3
    pull = (responses - plain @ ridge.values.T) * leverages / (1 - leverages)
    return weights, weights @ ridge.values.T - pull
