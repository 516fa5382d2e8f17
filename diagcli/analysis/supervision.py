"""What the two ROC-supervised commands share: reporting the candidate sets, and the unsupervised comparator."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from diagcli.analysis.study import Study
from diagcli.core.arrays import Floats, Ints
from diagcli.core.stacked import single
from diagcli.findings import Finding, warning
from diagcli.methods.auc_filter import CandidateSets, auc_filter
from diagcli.settings.declare import require
from diagcli.settings.methods import Selection
from diagcli.table import Table, take

if TYPE_CHECKING:
    from diagcli.methods.cluster_dbm import ClusterDbm
    from diagcli.methods.pca_dbm import PcaDbm

Supervised = TypeVar("Supervised", "PcaDbm", "ClusterDbm")


def unsupervised_comparators(methods: Sequence[Supervised], compare: bool) -> list[Supervised]:
    require(
        not (compare and methods[0].selection.unsupervised),
        "--compare adds the unsupervised model, so drop --unsupervised",
    )
    return [
        replace(method, selection=Selection(unsupervised=True), name=f"{method.name}-unsupervised")
        for method in methods
        if compare
    ]


def fallback_findings(study: Study, selection: Selection) -> Iterator[Finding]:
    candidates = auc_filter(study.fit.training, selection)
    if not selection.unsupervised and candidates.sizes.max() > 1 and np.isnan(candidates.thresholds).all():
        sizes = ", ".join(str(size) for size in sorted(single(candidates.sizes).tolist()) if size)
        yield warning(
            f"fewer than two markers have an AUC above {min(selection.thresholds):g}, so the best {sizes} were tried "
            "instead"
        )


def candidates_table(candidates: CandidateSets, measures: Mapping[str, Floats], choice: Ints) -> Table:
    sizes = single(candidates.sizes)
    table: Table = {
        "threshold": single(candidates.thresholds),
        "n_markers": sizes,
        **{name: single(measure) for name, measure in measures.items()},
        "chosen": np.arange(len(sizes)) == single(choice),
    }
    return take(table, np.flatnonzero(sizes))
