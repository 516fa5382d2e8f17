"""Figures of `cluster-dbm`."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.report import Report
from diagcli.table import distinct, numbers, where

MOST_NAMED_LEAVES = 60


def cluster_dbm(report: Report) -> Iterator[Drawing]:
    yield marker_pairs(report)
    yield silhouettes(report, distinct(report.table("members"), "method"))
    yield dendrogram(report)


def marker_pairs(report: Report) -> Drawing:
    table, classes = report.table("strongest_markers"), report.data.classes
    markers = distinct(table, "marker")
    values = {marker: numbers(where(table, marker=marker), "value") for marker in markers}
    first = where(table, marker=markers[0])
    labels, clusters = np.array(first["label"]), np.array(first["prediction"])
    pairs = list(combinations(markers, 2)) or [(markers[0], markers[0])]
    figure, found = style.panels(len(pairs), 2.6 if len(pairs) > 1 else 4.2, 3, style.WIDTH if len(pairs) > 1 else 5)
    for axes, (a, b) in zip(found, pairs, strict=True):
        for label, cluster in sorted(set(zip(labels.tolist(), clusters.tolist(), strict=True))):
            own = (labels == label) & (clusters == cluster)
            colour = style.colour(classes.index(cluster)) if cluster in classes else style.GREY
            style.dots(axes, values[a][own], values[b][own], classes.index(label), len(labels), color=colour)
        axes.set_xlabel(style.name(report.name_of(a), 28), fontsize=8)
        axes.set_ylabel(style.name(report.name_of(b), 28), fontsize=8)
    count = len(classes)
    handles = [Line2D([], [], color=style.colour(number), linewidth=5) for number in range(count)]
    handles += [
        Line2D([], [], color="black", linestyle="", marker=style.SHAPES[number % len(style.SHAPES)])
        for number in range(count)
    ]
    style.legend(
        figure,
        handles,
        [f"{kind} {style.name(each, 18, 1)}" for kind in ("cluster", "truly") for each in classes],
        columns=2,
    )
    return Drawing(
        "marker_pairs",
        f"The reference subjects on the strongest markers of {report.main_method()}, scaled. Colour is the cluster "
        "and shape the true class.",
        figure,
    )


def silhouettes(report: Report, methods: list[str]) -> Drawing:
    figure, found = style.panels(len(methods), 2.6, 2, style.WIDTH if len(methods) > 1 else 5)
    handles = [Line2D([], [], color=style.colour(number), linewidth=5) for number in range(len(report.data.classes))]
    for axes, method in zip(found, methods, strict=True):
        members, start = where(report.table("members"), method=method), 0
        for number, cluster in enumerate(report.data.classes):
            widths = -np.sort(-numbers(where(members, prediction=cluster), "silhouette"))
            if len(widths):
                axes.stairs(widths, start + np.arange(len(widths) + 1), fill=True, color=style.colour(number))
            start += len(widths)
        axes.axhline(0, color="black", linewidth=0.7)
        axes.set(
            title=method + " (collapsed)" * (not start),
            xlabel="Reference subjects",
            ylabel="Silhouette",
            ylim=(min(axes.get_ylim()[0], -0.1), 1),
        )
    style.legend(figure, handles, (f"cluster {style.name(each, 18, 1)}" for each in report.data.classes))
    return Drawing(
        "silhouettes",
        "How firmly each reference subject sits in its cluster, from 1 to below 0 (nearer to another).",
        figure,
    )


def dendrogram(report: Report) -> Drawing:
    table, classes, n = report.table("dendrogram"), report.data.classes, len(report.data.samples)
    x, height = numbers(table, "position"), numbers(table, "height")
    # Drawn here because SciPy's own drawing recurses, and a chained tree is deeper than Python allows.
    merges = zip(table["left"][n:], table["right"][n:], height[n:], strict=True)
    forks = [[(x[a], height[a]), (x[a], top), (x[b], top), (x[b], height[b])] for a, b, top in merges]
    figure, (axes,) = style.panels(1, 3.8)
    axes.add_collection(LineCollection(forks, colors="#333333", linewidths=0.9 if n < 200 else 0.4))
    labels, handles = np.array(table["label"][:n]), []
    for number, label in enumerate(classes):
        own = x[:n][labels == label]
        handles.append(style.dots(axes, own, np.full(len(own), -0.03 * (1 + number) * height.max()), number, n))
    names = [style.name(table["sample"][leaf], 14, 1) for leaf in np.argsort(x[:n])] if n <= MOST_NAMED_LEAVES else []
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=7)
    axes.set(ylabel=f"{table['distance'][0].capitalize()} distance", xlim=(-1, n))
    axes.spines["bottom"].set_visible(False)
    style.legend(figure, handles, (style.name(each, 24) for each in classes))
    caption = (
        f"The reference subjects by {table['linkage'][0]} linkage on the markers of {table['method'][0]}, above their "
        "true classes."
    )
    return Drawing("dendrogram", caption, figure)
