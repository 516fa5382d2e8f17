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


def first_column_of_power(symmetric: Floats, times: int) -> Floats:
    """Raised to the 16th power so many times, it keeps only its leading eigenvector. `eigh` takes five times longer."""
    for _ in range(times):
        scaled = unit(symmetric.reshape(*symmetric.shape[:-2], -1)).reshape(symmetric.shape)
        symmetric = np.linalg.matrix_power(scaled, 16)
    return symmetric[..., 0]


def leading_eigenvector(cross: Cross, start: Floats) -> Floats:
    """By Lanczos's method, restarted from its own answer until that stands still.

    The basis is left to lose its orthogonality, which it does only once the answer is found (Paige 1980).
    """
    steps, vector = min(LANCZOS_STEPS, start.shape[-1]), unit(start)
    basis, tridiagonal = np.empty((steps, *start.shape)), np.zeros((*start.shape[:-1], steps, steps))
    image = cross(vector)
    for restart in range(MOST_RESTARTS):
        basis[0], floor = vector, 1e-13 * np.sqrt(np.vecdot(image, image))
        for step in range(steps):
            tridiagonal[..., step, step] = own = np.vecdot(basis[step], image)
            if step + 1 < steps:
                image -= own[..., None] * basis[step]
                link = np.vecdot(unit(image, floor, basis[step + 1]), image)
                tridiagonal[..., step, step + 1] = tridiagonal[..., step + 1, step] = link
                image = cross(basis[step + 1])
                image -= link[..., None] * basis[step]
        vector = unit(np.vecmat(first_column_of_power(tridiagonal, min(restart + 2, 10)), np.moveaxis(basis, 0, -2)))
        image = cross(vector)
        value = np.vecdot(vector, image)
        error = image - value[..., None] * vector
        if (np.vecdot(error, error) <= np.square(1e-10 * value)).all():
            break
    return vector


def along(vectors: Floats, onto: Floats, direction: Floats) -> Floats:
    """vectors - (vectors . onto) direction"""
    left: Floats = vectors - np.vecdot(vectors, onto)[..., None] * direction
    return left


def without_response(cross: Cross, product: Floats, slope: Floats, vectors: Floats) -> Floats:
    """X'X v after y is regressed out of every column of X."""
    left = cross(vectors)
    left -= np.vecdot(vectors, product)[..., None] * slope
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

    def fitted(self, rows: Floats) -> Floats:
        """(..., counts, rows): the centred response of uncorrected rows, with 1, 2, ... components."""
        for weight, loading in self.filters:
            rows = along(rows, weight[..., None, :], loading[..., None, :])
        return np.cumsum(self.pls.rotations @ rows.mT * self.pls.slopes[..., :1], axis=-2)


def osc_pls(cross: Cross, product: Floats, square: Floats, spread: Floats, osc: int, count: int) -> OscPls:
    """From X'y and y'y. `spread` is the diagonal of the whole X'X, which tells the rank and starts the search."""
    filters = []
    for removed in range(osc):
        residual = partial(without_response, cross, product, safe_divide(product, square[..., None], 0))
        # Irregular, so that no symmetry of the data can make it orthogonal to the answer.
        start = np.broadcast_to(np.sqrt(spread) * (2 + np.cos(np.arange(spread.shape[-1]))), product.shape)
        # For the score t of the residual's first principal component, X't lies along that component itself.
        component = leading_eigenvector(residual, start)[..., None, :]
        leaves_some = (spread > 0).sum(axis=-1, keepdims=True) > removed + 1
        weight = unit(pls(cross, component, min(WEIGHT_COMPONENTS, spread.shape[-1])).coefficients) * leaves_some
        image = residual(weight)
        size = np.vecdot(weight, image)[..., None]
        loading = safe_divide(image, size * (size > 1e-13 * spread[..., :1]), 0)
        filters.append((weight, loading))
        cross, product = partial(filtered, cross, weight, loading), along(product, weight, loading)
    return OscPls(pls(cross, product[..., None, :], count), filters)
