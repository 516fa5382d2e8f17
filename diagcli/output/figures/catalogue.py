"""Which figures each command has."""

from collections.abc import Callable, Iterator

from diagcli.output.figures import clusters, comparison, components, panel, qc, ranking, validation
from diagcli.output.figures.style import Drawing, styled
from diagcli.report import Report

FIGURES: dict[str, tuple[Callable[[Report], Iterator[Drawing]], ...]] = {
    "qc": (qc.qc,),
    "roc-rank": (ranking.roc_rank,),
    "vus": (ranking.vus,),
    "pca-dbm": (validation.of_model, components.pca_dbm),
    "cluster-dbm": (validation.of_model, clusters.cluster_dbm),
    "osc-pls": (validation.of_model, components.osc_pls),
    "bga-compare": (components.bga_compare, validation.of_model),
    "compare": (comparison.compare, validation.of_model),
    "panel": (panel.panel, validation.of_model),
    "evaluate": (validation.estimates,),
    "simulate": (components.simulate,),
}


def draw(report: Report) -> list[tuple[str, str, bytes, bytes]]:
    """Each figure's name, caption, SVG and PNG."""
    with styled():
        return [
            (each.name, each.caption, *each.rendered())
            for figures in FIGURES.get(report.command, ())
            for each in figures(report)
        ]
