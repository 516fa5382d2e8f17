"""`osc-pls`: OSC-PLS of one platform, directed by another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from diagcli import limits
from diagcli.analysis import study_words
from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.study_report import by_sample, study_report
from diagcli.core.linear.pls import vip
from diagcli.core.stacked import single
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted
from diagcli.methods.comparators import OnPlatform, PcaKnn
from diagcli.methods.osc_pls import RESPONSES, DirectedPls, Fit
from diagcli.methods.protocol import Method
from diagcli.preprocess.steps.centre import SCALES
from diagcli.report import Report
from diagcli.settings.methods import OscOptions, Response
from diagcli.settings.preprocessing import Preprocessing
from diagcli.table import Table, take


def comparators(method: DirectedPls, guided: bool, compare: bool) -> tuple[list[Method], list[Method]]:
    """Those that diagnose from the main platform, and those that need the guide."""
    label = replace(method, name="osc-pls-label", response="label")
    if not compare:
        return [label] if guided and method.response != "label" else [], []
    plain = replace(label, name="pls-label", osc=0)
    own: list[Method] = [PcaKnn(scale=method.scale), plain]
    if not guided:
        return own, []
    component: Response = "pc2" if method.response == "pc2" else "pc1"
    own += [
        label,
        replace(method, name=f"pls-{component}", response=component, osc=0),
        replace(method, name=f"osc-pls-{component}", response=component),
        replace(method, name="osc-pls-lv1", response="lv1"),
    ]
    scales = method.scale, method.guide_scale
    of_guide: list[Method] = [PcaKnn(scale=scales[1]), replace(plain, scale=scales[1]), replace(label, scale=scales[1])]
    others: list[Method] = [OnPlatform(f"guide-{each.name}", each, "guide", scales) for each in of_guide]
    return own, [*others, OnPlatform("consensus-pca-knn", PcaKnn(scale="center"), "both", scales)]


def osc_pls(data: Dataset, settings: StudySettings, options: OscOptions) -> Report:
    if options.rule == "knn" or options.compare:
        limits.at_most(len(data.samples), limits.REFERENCE_ROWS, "rows for nearest neighbours", "use --rule weighted")
    method = DirectedPls(
        response=options.response,
        osc=options.osc,
        components=None if options.components == "auto" else options.components,
        rule=options.rule,
        scale=settings.preprocessing.scale or "unit",
        guide_scale=options.guide_scale,
    )
    saved, unsaved = comparators(method, data.guide is not None, options.compare)
    study = Study(data, [method], settings, saved, unsaved, Preprocessing(normalize=options.guide_normalize))
    check_room(study, method)
    training, usable, n = study.fit.training, study.fit.usable, len(study.data.samples)
    pca = training.rows.pca(method.scale)

    @cache
    def fit() -> Fit:
        return method.latent(training)

    def components() -> Table:
        press = single(method.press(training, fit().response))
        counts = np.arange(1, len(press) + 1)
        return {
            "components": counts,
            "press": press,
            "q2": 1 - press / (n - 1),
            "chosen": counts == single(fit().count),
        }

    def scores() -> Table:
        calls = study.fit.rule(method).call(training.rows).single()
        first, second = single(fit().rotations)[:2] @ pca.scores[0].T
        return by_sample(
            study, calls.prediction, score=calls.score, response=single(fit().response), lv1=first, lv2=second
        )

    def loadings() -> Table:
        found = fit()
        weights = single(pca.to_markers(found.weights))[:, usable]
        importance = vip(weights, single(found.explained))
        columns: Table = {
            "marker": study.fit.markers(method),
            "weight": weights[0],
            "weight_2": weights[1],
            "coefficient": single(pca.to_markers(np.vecmat(found.slopes, found.rotations)))[usable],
            "vip": importance,
        }
        return take(columns, np.argsort(-importance.round(12), kind="stable"))

    def answer() -> list[str]:
        source = RESPONSES[single(fit().source)]
        directed = "the label" if source == "label" else f"the guide's {source.upper()}"
        lines = study_words.answer(study)
        lines[0] += f" It is directed by {directed}, with {counted(int(single(fit().count)), 'component')}."
        if (ours := study.row("osc-pls")) and (plain := study.row("osc-pls-label")) and plain["auc"] > ours["auc"]:
            lines.append(f"The guide does not help here: directed by the label alone, the AUC is {plain['auc']:.2f}.")
        return lines

    def sentences() -> Iterator[str]:
        yield from study_words.methods_sentences(study)
        if data.guide and options.response != "label":
            sources = {
                "auto": "PC1 or PC2 score (if its AUC was at least 0.75, else its first OSC-PLS score)",
                "lv1": "first OSC-PLS score",
            }
            yield (
                f"The model's response was the {sources.get(options.response, f'{options.response.upper()} score')} "
                f"of a second platform of {counted(len(data.guide.markers), 'marker')} (normalisation: "
                f"{options.guide_normalize}; {SCALES[options.guide_scale]})."
            )

    report = study_report(study, {"components": components, "scores": scores, "loadings": loadings})
    return replace(report, answer=answer, describe=sentences)


def check_room(study: Study, method: DirectedPls) -> None:
    room = study.smallest_training_set - 1, int(study.fit.usable.sum())
    asked = (method.components or 1) + (method.osc if method.components or method.osc > 1 else 0)
    if asked > min(room):
        raise DiagError(
            f"{counted(room[0] + 1, 'training sample')} of {counted(room[1], 'marker')} hold at most "
            f"{counted(min(room), 'component')}, and --components and --osc together ask for {asked}; ask for fewer"
        )
    guide = study.fit.training.rows.guide
    if guide is not None and np.count_nonzero(guide.sd) < 1 + (method.response == "pc2"):
        raise DiagError(f"the guide has too few markers that vary for --response {method.response}; check --guide")
