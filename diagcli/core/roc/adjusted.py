"""Janes and Pepe's covariate-adjusted AUC: each case is placed among the controls that have its covariates."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, mean_of_defined, one_hot, safe_divide
from diagcli.core.roc.auc import class_moments, roc_of


@dataclass(frozen=True)
class AdjustedRoc:
    auc: Floats
    placements: Floats  # those of controls include their sway over the regression
    null_variance: Floats  # if the marker adds nothing to the covariates


def adjusted_roc(values: Floats, labels: Ints, covariates: Floats, strata: Ints | None) -> AdjustedRoc:
    """For markers x samples that are higher in cases. Among the controls, each is regressed on the covariates; the AUC
    is that of the residuals.
    """
    groups = np.ones((len(labels), 1)) if strata is None else one_hot(strata, int(strata.max()) + 1).T
    spread = np.sqrt(mean_of_defined(np.square(covariates - mean_of_defined(covariates, axis=0)), axis=0))
    design = np.hstack(
        [groups, np.nan_to_num(safe_divide(covariates - mean_of_defined(covariates, axis=0), spread, 0))]
    )
    present = (values == values) & ~np.isnan(covariates).any(axis=1)
    control, case = 1.0 * (present & (labels == 0)), 1.0 * (present & (labels == 1))
    controls, cases = control.sum(axis=1), case.sum(axis=1)
    terms = design.shape[1]
    products = (control @ (design[:, :, None] * design[:, None]).reshape(len(design), -1)).reshape(-1, terms, terms)
    inverse = np.linalg.pinv(products, rtol=1e-10, hermitian=True)
    slopes = np.matvec(inverse, np.where(control > 0, values, 0) @ design)
    residuals = np.where(present & (controls > terms + 1)[:, None], values - slopes @ design.T, np.nan)
    scale = np.fmax.reduce(np.abs(residuals), axis=1, keepdims=True)
    residuals = (
        safe_divide(residuals, scale * (scale > 1e-9 * np.fmax.reduce(np.abs(values), axis=1, keepdims=True)), 0)
        + 0 * residuals
    )
    residuals = residuals.round(11)  # so that equal values of equal covariates stay tied
    roc = roc_of(residuals, labels, strata, fix_direction=True)

    # An error in the slopes moves the cases against the controls, by the gap between their mean covariates.
    gap = safe_divide(case @ design, cases[:, None], 0) - safe_divide(control @ design, controls[:, None], 0)
    gap[:, : groups.shape[1]] *= strata is None
    leverage = np.matvec(inverse, gap) @ design.T * control
    means, variances = class_moments(residuals.T, one_hot(labels, 2))
    sd = np.sqrt(variances.sum(axis=0))
    density = safe_divide(np.exp(-np.square(safe_divide(means[1] - means[0], sd, 0)) / 2), sd * np.sqrt(2 * np.pi), 0)
    sway = -density[:, None] * leverage * np.nan_to_num(residuals)
    shift_variance = np.vecdot(leverage, leverage) * safe_divide(controls, controls - terms)
    null_variance = safe_divide(controls + cases + 1, 12 * controls * cases) + shift_variance / (4 * np.pi)
    return AdjustedRoc(roc.auc, roc.placements + sway * controls[:, None], null_variance)
