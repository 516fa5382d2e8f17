"""Wild cells and outlying samples, by limits that come from the bulk of the table and that chance seldom passes."""

from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Mask, mean_of_defined, safe_divide
from diagcli.core.linear.pca import pca
from diagcli.core.linear.residual_q import residual_q

FEWEST_SAMPLES = 12
FALSE_ALARM = 0.002  # for a whole table, by each of the two distances
COMPONENTS = 3
CLIP_SDS = 3


def skewness(values: Floats) -> Floats:
    centred = values - mean_of_defined(values, 0)
    squares = np.square(centred)
    return safe_divide(mean_of_defined(squares * centred, 0), mean_of_defined(squares, 0) ** 1.5, 0)


def bulk(values: Floats) -> tuple[Floats, Floats]:
    """Each column's range without its outer twentieths, or at least without its outermost values."""
    ordered, count = np.sort(values, axis=0), (values == values).sum(axis=0, keepdims=True)
    outer = np.minimum(np.maximum(count // 20, 1), np.maximum(count - 1, 0) // 3)
    return np.take_along_axis(ordered, outer, 0)[0], np.take_along_axis(ordered, count - 1 - outer, 0)[0]


def bulk_sd(values: Floats) -> Floats:
    """Of the values, with the outer ones drawn in to the bulk."""
    held = np.clip(values, *bulk(values))
    return np.sqrt(mean_of_defined(np.square(held - mean_of_defined(held, 0)), 0))


def wild_cells(values: Floats) -> Mask:
    """Those that lie beyond their column's bulk by well over its width, and more so the less surely that is known."""
    (low, high), count = bulk(values), (values == values).sum(axis=0)
    tries = np.log(max(values.size, 2) / FALSE_ALARM)
    reach = (high - low) * np.maximum(0.09 * tries * np.exp(1.2 * tries / np.maximum(count, FEWEST_SAMPLES)), 1.5)
    varied = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) >= FEWEST_SAMPLES - 1
    wild: Mask = varied & (low < high) & ((values < low - reach) | (values > high + reach))
    return wild


def upper_limit(distances: Floats) -> float:
    """For squared distances, whose cube roots are about normal. It is at least twice their median."""
    from scipy.special import stdtrit

    if len(distances) < FEWEST_SAMPLES:
        return np.inf
    roots = np.cbrt(distances)
    middle, spread = (
        np.median(roots).item(),
        bulk_sd(roots).item() / 0.9,
    )  # drawing in the outer values takes a tenth off an SD
    beyond = -stdtrit(len(distances) / 2, FALSE_ALARM / len(distances))
    return float(max((middle + beyond * spread) ** 3, 2 * middle**3, 1e-6))


class Distances(NamedTuple):
    """Hotelling's T2 within the leading components, and the squared distance Q from them."""

    t2: Floats
    q: Floats
    t2_limit: float
    q_limit: float

    @property
    def outlying(self) -> Mask:
        return (self.t2 > self.t2_limit) | (self.q > self.q_limit)


def distances(standardised: Floats, count: int) -> Distances:
    """Of every row, from a model of the first `count`. That is of clipped values, so an outlier cannot hide in it."""
    components = min(COMPONENTS, standardised.shape[1], max(count // 6, 1))
    loadings = pca(np.clip(standardised[:count], -CLIP_SDS, CLIP_SDS)).loadings(components).T
    scores = standardised @ loadings
    spread = bulk_sd(scores[:count])
    t2, q = np.square(safe_divide(scores, spread * (spread > 1e-9), 0)).sum(axis=1), residual_q(standardised, loadings)
    return Distances(t2, q, upper_limit(t2[:count]), upper_limit(q[:count]))
