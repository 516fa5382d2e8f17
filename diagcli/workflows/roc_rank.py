"""`roc-rank`: which markers tell two classes apart, how surely, and at which cut-off."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from diagcli.analysis.marker_statistics import block_statistics
from diagcli.analysis.plain_words import percent, subjects_sentence
from diagcli.analysis.ranking import Markers, batch_sentence, marker_pairs, ranked_table
from diagcli.core.arrays import Floats, Ints
from diagcli.core.normal import benjamini_hochberg
from diagcli.core.roc.auc import roc_of
from diagcli.core.roc.curve import roc_curve
from diagcli.core.roc.ranks import rank
from diagcli.dataset import Dataset
from diagcli.errors import counted, listing
from diagcli.report import Report
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.ranking import Ranking, RocOptions
from diagcli.table import Table, concatenate, led_by, numbers, rows_of, take


def roc_rank(data: Dataset, preprocessing: Preprocessing, settings: Ranking, options: RocOptions) -> Report:
    data.require_classes(2, 2, size=1)
    markers = Markers.of(data, preprocessing, settings)
    labels, strata = markers.data.labels, markers.data.strata

    @cache
    def ranked() -> tuple[Table, Ints]:
        found = markers.by_block(lambda block: block_statistics(markers, block, options))
        found |= {q: benjamini_hochberg(found[p]) for p, q in (("p", "q"), ("p_adjusted", "q_adjusted")) if p in found}
        sparse = found.pop("sparse")
        return ranked_table(markers, found, "auc" if options.auc == "empirical" else "auc_binormal", sparse)

    def top() -> Ints:
        return ranked()[1][: settings.top]

    def placements(columns: Ints, values: Floats) -> Floats:
        higher = roc_of(markers.ranks(columns), labels, strata).higher
        return roc_of(np.where(higher[:, None], values, -values), labels, strata, fix_direction=True).placements

    return Report(
        data=markers.data,
        makers={
            "ranking": lambda: ranked()[0],
            "marker_pairs": lambda: marker_pairs(markers, top(), placements),
            "curves": lambda: concatenate(curve(markers, column) for column in top().tolist()),
        },
        answer=lambda: list(answer(markers, ranked()[0])),
        describe=lambda: sentences(markers, data, options),
        checks=[lambda: markers.findings(numbers(ranked()[0], "q"))],
        settings={"preprocessing": vars(preprocessing), **vars(settings), **vars(options)},
        figure_data={
            "top_values": lambda: markers.values_table(top()),
            "best_band": lambda: band(markers, int(top()[0])),
        },
    )


def curve(markers: Markers, column: int) -> Table:
    values, data = markers.ranks(np.array([column])), markers.data
    points = roc_curve(rank(values), data.labels, roc_of(values, data.labels, data.strata).higher, markers.weights)
    sensitivity, specificity = points.sensitivity[points.real], points.specificity[points.real]
    moved = (np.diff(sensitivity, prepend=2) != 0) | (np.diff(specificity, prepend=2) != 0)
    table: Table = {
        "cutoff": points.cutoff[points.real][moved],
        "sensitivity": sensitivity[moved],
        "specificity": specificity[moved],
    }
    return led_by(table, marker=data.markers[column])


def band(markers: Markers, column: int) -> Table:
    from diagcli.methods.protocol import Calls
    from diagcli.validation.curves import roc_table
    from diagcli.validation.predictions import Predictions

    values, data = markers.ranks(np.array([column])), markers.data
    score = values[0] if roc_of(values, data.labels, data.strata).higher[0] else -values[0]
    return roc_table(Predictions.of_one_model(data, Calls(data.labels, score)).where(score == score))


def answer(markers: Markers, ranking: Table) -> Iterator[str]:
    data, top = markers.data, rows_of(take(ranking, [0]))[0]
    control, case = data.classes
    sure = int((numbers(ranking, "q") < 0.05).sum())
    yield (
        f"{sure:,} of {counted(len(data.markers), 'marker')} differ between {case} and {control} at a false discovery "
        "rate of 5%."
    )
    if not np.isnan(top["auc_low"] + top["cutoff"]):
        scale = f" (after {steps})" if (steps := markers.changes_of_scale) else ""
        side = "above" if top["direction"] == "higher" else "below"
        yield (
            f"The best is {top['marker']}, with AUC {top['auc']:.2f} ({percent(markers.settings.level)} interval "
            f"{top['auc_low']:.2f} to {top['auc_high']:.2f}). Calling {case} {side} {top['cutoff']:.4g}{scale} gives "
            f"sensitivity {top['sensitivity']:.0%} and specificity {top['specificity']:.0%} in these samples; expect "
            "less in new ones."
        )
    if data.covariates:
        still = int((numbers(ranking, "q_adjusted") < 0.05).sum())
        yield (
            f"Adjusted for {listing(data.roles.covariates)}, {still:,} differ, and {top['marker']} has AUC "
            f"{top['auc_adjusted']:.2f}."
        )
    yield from subjects_sentence(data)
    yield from batch_sentence(data, "auc")
    yield from detection_sentence(ranking, data)


def detection_sentence(ranking: Table, data: Dataset) -> Iterator[str]:
    p = numbers(ranking, "p_detection")
    has_gaps = numbers(ranking, "n_positive") + numbers(ranking, "n_negative") < len(data.samples)
    following = np.flatnonzero(benjamini_hochberg(np.where(has_gaps, p, np.nan)) < 0.05)
    if len(following):
        rows = rows_of(take(ranking, following[np.argsort(p[following], kind="stable")]))
        told = (
            f"in {rows[0]['detected_positive']:.0%} of {data.classes[1]} and {rows[0]['detected_negative']:.0%} of "
            f"{data.classes[0]}"
        )
        yield (
            f"Whether a value is there at all follows the class for {listing((row['marker'] for row in rows), 5)} "
            f"({rows[0]['marker']} is found {told}). If an empty cell means not detected, --below-limit empty ranks "
            "by that too."
        )


def sentences(markers: Markers, read: Dataset, options: RocOptions) -> Iterator[str]:
    data = markers.data
    yield from markers.sentences(read, "AUC")
    test = (
        "a two-sided rank-sum test with the subject as its unit" if data.subjects else "the two-sided Mann-Whitney test"
    )
    yield (
        f"Markers were ranked by the {options.auc} AUC, each in its better direction. P-values came from {test}"
        f"{', stratified as van Elteren did,' if data.within else ''} and were adjusted by the "
        "Benjamini-Hochberg method; markers were compared by DeLong's paired test [delong]."
    )
    if data.covariates:
        yield (
            f"AUCs were also adjusted for {' and '.join(data.roles.covariates)}, by linear regression among the "
            "controls [janes]."
        )
    floors = {"sensitivity": options.min_sensitivity, "specificity": options.min_specificity}
    rule = next(
        (f"at a {name} of at least {percent(rate)}" for name, rate in floors.items() if rate is not None),
        "by the Youden index",
    )
    yield f"Cut-offs were the best {rule}, and were not validated on other samples."
