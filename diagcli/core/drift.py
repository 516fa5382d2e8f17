"""The drift of each marker through one batch, from the logs of its QCs (QCs x markers, in run order, NaN if missing).

The drift is a Gaussian process about a free level. Its kernel is not chosen but averaged over a few candidates, by how
well each explains the marker's QCs. All markers share the candidates, so one inverse for each serves them all.
A batch with very many QCs is solved along the run instead, to the same result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from diagcli.core import kalman
from diagcli.core.arrays import Floats, Mask, blocks, mean_of_defined, median, safe_divide


def rough(distance: Floats) -> Floats:
    """Ornstein and Uhlenbeck's kernel, close to a random walk. Distances are in spans of the batch's QCs."""
    return np.exp(-distance)


def smooth(distance: Floats) -> Floats:
    """Matern's 3/2 kernel at a length of three spans, close to a cubic spline."""
    scaled = distance / np.sqrt(3)
    correlation: Floats = (1 + scaled) * np.exp(-scaled)
    return correlation


def rough_step(distance: Floats) -> Floats:
    """The same process as a Markov chain. It needs one state, and has two to be like the other."""
    return rough(distance)[:, None, None] * np.eye(2)


def smooth_step(distance: Floats) -> Floats:
    """The same process as a Markov chain of its value and its slope."""
    scaled = distance[:, None, None] / np.sqrt(3)
    step: Floats = np.exp(-scaled) * (np.eye(2) + scaled * np.array([[1, 1], [-1, -1]]))
    return step


Kernel = Callable[[Floats], Floats]
STEPS: dict[Kernel, Kernel] = {rough: rough_step, smooth: smooth_step}
# Each kernel with the variance of the drift, in units of the noise's. The first is no drift at all.
CANDIDATES: tuple[tuple[Kernel, float], ...] = (
    (smooth, 0),
    *((kernel, variance) for kernel in (rough, smooth) for variance in (0.5, 4, 32, 256)),
)
FREE_LEVEL = 1e5  # a variance so large that the level is the QCs' own
MOST_INVERTED = 256  # QCs of a batch
WORKING_CELLS = 1 << 19
NOISE_FREEDOM = 3  # what is known of a marker's noise counts as this many QCs of a batch
LEAST_WEIGHT = 0.05  # shared among the candidates, as a later batch may drift where earlier ones did not
LEAST_NOISE = 1e-3
NEIGHBOURS = 5
WILD_SDS = 5
FAILED_FOLD = 1.5
FEWEST_LOST = 5  # so few markers can be missing together by chance
# The median size of a standard normal value, and the size that a third of them stay under.
HALF_NORMAL_MEDIAN, HALF_NORMAL_TERTILE = 0.6745, 0.4307


class Prior(NamedTuple):
    """What is known before a batch's QCs are seen."""

    noise: Floats  # each marker's SD about its curve
    weights: Floats  # of the candidates


def robust_scatter(batches: Sequence[Floats], *, ordered: bool) -> Floats:
    """Each marker's SD from one QC to the next or, if they have no order, about their batch's median."""
    gaps = [
        np.diff(logs, axis=0) / np.sqrt(2) if ordered else logs - median(logs, 0) for logs in batches if len(logs) > 1
    ]
    if not gaps:
        return np.full(batches[0].shape[1], np.inf)
    scatter = median(np.abs(np.vstack(gaps)), 0) / HALF_NORMAL_MEDIAN
    return np.where(scatter > 0, scatter, np.inf)  # coarse rounding makes most steps zero, and then none is wild


