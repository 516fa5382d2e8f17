"""Ridge logistic regression, its penalty tuned by cross-validation."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import argmax, batched_product, blocks, one_hot, safe_divide
from diagcli.core.linear.logistic import as_axes, balanced, log_softmax, logistic, with_intercept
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
        components = safe_divide(pca.scores, total_sd, 0)
        design = with_intercept(np.concatenate([components, UNPENALISED * training.covariates], axis=-1))
        held = one_hot(training.tuning_folds(), TUNING_FOLDS)[:, None, :, None]
        out_of_fold = np.zeros((*member.shape[:2], len(PENALTIES), *member.shape[2:]))
        for block in blocks(TUNING_FOLDS, member.size, 1 << 16):
            targets, start = balanced(member[:, :, None] * (1 - held[:, :, block])), None
            for step, penalty in enumerate(PENALTIES):
                start = logistic(design, targets, penalty, start)
                out_of_fold[:, :, step] += (batched_product(start, design.mT) * held[:, :, block]).sum(axis=2)
        place = argmax((balanced(member)[:, :, None] * log_softmax(out_of_fold)).sum(axis=(-1, -2)))
        fitted = as_axes(logistic(design, balanced(member), np.array(PENALTIES)[place]))
        weights = pca.to_markers(safe_divide(fitted[..., : components.shape[-1]], total_sd[:, None], 0))
        return Linear(self.scale, training.usable, weights, fitted[..., -1], np.zeros(place.shape))
