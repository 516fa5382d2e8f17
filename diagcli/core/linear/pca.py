"""Principal components, from the cross-product of whichever side of the table is shorter."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, batched_product, safe_divide

# Eigenvalues of a cross-product carry noise of about this share of the largest.
NOISE = 1e-13


@dataclass(frozen=True)
class Pca:
    """All min(samples, markers) components of centred rows, largest first; those past the rank are zero.

    `scores` is the data itself on rotated axes, so PLS, OSC and ridge run on it and never see the markers.
    """

    centred: Floats
    squares: Floats  # (..., components): each component's sum of squares
    vectors: Floats  # eigenvectors, over samples if `wide` and over markers if not
    scores: Floats  # (..., samples, components)

    @property
    def wide(self) -> bool:
        return bool(self.centred.shape[-1] > self.centred.shape[-2])

    def to_markers(self, directions: Floats) -> Floats:
        """(stack, ..., components) weights on the leading components, as weights on the markers."""
        count = directions.shape[-1]
        vectors = self.vectors[..., :count]
        if not self.wide:
            return batched_product(directions, vectors.mT)
        return batched_product(
            batched_product(directions, (vectors * safe_divide(1, np.sqrt(self.squares[..., None, :count]), 0)).mT),
            self.centred,
        )

    def loadings(self, count: int) -> Floats:
        """(..., count, markers), of unit length."""
        count = min(count, self.squares.shape[-1])
        return self.to_markers(np.broadcast_to(np.eye(count), (*self.squares.shape[:-1], count, count)))

    def project(self, rows: Floats) -> Floats:
        """The scores of other rows that were centred like the training ones."""
        if not self.wide:
            return rows @ self.vectors
        return rows @ self.centred.mT @ self.vectors * safe_divide(1, np.sqrt(self.squares[..., None, :]), 0)


def descending_eigen(symmetric: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(symmetric)
    values, vectors = values[..., ::-1], vectors[..., ::-1]
    real = values > NOISE * values[..., :1]
    return values * real, vectors * real[..., None, :]


def pca(centred: Floats) -> Pca:
    if centred.shape[-1] > centred.shape[-2]:
        squares, vectors = descending_eigen(centred @ centred.mT)
        return Pca(centred, squares, vectors, vectors * np.sqrt(squares[..., None, :]))
    squares, vectors = descending_eigen(centred.mT @ centred)
    return Pca(centred, squares, vectors, centred @ vectors)
