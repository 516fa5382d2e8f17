"""`bga-compare`: between-group analysis against PLS+DA and PCA+DA, on the same splits."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from diagcli.analysis import study_words
from diagcli.analysis.component_counts import accuracy_by_count, paper_methods, sd_of
from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.study_report import by_sample, linear_weights, study_report
from diagcli.core.arrays import Floats, argmax, one_hot, safe_divide
from diagcli.core.linear.pca import pca
from diagcli.core.roc.auc import class_moments
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted
from diagcli.findings import note
from diagcli.report import Makers, Report
from diagcli.settings.methods import BgaOptions
from diagcli.settings.preprocessing import Scale
from diagcli.table import Table, concatenate, from_rows, led_by

STRUCTURE_MARKERS = 50
SPLIT, SUPERPOSED = 0.9, 0.1  # a balanced accuracy, and a margin of it over chance
TUNING_GAIN = 0.03  # about what picking the best count of components adds to an accuracy


def bga_compare(data: Dataset, settings: StudySettings, options: BgaOptions) -> Report:
    methods = paper_methods(options, settings.preprocessing.scale)
    study = Study(data, methods, settings)
    assert study.splits is not None
    data, splits = study.data, study.splits.splits
    room = methods[1].most(study.smallest_training_set, int(study.fit.usable.sum()), len(data.classes))
    if (options.max_components or 0) > room:
        raise DiagError(
            f"the training sets hold at most {counted(room, 'component')}, and --max-components is "
            f"{options.max_components}; ask for fewer"
        )

    @cache
    def rates() -> list[Floats]:
        return [each[..., :room] for each in accuracy_by_count(methods, study.recipe, data, splits)]

    def comparison() -> Table:
        rows = []
        for method, (accuracy, balanced) in zip(methods, rates(), strict=True):
            place = int(argmax(accuracy.mean(axis=0)))
            results = zip(study.results[method.name], splits, strict=True) if options.nested else ()
            nested = [np.mean(result.prediction == data.labels[split.test]) for result, split in results]
            rows.append(
                {
                    "method": method.name,
                    "components": place + 1,
                    "accuracy": accuracy[:, place].mean(),
                    "sd": sd_of(accuracy)[place],
                    "accuracy_nested": np.mean(nested) if nested else None,
                    "balanced_accuracy": balanced[:, place].mean(),
                    "majority_rate": data.class_sizes.max() / len(data.samples),
                }
            )
            if settings.validation.permutations and (validated := study.row(method.name)):
                rows[-1]["p_permutation"] = validated["p_permutation"]
        return from_rows(rows)

    def components() -> Table:
        return concatenate(
            led_by(
                {
                    "components": np.arange(1, accuracy.shape[1] + 1),
                    "accuracy": accuracy.mean(axis=0),
                    "sd": sd_of(accuracy),
                },
                method=method.name,
            )
            for method, (accuracy, _) in zip(methods, rates(), strict=True)
        )

    def answer() -> list[str]:
        return [situation(rates(), data), *(study_words.answer(study) if options.nested else ())]

    first: Makers = {
        "comparison": comparison,
        "components": components,
        "structure": partial(structure, study, methods[0].scale),
        "loadings": lambda: concatenate(linear_weights(study, method.name) for method in methods),
    }
    report = study_report(study, {}, first)
    checks = (
        report.checks
        if options.nested
        else [partial(study_words.fit_findings, study), partial(study_words.external_findings, study)]
    )
    return replace(report, answer=answer, checks=[*checks, lambda: [note(situation(rates(), data))]])


def situation(rates: list[Floats], data: Dataset) -> str:
    """From held-out calls, BGA's first. The plots cannot tell: their 50 markers were picked for parting the classes."""
    bga, *others = (float(balanced.mean(axis=0).max()) for _, balanced in rates)
    chance, sizes = 1 / len(data.classes), data.subjects_per_class
    luck = 2 * np.sqrt(chance * (1 - chance) * np.sum(1 / sizes)) * chance  # two standard errors
    found = f"(balanced accuracy {bga:.2f} by BGA, {max(others):.2f} by discriminant analysis)"
    if bga >= SPLIT:
        return f"The classes are split {found}: any of the methods will do, and BGA is the simplest."
    if max(bga, *others) < chance + max(SUPERPOSED, luck):
        return f"The classes are superposed {found}: no method is favoured, and none is clearly of use."
    if max(others) < bga + TUNING_GAIN:
        return (
            f"The situation is intermediate {found}: that usually favours discriminant analysis, but here BGA does "
            "as well."
        )
    return (
        f"The situation is intermediate {found}: the spread within classes matters, which favours discriminant "
        "analysis."
    )


def structure(study: Study, scale: Scale) -> Table:
    values, labels = study.fit.training.rows.scaled(scale)[0], study.data.labels
    member = one_hot(labels, len(study.data.classes))
    sizes, means = member.sum(axis=1, keepdims=True), class_moments(values, member)[0]
    within = values - means[labels]
    # F, which with two classes is the square of t.
    separation = safe_divide((sizes * means**2).sum(axis=0), np.square(within).sum(axis=0), np.inf)
    top = np.argsort(-np.where(study.fit.usable, separation, 0), kind="stable")[:STRUCTURE_MARKERS]
    axis = pca(np.sqrt(sizes) * means[:, top]).loadings(1)[0]
    axis = axis * (-1 if (means[-1, top] - means[0, top]) @ axis < 0 else 1)
    inner = np.full((2, len(top)), np.nan)
    found = pca(within[:, top]).loadings(2)
    inner[: len(found)] = found * np.where(found.sum(axis=1, keepdims=True) < 0, -1, 1)
    first, second = inner @ values[:, top].T
    return by_sample(study, None, bga=values[:, top] @ axis, within_pc1=first, within_pc2=second)
