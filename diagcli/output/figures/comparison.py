"""Figures of `compare`."""

from collections.abc import Iterator

import numpy as np

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.report import Report
from diagcli.table import numbers, take, where


def compare(report: Report) -> Iterator[Drawing]:
    performance = report.table("performance")
    estimate = performance["estimate"][0]
    table = where(performance, estimate=estimate, prevalence=performance["prevalence"][0])
    table = take(table, np.argsort(-numbers(table, "auc"), kind="stable"))
    saved = report.main_method() if "model" in report.models() else None
    figure, found = style.rows_figure(
        [f"{method} (saved)" if method == saved else method for method in table["method"]], 2
    )
    for axes, column, chance in zip(
        found, ("auc", "balanced_accuracy"), (0.5, 1 / len(report.data.classes)), strict=True
    ):
        style.intervals(axes, table, column, chance)
        axes.set_xlabel("AUC" if column == "auc" else "Balanced accuracy")
    yield Drawing(
        "methods", f"{estimate.capitalize()} performance, with 95% intervals. Dotted lines are chance.", figure
    )
