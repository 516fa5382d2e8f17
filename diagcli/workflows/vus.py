"""`vus`: which markers put three or more classes in order."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import permutations

import numpy as np

from diagcli import limits
from diagcli.analysis.plain_words import percent, subjects_sentence
from diagcli.analysis.ranking import Columns, Markers, batch_sentence, marker_pairs, ranked_table
from diagcli.analysis.volumes import best_orders, intervals, standard_errors, volumes_of
from diagcli.analysis.vus_details import Leaders, class_pairs, covariates, rates, surface
from diagcli.core.arrays import Floats, Ints, one_hot
from diagcli.core.normal import benjamini_hochberg
from diagcli.core.roc import vus as kernel
from diagcli.core.roc.auc import class_moments
from diagcli.core.roc.ranks import rank
from diagcli.core.roc.vus_inference import above_chance_p
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted
from diagcli.findings import Finding, note
from diagcli.model.saved import stated_shares
from diagcli.report import Makers, Report
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.ranking import Ranking, VusOptions
from diagcli.table import Table, numbers, rows_of, take


def candidate_orders(count: int, direction: str, ordered: bool) -> Ints:
    if ordered:
        rising = np.arange(count)
        return np.array({"auto": [rising, rising[::-1]], "rising": [rising], "falling": [rising[::-1]]}[direction])
    limits.at_most(
        count, limits.CLASSES_IN_ANY_ORDER, "classes to try in every order", "give their order with --classes"
    )
    return np.array(list(permutations(range(count))))


def vus(data: Dataset, preprocessing: Preprocessing, settings: Ranking, options: VusOptions, ordered: bool) -> Report:
    """`ordered` says whether the classes were given in order of severity."""
    k = len(data.classes)
    if k == 2:
        raise DiagError(f"has two classes, {' and '.join(data.classes)}, and vus needs three or more; use roc-rank")
    data.require_classes(3, limits.ORDERED_CLASSES, size=2)
    if options.cutoffs and len(options.cutoffs) != k - 1:
        raise DiagError(f"{k} classes need {k - 1} --cutoffs, not {len(options.cutoffs)}")
    shares = stated_shares(options.prevalence, data.classes)
    markers, candidates = Markers.of(data, preprocessing, settings), candidate_orders(k, options.direction, ordered)

    @cache
    def ranked() -> tuple[Table, Leaders]:
        found = markers.by_block(lambda block: block_statistics(markers, block, candidates, options))
        orders, cutoffs, sparse = found.pop("orders"), found.pop("cutoffs"), found.pop("sparse")
        found["q"] = benjamini_hochberg(found["p"])
        table, order = ranked_table(markers, found, "vus", sparse)
        return table, Leaders(markers, order[~np.isnan(found["vus"][order])][: settings.top], orders, cutoffs)

    def placements(columns: Ints, values: Floats) -> Floats:
        return volumes_of(markers.data, values, ranked()[1].orders[columns]).placements

    def findings() -> Iterator[Finding]:
        if not ordered:
            yield note(
                f"each marker takes the best of all {len(candidates)} orders; --classes gives the order of severity"
            )
        if shares is None:
            yield note(
                "predictive values in `rates` assume this table's class shares; give --prevalence for your population's"
            )
        yield from markers.findings(numbers(ranked()[0], "q"))

    makers: Makers = {
        "ranking": lambda: ranked()[0],
        "class_pairs": lambda: class_pairs(ranked()[1]),
        "marker_pairs": lambda: marker_pairs(markers, ranked()[1].top, placements),
        "rates": lambda: rates(ranked()[1], data.class_sizes / data.class_sizes.sum() if shares is None else shares),
        "surface": lambda: surface(ranked()[1]),
    }
    if data.covariates:
        makers["covariates"] = lambda: covariates(ranked()[1])
    return Report(
        data=markers.data,
        makers=makers,
        answer=lambda: list(answer(markers, *ranked())),
        describe=lambda: sentences(markers, data, options, len(candidates)),
        checks=[findings],
        settings={
            "preprocessing": asdict(preprocessing),
            **asdict(settings),
            **asdict(options),
            "ordered": ordered,
            "orders_tried": len(candidates),
        },
        figure_data={"top_values": lambda: markers.values_table(ranked()[1].top)},
    )


def block_statistics(markers: Markers, block: slice, candidates: Ints, options: VusOptions) -> Columns:
    data, values = markers.data, markers.ranks(block)
    labels, k, ranked = data.labels, len(data.classes), rank(values)
    orders = best_orders(data, values, ranked, candidates)
    members, found = kernel.in_order(ranked, labels, orders), volumes_of(data, values, orders, ranked)
    se = standard_errors(markers, found)
    low, high = intervals(markers, values, orders, found, se)
    cutoffs = np.tile(options.cutoffs, (len(values), 1)) if options.cutoffs else kernel.best_cutoffs(ranked, members)
    defined = ~np.isnan(found.vus)
    trinormal = np.full(len(values), np.nan)
    if k == 3:
        moments = class_moments(data.values[:, block], one_hot(labels, k))
        trinormal = kernel.trinormal(*(np.take_along_axis(moment.T, orders, 1) for moment in moments))
    names = {tuple(order): "<".join(data.classes[label] for label in order) for order in candidates.tolist()}
    order_names = np.array([names[tuple(order)] for order in orders.tolist()], dtype=object)
    return {
        "order": np.where(defined, order_names, np.array(None)),
        "vus": found.vus,
        "vus_low": low,
        "vus_high": high,
        "se": se,
        "p": above_chance_p(found.vus, se, np.take_along_axis(found.counts, orders, 1), len(candidates)),
        "q": found.vus,  # keeps its place until every p is known
        "vus_trinormal": trinormal,
        **{
            f"cutoff_{cut + 1}": np.where(defined & np.isfinite(cutoffs[:, cut]), cutoffs[:, cut], np.nan)
            for cut in range(k - 1)
        },
        "youden": (np.trace(kernel.assignment_rates(ranked, members, cutoffs), axis1=1, axis2=2) - 1) / (k - 1),
        "n": (values == values).sum(axis=1),
        **({} if data.strata is None else {"vus_unadjusted": kernel.placements(ranked, members)[0]}),
        "orders": orders,
        "cutoffs": cutoffs,
        "sparse": markers.sparse(values),
    }


def answer(markers: Markers, ranking: Table, leaders: Leaders) -> Iterator[str]:
    data, top = markers.data, rows_of(take(ranking, [0]))[0]
    sure, chance = int((numbers(ranking, "q") < 0.05).sum()), 1 / math.factorial(len(data.classes))
    yield (
        f"{sure:,} of {counted(len(data.markers), 'marker')} order the classes better than chance, at a false "
        "discovery rate of 5%."
    )
    if not np.isnan(top["vus_low"]):
        yield (
            f"The best is {top['marker']}: a sample from each class falls in the order {top['order']} "
            f"{top['vus']:.0%} of the time ({percent(markers.settings.level)} interval {top['vus_low']:.0%} to "
            f"{top['vus_high']:.0%}), where chance gives {chance:.1%}."
        )
        pairs = sorted(rows_of(class_pairs(leaders.first())), key=lambda row: row["auc"])[:6]
        told = "; ".join(f"{row['class_a']} against {row['class_b']} {row['auc']:.2f}" for row in pairs)
        yield f"Its AUCs between pairs of classes, weakest first: {told}."
    yield from subjects_sentence(data)
    yield from batch_sentence(data, "vus")


def sentences(markers: Markers, read: Dataset, options: VusOptions, orders_tried: int) -> Iterator[str]:
    yield from markers.sentences(read, "VUS")
    yield (
        "Markers were ranked by the volume under the ROC surface (VUS) [vus], each in the best of "
        f"{counted(orders_tried, 'order')} of the classes. P-values came from a one-sided z test on the logit scale "
        "or, if it was more cautious, one on the variance under chance. They were multiplied by that number of "
        "orders, and adjusted by the Benjamini-Hochberg method."
    )
    if options.cutoffs:
        yield f"Cut-offs were set at {' and '.join(f'{cut:g}' for cut in options.cutoffs)}."
    else:
        yield "Cut-offs maximised the sum of the true-class rates, and were not validated on other samples."
    if read.covariates:
        yield (
            f"Each marker was adjusted for {' and '.join(read.roles.covariates)} by linear regression after a Box-Cox "
            "transformation (Yeo-Johnson if not positive), and was combined with them by multinomial logistic "
            "regression, scored by the expected class rank in 10-fold cross-validation."
        )
