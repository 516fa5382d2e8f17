"""Figures of the latent-variable models: `pca-dbm`, `osc-pls` and `bga-compare`."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.preprocess.steps.layout import axis_position
from diagcli.report import Report
from diagcli.table import Table, distinct, length, numbers, take, where

MOST_WEIGHTS = 25
NAMED_PEAKS = 8
HIGHEST_PPM = 20


def score_plot(report: Report, file: str, x: tuple[str, str], y: tuple[str, str]) -> Drawing:
    """`x` and `y` are a column of `scores` and its title."""
    figure, (axes,) = style.panels(1, 4.2, width=5)
    handles = style.scatter_by_class(axes, report.table("scores"), x[0], y[0], report.data.classes)
    axes.set(xlabel=x[1], ylabel=y[1])
    style.legend(figure, handles, (style.name(each, 24) for each in report.data.classes))
    return Drawing(
        file,
        "The training samples, with 95% ellipses. The model was fitted to them, so they part more cleanly than new "
        "ones will.",
        figure,
    )


def largest_weights(table: Table, title: str) -> Drawing:
    top = take(table, np.argsort(-np.abs(numbers(table, "weight")), kind="stable")[:MOST_WEIGHTS])
    figure, (axes,) = style.rows_figure(list(top.get("name", top["marker"])))
    weights = numbers(top, "weight")
    axes.barh(range(len(weights)), weights, color=[style.colour(int(weight > 0)) for weight in weights])
    axes.axvline(0, color="black", linewidth=0.7)
    axes.set_xlabel(f"Weight on {title}")
    which = f"The {MOST_WEIGHTS} largest weights" if length(table) > MOST_WEIGHTS else "The markers' weights"
    return Drawing("loadings", f"{which} on {title}. A positive weight pulls toward the positive class.", figure)


def pca_dbm(report: Report) -> Iterator[Drawing]:
    shares = np.pad(numbers(report.table("eigenvalues"), "variance_explained"), (0, 1))
    yield score_plot(
        report, "pc1_pc2", ("score", f"PC1 ({shares[0]:.0%} of variance)"), ("pc2", f"PC2 ({shares[1]:.0%})")
    )
    yield largest_weights(report.table("loadings"), "PC1")
    settings = report.table("settings")
    figure, found = style.panels(2, 2.8)
    chosen, ticks = (
        np.array(settings["chosen"]),
        zip(settings["n_markers"], numbers(settings, "threshold"), strict=True),
    )
    labels = [f"{count}" + ("" if np.isnan(threshold) else f"\n>{threshold:g}") for count, threshold in ticks]
    for axes, column, title in zip(
        found, ("balanced_accuracy", "q_sum"), ("Apparent balanced accuracy", "Sum of residual Q"), strict=True
    ):
        values = numbers(settings, column)
        axes.plot(values, "o-", color=style.colour(0), markersize=4)
        axes.plot(np.flatnonzero(chosen), values[chosen], "o", color=style.colour(1), markersize=10, fillstyle="none")
        axes.set_xticks(range(len(labels)), labels)
        axes.set(xlabel="Markers, and the AUC that they exceed", ylabel=title)
    yield Drawing("ladder", "The settings that were tried; the chosen one is ringed.", figure)


def osc_pls(report: Report) -> Iterator[Drawing]:
    yield score_plot(report, "lv1_lv2", ("lv1", "LV1"), ("lv2", "LV2"))
    loadings = report.table("loadings")
    positions = [axis_position(marker) for marker in loadings["marker"]]
    yield (
        largest_weights(loadings, "LV1")
        if None in positions
        else spectrum(np.array(positions), numbers(loadings, "weight"))
    )
    components = report.table("components")
    figure, (axes,) = style.panels(1, 2.8, width=5)
    counts, press, chosen = (
        numbers(components, "components"),
        numbers(components, "press"),
        np.array(components["chosen"]),
    )
    axes.plot(counts, press, "o-", color=style.colour(0), markersize=4)
    axes.plot(counts[chosen], press[chosen], "o", color=style.colour(1), markersize=10, fillstyle="none")
    axes.set(xlabel="Components", ylabel="PRESS", xticks=counts if len(counts) < 16 else counts[::5])
    yield Drawing(
        "press", "Leave-one-out prediction error for each count of components; the chosen one is ringed.", figure
    )


def spectrum(positions: np.ndarray, weights: np.ndarray) -> Drawing:
    figure, (axes,) = style.panels(1, 3)
    axes.vlines(
        positions, 0, weights, color=style.colour(0), linewidth=0.7, rasterized=len(weights) > style.MOST_VECTOR_POINTS
    )
    named: list[int] = []
    for peak in np.argsort(-np.abs(weights))[: 20 * NAMED_PEAKS].tolist():
        near = (np.abs(positions[named] - positions[peak]) < 0.06 * np.ptp(positions)) & (
            weights[named] * weights[peak] > 0
        )
        if len(named) < NAMED_PEAKS and not near.any() and abs(weights[peak]) > 0.3 * np.abs(weights).max():
            named.append(peak)
            axes.text(
                positions[peak],
                weights[peak],
                f"{positions[peak]:.5g}",
                ha="center",
                va="bottom" if weights[peak] > 0 else "top",
                fontsize=7,
            )
    axes.margins(y=0.1)
    axes.set(xlabel="ppm" if positions.max() < HIGHEST_PPM else "m/z", ylabel="Weight on LV1")
    if positions.max() < HIGHEST_PPM:
        axes.invert_xaxis()
    return Drawing(
        "weights", "Weights on LV1 along the spectrum. A positive weight pulls toward the positive class.", figure
    )


def bga_compare(report: Report) -> Iterator[Drawing]:
    figure, found = style.panels(2, 3.6)
    for number, axes in enumerate(found, start=1):
        handles = style.scatter_by_class(
            axes, report.table("structure"), "bga", f"within_pc{number}", report.data.classes, ellipses=False
        )
        axes.set(xlabel="BGA axis", ylabel=f"Within-class PC{number}")
    style.legend(figure, handles, (style.name(each, 24) for each in report.data.classes))
    yield Drawing(
        "structure",
        "The samples on the 50 markers that differ most between the classes. Choosing those overstates how far the "
        "classes part.",
        figure,
    )
    table = report.table("components")
    figure, (axes,) = style.panels(1, 3.4, width=6)
    handles, counts = [], numbers(table, "components")
    for number, method in enumerate(distinct(table, "method")):
        own = where(table, method=method)
        x = np.array([1, counts.max()]) if method == "bga" else numbers(own, "components")
        mean, sd = (np.resize(numbers(own, column), len(x)) for column in ("accuracy", "sd"))
        handles += axes.plot(
            x,
            mean,
            marker=style.SHAPES[number],
            markersize=4,
            markevery=[0] if method == "bga" else None,
            **style.line_style(number),
        )
        axes.fill_between(x, mean - sd, np.minimum(mean + sd, 1), color=style.colour(number), alpha=0.1, linewidth=0)
    handles.append(axes.axhline(report.table("comparison")["majority_rate"][0], color=style.GREY, linestyle=":"))
    axes.set(xlabel="Components", ylabel="Accuracy on held-out samples")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend(figure, handles, [*distinct(table, "method"), "always the largest class"], beside=True)
    yield Drawing(
        "components", "Accuracy by count of components: the mean over the splits, and a band of one SD.", figure
    )


def simulate(report: Report) -> Iterator[Drawing]:
    if "study" not in report.makers:
        return
    study = report.table("study")
    cells = list(dict.fromkeys(zip(study["dist"], study["ratio"], strict=True)))
    figure, found = style.panels(len(cells), 2.6, 3)
    for axes, (dist, ratio) in zip(found, cells, strict=True):
        handles = []
        for number, method in enumerate(distinct(study, "method")):
            own = where(study, dist=dist, ratio=ratio, method=method)
            handles += axes.plot(
                own["angle"], own["accuracy"], marker=style.SHAPES[number], markersize=4, **style.line_style(number)
            )
        axes.set(
            title=f"dist {dist:g}, ratio {ratio:g}", xlabel="Angle (degrees)", ylabel="Accuracy", ylim=(0.45, 1.01)
        )
    style.legend(figure, handles, distinct(study, "method"))
    yield Drawing(
        "study", "Mean accuracy on simulated data, by the angle between the class means and the widest axis.", figure
    )
