"""Figures that every model has."""

from collections.abc import Iterator

import numpy as np

from diagcli.output.figures import style
from diagcli.output.figures.style import Drawing
from diagcli.report import Report
from diagcli.table import Table, distinct, length, numbers, take, where

MOST_MARKERS = 25
MOST_CURVES = 4


def estimates(report: Report) -> Iterator[Drawing]:
    """Of the main method: its honest estimates if there are any, else the apparent one."""
    main, kinds = report.main_method(), distinct(report.table("sample_scores"), "estimate")
    for estimate in kinds:
        suffix = "" if estimate == kinds[0] else f"_{estimate}"
        if "roc" in report.makers and length(where(report.table("roc"), method=main, estimate=estimate)):
            yield roc(report, f"roc{suffix}", main, estimate)
        yield scores(report, f"scores{suffix}", main, estimate)
        if len(report.data.classes) > 2:
            yield confusion(report, f"confusion{suffix}", main, estimate)
        elif length(groups := where(report.table("calibration_curve"), estimate=estimate)):
            yield calibration(groups, f"calibration{suffix}", report.data.classes[1])
            yield net_benefit(
                where(report.table("decision_curve"), method=main, estimate=estimate), f"decision_curve{suffix}"
            )


def roc(report: Report, file: str, main: str, estimate: str) -> Drawing:
    curves, rows = where(report.table("roc"), estimate=estimate), where(report.table("performance"), estimate=estimate)
    aucs = dict(zip(rows["method"], numbers(rows, "auc"), strict=True))
    others = sorted(set(distinct(curves, "method")) - {main, "auto"}, key=lambda name: (-aucs[name], name))
    methods, handles = [main, *others[: MOST_CURVES - 1]], []
    figure, axes = style.roc_axes()
    style.roc_band(axes, where(curves, method=main), 0)
    for number, method in enumerate(methods):
        curve = where(curves, method=method)
        x, y = np.r_[1 - numbers(curve, "specificity"), 0], np.r_[numbers(curve, "sensitivity"), 0]
        handles += axes.plot(
            x,
            y,
            drawstyle="steps-pre",
            linewidth=1 if number else 1.8,
            zorder=3 - bool(number),
            **style.line_style(number),
        )
    own = where(rows, method=main)
    handles += axes.plot(
        1 - own["specificity"][0], own["sensitivity"][0], "o", color="black", markeredgecolor="white", zorder=4
    )
    style.legend(figure, handles, [*(f"{name} ({aucs[name]:.2f})" for name in methods), "operating point"], beside=True)
    best = f", for {main} and the next best" if len(others) >= MOST_CURVES else ""
    return Drawing(
        file,
        f"{estimate.capitalize()} ROC curves with their AUCs{best}. The 95% band and the dot are those of {main}.",
        figure,
    )


def scores(report: Report, file: str, method: str, estimate: str) -> Drawing:
    classes = report.data.classes
    figure, (axes,) = style.panels(1, 3.4, width=min(style.WIDTH, 2 + len(classes)))
    style.by_class(axes, where(report.table("sample_scores"), estimate=estimate), "margin", classes)
    axes.axhline(0, color=style.GREY, linestyle="--", linewidth=1)
    axes.set_ylabel(f"{method} score, centred")
    mean = ", each the mean over the folds that held the sample out" if estimate == "cross-validated" else ""
    return Drawing(
        file,
        f"{estimate.capitalize()} scores by class{mean}. Above the dashed line, a score favours {classes[-1]}.",
        figure,
    )


def calibration(groups: Table, file: str, case: str) -> Drawing:
    figure, (axes,) = style.panels(1, 3.8, width=4.2)
    axes.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=1)
    axes.vlines(groups["stated"], groups["observed_low"], groups["observed_high"], color=style.colour(0), linewidth=1)
    axes.plot(groups["stated"], groups["observed"], "o", color=style.colour(0), markersize=4)
    axes.set(xlabel=f"Stated probability of {style.name(case, 20, 1)}", ylabel="Observed share")
    caption = (
        f"{groups['estimate'][0].capitalize()} calibration of {groups['method'][0]}, in groups of equal size, with "
        "95% intervals."
    )
    return Drawing(file, caption, figure)


