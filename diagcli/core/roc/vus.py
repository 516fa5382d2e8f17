"""The volume under the ROC surface of k ordered classes, by counting along the sorted values.

A tuple with a sample from each class counts 1 if its values rise, and 1 / m! for each run of m tied values.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, safe_divide, take_along
from diagcli.core.normal import normal_cdf
from diagcli.core.roc.curve import midpoints
from diagcli.core.roc.ranks import Ranked, counts_below


def in_order(ranked: Ranked, labels: Ints, orders: Ints) -> list[Mask]:
    """For each step of each marker's own order (markers x classes), which places hold that class."""
    classes = ranked.classes(labels)
    return [classes == orders[:, [step]] for step in range(orders.shape[1])]


def tied_counts(ranked: Ranked, members: Sequence[Mask]) -> list[Floats]:
    """How many of each class share each place's value; nothing if no two values are tied."""
    if (ranked.stop - ranked.start == 1).all():
        return []
    return [through - below for below, through in map(ranked.totals, members)]


def ending_here(beyond: Sequence[Floats], tied: Sequence[Floats]) -> Floats:
    """The weight of the chains that one more class would complete with a sample at each place."""
    last = len(beyond) - 1
    ending, product = beyond[last], np.ones(1)
    for first in range(last - 1, -1, -1) if tied else ():  # classes first..last share this value
        product = product * tied[first] / (last - first + 1)
        ending = ending + beyond[first] * product
    return ending


def chains(ranked: Ranked, members: Sequence[Mask], tied: Sequence[Floats], *, downward: bool = False) -> list[Floats]:
    """Entry c: at each place, the weight of chains through the first c classes that lie wholly below it (or above)."""
    beyond: list[Floats] = [np.ones(1)]
    for member in members:
        weight = ending_here(beyond, tied) * member
        below, through = ranked.totals(weight)
        beyond.append(np.maximum(through[:, -1:] - through, 0) if downward else below)
    return beyond


def placements(ranked: Ranked, members: Sequence[Mask]) -> tuple[Floats, Floats]:
    """The VUS; and markers x samples, each sample's mean over the tuples that hold it."""
    k, tied = len(members), tied_counts(ranked, members)
    below = chains(ranked, members[:-1], tied)
    above = chains(ranked, members[:0:-1], tied[::-1], downward=True)[::-1]
    sizes = [member.sum(axis=1, dtype=np.float64) for member in members]
    tuples = np.prod(sizes, axis=0)
    found = np.full(ranked.values.shape, np.nan)
    for own, member in enumerate(members):
        weight = below[own] * above[own]
        for first in range(own + 1) if tied else ():
            for last in range(own + (first == own), k):
                others = math.prod(tied[other] for other in range(first, last + 1) if other != own)
                weight = weight + below[first] * above[last] * others / math.factorial(last - first + 1)
        found = np.where(member, weight * safe_divide(sizes[own], tuples)[:, None], found)
    return np.minimum(safe_divide(np.vecdot(weight, members[-1]), tuples), 1), ranked.by_sample(found)


def best_order(ranked: Ranked, labels: Ints, candidates: Ints) -> Ints:
    """Markers x classes: of the candidate orders, the first with the highest VUS."""
    classes = ranked.classes(labels)
    members = [classes == label for label in range(candidates.shape[1])]
    tied = tied_counts(ranked, members)
    weights = []
    for order in candidates.tolist():
        ties = [tied[label] for label in order] if tied else []
        below = chains(ranked, [members[label] for label in order[:-1]], ties)
        weights.append(np.vecdot(ending_here(below, ties), members[order[-1]]))
    return candidates[argmax(np.stack(weights, axis=-1))]


def trinormal(means: Floats, variances: Floats) -> Floats:
    """P(X1 < X2 < X3) for (markers, 3) normals: a bivariate normal probability, by Sheppard's integral."""
    sd = np.sqrt(variances[:, :-1] + variances[:, 1:])
    h, k = safe_divide(np.diff(means), sd).T[..., None]
    end = np.arcsin(np.clip(safe_divide(-variances[:, 1], sd.prod(axis=1)), -1, 1))
    nodes, weights = np.polynomial.legendre.leggauss(48)
    angle = end[:, None] * (nodes + 1) / 2
    density = np.exp(-(h**2 + k**2 - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2))
    volume: Floats = normal_cdf(h[:, 0]) * normal_cdf(k[:, 0]) + density @ weights * end / (4 * np.pi)
    return np.maximum(volume, 0)


def shares_below(members: Sequence[Mask]) -> Floats:
    """Classes x markers x (n + 1): the share of each class before each place."""
    counts = np.array([counts_below(member) for member in members])
    return safe_divide(counts, counts[..., -1:])


def open_midpoints(ranked: Ranked) -> tuple[Floats, Mask]:
    """As `midpoints`, with -inf and inf beyond the data."""
    cutoffs, real = midpoints(ranked)
    return np.where(np.isnan(cutoffs), np.where(np.arange(cutoffs.shape[1]) == 0, -np.inf, np.inf), cutoffs), real


def best_cutoffs(ranked: Ranked, members: Sequence[Mask]) -> Floats:
    """Markers x (k - 1) rising cut-offs with the highest sum of true-class rates; of equals, the lowest."""
    cutoffs, real = open_midpoints(ranked)
    shares = shares_below(members)
    totals, so_far = [], np.zeros(1)
    for gain in shares[:-1] - shares[1:]:
        totals.append(np.where(real, gain + so_far, np.nan))
        so_far = np.fmax.accumulate(totals[-1], axis=1)
    found, place = [], np.full(len(cutoffs), cutoffs.shape[1])
    for total in reversed(totals):
        place = argmax(np.where(np.arange(cutoffs.shape[1]) <= place[:, None], total + 1, np.nan))
        found.append(take_along(cutoffs, place))
    return np.stack(found[::-1], axis=1)


def assignment_rates(ranked: Ranked, members: Sequence[Mask], cutoffs: Floats) -> Floats:
    """Markers x true class x assigned class, both in the marker's order. A value on a cut-off goes to the lower."""
    member = np.stack(members, axis=1).astype(np.float64)
    under = member @ (ranked.values[:, :, None] <= cutoffs[:, None, :])
    size = member.sum(axis=-1, keepdims=True)
    return safe_divide(np.diff(under, prepend=0, append=size), size)


def surface(ranked: Ranked, members: Sequence[Mask], most_points: int) -> tuple[Floats, Floats]:
    """For one marker: rising sets of cut-offs, thinned evenly by rank if need be, and the true-class rates at each."""
    cutoffs, real = open_midpoints(ranked)
    places, cuts = np.flatnonzero(real[0, : sum(int(member.sum()) for member in members) + 1]), len(members) - 1
    count = next(
        count
        for count in range(min(len(places), most_points), 0, -1)
        if math.comb(count + cuts - 1, cuts) <= most_points
    )
    places = places[np.linspace(0, len(places) - 1, count).round().astype(np.intp)]
    at = np.array(list(combinations_with_replacement(places.tolist(), cuts)))
    bounds = np.pad(at, ((0, 0), (1, 1)), constant_values=((0, 0), (0, cutoffs.shape[1] - 1)))
    shares, step = shares_below(members)[:, 0], np.arange(cuts + 1)
    return cutoffs[0, at], shares[step, bounds[:, 1:]] - shares[step, bounds[:, :-1]]
