"""Partial least squares from X'X and X'Y (Dayal and MacGregor 1997). One fit holds every count of components."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.linear.scatter import Cross

EXHAUSTED = 1e-11


@dataclass(frozen=True)
class Pls:
    """A row per component; those past what the data holds are zero."""

    weights: Floats
    rotations: Floats  # a sample's score is its product with one of these
    squares: Floats  # of the scores
    slopes: Floats  # of each response on the scores

    @property
    def coefficients(self) -> Floats:
        """Of the first response, with all the components."""
        total: Floats = np.vecmat(self.slopes[..., 0], self.rotations)
        return total


def unit(vectors: Floats, floor: Floats | float = 0, out: Floats | None = None) -> Floats:
    """Of length 1; or 0, if no longer than `floor`."""
    length = np.sqrt(np.vecdot(vectors, vectors))
    scaled: Floats = np.multiply(vectors, ((length > floor) / np.maximum(length, 1e-300))[..., None], out=out)
    return scaled


def pls(cross: Cross, products: Floats, count: int) -> Pls:
    """`products` is X'Y as (..., responses, columns)."""
    *stack, responses, columns = products.shape
    weights, rotations, loadings = np.moveaxis(np.empty((3, count, *stack, columns)), 1, -2)
    squares, slopes = np.zeros((*stack, count)), np.zeros((*stack, count, responses))
    floor = EXHAUSTED * np.sqrt(np.vecdot(products, products).sum(axis=-1))
    for a in range(count):
        direction = products[..., 0, :]
        if responses > 1:
            direction = np.vecmat(np.linalg.eigh(products @ products.mT)[1][..., -1], products)
        weight, rotation = unit(direction, floor, weights[..., a, :]), rotations[..., a, :]
        np.subtract(weight, np.vecmat(np.matvec(loadings[..., :a, :], weight), rotations[..., :a, :]), out=rotation)
        product = cross(rotation)
        square = np.vecdot(rotation, product)
        real = square > 1e-14 * squares[..., 0]
        weight[~real] = rotation[~real] = 0
        squares[..., a], inverse = square * real, (real / np.where(real, square, 1))[..., None]
        np.multiply(product, inverse, out=loadings[..., a, :])
        slopes[..., a, :] = np.vecdot(products, rotation[..., None, :]) * inverse
        products = products - slopes[..., a, :, None] * product[..., None, :]
    return Pls(weights, rotations, squares, slopes)


def vip(weights: Floats, explained: Floats) -> Floats:
    """Variable importance in projection, from components x markers unit weights and what each explains of y."""
    return np.sqrt(safe_divide(weights.shape[-1] * explained @ np.square(weights), explained.sum()))
