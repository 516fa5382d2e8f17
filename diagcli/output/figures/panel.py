"""Figures of `panel`."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.report import Report
from diagcli.table import numbers


def panel(report: Report) -> Iterator[Drawing]:
    if "sizes" not in report.makers:
        return
    table = report.table("sizes")
    sizes, aucs, chosen = numbers(table, "size"), numbers(table, "auc"), np.array(table["chosen"])
    figure, (axes,) = style.panels(1, 3, width=5)
    axes.vlines(sizes, numbers(table, "auc_low"), numbers(table, "auc_high"), color=style.colour(0), linewidth=1)
    axes.plot(sizes, aucs, "o-", color=style.colour(0), markersize=4)
    axes.plot(sizes[chosen], aucs[chosen], "o", color=style.colour(1), markersize=10, fillstyle="none")
    axes.set(xlabel="Markers in the panel", ylabel="Cross-validated AUC")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    yield Drawing(
        "sizes", "The AUC of panels of each size, with 95% intervals; the saved panel's size is ringed.", figure
    )
