"""Ridge-penalised logistic regression for two or more classes, by Newton's method."""

import numpy as np

from diagcli.core.arrays import Floats, batched_product, safe_divide

MOST_STEPS = 100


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


def newton_step(design: Floats, squares: Floats, curvature: Floats, ridge: Floats, gradient: Floats) -> Floats:
    """By conjugate gradients. Principal components leave the Hessian nearly diagonal, so few steps are needed, and
    none of them forms it.
    """
    diagonal = batched_product(np.diagonal(curvature, axis1=-3, axis2=-2).mT, squares) + ridge
    step, residual, direction = np.zeros(gradient.shape), gradient, gradient / diagonal
    size = first = dot(residual, direction)
    for _ in range(MOST_STEPS):
        change = batched_product(direction, design.mT)
        image = batched_product(np.einsum("...abn,...bn->...an", curvature, change), design) + ridge * direction
        length = safe_divide(size * (size > 1e-5 * first), dot(direction, image), 0)
        step, residual = step + length * direction, residual - length * image
        size, before = dot(residual, residual / diagonal), size
        if (size <= 1e-5 * first).all():
            break
        direction = residual / diagonal + safe_divide(size, before, 0) * direction
    return step


def logistic(design: Floats, targets: Floats, penalty: Floats | float, start: Floats | None = None) -> Floats:
    """(..., classes, columns) coefficients that minimise the log loss + penalty / 2 x their squares.

    The last column of `design` (stack, samples, columns) is the intercept, which is free. `targets` (stack, ...,
    classes, samples) is how much each sample counts in each class: 0 in all of them leaves it out.
    """
    k, columns, squares = targets.shape[-2], design.shape[-1], np.square(design)
    basis, weight = contrasts(k), targets.sum(axis=-2, keepdims=True)
    ridge = np.asarray(penalty)[..., None, None] * (np.arange(columns) < columns - 1) + 1e-9
    beta = np.zeros((*targets.shape[:-2], k - 1, columns)) + (0 if start is None else basis.T @ start)

    def assess(beta: Floats) -> tuple[Floats, Floats]:
        logs = log_softmax(basis @ batched_product(beta, design.mT))
        return np.exp(logs), dot(ridge * beta, beta) / 2 - dot(targets, logs)

    chance, loss = assess(beta)
    active = np.ones(loss.shape, dtype=bool)
    for _ in range(MOST_STEPS):
        gradient = (batched_product(basis.T @ (chance * weight - targets), design) + ridge * beta) * active
        mean = basis.T @ chance
        second = (basis.T[:, None] * basis.T) @ chance[..., None, :, :]
        curvature = (second - mean[..., None, :] * mean[..., None, :, :]) * weight[..., None, :]
        step, stride = newton_step(design, squares, curvature, ridge, gradient), np.ones(loss.shape)
        for _ in range(30):  # halve any step that overshoots
            trial = beta - stride * step
            chance, found = assess(trial)
            if not (worse := found > loss + 1e-9).any():
                break
            stride = np.where(worse, stride / 2, stride)
        beta, loss = trial, found
        # Newton's error squares at each step, so the one just taken has left next to nothing.
        active = active & (dot(step, gradient) > 1e-5)
        if not active.any():
            break
    return basis @ beta


def balanced(member: Floats) -> Floats:
    """(..., classes, samples) indicators or weights, scaled so that the classes count alike and the total stays."""
    sizes = member.sum(axis=-1, keepdims=True)
    return member * safe_divide(sizes.mean(axis=-2, keepdims=True), sizes, 0)


def as_axes(by_class: Floats) -> Floats:
    """Of (..., classes, columns), two classes need just the log odds."""
    return np.diff(by_class, axis=-2) if by_class.shape[-2] == 2 else by_class
