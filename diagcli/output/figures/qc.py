"""Figures of `qc`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.preprocess.precision import USUAL_MAX_RSD
from diagcli.report import Report
from diagcli.table import Table, cells, distinct, length, numbers, take, where

MOST_NAMED = 5
MOST_GROUPS = 18


def qc(report: Report) -> Iterator[Drawing]:
    samples, markers, limits = (report.table(name) for name in ("samples", "markers", "limits"))
    samples, classes = take(samples, np.flatnonzero(np.array(samples["type"]) != "blank")), report.data.classes
    ringed = " Black rings are QCs." if report.data.qcs else ""
    after = " after correction" if report.settings["preprocessing"]["correct"] != "none" else ""
    yield Drawing(
        "pca_class", f"Principal components{after}, by class.{ringed}", scores(samples, limits, "label", classes)
    )
    if 1 < len(batches := list(filter(None, distinct(where(samples, type="sample"), "batch")))) <= MOST_GROUPS:
        yield Drawing("pca_batch", f"The same, by batch.{ringed}", scores(samples, limits, "batch", batches))
    yield Drawing(
        "outliers",
        "Each sample's distance from its class, within the leading components (T\u00b2) and away from them (Q). Past a "
        "dotted line it is an outlier.",
        outliers(samples, limits, classes),
    )
    if (report.data.roles.order or batches) and np.isfinite(numbers(report.table("signal"), "signal")).any():
        yield Drawing(
            "drift",
            f"Signal along the run, as a multiple of the median {'QC' if report.data.qcs else 'sample'}. Grey lines "
            "part the batches, and a value off the scale is drawn at its "
            f"edge.{' Each QC is corrected by a curve that has not seen it.' if after else ''}",
            drift(report.table("signal"), classes),
        )
    if np.isfinite(numbers(markers, "qc_rsd")).any():
        caption = f"The share of markers whose QCs vary by less than each RSD. The dotted line is {USUAL_MAX_RSD:.0%}."
        yield Drawing("precision", caption, precision(markers))
    if numbers(markers, "missing").any() or numbers(markers, "below_limit").any():
        yield Drawing(
            "missing", "Missing cells in each marker, and in each sample.", missing(samples, markers, classes)
        )


def points(axes: Axes, table: Table, x: str, y: str, column: str, levels: Sequence[str]) -> dict[str, Any]:
    """Samples by their level, with the QCs on top. Gives what the legend needs."""
    handles, own = {}, where(table, type="sample")
    for number, level in enumerate([*levels, None]):
        if length(part := where(own, **{column: level})):
            look: Any = {"color": style.GREY} if level is None else {"color": style.colour(number % 6)}
            name = level or (f"no {column}" if levels else "samples")
            name = f"batch {name}" if column == "batch" and name.isdecimal() else name
            handles[name] = style.dots(axes, numbers(part, x), numbers(part, y), number, length(table), **look)
    if length(qcs := where(table, type="QC")):
        size = np.clip(4000 / length(table), 11, 24)
        handles["QC"] = axes.scatter(numbers(qcs, x), numbers(qcs, y), size, "none", edgecolors="black", linewidths=0.7)
    return handles


def with_legend(figure: Figure, handles: dict[str, Any], *, beside: bool = True) -> Figure:
    style.legend(figure, handles.values(), (style.name(each, 22) for each in handles), beside=beside, columns=5)
    return figure


def log_scale(axes: Axes, which: str) -> None:
    """With plain numbers, as the usual labels of a log axis are mathematical text."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high / low > 4:
        axis.set_major_locator(LogLocator(subs=(1,) if high / low > 300 else (1, 2, 5)))
    else:
        axes.set(**{f"{which}scale": "linear"})
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def scores(samples: Table, limits: Table, column: str, levels: Sequence[str]) -> Figure:
    figure, (axes,) = style.panels(1, 4.0)
    handles = points(axes, samples, "pc1", "pc2", column, levels)
    axes.set(xlabel=f"PC1 ({limits['pc1_share'][0]:.0%})", ylabel=f"PC2 ({limits['pc2_share'][0]:.0%})")
    return with_legend(figure, handles)


