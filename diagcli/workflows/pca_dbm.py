"""`pca-dbm build`: a ROC-supervised PCA model, the settings that were tried, and its components."""

from functools import cache, partial

import numpy as np

from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.study_report import by_sample, study_report
from diagcli.analysis.supervision import candidates_table, fallback_findings, unsupervised_comparators
from diagcli.core.arrays import Floats, safe_divide
from diagcli.core.linear.pca import Pca, pca
from diagcli.core.stacked import single
from diagcli.dataset import Dataset
from diagcli.methods.pca_dbm import PcaDbm
from diagcli.report import Report
from diagcli.settings.methods import PcaOptions, Selection
from diagcli.table import Table, take

LOADINGS = 5


def pca_dbm(data: Dataset, settings: StudySettings, selection: Selection, options: PcaOptions) -> Report:
    method = PcaDbm(selection, options.rule, settings.preprocessing.scale or "unit")
    study = Study(data, [method], settings, unsupervised_comparators([method], options.compare))
    training, rule, n = study.fit.training, study.fit.rule(method), len(study.data.samples)
    used = np.flatnonzero(single(rule.used))

    @cache
    def components() -> tuple[Pca, Floats]:
        """With the sign of each: PC1 is high in the positive class, and the others are high in their main marker."""
        whole = pca(training.rows.scaled(method.scale)[0][:, used])
        loadings = whole.loadings(LOADINGS)
        signs = np.sign(loadings[np.arange(len(loadings)), np.abs(loadings).argmax(axis=1)])
        signs[0] = np.sign(loadings[0] @ single(rule.influence())[0, used])
        return whole, np.where(signs == 0, np.nan, signs)

    def tried() -> Table:
        found = method.candidate_fits(training)
        shown = {name: found.measures[name] for name in ("accuracy", "balanced_accuracy", "q_sum")}
        shown |= {"q_mean": shown["q_sum"] / n, "variance_explained": found.measures["variance_explained"]}
        return candidates_table(found.candidates, shown, found.choice)

    def scores() -> Table:
        calls, (whole, signs) = rule.call(training.rows, detailed=True).single(), components()
        second = np.full(n, np.nan)
        if len(signs) > 1:
            second = safe_divide(signs[1] * whole.scores[:, 1], np.sqrt(whole.squares[1] / (n - 1)))
        return by_sample(study, calls.prediction, score=calls.score, residual_q=calls.details["residual_q"], pc2=second)

    def loadings() -> Table:
        whole, signs = components()
        weights = np.full((LOADINGS, len(used)), np.nan)
        weights[: len(signs)] = whole.loadings(LOADINGS) * signs[:, None]
        names = ["weight", *(f"weight_{number}" for number in range(2, LOADINGS + 1))]
        table: Table = {"marker": study.fit.markers(method), **dict(zip(names, weights, strict=True))}
        return take(table, np.argsort(-np.abs(weights[0]).round(12), kind="stable"))

    def eigenvalues() -> Table:
        squares = components()[0].squares[: n - 1]
        share = squares / squares.sum()
        return {
            "component": np.arange(1, len(squares) + 1),
            "eigenvalue": squares / (n - 1),
            "variance_explained": share,
            "cumulative": share.cumsum(),
        }

    report = study_report(
        study, {"settings": tried, "scores": scores, "loadings": loadings, "eigenvalues": eigenvalues}
    )
    report.checks.insert(0, partial(fallback_findings, study, selection))
    return report
