"""ROC-supervised clustering: an unknown takes the class of the cluster that it joins among the reference subjects."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, argmax, blocks, one_hot, safe_divide, take_along
from diagcli.core.cluster.distances import Distances
from diagcli.core.cluster.fanny import COLLAPSED, crispness
from diagcli.core.cluster.matching import class_of_each_cluster
from diagcli.core.cluster.silhouette import silhouette, silhouettes
from diagcli.core.cut import balanced_accuracy
from diagcli.core.stacked import stored
from diagcli.methods import clustering
from diagcli.methods.auc_filter import CandidateSets, auc_filter, describe_selection
from diagcli.methods.clustering import distances_between, hardened
from diagcli.methods.protocol import NO_CALL, Calls, Method, Rows, Rule, Training
from diagcli.methods.rules import class_contrasts
from diagcli.parallel import parallel_map
from diagcli.settings.methods import Algorithm, Distance, Linkage, Selection
from diagcli.settings.preprocessing import Scale

PIECE_CELLS = 1 << 15
ALGORITHMS = {
    "fuzzy": "fuzzy clustering (FANNY)",
    "kmeans": "k-means",
    "pam": "partitioning around medoids",
    "cmeans": "fuzzy c-means",
    "hierarchical": "hierarchical clustering",
}
STATISTICS = (
    "accuracy",
    "balanced_accuracy",
    "silhouette",
    "percent_variation",
    "cophenetic",
    "delta_l1",
    "delta_l2",
    "fuzziness",
)


def by_class(membership: Floats, labels: Ints) -> Floats:
    """(..., clusters, points) with the clusters in class order, named by the labelled points, which come first."""
    names = class_of_each_cluster(hardened(membership)[..., : labels.shape[-1]], labels, membership.shape[-2])
    return np.take_along_axis(membership, np.argsort(names)[..., None], -2)


def called(membership: Floats) -> Ints:
    return np.where(crispness(membership)[..., None] < COLLAPSED, NO_CALL, hardened(membership))


def calls_from(prediction: Ints, mean_distance: Floats, membership: Floats | None, why_not: str) -> Calls:
    """From each sample's mean distance to each class's cluster (..., samples, classes), NaN if that is empty."""
    k = mean_distance.shape[-1]
    others = np.fmin.reduce(np.where(np.eye(k, dtype=bool), np.nan, mean_distance[..., None, :]), axis=-1)
    affinity = np.nan_to_num(silhouette(mean_distance, others))
    details = {"silhouette": affinity} | ({} if membership is None else {"membership": membership})
    own = {
        name: np.where(prediction == NO_CALL, np.nan, take_along(values, prediction))
        for name, values in details.items()
    }
    return Calls(prediction, affinity[..., -1], affinity if k > 2 else None, details=own, why_not=why_not)


@dataclass(frozen=True)
class Reference(Rule):
    algorithm: Algorithm
    distance: Distance
    linkage: Linkage
    scale: Scale
    used: Mask = stored("markers")
    rows: Floats = stored("rows", "markers")
    labels: Ints = stored("rows")
    solutions: Floats = stored("solutions", "classes", "rows")
    fuzziness: Floats = stored()

    def points(self, at: tuple[int, ...]) -> tuple[Floats, Floats]:
        """One fit's reference rows, and the distances among them."""
        reference = self.rows[at][:, self.used[at]]
        return reference, distances_between(reference, reference, self.distance)

    def diagnose(self, fits: Ints, scaled: Floats) -> tuple[Ints, Floats, Floats]:
        """For some fits of one fuzziness, as rows of (fold, labelling), and each fold's unknowns: the call, and for
        each class the mean distance to its cluster and the membership.
        """
        at, (k, n) = tuple(fits.T), self.solutions.shape[-2:]
        references, shared = zip(*(self.points(fit) for fit in map(tuple, fits.tolist())), strict=True)
        unknowns = [scaled[fold][:, used] for fold, used in zip(at[0], self.used[at], strict=True)]
        edges = np.array([distances_between(*pair, self.distance) for pair in zip(unknowns, references, strict=True)])

        def points(reference: int, unknown: int) -> Floats:
            return np.vstack([references[reference], unknowns[reference][unknown]])

        distances, fuzziness = Distances(np.array(shared), edges), float(self.fuzziness[at][0])
        found = clustering.cluster_again(self.algorithm, points, distances, self.solutions[at], self.linkage, fuzziness)
        found = by_class(found, self.labels[at][:, None])
        clusters = called(found)
        member, accompanied = one_hot(clusters[..., :n], k), (clusters[..., :n] == clusters[..., n:]).any(axis=-1)
        mean_distance = safe_divide(np.vecdot(member, edges[:, :, None]), member.sum(axis=-1))
        return np.where(accompanied, clusters[..., n], NO_CALL), mean_distance, found[..., n]

    def call(self, rows: Rows, *, detailed: bool = False) -> Calls:
        scaled, (k, n) = rows.scaled(self.scale), self.solutions.shape[-2:]
        shape = (*self.used.shape[:2], scaled.shape[1])
        # Enough unknowns in a piece to repay working out the reference's own distances for it.
        runs = blocks(shape[2], 1, max(PIECE_CELLS // n, n // 4))
        pieces = [
            (fits[block], run)
            for fits in (np.argwhere(self.fuzziness == each) for each in sorted(set(self.fuzziness.ravel().tolist())))
            for block in blocks(len(fits), n * max(shape[2], n // 8), PIECE_CELLS)
            for run in runs
        ]
        found = parallel_map(lambda piece: self.diagnose(piece[0], scaled[:, piece[1]]), pieces, "Clustering")
        prediction, (mean_distance, membership) = np.empty(shape, dtype=np.intp), np.empty((2, *shape, k))
        for (fits, run), each in zip(pieces, found, strict=True):
            prediction[*fits.T, run], mean_distance[*fits.T, run], membership[*fits.T, run] = each
        fuzzy = self.algorithm in clustering.FUZZY
        collapsed = fuzzy and (crispness(self.solutions[:, :, 0]) < 2 * COLLAPSED).all()
        why_not = "memberships collapsed" if collapsed else "clusters with no reference subject"
        return calls_from(prediction, mean_distance, membership if fuzzy else None, why_not)

    def influence(self) -> Floats:
        return class_contrasts(self.rows, self.labels, self.solutions.shape[-2])

    def training_calls(self, training: Rows) -> Calls:
        """The reference rows as they cluster among themselves: the paper's first test."""
        membership = self.solutions[:, :, 0]
        prediction = called(membership)
        member = one_hot(prediction, membership.shape[-2])
        totals = np.reshape([member[at] @ self.points(at)[1] for at in np.ndindex(member.shape[:2])], member.shape)
        mean_distance = safe_divide(totals, member.sum(axis=-1, keepdims=True) - member).mT
        return calls_from(prediction, mean_distance, membership.mT if self.algorithm in clustering.FUZZY else None, "")


@dataclass(frozen=True)
class CandidateFits:
    """Every candidate set of markers, clustered: folds x labellings x candidates, and NaN where one is skipped."""

    candidates: CandidateSets
    solutions: Floats
    fuzziness: Floats
    measures: dict[str, Floats]
    choice: Ints


@dataclass(frozen=True)
class ClusterDbm(Method):
    name: str
    algorithm: Algorithm
    selection: Selection = Selection()
    distance: Distance = "euclidean"
    linkage: Linkage = "average"
    fuzziness: float | None = None  # the first that does not collapse
    scale: Scale = "unit"
    calls_by_cut: ClassVar[bool] = False

    def describe(self) -> str:
        linkage = f", {self.linkage} linkage" if self.algorithm == "hierarchical" else ""
        return (
            f"{ALGORITHMS[self.algorithm]} ({self.metric.capitalize()} distance{linkage}) of each new sample with the "
            f"training samples, on {describe_selection(self.selection)} [cluster]"
        )

    @property
    def holds_samples(self) -> bool:
        return True

    @property
    def selects_markers(self) -> bool:
        return not self.selection.unsupervised

    @property
    def metric(self) -> Distance:
        """Means minimise squared Euclidean distances and no others."""
        return "euclidean" if self.algorithm in ("kmeans", "cmeans") else self.distance

    def candidate_fits(self, training: Training) -> CandidateFits:
        n, k = training.labels.shape[-1], training.n_classes
        candidates = auc_filter(training, self.selection)
        solutions = np.zeros(
            (*candidates.sizes.shape, clustering.STARTS_KEPT if self.algorithm == "kmeans" else 1, k, n)
        )
        fuzziness = np.ones(candidates.sizes.shape)
        measures: dict[str, Floats] = {name: np.full(candidates.sizes.shape, np.nan) for name in STATISTICS}
        for stack in candidates.stacks(n, n * max(n, clustering.STARTS * k)):
            points, subset, labels = (
                stack.values(training.rows, self.scale),
                stack.subset,
                training.labels[stack.at[:2]],
            )
            distances = np.array([distances_between(each, each, self.metric) for each in points])
            found = clustering.cluster(
                self.algorithm, points, Distances(distances), k, self.linkage, self.fuzziness, training.seed
            )
            solutions[stack.at] = named = by_class(found.solutions[subset], labels[:, None])
            fuzziness[stack.at] = found.fuzziness[subset]
            prediction, clusters = called(named[:, 0]), called(found.solutions[:, 0])
            measures["accuracy"][stack.at] = (prediction == labels).mean(axis=1)
            measures["balanced_accuracy"][stack.at] = balanced_accuracy(prediction, labels, k)
            width = np.where(clusters[:, 0] == NO_CALL, np.nan, silhouettes(distances, clusters, k).mean(axis=1))
            for name, statistic in (found.statistics | {"silhouette": width}).items():
                measures[name][stack.at] = statistic[subset]
        own = {"kmeans": -measures["percent_variation"], "hierarchical": measures["cophenetic"]}
        choice = argmax(
            measures["balanced_accuracy"], own.get(self.algorithm, measures["silhouette"]), -1.0 * candidates.sizes
        )
        return CandidateFits(candidates, solutions, fuzziness, measures, choice)

    def fit(self, training: Training) -> Reference:
        found, scaled = self.candidate_fits(training), training.rows.scaled(self.scale)
        return Reference(
            self.algorithm,
            self.metric,
            self.linkage,
            self.scale,
            used=found.candidates.used(found.choice),
            rows=np.broadcast_to(scaled[:, None], (*training.labels.shape, scaled.shape[-1])),
            labels=training.labels,
            solutions=take_along(found.solutions, found.choice),
            fuzziness=take_along(found.fuzziness, found.choice),
        )
