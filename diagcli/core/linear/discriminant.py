"""From a few discriminant coordinates to a linear rule."""

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.cut import mean_and_squares


def lda_cut(score: Floats, control: Floats, case: Floats) -> Floats:
    """Where two normal classes of one variance are equally likely, with the training proportions as priors."""
    (n0, m0, squares0), (n1, m1, squares1) = mean_and_squares(score, control), mean_and_squares(score, case)
    variance = safe_divide(squares0 + squares1, n0 + n1 - 2, 0)
    return (m0 + m1) / 2 + variance * safe_divide(np.log(np.maximum(n0, 1) / np.maximum(n1, 1)), m1 - m0, 0)


def nearest_mean(coordinates: Floats, member: Floats, *, priors: bool) -> tuple[Floats, Floats]:
    """Slopes (..., classes, axes) and offsets of scores that are highest for the nearest class mean.

    `coordinates` is (..., axes, samples); distance is in units of the spread within classes, as on Fisher's axes.
    """
    sizes = member.sum(axis=-1, keepdims=True)
    means = safe_divide(member @ coordinates.mT, sizes, 0)
    total = (coordinates * member.sum(axis=-2, keepdims=True)) @ coordinates.mT
    # Enough components fit the training classes exactly; a trace of the total keeps the inverse finite.
    within = total * (1 + 1e-8) - (means * sizes).mT @ means
    freedom = np.maximum(sizes.sum(axis=-2, keepdims=True) - member.shape[-2], 1)
    slopes = means @ np.linalg.pinv(within / freedom, rtol=1e-11, hermitian=True)
    return slopes, np.log(np.maximum(sizes[..., 0], 1e-9)) * priors - np.vecdot(slopes, means) / 2
