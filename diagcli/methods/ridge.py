"""Ridge logistic regression, its penalty tuned by cross-validation."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import argmax, blocks, one_hot, safe_divide, take_along
from diagcli.core.linear.logistic import as_axes, balanced, log_softmax, logistic, logistic_path, with_intercept
from diagcli.methods.protocol import TUNING_FOLDS, Method, Training
from diagcli.methods.rules import Linear
from diagcli.settings.preprocessing import Scale

# In units of the total variance, so that they suit any number of markers and any scale. Strongest first.
PENALTIES = (30, 5, 1, 0.2, 0.03, 0.003)
# Covariates are stretched by this, which leaves them a millionth of the penalty.
UNPENALISED = 1000


@dataclass(frozen=True)
class RidgeLogistic(Method):
    name: str = "logistic"
    scale: Scale = "unit"

    def describe(self) -> str:
        return "class-balanced ridge logistic regression, its penalty tuned by inner cross-validation"

    def fit(self, training: Training) -> Linear:
        pca, member = training.rows.pca(self.scale), training.member
        total_sd = np.sqrt(pca.squares.sum(axis=-1) / member.shape[-1])[:, None, None]
        components = pca.scores * safe_divide(1, total_sd, 0)
        design = np.concatenate([components, with_intercept(UNPENALISED * training.covariates)], axis=-1)
        held = one_hot(training.tuning_folds(), TUNING_FOLDS)[:, None, :, None]
        by_penalty = (*member.shape[:2], len(PENALTIES), training.n_classes)
        out_of_fold, mean_fit = np.zeros((*by_penalty, member.shape[-1])), np.zeros((*by_penalty, design.shape[-1]))
        for block in blocks(TUNING_FOLDS, member.size, 1 << 18):
            targets = balanced(member[:, :, None] * (1 - held[:, :, block]))
            for step, (coefficients, odds) in enumerate(logistic_path(design, targets, PENALTIES)):
                out_of_fold[:, :, step, 1:] += (odds * held[:, :, block]).sum(axis=2)
                mean_fit[:, :, step] += coefficients.sum(axis=2) / TUNING_FOLDS
        targets = balanced(member)
        place = argmax(np.vecdot(targets[:, :, None], log_softmax(out_of_fold)).sum(axis=-1))
        fitted = as_axes(logistic(design, targets, np.array(PENALTIES)[place], take_along(mean_fit, place)))
        weights = pca.to_markers(safe_divide(fitted[..., : components.shape[-1]], total_sd[:, None], 0))
        return Linear(self.scale, training.usable, weights, fitted[..., -1], np.zeros(place.shape))
