"""The calibration stage: from a rule's margins, and any covariates, to the likelihood of each class."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, mean_of_defined, one_hot, safe_divide
from diagcli.core.linear.logistic import as_axes, balanced, logistic, with_intercept
from diagcli.core.stacked import stored

PENALTY = 0.01  # on standardised terms; only to keep the fit finite
# A score that did no good on held-out samples keeps this slope, so that it still orders the samples.
TOKEN_SLOPE = 1e-4


@dataclass(frozen=True)
class HeldOutScores:
    """A rule's margins on samples that it was not fitted to. A sample comes once for each repeat."""

    margins: Floats  # labellings x scores x axes; NaN if refused
    labels: Ints  # labellings x scores
    covariates: Floats  # scores x terms
    weights: Floats  # labellings x scores; they add up to the number of subjects

    @property
    def member(self) -> Floats:
        """Labellings x classes x scores: how much each score counts."""
        scored = ~np.isnan(self.margins[..., 0])
        return one_hot(self.labels, max(self.margins.shape[-1], 2)) * (self.weights * scored)[:, None]


@dataclass(frozen=True)
class Calibration:
    weights: Floats = stored("classes", "axes")
    covariate_weights: Floats = stored("classes", "terms")
    offsets: Floats = stored("classes")
    covariate_means: Floats = stored("terms")  # which also fill a missing covariate
    covariate_least: Floats = stored("terms")
    covariate_most: Floats = stored("terms")

    def log_likelihoods(self, margins: Floats, covariates: Floats) -> Floats:
        """Folds x labellings x samples x classes, from such margins and folds x samples x terms of covariates."""
        centred = np.nan_to_num(covariates[:, None] - self.covariate_means[:, :, None])
        return margins @ self.weights.mT + centred @ self.covariate_weights.mT + self.offsets[:, :, None]

    def impossible(self, covariates: Floats) -> Mask:
        """Folds x labellings x samples x terms: far outside the training range, which a skewed one exceeds upward."""
        least, most = self.covariate_least[:, :, None], self.covariate_most[:, :, None]
        reach = np.where(most > least, most - least, np.inf)
        outside: Mask = (covariates[:, None] < least - reach / 2) | (covariates[:, None] >= most + reach)
        return outside


def standardised(values: Floats) -> tuple[Floats, Floats, Floats]:
    """(..., samples, columns) with mean 0 and SD 1, gaps becoming 0; and the means and SDs."""
    mean = np.nan_to_num(mean_of_defined(values, axis=-2))
    centred = np.nan_to_num(values - mean[..., None, :])
    sd = np.sqrt(np.square(centred).mean(axis=-2))
    sd = np.where(sd > 1e-12 * np.abs(mean), sd, 0)
    return safe_divide(centred, sd[..., None, :], 0), mean, sd


def calibrate(held_out: HeldOutScores) -> Calibration:
    """Platt's scaling for one fold, with his softened labels, which keep separable classes from claiming certainty."""
    member, (labellings, _, axes) = held_out.member, held_out.margins.shape
    n_classes, sizes, weighted = member.shape[-2], member.sum(axis=-1, keepdims=True), balanced(member)
    targets = weighted * sizes / (sizes + n_classes) + (weighted / (sizes + n_classes)).sum(axis=-2, keepdims=True)
    margins, margin_means, margin_sds = standardised(held_out.margins)
    covariates, means, sds = standardised(
        np.broadcast_to(held_out.covariates, (labellings, *held_out.covariates.shape))
    )

    def fit(scores: Floats) -> Floats:
        return logistic(with_intercept(np.concatenate([scores, covariates], axis=-1)), targets, PENALTY)

    fitted = fit(margins)
    # On noise the slope can come out negative; the honest reading of that is no information.
    informative = np.trace(as_axes(fitted[..., :axes]), axis1=-2, axis2=-1) > TOKEN_SLOPE
    if not informative.all():
        without = fit(np.zeros(margins.shape))
        without[..., :axes] = TOKEN_SLOPE * np.eye(n_classes)[:, -axes:]
        fitted = np.where(informative[:, None, None], fitted, without)
    weights = safe_divide(fitted[..., :axes], margin_sds[:, None], 0)
    return Calibration(
        weights=weights[None],
        covariate_weights=safe_divide(fitted[..., axes:-1], sds[:, None], 0)[None],
        offsets=(fitted[..., -1] - np.matvec(weights, margin_means))[None],
        covariate_means=means[None],
        covariate_least=np.fmin(np.fmin.reduce(held_out.covariates), means)[None],
        covariate_most=np.fmax(np.fmax.reduce(held_out.covariates), means)[None],
    )


def posterior(log_likelihoods: Floats, shares: Floats) -> Floats:
    """(..., classes): the probability of each class, in a population with these shares."""
    weight = np.exp(log_likelihoods - log_likelihoods.max(axis=-1, keepdims=True)) * shares
    return safe_divide(weight, weight.sum(axis=-1, keepdims=True))
