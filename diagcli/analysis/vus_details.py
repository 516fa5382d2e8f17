"""The tables that `vus` makes for its best markers: pairs of classes, rates, the surface and covariates."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from diagcli.analysis.ranking import Markers
from diagcli.analysis.volumes import intervals, standard_errors, volumes_of
from diagcli.core.arrays import Floats, Ints, Mask, blocks, one_hot, safe_divide
from diagcli.core.intervals import logit_interval
from diagcli.core.linear.logistic import log_softmax, logistic, with_intercept
from diagcli.core.resampling.folds import stratified_group_folds
from diagcli.core.roc import vus as kernel
from diagcli.core.roc.auc import roc_of
from diagcli.core.roc.delong import paired_difference, placement_se, subject_counts
from diagcli.core.roc.ranks import Ranked, rank
from diagcli.parallel import parallel_map
from diagcli.table import Row, Table, concatenate, from_rows, led_by
from diagcli.variables import encode

SURFACE_POINTS = 5151  # every pair of 101 cut-offs
FOLDS = 10
PENALTY = 1e-3  # only to keep the fit finite where a marker separates the classes
# Each p-value compares the first of two scores with the second.
TESTS = {
    "p_adjusted": ("vus_adjusted", "vus"),
    "p_combined": ("vus_combined", "vus"),
    "p_combined_apparent": ("vus_combined_apparent", "vus"),
    "p_beyond_covariates": ("vus_combined", "vus_covariates"),
}
SCORES = ("vus", "vus_adjusted", "vus_combined", "vus_combined_apparent", "vus_covariates")


@dataclass(frozen=True, eq=False)
class Leaders:
    markers: Markers
    top: Ints  # columns, best first
    orders: Ints  # these two are for every column
    cutoffs: Floats

    def first(self) -> "Leaders":
        return replace(self, top=self.top[:1])

    def name(self, column: int) -> str:
        return self.markers.data.markers[column]

    def sorted(self, column: int) -> tuple[Ranked, list[Mask]]:
        ranked = rank(self.markers.ranks(np.array([column])))
        return ranked, kernel.in_order(ranked, self.markers.data.labels, self.orders[[column]])

    @cached_property
    def scores(self) -> dict[int, Floats]:
        """For each marker, SCORES x samples; NaN where the marker or a covariate is missing."""
        top = self.top.tolist()
        return dict(
            zip(top, parallel_map(lambda column: covariate_scores(self, column), top, "Covariates"), strict=True)
        )


def covariate_scores(leaders: Leaders, column: int) -> Floats:
    from diagcli.core.linear.box_cox import adjusted

    data = leaders.markers.data
    covariates = encode(data.covariates, data.variables, len(data.samples))
    values, k = data.values[:, column], len(data.classes)
    complete = ~np.isnan(values + covariates.sum(axis=1))
    scores = np.full((len(SCORES), len(values)), np.nan)
    step = np.argsort(leaders.orders[column])[data.labels[complete]]
    if np.bincount(step, minlength=k).min() < 2:
        return scores
    values, covariates = values[complete], covariates[complete]
    subjects = np.unique(data.subject_codes[complete], return_inverse=True)[1]
    fold = stratified_group_folds(
        data.labels[complete], subjects, FOLDS, np.random.default_rng(leaders.markers.settings.seed)
    )
    scores[:, complete] = [
        leaders.markers.table.rankable[complete, column],
        adjusted(values, one_hot(step, k).T, covariates - covariates.mean(axis=0)),
        *expected_rank(np.column_stack([values, covariates]), step, k, fold),
        expected_rank(covariates, step, k, fold)[0],
    ]
    return scores


def expected_rank(features: Floats, step: Ints, k: int, fold: Ints) -> tuple[Floats, Floats]:
    """By multinomial logistic regression: out of fold, and in sample."""
    training = 1 - one_hot(fold, FOLDS + 1)  # the last fold is empty, which gives the fit to everyone
    member = one_hot(step, k)
    ranks = np.vstack([fitted_ranks(features, member, training[block]) for block in blocks(len(training), member.size)])
    return ranks[fold, np.arange(len(fold))], ranks[-1]


def fitted_ranks(features: Floats, member: Floats, training: Floats) -> Floats:
    """Every sample's expected rank, by a fit to each 0/1 row of `training`."""
    size = training.sum(axis=1)[:, None, None]
    centred = features - (training @ features)[:, None] / size
    sd = np.sqrt(training[:, None] @ np.square(centred) / size)
    design = with_intercept(centred * safe_divide(1, sd * (sd > 1e-12 * np.abs(features).max(axis=0)), 0))
    # Folds differ a little in their class shares. Weighting them to one set of shares keeps that out of the scores.
    targets = member * training[:, None]
    targets *= safe_divide(member.mean(axis=1, keepdims=True) * size, targets.sum(axis=-1, keepdims=True), 0)
    chances = np.exp(log_softmax(logistic(design, targets, PENALTY) @ design.mT))
    ranks: Floats = (np.arange(len(member), dtype=np.float64) @ chances).round(12)
    return ranks


