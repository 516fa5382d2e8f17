"""Orthogonal signal correction after Wise and Gallagher, and PLS on what is left, from X'X and X'y."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.linear.pls import Pls, pls, unit
from diagcli.core.linear.scatter import Cross

WEIGHT_COMPONENTS = 10
LANCZOS_STEPS = 16
MOST_RESTARTS = 100


def leading_eigenvector(cross: Cross, start: Floats) -> Floats:
    """By Lanczos's method, restarted from its own answer until that stands still."""
    steps, vector = min(LANCZOS_STEPS, start.shape[-1]), unit(start)
    basis, images = np.zeros((2, *start.shape[:-1], steps, start.shape[-1]))
    for _ in range(MOST_RESTARTS):
        for step in range(steps):
            basis[..., step, :] = vector
            images[..., step, :] = vector = cross(vector)
            floor, so_far = 1e-13 * np.sqrt(np.vecdot(images[..., 0, :], images[..., 0, :])), basis[..., : step + 1, :]
            for _ in range(2):  # once leaves rounding error that grows
                vector = vector - np.vecmat(np.matvec(so_far, vector), so_far)
            vector = unit(vector, floor)
        values, vectors = np.linalg.eigh(basis @ images.mT)
        vector, value = np.vecmat(vectors[..., -1], basis), values[..., -1:]
        if (np.abs(np.vecmat(vectors[..., -1], images) - value * vector) <= 1e-10 * np.abs(value)).all():
            break
    return vector


def along(vectors: Floats, onto: Floats, direction: Floats) -> Floats:
    """vectors - (vectors . onto) direction"""
    left: Floats = vectors - np.vecdot(vectors, onto)[..., None] * direction
    return left


def without_response(cross: Cross, product: Floats, slope: Floats, vectors: Floats) -> Floats:
    """X'X v after y is regressed out of every column of X."""
    left: Floats = cross(vectors) - np.vecdot(vectors, product)[..., None] * slope
    return left


def filtered(cross: Cross, weight: Floats, loading: Floats, vectors: Floats) -> Floats:
    """X'X v after every row x has become x - (x w) p'."""
    return along(cross(along(vectors, loading, weight)), weight, loading)


@dataclass(frozen=True)
class OscPls:
    pls: Pls  # of the corrected data
    filters: list[tuple[Floats, Floats]]  # each OSC component's w and p

    def on_raw(self, directions: Floats) -> Floats:
        """Rows of directions that give uncorrected samples the scores that `directions` give corrected ones."""
        for weight, loading in reversed(self.filters):
            directions = along(directions, loading[..., None, :], weight[..., None, :])
        return directions


def osc_pls(cross: Cross, product: Floats, square: Floats, spread: Floats, osc: int, count: int) -> OscPls:
    """From X'y and y'y. `spread` is the diagonal of the whole X'X, which tells the rank and starts the search."""
    filters = []
    for removed in range(osc):
        residual = partial(without_response, cross, product, safe_divide(product, square[..., None], 0))
        # Irregular, so that no symmetry of the data can make it orthogonal to the answer.
        start = np.broadcast_to(np.sqrt(spread) * (2 + np.cos(np.arange(spread.shape[-1]))), product.shape)
        # For the score t of the residual's first principal component, X't lies along that component itself.
        fit = pls(cross, leading_eigenvector(residual, start)[..., None, :], min(WEIGHT_COMPONENTS, spread.shape[-1]))
        leaves_some = (spread > 0).sum(axis=-1, keepdims=True) > removed + 1
        weight = unit(fit.coefficients[..., -1, :]) * leaves_some
        image = residual(weight)
        size = np.vecdot(weight, image)[..., None]
        loading = safe_divide(image, size * (size > 1e-13 * spread[..., :1]), 0)
        filters.append((weight, loading))
        cross, product = partial(filtered, cross, weight, loading), along(product, weight, loading)
    return OscPls(pls(cross, product[..., None, :], count), filters)
