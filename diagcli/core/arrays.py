"""Array types, and the few array idioms that every kernel shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Passes over this many numbers stay in the processor's cache.
BLOCK_CELLS = 1 << 16
LONG_SUM = 2048
FEW_ROWS = 5


def blocks(count: int, cells_each: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """`count` items cut into even runs of at most about `cells` numbers."""
    runs = -(-count // max(1, cells // max(1, cells_each)))
    return [slice(count * run // runs, count * (run + 1) // runs) for run in range(runs)]


def exact_type(largest: float) -> type[np.floating[Any]]:
    """The narrowest float that holds every whole and half number up to `largest`: half the memory, twice the speed."""
    return np.float32 if largest < 2**22 else np.float64


def safe_divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """top / bottom, and `otherwise` where the bottom is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), otherwise, np.divide(top, bottom))


def mean_of_defined(values: Floats, axis: int) -> Floats:
    """As `np.nanmean`, which warns where there is none."""
    return safe_divide(np.nansum(values, axis=axis), (values == values).sum(axis=axis))


def batched_product(rows: Floats, matrix: Floats) -> Floats:
    """rows @ matrix, as one product for each matrix however many axes lie between its stack's and the last."""
    flat = rows.reshape(*matrix.shape[:-2], -1, rows.shape[-1])
    # A matrix product begins by copying the matrix, which a few rows do not repay.
    few = flat.shape[-2] <= FEW_ROWS and matrix.shape[-2] * matrix.shape[-1] > 1024
    flat, matrix = (flat[..., None, :], matrix[..., None, :, :]) if few else (flat, matrix)
    if matrix.shape[-2] < LONG_SUM:
        product: Floats = flat @ matrix
    else:  # `@` holds the interpreter lock if its result is small, however long it takes; `dot` never does
        stacked = np.broadcast_to(matrix, flat.shape[:-2] + matrix.shape[-2:])
        product = np.array([np.dot(flat[at], stacked[at]) for at in np.ndindex(flat.shape[:-2])])
    return product.reshape(*rows.shape[:-1], -1)


def one_hot(labels: Ints, count: int) -> Floats:
    """(..., n) labels as (..., count, n) indicators."""
    indicators: Floats = (labels[..., None, :] == np.arange(count)[:, None]).astype(np.float64)
    return indicators


def argmax(*criteria: Floats) -> Ints:
    """Along the last axis, the first place that maximises the criteria in turn. NaN and rounding noise never win."""
    standing = np.ones(np.broadcast_shapes(*(criterion.shape for criterion in criteria)), dtype=bool)
    for criterion in criteria:
        value = np.where(standing & ~np.isnan(criterion), criterion, -np.inf)
        top = value.max(axis=-1, keepdims=True)
        standing &= value >= top - 1e-10 * np.abs(np.where(np.isfinite(top), top, 0))
    place: Ints = standing.argmax(axis=-1)
    return place


def take_along(values: NDArray[Any], place: Ints) -> NDArray[Any]:
    """values[i, j, place[i, j]]: one entry along the axis that follows the axes of `place`."""
    index = place.reshape(place.shape + (1,) * (values.ndim - place.ndim))
    return np.take_along_axis(values, index, place.ndim).squeeze(place.ndim)


def quantiles(values: Floats, shares: Sequence[float], axis: int) -> list[Floats]:
    """Of what is not NaN, by linear interpolation. `np.nanquantile` loops in Python, and warns on empty axes."""
    ordered = np.sort(np.moveaxis(values, axis, -1))
    last = np.maximum((ordered == ordered).sum(axis=-1, keepdims=True) - 1, 0)
    found = []
    for share in shares:
        place = last * share
        under, over = (np.take_along_axis(ordered, near(place).astype(np.intp), -1) for near in (np.floor, np.ceil))
        found.append((under * (1 - place % 1) + over * (place % 1))[..., 0])
    return found


def median(values: Floats, axis: int) -> Floats:
    return quantiles(values, [0.5], axis)[0]


def column_quantiles(values: Floats, shares: Sequence[float]) -> list[Floats]:
    """Down the samples of (..., samples, markers), which stay as an axis of length one. In blocks, to save memory."""
    parts = [quantiles(values[..., block], shares, -2) for block in blocks(values.shape[-1], values[..., 0].size)]
    return [np.concatenate(each, axis=-1)[..., None, :] for each in zip(*parts, strict=True)]
