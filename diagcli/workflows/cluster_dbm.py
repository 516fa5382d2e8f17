"""`cluster-dbm build`: clustering models, their settings, and how the reference subjects cluster."""

from collections.abc import Iterator

import numpy as np

from diagcli import limits
from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.study_report import by_sample, study_report
from diagcli.analysis.supervision import candidates_table, fallback_findings, unsupervised_comparators
from diagcli.core.arrays import Floats, argmax, one_hot
from diagcli.core.stacked import single
from diagcli.dataset import Dataset
from diagcli.errors import listing
from diagcli.findings import Finding, warning
from diagcli.methods.cluster_dbm import ClusterDbm
from diagcli.methods.clustering import distances_between
from diagcli.methods.protocol import NO_CALL, Calls
from diagcli.report import Report
from diagcli.settings.methods import ClusterOptions, Selection
from diagcli.table import Table, concatenate, led_by

PLOTTED_MARKERS = 4


def cluster_dbm(data: Dataset, settings: StudySettings, selection: Selection, options: ClusterOptions) -> Report:
    limits.at_most(
        len(data.samples), limits.REFERENCE_ROWS, "reference rows to cluster", "use a subset (--where) or pca-dbm"
    )
    scale, fuzziness = (
        settings.preprocessing.scale or "unit",
        None if options.fuzziness == "auto" else options.fuzziness,
    )
    methods = [
        ClusterDbm(name, name, selection, options.distance, options.linkage, fuzziness, scale)
        for name in options.algorithms
    ]
    comparators = unsupervised_comparators(methods, options.compare)
    study, every = (
        Study(data, methods, settings, comparators),
        {method.name: method for method in (*methods, *comparators)},
    )

    def tried(method: ClusterDbm) -> Table:
        found = method.candidate_fits(study.fit.training)
        return led_by(candidates_table(found.candidates, found.measures, found.choice), method=method.name)

    def findings() -> Iterator[Finding]:
        yield from fallback_findings(study, selection)
        if euclidean := [method.name for method in methods if method.metric != method.distance]:
            yield warning(f"{listing(euclidean)} can only use Euclidean distance, whatever --distance says")
        for method in every.values():
            yield from cluster_findings(study, method)

    report = study_report(
        study,
        {
            "settings": lambda: concatenate(map(tried, every.values())),
            "members": lambda: concatenate(members(study, method) for method in every.values()),
        },
    )
    report.checks.insert(0, findings)
    report.figure_data["strongest_markers"] = lambda: strongest_markers(study, every[study.main])
    report.figure_data["dendrogram"] = lambda: dendrogram(study, every.get("hierarchical", every[study.main]))
    return report


def own_clusters(study: Study, method: ClusterDbm) -> Calls:
    return study.fit.rule(method).training_calls(study.fit.training.rows).single()


def reference_rows(study: Study, method: ClusterDbm) -> Floats:
    rows: Floats = study.fit.training.rows.scaled(method.scale)[0][:, single(study.fit.rule(method).used)]
    return rows


def members(study: Study, method: ClusterDbm) -> Table:
    calls = own_clusters(study, method)
    medoid = np.full(len(calls.prediction), None)
    if method.algorithm == "pam":
        rows, together = reference_rows(study, method), calls.prediction[:, None] == calls.prediction
        totals = (distances_between(rows, rows, method.metric) * together).sum(axis=1)
        medoid = argmax(np.where(together, -totals, np.nan)) == np.arange(len(rows))
    membership = calls.details.get("membership", np.full(len(medoid), np.nan))
    table = by_sample(
        study, calls.prediction, silhouette=calls.details["silhouette"], membership=membership, medoid=medoid
    )
    return led_by(table, method=method.name)


def strongest_markers(study: Study, method: ClusterDbm) -> Table:
    """A row for each reference sample and each of the markers whose class means differ most, scaled."""
    rows, names = reference_rows(study, method), study.fit.markers(method)
    means = one_hot(study.data.labels, len(study.data.classes)) @ rows / study.data.class_sizes[:, None]
    top = np.argsort(-means.std(axis=0) / rows.std(axis=0), kind="stable")[:PLOTTED_MARKERS]
    clusters = own_clusters(study, method).prediction
    return concatenate(
        led_by(by_sample(study, clusters, value=rows[:, column]), marker=names[column]) for column in top.tolist()
    )


def dendrogram(study: Study, method: ClusterDbm) -> Table:
    """A row for each leaf, and then for each merge of two earlier rows."""
    from scipy.cluster.hierarchy import leaves_list

    from diagcli.core.cluster.distances import Distances
    from diagcli.core.cluster.hierarchy import trees

    rows, linkage = reference_rows(study, method), method.linkage if method.algorithm == "hierarchical" else "average"
    tree = np.asarray(
        single(trees(Distances(distances_between(rows, rows, method.metric)[None]), linkage)), dtype=np.float64
    )
    position, children = np.argsort(leaves_list(tree)).tolist(), tree[:, :2].astype(np.intp)
    for left, right in children.tolist():
        position.append((position[left] + position[right]) / 2)
    leaves: Table = {"sample": study.data.samples, "label": study.data.label_names(), "height": [0.0] * len(rows)}
    merges: Table = {"height": tree[:, 2], "left": children[:, 0], "right": children[:, 1]}
    return led_by(
        concatenate([leaves, merges]) | {"position": position},
        method=method.name,
        linkage=linkage,
        distance=method.metric,
    )


def cluster_findings(study: Study, method: ClusterDbm) -> Iterator[Finding]:
    prediction, data = own_clusters(study, method).prediction, study.data
    if (prediction == NO_CALL).all():
        yield warning(
            f"{method.name}: the memberships collapsed, so it makes no calls; lower --fuzziness, or use fewer markers"
        )
        return
    rates, chance = np.bincount(data.labels, prediction == data.labels) / data.class_sizes, 1 / len(data.classes)
    if rates.min() < chance or rates.mean() < chance + 0.1:
        sizes = " and ".join(map(str, np.sort(np.bincount(prediction, minlength=len(rates)))))
        yield warning(
            f"{method.name}: the clusters ({sizes} samples) do not match the classes, as {rates.min():.0%} of "
            f"{data.classes[rates.argmin()]} is in its own; do not diagnose with it"
        )
