"""Ridge-penalised logistic regression for two or more classes, by Newton's method."""

from collections.abc import Iterable, Iterator

import numpy as np

from diagcli.core.arrays import Floats, batched_product, safe_divide

MOST_STEPS = 100
CLOSE = 1e-5  # the last step promises less than this fall in the loss, and leaves about its square


def contrasts(k: int) -> Floats:
    """Classes x (k - 1) orthonormal contrasts, so that the penalty treats all classes alike."""
    helmert = np.triu(-np.ones((k, k - 1))) + np.eye(k, k - 1, -1) * np.arange(1, k)
    unit: Floats = helmert / np.linalg.norm(helmert, axis=0)
    return unit


def log_softmax(logits: Floats) -> Floats:
    """Over the classes of (..., classes, samples)."""
    shifted = logits - logits.max(axis=-2, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))
    return logs


def with_intercept(features: Floats) -> Floats:
    return np.concatenate([features, np.ones((*features.shape[:-1], 1))], axis=-1)


def dot(a: Floats, b: Floats) -> Floats:
    """Over the last two axes, which stay."""
    total: Floats = np.vecdot(a, b).sum(axis=-1)[..., None, None]
    return total


def assess(odds: Floats, targets: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """From the later classes' log odds against the first: their probabilities, and the log loss."""
    top = odds.max(axis=-2, keepdims=True, initial=0)
    chance = np.exp(odds - top)
    total = sum((chance[..., later, None, :] for later in range(odds.shape[-2])), np.exp(-top))
    chance /= total
    return chance, dot(weight, np.log(total) + top) - dot(targets[..., 1:, :], odds)


class Design:
    """Between coefficients on the contrasts of k classes, and each sample's log odds against the first class."""

    def __init__(self, columns: Floats, k: int) -> None:
        self.columns, self.squares, self.basis = columns, np.square(columns), contrasts(k)
        self.against_first = self.basis[1:] - self.basis[0]

    def odds(self, beta: Floats) -> Floats:
        return batched_product(self.against_first @ beta, self.columns.mT)

    def transposed(self, by_sample: Floats) -> Floats:
        by_column: Floats = self.against_first.T @ batched_product(by_sample, self.columns)
        return by_column

    def hessian_diagonal(self, curvature: Floats) -> Floats:
        on_contrasts = np.einsum("abc,...abn->...cn", self.against_first[:, None] * self.against_first, curvature)
        return batched_product(np.maximum(on_contrasts, 0), self.squares)


def newton_step(
    design: Design, curvature: Floats, diagonal: Floats, ridge: Floats, gradient: Floats
) -> tuple[Floats, Floats]:
    """The step, and what it does to the log odds. By conjugate gradients: principal components leave the Hessian
    nearly diagonal, so few are needed, and none of them forms it.
    """
    step, residual, direction = np.zeros(gradient.shape), gradient, gradient / diagonal
    shift = np.zeros((*gradient.shape[:-1], curvature.shape[-1]))
    size = dot(residual, direction)
    # Far from the minimum the quadratic is itself rough, and solving it closely would be wasted.
    enough = size * np.clip(1e-4 * size, CLOSE, 1e-2)
    for _ in range(MOST_STEPS):
        change = design.odds(direction)
        image = design.transposed(np.einsum("...abn,...bn->...an", curvature, change)) + ridge * direction
        length = safe_divide(size * (size > enough), dot(direction, image), 0)
        step, residual = step + length * direction, residual - length * image
        shift += length * change
        size, before = dot(residual, residual / diagonal), size
        if (size <= enough).all():
            break
        direction = residual / diagonal + safe_divide(size, before, 0) * direction
    return step, shift


def logistic_path(
    columns: Floats, targets: Floats, penalties: Iterable[Floats | float], start: Floats | None = None
) -> Iterator[tuple[Floats, Floats]]:
    """As `logistic` for each penalty in turn, each fit setting out from the last. Beside the coefficients come the
    (..., classes - 1, samples) log odds against the first class.
    """
    k, count = targets.shape[-2], columns.shape[-1]
    design, weight = Design(columns, k), targets.sum(axis=-2, keepdims=True)
    beta = np.zeros((*targets.shape[:-2], k - 1, count)) + (0 if start is None else design.basis.T @ start)
    odds = design.odds(beta)
    chance, loss = assess(odds, targets, weight)
    diagonal, drift = np.zeros(beta.shape), np.full(loss.shape, np.inf)
    for penalty in penalties:
        ridge = np.asarray(penalty)[..., None, None] * (np.arange(count) < count - 1) + 1e-9
        active = np.ones(loss.shape, dtype=bool)
        for _ in range(MOST_STEPS):
            expected = chance * weight
            gradient = (design.transposed(expected - targets[..., 1:, :]) + ridge * beta) * active
            curvature = expected[..., None, :] * (np.eye(k - 1)[..., None] - chance[..., None, :, :])
            if (stale := drift > 1).any():  # until some log odds have moved that far, it is right to a small factor
                diagonal, drift = (
                    np.where(stale, design.hessian_diagonal(curvature), diagonal),
                    np.where(stale, 0, drift),
                )
            step, shift = newton_step(design, curvature, diagonal + ridge, ridge, gradient)
            # Newton's error squares at each step, so this one may leave next to nothing.
            active = active & (dot(step, gradient) > CLOSE)
            objective = loss + dot(ridge * beta, beta) / 2
            for _ in range(30):  # halve any step that overshoots
                trial, trial_odds = beta - step, odds - shift
                chance, loss = assess(trial_odds, targets, weight)
                if not (worse := loss + dot(ridge * trial, trial) / 2 > objective + 1e-9).any():
                    break
                step, shift = np.where(worse, step / 2, step), np.where(worse, shift / 2, shift)
            beta, odds, drift = trial, trial_odds, drift + np.abs(shift).max(axis=(-1, -2), keepdims=True)
            if not active.any():
                break
        yield design.basis @ beta, odds


def logistic(design: Floats, targets: Floats, penalty: Floats | float, start: Floats | None = None) -> Floats:
    """(..., classes, columns) coefficients that minimise the log loss + penalty / 2 x their squares.

    The last column of `design` (stack, samples, columns) is the intercept, which is free. `targets` (stack, ...,
    classes, samples) is how much each sample counts in each class: 0 in all of them leaves it out.
    """
    return next(logistic_path(design, targets, [penalty], start))[0]


def balanced(member: Floats) -> Floats:
    """(..., classes, samples) indicators or weights, scaled so that the classes count alike and the total stays."""
    sizes = member.sum(axis=-1, keepdims=True)
    return member * safe_divide(sizes.mean(axis=-2, keepdims=True), sizes, 0)


def as_axes(by_class: Floats) -> Floats:
    """Of (..., classes, columns), two classes need just the log odds."""
    return np.diff(by_class, axis=-2) if by_class.shape[-2] == 2 else by_class
