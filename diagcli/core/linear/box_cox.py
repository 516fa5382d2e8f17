"""Taking the covariates' part out of a marker, on the scale where a linear model fits it best."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import boxcox, boxcox1p

from diagcli.core.arrays import Floats

POWERS = (-3, 3)


def power_transform(values: Floats, power: float) -> tuple[Floats, float]:
    """Box-Cox, or Yeo-Johnson unless all values are positive; and the mean log of its derivative."""
    if values.min() > 0:  # in units of the geometric mean, which changes no fit and avoids overflow
        return boxcox(values / np.exp(np.log(values).mean()), power), 0.0
    size = np.abs(values)
    transformed = np.where(values >= 0, boxcox1p(size, power), -boxcox1p(size, 2 - power))
    return transformed, float((power - 1) * np.mean(np.sign(values) * np.log1p(size)))


def best_power(values: Floats, design: Floats) -> float:
    """By the profile likelihood of the regression on `design`."""
    inverse = np.linalg.pinv(design)

    def misfit(power: float) -> float:
        transformed, stretch = power_transform(values, power)
        residual = transformed - design @ (inverse @ transformed)
        return float(np.log(np.hypot.reduce(residual) + 1e-300) - stretch)

    return float(minimize_scalar(misfit, bounds=POWERS, method="bounded").x)


def adjusted(values: Floats, classes: Floats, covariates: Floats) -> Floats:
    """Regress on class indicators and covariates, and subtract the covariates' part alone.

    The fitted values themselves would hold the label.
    """
    if values.min() == values.max():
        return values
    design = np.hstack([classes, covariates])
    transformed = power_transform(values, best_power(values, design))[0]
    slopes = np.linalg.lstsq(design, transformed)[0][classes.shape[1] :]
    without: Floats = transformed - (covariates * slopes).sum(axis=1)
    return without
