"""The VUS of some markers with its standard error and interval, within batches if those track the class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from diagcli.analysis.ranking import Markers
from diagcli.core.arrays import Floats, Ints, argmax, one_hot, safe_divide
from diagcli.core.cut import mean_and_squares
from diagcli.core.intervals import Interval
from diagcli.core.resampling.bootstrap import bootstrap_shares
from diagcli.core.roc import vus as kernel
from diagcli.core.roc.delong import placement_se, subject_counts
from diagcli.core.roc.ranks import Ranked, rank
from diagcli.core.roc.vus_inference import vus_interval
from diagcli.dataset import Dataset
from diagcli.errors import DiagError


@dataclass(frozen=True)
class Volumes:
    vus: Floats
    placements: Floats
    counts: Floats  # markers x classes: the subjects that each class is worth


def whole_batches(data: Dataset) -> list[Ints]:
    """The rows of each batch that holds every class."""
    assert data.strata is not None
    batches: Iterator[Ints] = (np.flatnonzero(data.strata == code) for code in np.unique(data.strata))
    if whole := [rows for rows in batches if len(np.unique(data.labels[rows])) == len(data.classes)]:
        return whole
    raise DiagError(
        f"no {data.stratum} holds every class, so nothing can tell their order from the {data.stratum}; compare "
        "two of them with roc-rank, or say --batch-column none if it is no technical grouping"
    )


def volumes_of(data: Dataset, values: Floats, orders: Ints, ranked: Ranked | None = None) -> Volumes:
    subjects = data.subject_codes if data.subjects else None
    if data.strata is None:
        ranked = ranked or rank(values)
        volume, placements = kernel.placements(ranked, kernel.in_order(ranked, data.labels, orders))
        return Volumes(volume, placements, subject_counts(1.0 - np.isnan(values), data.labels, subjects))
    # Each batch counts by the inverse of its VUS's variance under chance, roughly.
    member, volumes, sizes = one_hot(data.labels, len(data.classes)), [], []
    influence = np.full(values.shape, np.nan)
    batches = whole_batches(data)
    for rows in batches:
        own = rank(values[:, rows])
        volume, influence[:, rows] = kernel.placements(own, kernel.in_order(own, data.labels[rows], orders))
        volumes.append(volume)
        sizes.append((values[:, rows] == values[:, rows]) @ member[:, rows].T)
    worth = 1 / safe_divide(1, sizes, np.inf).sum(axis=-1)
    shares = safe_divide(worth, worth.sum(axis=0))
    pooled = (shares * np.nan_to_num(volumes)).sum(axis=0)
    for rows, share, volume, size in zip(batches, shares, volumes, sizes, strict=True):
        influence[:, rows] = (influence[:, rows] - volume[:, None]) * safe_divide(share[:, None], size)[
            :, data.labels[rows]
        ]
    counted = 1.0 - np.isnan(influence)
    samples = counted @ member.T
    effective = safe_divide(1, safe_divide(np.square(shares)[..., None], sizes, 0).sum(axis=0), 0)
    replicates = safe_divide(samples, subject_counts(counted, data.labels, subjects), 1)
    return Volumes(pooled, pooled[:, None] + influence * samples[:, data.labels], np.nan_to_num(effective) / replicates)


def best_orders(data: Dataset, values: Floats, ranked: Ranked, candidates: Ints) -> Ints:
    if data.strata is None:
        return kernel.best_order(ranked, data.labels, candidates)
    volumes = [volumes_of(data, values, np.tile(order, (len(values), 1))).vus for order in candidates]
    return candidates[argmax(np.transpose(volumes))]


def standard_errors(markers: Markers, found: Volumes) -> Floats:
    return placement_se(found.placements, markers.data.labels, markers.subjects)


def intervals(markers: Markers, values: Floats, orders: Ints, found: Volumes, se: Floats) -> Interval:
    data, settings = markers.data, markers.settings
    if markers.interval_kind == "bootstrap":
        shares = bootstrap_shares(values, data.labels, data.subject_codes, orders, settings.bootstrap, settings.seed)
        drawn = shares == shares
        count, _, squares = mean_and_squares(np.where(drawn, shares, 0), 1.0 * drawn)
        se = np.where(se > 0, np.sqrt(safe_divide(squares, count - 1)), se)
    return vus_interval(found.vus, se, found.counts, settings.level, markers.interval_kind)
