"""Figures of `roc-rank` and `vus`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.report import Report
from diagcli.table import Table, distinct, length, numbers, take, where

MOST_ROWS = 30
MOST_PANELS = 12
MOST_CURVES = 5
MOST_SURFACES = 4


def leaders(report: Report, most: int, measure: str) -> Table:
    ranking = report.table("ranking")
    return take(ranking, np.flatnonzero(~np.isnan(numbers(ranking, measure)))[: min(report.settings["top"], most)])


def with_intervals(report: Report, measure: str, chance: float) -> Drawing:
    top = leaders(report, MOST_ROWS, measure)
    figure, (axes,) = style.rows_figure([report.name_of(marker) for marker in top["marker"]])
    style.intervals(axes, top, measure, chance)
    axes.set_xlabel(measure.upper())
    return Drawing(
        measure,
        f"The best markers' {measure.upper()}s, with {100 * report.settings['level']:.10g}% intervals. The dotted line "
        "is chance.",
        figure,
    )


def values_by_class(report: Report, measure: str) -> Drawing:
    top, data = leaders(report, MOST_PANELS, measure), report.data
    columns = 4 if len(data.classes) == 2 else 3
    figure, found = style.panels(length(top), 2.3, columns, style.WIDTH * min(1, max(length(top), 2) / columns))
    for row, (axes, marker) in enumerate(zip(found, top["marker"], strict=True)):
        style.by_class(axes, where(report.table("top_values"), marker=marker), "value", data.classes, 9)
        for name in (name for name in top if name.startswith("cutoff")):
            axes.axhline(top[name][row], color=style.GREY, linestyle="--", linewidth=1)
        axes.set_title(style.name(report.name_of(marker), 84 // columns, 3), fontsize=8)
        axes.tick_params(labelsize=7)
    return Drawing(
        "values", "The best markers' values in each class, with quartiles. Dashed lines are cut-offs.", figure
    )


def roc_rank(report: Report) -> Iterator[Drawing]:
    top = leaders(report, MOST_CURVES, "auc")
    if not length(top):
        return
    yield with_intervals(report, "auc", 0.5)
    figure, axes = style.roc_axes()
    style.roc_band(axes, report.table("best_band"), 0)
    handles = []
    for row, marker in enumerate(top["marker"]):
        curve = where(report.table("curves"), marker=marker)
        handles += axes.plot(1 - numbers(curve, "specificity"), curve["sensitivity"], **style.line_style(row))
        axes.plot(
            1 - top["specificity"][row],
            top["sensitivity"][row],
            "o",
            color=style.colour(row),
            markeredgecolor="white",
            zorder=3,
        )
    labels = (
        f"{style.name(report.name_of(marker), 28)} ({auc:.2f})"
        for marker, auc in zip(top["marker"], top["auc"], strict=True)
    )
    style.legend(figure, handles, labels, beside=True)
    yield Drawing(
        "roc_curves",
        "The best markers' ROC curves and AUCs, with a 95% band for the first. A dot marks each cut-off.",
        figure,
    )
    yield values_by_class(report, "auc")


def vus(report: Report) -> Iterator[Drawing]:
    if not length(leaders(report, 1, "vus")):
        return
    yield with_intervals(report, "vus", 1 / math.factorial(len(report.data.classes)))
    if len(report.data.classes) == 3:
        for number, marker in enumerate(distinct(report.table("surface"), "marker")[:MOST_SURFACES], start=1):
            yield surface(report, marker, number)
    yield values_by_class(report, "vus")


def surface(report: Report, marker: str, number: int) -> Drawing:
    points, row = where(report.table("surface"), marker=marker), where(report.table("ranking"), marker=marker)
    first, middle, last = (numbers(points, f"rate_{step}") for step in (1, 2, 3))
    classes = sorted(report.data.classes, key=lambda each: f"<{row['order'][0]}<".find(f"<{each}<"))
    # The points are every pair of cut-offs in order: one triangle of a grid. In the other, no middle class is left.
    size = round((math.sqrt(8 * len(first) + 1) - 1) / 2)
    height = np.zeros((size, size))
    height[np.triu_indices(size)] = middle
    x, y = np.meshgrid(first[np.cumsum([0, *range(size, 1, -1)])], last[:size], indexing="ij")
    height[np.tril_indices(size, -2)] = np.nan
    figure = Figure((style.WIDTH, 3.9), layout="constrained")
    grid = figure.add_gridspec(1, 2, width_ratios=(3, 2))
    solid: Any = figure.add_subplot(grid[0], projection="3d")
    solid.plot_surface(
        x,
        y,
        height,
        cmap="viridis",
        vmin=0,
        vmax=1,
        rcount=size,
        ccount=size,
        linewidth=0,
        antialiased=False,
        rasterized=True,
    )
    for axis, label in zip("xzy", classes, strict=True):
        solid.set(
            **{
                f"{axis}label": f"{style.name(label, 20, 1)} called right",
                f"{axis}lim": (0, 1),
                f"{axis}ticks": (0, 0.5, 1),
            }
        )
    solid.view_init(22, 38)
    solid.set_box_aspect((1, 1, 0.9), zoom=0.86)
    flat, handles, labels = figure.add_subplot(grid[1]), [], []
    edges = {(0, 1): (x[:, -1], height[:, -1]), (1, 2): (height[0], y[0]), (0, 2): (x.diagonal(), y.diagonal())}
    for step, ((a, b), (lower, higher)) in enumerate(edges.items()):
        handles += flat.plot(1 - lower, higher, **style.line_style(step))
        labels.append(f"{style.name(classes[b], 12, 1)} against {style.name(classes[a], 12, 1)}")
    flat.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=1)
    flat.set(xlabel="1 \u2212 specificity", ylabel="Sensitivity", aspect=1)
    style.legend(figure, handles, labels)
    figure.suptitle(f"{style.name(report.name_of(marker), 70, 1)}: VUS {row['vus'][0]:.2f}", fontsize=9)
    return Drawing(
        f"surface_{number}",
        f"The ROC surface of {report.name_of(marker)}, and its edges: the ROC curves of the three pairs of classes.",
        figure,
    )
