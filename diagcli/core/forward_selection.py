"""Forward selection for ridge regression. Each step adds one column to a Cholesky factor, and fits nothing again."""

from collections.abc import Sequence

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, batched_product, blocks, safe_divide


def forward_path(
    design: Floats,
    response: Floats,
    counted: Floats,
    penalties: Floats,
    first: Sequence[int],
    eligible: Mask,
    steps: int,
) -> tuple[Ints, Floats]:
    """The column that each step takes, and every sample's fitted value after it.

    `design` is folds x samples x columns. `response` and the 0/1 `counted`, which says which samples train, broadcast
    to folds x problems x samples. The columns in `first` are taken first; then, of those that are `eligible` (folds x 1
    x columns), whichever lowers the penalised sum of squares most.
    """
    counted = np.broadcast_to(counted, np.broadcast_shapes(counted.shape, response.shape))
    runs = blocks(design.shape[-1], design[..., 0].size, 1 << 20)
    squares = [batched_product(counted, np.square(design[..., run])) for run in runs]
    spread = np.concatenate(squares, axis=-1) + penalties  # what is left of each column's sum of squares
    product = batched_product(counted * response, design)  # and of its product with the response
    open_ = np.broadcast_to(eligible, spread.shape).copy()
    factor, directions = (
        np.zeros((*spread.shape[:2], steps, spread.shape[2])),
        np.zeros((*counted.shape[:2], steps, counted.shape[2])),
    )
    taken, slopes = np.empty((*spread.shape[:2], steps), dtype=np.intp), np.empty((*spread.shape[:2], steps, 1))
    for step in range(steps):
        if step < len(first):
            column = np.full((*spread.shape[:2], 1), first[step])
        else:
            column = argmax(np.where(open_, safe_divide(np.square(product), spread, 0), np.nan))[..., None]
        np.put_along_axis(open_, column, False, -1)
        own_spread = np.take_along_axis(spread, column, -1)
        shrink = safe_divide(1, np.sqrt(own_spread * (own_spread > 1e-9)), 0)
        values = np.take_along_axis(design.mT, column, 1)
        earlier = np.take_along_axis(factor[:, :, :step], column[..., None], -1)[..., 0]
        factor[:, :, step] = (
            batched_product(counted * values, design) - np.vecmat(earlier, factor[:, :, :step])
        ) * shrink
        directions[:, :, step] = (values - np.vecmat(earlier, directions[:, :, :step])) * shrink
        taken[..., step], slopes[:, :, step] = column[..., 0], np.take_along_axis(product, column, -1) * shrink
        product -= factor[:, :, step] * slopes[:, :, step]
        spread = np.maximum(spread - np.square(factor[:, :, step]), penalties)
    return taken, np.tri(steps) * slopes.mT @ directions