def failures(logs: Floats, scatter: Floats, *, ordered: bool) -> tuple[Mask, Mask]:
    """The QCs that as a whole lie far from their neighbours or are mostly empty; and the single cells that lie far."""
    count, markers = logs.shape
    if ordered and count > NEIGHBOURS:
        windows = np.lib.stride_tricks.sliding_window_view(logs, NEIGHBOURS, axis=0)
        away = logs - median(windows, -1)[np.clip(np.arange(count) - NEIGHBOURS // 2, 0, count - NEIGHBOURS)]
    else:
        away = logs - median(logs, 0)
    usual = 2 * (logs == logs).sum(axis=0) > count
    empty = np.isnan(logs[:, usual]).sum(axis=1) > max(usual.sum() / 2, FEWEST_LOST)
    if count > 3:  # this batch may drift faster than those behind `scatter`
        steps = np.sort(np.abs(np.diff(logs, axis=0) / np.sqrt(2) if ordered else away), axis=0)
        scatter = np.fmax(scatter, steps[(len(steps) - 1) // 3] / HALF_NORMAL_TERTILE)
    chance = WILD_SDS * median(scatter, 0) * min(1, np.sqrt(np.pi / 2 / markers))
    far = np.abs(median(away, 1)) > np.fmax(np.log(FAILED_FOLD), chance)
    return far | empty, np.abs(away) > WILD_SDS * scatter


class Curves:
    """One batch under every candidate. Without an `order`, the only candidate is no drift."""

    def __init__(self, logs: Floats, order: Floats | None) -> None:
        self.order, self.present = order, logs == logs
        self.level = mean_of_defined(logs, 0)
        self.centred = np.where(self.present, logs - self.level, 0)
        self.places = np.zeros(len(logs)) if order is None else order
        self.solve()
        self.squares = np.einsum("cqm,qm->cm", self.coefficients, self.centred)
        self.freedom = np.maximum(self.present.sum(axis=0) - 1, 0) + NOISE_FREEDOM

    def solve(self) -> None:
        count, markers = self.present.shape
        covariance = self.covariance(self.places) + np.eye(count)
        precision = np.linalg.inv(covariance)
        # Candidates x QCs x markers, and candidates x markers.
        self.coefficients = precision @ self.centred
        self.diagonal = np.diagonal(precision, axis1=1, axis2=2)[..., None]
        self.log_determinant = np.linalg.slogdet(covariance)[1][:, None].repeat(markers, axis=1)
        if not self.present.all():
            self.take_out_gaps(precision)
            self.log_determinant[:, ~self.present.any(axis=0)] = 0  # a marker with no QC says nothing of drift

    def covariance(self, at: Floats) -> Floats:
        """Candidates x places x QCs."""
        if self.order is None:
            return np.full((1, len(at), len(self.present)), FREE_LEVEL)
        own, other = (np.abs(each[:, None] - self.order) / np.ptp(self.order) for each in (self.order, at))
        found = []
        for kernel, variance in CANDIDATES:
            among, between = kernel(own), kernel(other)
            about_level = between - between.mean(axis=1, keepdims=True) - among.mean(axis=0) + among.mean()
            found.append(variance * about_level / (1 - among.mean()) + FREE_LEVEL)
        return np.array(found)

    def take_out_gaps(self, precision: Floats) -> None:
        """Exactly as if each marker's missing QCs had never been run: a rank-one downdate for each."""
        gaps = (~self.present).sum(axis=0) * self.present.any(axis=0)
        self.diagonal = self.diagonal.repeat(len(gaps), axis=2)
        for count in sorted(set(gaps.tolist()) - {0}):
            alike = np.flatnonzero(gaps == count)
            for markers in (alike[block] for block in blocks(len(alike), count * precision[:, 0].size, 1 << 20)):
                each = np.arange(len(markers))
                coefficients = self.coefficients[..., markers].mT.copy()
                taken = np.empty((len(precision), len(markers), count, len(self.present)))
                for step, qc in enumerate(np.nonzero(~self.present[:, markers].T)[1].reshape(-1, count).T):
                    earlier = taken[:, :, :step]
                    column = precision[:, qc] - np.einsum("mcs,cmsq->cmq", earlier[:, each, :, qc], earlier)
                    pivot = column[:, each, qc][..., None]
                    coefficients -= column * (coefficients[:, each, qc][..., None] / pivot)
                    self.log_determinant[:, markers] += np.log(pivot[..., 0])
                    taken[:, :, step] = column / np.sqrt(pivot)
                self.coefficients[..., markers] = coefficients.mT
                self.diagonal[..., markers] -= np.einsum("cmsq,cmsq->cqm", taken, taken)

    def posterior(self, prior: Prior) -> Floats:
        """Candidates x markers."""
        return weighed(prior, self.log_determinant, self.squares, self.freedom)

    def mixed(self, places: Floats, chances: Floats) -> Floats:
        """The candidates' curves about the level, averaged by each marker's chances of them."""
        weighted = (self.coefficients * chances[:, None]).reshape(-1, chances.shape[1])
        curve = np.empty((len(places), chances.shape[1]))
        for block in blocks(len(places), len(weighted), WORKING_CELLS):
            np.matmul(np.hstack(list(self.covariance(places[block]))), weighted, out=curve[block])
        return curve

    def at(self, places: Floats, prior: Prior) -> Floats:
        """Places x markers. A curve goes on for one mean gap past the outer QCs, and is level from there."""
        if self.order is not None:
            gap = np.ptp(self.order) / (len(self.order) - 1)
            places = np.clip(places, self.order[0] - gap, self.order[-1] + gap)
        curve = self.mixed(places, self.posterior(prior))
        # A marker whose QCs stop short has a long way to extrapolate.
        least, most = self.centred.min(axis=0), self.centred.max(axis=0)
        np.clip(curve, least - (most - least) / 2, most + (most - least) / 2, out=curve)
        curve += self.level
        return curve

    def held_out(self, prior: Prior) -> Floats:
        """At each QC, the curve of the other QCs, with the candidates weighed without it too. NaN if it is alone."""
        curve = self.at(self.places, prior)
        diagonals = np.broadcast_to(self.diagonal, self.coefficients.shape)
        for block in blocks(len(self.level), self.coefficients[..., 0].size):
            present, coefficients = self.present[:, block], self.coefficients[..., block]
            diagonal = np.where(present, diagonals[..., block], 1)
            errors = coefficients / diagonal
            weights = weighed(
                prior._replace(noise=prior.noise[block]),
                self.log_determinant[:, None, block] + np.log(diagonal),
                np.maximum(self.squares[:, None, block] - errors * coefficients, 0),
                self.freedom[block] - 1,
            )
            others = self.level[block] + self.centred[:, block] - (weights * errors).sum(axis=0)
            np.copyto(curve[:, block], others, where=present)
        return np.where(self.present.sum(axis=0) > self.present, curve, np.nan)


class LongCurves(Curves):
    """The same curves with no matrix of QCs x QCs."""

    def solve(self) -> None:
        count, markers = self.present.shape
        self.candidates = CANDIDATES[:1] if self.order is None else CANDIDATES
        self.span = 1 if self.order is None else np.ptp(self.order)
        self.kernels = () if self.order is None else tuple(STEPS)
        means = {each: self.product(each, self.places, np.ones((count, 1))).mean() / count for each in self.kernels}
        self.variances = np.array([variance / (1 - means.get(kernel, 0)) for kernel, variance in self.candidates])
        distances = np.diff(self.places, append=self.places[-1]) / self.span
        steps = np.stack([STEPS[kernel](distances) for kernel, _ in self.candidates], axis=1)
        self.coefficients, self.diagonal = np.empty((2, len(self.candidates), count, markers))
        self.log_determinant, self.offsets = np.empty((2, len(self.candidates), markers))
        for block in blocks(markers, len(self.candidates) * count, WORKING_CELLS):
            series = np.stack([self.centred[:, block], self.present[:, block]], axis=1)
            solved, diagonal, log_determinant = kalman.solve(steps, self.variances, series, self.present[:, block])
            # The level is a rank-one update. These kernels are not taken about it, so it must be freer still.
            of_logs, of_ones = solved.swapaxes(0, 1)
            certainty = of_ones.sum(axis=1) + FREE_LEVEL**-2
            self.offsets[:, block] = of_logs.sum(axis=1) / certainty
            self.coefficients[..., block] = of_logs - of_ones * self.offsets[:, None, block]
            self.diagonal[..., block] = diagonal - of_ones**2 / certainty[:, None]
            self.log_determinant[:, block] = log_determinant + np.log(certainty)

    def product(self, kernel: Kernel, places: Floats, weights: Floats) -> Floats:
        """The kernel between the places and the QCs, times QCs x columns of weights."""
        found = np.empty((len(places), weights.shape[1]))
        for block in blocks(len(places), len(self.places)):
            found[block] = kernel(np.abs(places[block, None] - self.places) / self.span) @ weights
        return found

    def mixed(self, places: Floats, chances: Floats) -> Floats:
        curve = np.tile((self.offsets * chances).sum(axis=0), (len(places), 1))
        for kernel in self.kernels:
            variances = self.variances * [own is kernel for own, _ in self.candidates]
            curve += self.product(
                kernel, places, np.einsum("cqm,cm->qm", self.coefficients, variances[:, None] * chances)
            )
        return curve


def fit_curves(logs: Floats, order: Floats | None) -> Curves:
    return (LongCurves if len(logs) > MOST_INVERTED else Curves)(logs, order)


def weighed(prior: Prior, log_determinant: Floats, squares: Floats, freedom: Floats) -> Floats:
    """The chance of each candidate, along the first axis, with the noise of this batch integrated out."""
    evidence = -(log_determinant + freedom * np.log(squares + NOISE_FREEDOM * prior.noise**2)) / 2
    chance = (np.exp(evidence - evidence.max(axis=0)).T * prior.weights[: len(evidence)]).T
    return safe_divide(chance, chance.sum(axis=0))


def learn_prior(batches: Sequence[Curves], rounds: int = 6) -> Prior:
    """By expectation and maximisation. Markers share the weights, and a marker's batches share its noise."""
    even = np.full(len(CANDIDATES), 1 / len(CANDIDATES))
    squares, freedom = sum(each.squares[-1] for each in batches), sum(each.freedom - NOISE_FREEDOM for each in batches)
    prior = Prior(np.maximum(np.sqrt(np.abs(safe_divide(squares, freedom, 0))), LEAST_NOISE), even)
    for _ in range(rounds):
        chances = [each.posterior(prior) for each in batches]
        precisions = [
            (chance * each.freedom / (each.squares + NOISE_FREEDOM * prior.noise**2)).sum(axis=0)
            for each, chance in zip(batches, chances, strict=True)
        ]
        followed = [chance.mean(axis=1) for chance in chances if len(chance) > 1] or [even]
        weights = (1 - LEAST_WEIGHT) * np.mean(followed, axis=0) + LEAST_WEIGHT * even
        prior = Prior(np.maximum(np.mean(precisions, axis=0) ** -0.5, LEAST_NOISE), weights)
    return prior