def class_pairs(leaders: Leaders) -> Table:
    markers, level = leaders.markers, leaders.markers.settings.level
    data, rows = markers.data, []
    for column in leaders.top.tolist():
        step = np.argsort(leaders.orders[column])
        values = markers.ranks(np.array([column]))
        if data.covariates:
            values = np.vstack([values, leaders.scores[column][[SCORES.index("vus"), SCORES.index("vus_combined")]]])
        for a, b in combinations(range(len(data.classes)), 2):
            pair = (data.labels == a) | (data.labels == b)
            higher = (data.labels[pair] == (b if step[b] > step[a] else a)).astype(np.intp)
            subjects = None if markers.subjects is None else markers.subjects[pair]
            strata = None if data.strata is None else data.strata[pair]
            roc = roc_of(values[:, pair], higher, strata, fix_direction=True)
            se = placement_se(roc.placements, higher, subjects)
            low, high = markers.auc_interval(roc.auc, se, roc.placements, higher, subjects)
            counts = subject_counts(1.0 - np.isnan(roc.placements), higher, subjects)
            low, high = np.where(low == high, logit_interval(roc.auc, se, counts, level), (low, high))
            row: Row = {"marker": leaders.name(column), "class_a": data.classes[a], "class_b": data.classes[b]}
            row |= {"auc": roc.auc[0], "auc_low": low[0], "auc_high": high[0], "se": se[0]}
            if data.covariates:
                p = paired_difference(roc.placements[2:], roc.placements[1:2], higher, subjects, level, wald=True)["p"][
                    0
                ]
                row |= {
                    "auc_combined": roc.auc[2],
                    "auc_combined_low": low[2],
                    "auc_combined_high": high[2],
                    "p_combined": p,
                }
            rows.append(row)
    return from_rows(rows, ("marker", "class_a", "class_b", "auc", "auc_low", "auc_high", "se"))


def rates(leaders: Leaders, shares: Floats) -> Table:
    """`predictive_value` is the chance of being in `class`, given `assigned`."""
    classes, rows = leaders.markers.data.classes, []
    for column in leaders.top.tolist():
        step = np.argsort(leaders.orders[column])
        rate = kernel.assignment_rates(*leaders.sorted(column), leaders.cutoffs[[column]])[0][np.ix_(step, step)]
        joint = rate * shares[:, None]
        posterior = safe_divide(joint, joint.sum(axis=0))
        rows += [
            {
                "marker": leaders.name(column),
                "class": classes[true],
                "assigned": classes[assigned],
                "rate": rate[true, assigned],
                "predictive_value": posterior[true, assigned],
            }
            for true, assigned in np.ndindex(len(classes), len(classes))
        ]
    return from_rows(rows, ("marker", "class", "assigned", "rate", "predictive_value"))


def surface(leaders: Leaders) -> Table:
    """`rate_1` is the true-class rate of the first class in `order`, and so on."""
    tables: list[Table] = [{"marker": [], "order": []}]
    for column in leaders.top.tolist():
        cutoffs, true_rates = kernel.surface(*leaders.sorted(column), SURFACE_POINTS)
        table: Table = {
            f"cutoff_{cut + 1}": np.where(np.isinf(each), np.nan, each) for cut, each in enumerate(cutoffs.T)
        }
        table |= {f"rate_{step + 1}": each for step, each in enumerate(true_rates.T)}
        order = "<".join(leaders.markers.data.classes[label] for label in leaders.orders[column])
        tables.append(led_by(table, marker=leaders.name(column), order=order))
    return concatenate(tables[1:] or tables)


def covariates(leaders: Leaders) -> Table:
    """On the samples that have the marker and every covariate."""
    markers, level, rows = leaders.markers, leaders.markers.settings.level, []
    labels = markers.data.labels
    for column, scores in leaders.scores.items():
        orders = leaders.orders[[column] * len(scores)]
        found = volumes_of(markers.data, scores, orders)
        low, high = intervals(markers, scores, orders, found, standard_errors(markers, found))
        row: Row = {"marker": leaders.name(column)}
        for number, name in enumerate(SCORES):
            row |= {name: found.vus[number], f"{name}_low": low[number], f"{name}_high": high[number]}
        placements = dict(zip(SCORES, found.placements[:, None], strict=True))
        for name, (first, second) in TESTS.items():
            row[name] = paired_difference(
                placements[first], placements[second], labels, markers.subjects, level, wald=True
            )["p"][0]
        rows.append(row | {"n": int((scores[0] == scores[0]).sum())})
    return from_rows(rows, ("marker",))