def net_benefit(curve: Table, file: str) -> Drawing:
    figure, (axes,) = style.panels(1, 3.4, width=6)
    handles = [
        *axes.plot(curve["threshold"], curve["net_benefit"], **style.line_style(0)),
        *axes.plot(curve["threshold"], curve["net_benefit_all"], linewidth=1, **style.line_style(1)),
        axes.axhline(0, color="black", linewidth=1),
    ]
    top = max(numbers(curve, "net_benefit_all").max(), 0.01)
    axes.set(
        xlabel="Probability at which one would act", ylabel="Net benefit", xlim=(0, 1), ylim=(-0.15 * top, 1.1 * top)
    )
    style.legend(figure, handles, [f"act on {curve['method'][0]}", "act on all", "act on none"], beside=True)
    caption = (
        f"{curve['estimate'][0].capitalize()} decision curve. The model is of use where it lies above both other lines."
    )
    return Drawing(file, caption, figure)


def confusion(report: Report, file: str, method: str, estimate: str) -> Drawing:
    table, classes = where(report.table("confusion"), method=method, estimate=estimate), report.data.classes
    rates = numbers(table, "rate").reshape(len(classes), -1)
    figure, (axes,) = style.panels(1, 2 + 0.35 * len(classes), width=min(style.WIDTH, 2.5 + 0.8 * rates.shape[1]))
    axes.imshow(rates, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), rate in np.ndenumerate(rates):
        axes.text(
            column,
            row,
            "" if np.isnan(rate) else f"{rate:.0%}",
            ha="center",
            va="center",
            color="white" if rate > 0.6 else "black",
        )
    axes.set_xticks(range(rates.shape[1]), [style.name(each, 13) for each in distinct(table, "prediction")])
    axes.set_yticks(range(len(classes)), [style.name(each, 16) for each in classes])
    axes.set(xlabel="Call", ylabel="True class")
    return Drawing(file, f"{estimate.capitalize()} calls of {method}, as shares of each class.", figure)


def permutations(table: Table) -> Drawing:
    method, aucs = table["method"][0], numbers(table, "auc")
    figure, (axes,) = style.panels(1, 2.8, width=5)
    axes.hist(aucs[1:][~np.isnan(aucs[1:])], np.linspace(0, 1, 51).tolist(), color=style.colour(0))
    axes.axvline(aucs[0], color=style.colour(1))
    axes.set(xlabel="Cross-validated AUC", ylabel="Permutations", xlim=(0, 1.01))
    return Drawing(
        "permutations",
        f"What {method} reaches on {len(aucs) - 1:,} shufflings of the labels (bars), and on the true ones (line).",
        figure,
    )


def stability(report: Report, main: str) -> Drawing:
    methods = distinct(report.table("stability"), "method")
    method = main if main in methods else methods[0]
    table = where(report.table("stability"), method=method)
    table = take(table, range(min(MOST_MARKERS, length(table))))
    figure, (axes,) = style.rows_figure([report.name_of(marker) for marker in table["marker"]])
    axes.barh(
        range(length(table)),
        100 * numbers(table, "frequency"),
        color=[style.colour(0) if kept else "#BBBBBB" for kept in table["in_model"]],
    )
    axes.set(xlabel=f"% of folds in which {method} selected it", xlim=(0, 100))
    return Drawing(
        "stability", f"How often {method} selected each marker. Those in its final model are dark blue.", figure
    )


def of_model(report: Report) -> Iterator[Drawing]:
    yield from estimates(report)
    if "permutations" in report.figure_data:
        yield permutations(report.table("permutations"))
    if "stability" in report.makers:
        yield stability(report, report.main_method())