def outliers(samples: Table, limits: Table, classes: Sequence[str]) -> Figure:
    figure, (axes,) = style.panels(1, 4.0)
    own = where(samples, type="sample")
    handles = points(axes, own, "t2", "residual_q", "label", classes)
    t2, q, t2_limit, q_limit = (numbers(each, name) for each in (own, limits) for name in ("t2", "residual_q"))
    for line, limit in ((axes.axvline, t2_limit[0]), (axes.axhline, q_limit[0])):
        if np.isfinite(limit):
            line(limit, color=style.GREY, linestyle=":", linewidth=1)
    for which, values in (("x", t2), ("y", q)):
        if values.min() > 1e-9 and values.max() > 50 * np.median(values):
            log_scale(axes, which)
    axes.margins(0.1)
    farthest = np.argsort(-np.maximum(t2 / t2_limit, q / q_limit), kind="stable")[:MOST_NAMED]
    named = sorted((row for row in farthest.tolist() if own["outlier"][row]), key=lambda row: -q[row])
    for number, row in enumerate(named):  # above and below in turn, as neighbours' names would collide
        label = style.name(own["sample"][row], 20, 1)
        axes.annotate(
            label, (t2[row], q[row]), (0, -10 if number % 2 else 4), textcoords="offset points", fontsize=7, ha="center"
        )
    axes.set(xlabel="Hotelling's T\u00b2", ylabel="Residual Q")
    return with_legend(figure, handles)


def drift(signal: Table, classes: Sequence[str]) -> Figure:
    stages, shown = distinct(signal, "stage"), distinct(signal, "of")
    figure, found = style.panels(len(stages) * len(shown), 2.6, len(stages))
    for number, axes in enumerate(found):
        stage, name = stages[number % len(stages)], shown[number // len(stages)]
        both = numbers(where(signal, of=name), "signal")  # a freak must not flatten the rest
        low, high = np.nanquantile(both, [0.005, 0.995]) if np.isfinite(both).any() else (1, 1)
        margin = max((high / low) ** 0.15, 1.02)
        own = where(signal, stage=stage, of=name)
        own["signal"] = np.clip(numbers(own, "signal"), low / margin, high * margin)
        handles, batches = points(axes, own, "injection", "signal", "label", classes), cells(own["batch"])
        for row in (row for row in range(1, len(batches)) if batches[row] != batches[row - 1]):
            axes.axvline(row + 0.5, color=style.GREY, linewidth=0.5)
        axes.set_ylim(low / margin**1.15, high * margin**1.15)
        axes.set(xlabel="Injection", title=f"{style.name(name, 36, 1)}, {stage}")
        axes.set_ylabel("" if number % len(stages) else "Relative signal")
        log_scale(axes, "y")
    return with_legend(figure, handles, beside=False)


def precision(markers: Table) -> Figure:
    figure, (axes,) = style.panels(1, 3.2)
    handles = {}
    for number, (column, name) in enumerate((("qc_rsd", "raw"), ("qc_rsd_corrected", "corrected"))):
        if len(known := np.sort(values := numbers(markers, column))[: np.isfinite(values).sum()]):
            steps = np.r_[0, known, max(known[-1], 1)], np.r_[np.linspace(0, 1, len(known) + 1), 1]
            (handles[f"{name}: median {np.median(known):.1%}"],) = axes.step(
                *steps, where="post", color=style.colour(number)
            )
    axes.axvline(USUAL_MAX_RSD, color=style.GREY, linestyle=":", linewidth=1)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="QC RSD", ylabel="Share of markers")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    style.legend(figure, handles.values(), handles)
    return figure


def missing(samples: Table, markers: Table, classes: Sequence[str]) -> Figure:
    figure, (by_marker, by_sample) = style.panels(2, 3.0)
    empty, low = numbers(markers, "missing"), numbers(markers, "below_limit")
    order, edges = np.argsort(-empty - low, kind="stable"), np.arange(len(empty) + 1) + 0.5
    by_marker.stairs(empty[order], edges, fill=True, color=style.colour(0), label="missing", zorder=2)
    if low.any():
        by_marker.stairs((empty + low)[order], edges, fill=True, color=style.colour(1), label="below the limit")
        by_marker.legend()
    by_marker.set(xlabel="Markers, emptiest first", ylabel="Share of samples")
    unlabelled = "no label" if classes else "samples"
    groups = [
        "QC" if kind == "QC" else label or unlabelled
        for label, kind in zip(samples["label"], samples["type"], strict=True)
    ]
    style.by_class(by_sample, samples | {"label": groups}, "missing", list(dict.fromkeys([*classes, *groups])), 10)
    by_sample.set_ylabel("Share of markers missing")
    for axes in (by_marker, by_sample):
        axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    return figure
