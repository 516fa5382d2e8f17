"""A study as a Report, with the tables that every model has."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import numpy as np

from diagcli.analysis import study_words
from diagcli.analysis.assessment import (
    APPARENT,
    VALIDATED,
    Assessed,
    assessment_makers,
    brief_performance,
    confusion_table,
    figure_makers,
    stacked,
)
from diagcli.analysis.baseline import baseline, flow
from diagcli.analysis.study import Study
from diagcli.core.arrays import Ints
from diagcli.core.stacked import single
from diagcli.model.saved import call_names
from diagcli.report import Makers, Report
from diagcli.table import Row, Table, concatenate, from_rows, led_by, take


def study_report(study: Study, own: Makers, first: Makers | None = None) -> Report:
    """The command's `own` tables follow those that every model has, and its `first` ones lead."""
    shared: Makers = {
        "performance": lambda: from_rows(study.performance),
        "confusion": lambda: confusion_table(study.assessed),
    }
    if study.splits:
        shared |= {"predictions": partial(predictions, study), "splits": partial(splits, study)}
    if study.splits and any(method.selects_markers for method in study.methods.values()):
        shared["stability"] = partial(stability, study)
    if study.splits or study.settings.read_test:
        shared |= assessment_makers(partial(held_out, study), study.data, study.shares)
    if study.settings.read_test:
        shared["calls"] = lambda: concatenate(each.calls() for each in study.external.values())
        shared["shift"] = lambda: concatenate(each.shift() for each in study.external.values())
    figure_data = figure_makers(partial(of_main_method, study), study.shares)
    if study.settings.validation.permutations:
        figure_data["permutations"] = partial(permutations, study)
    checks = (study_words.fit_findings, study_words.validation_findings, study_words.external_findings)
    return Report(
        data=study.data,
        makers={
            **(first or {}),
            **shared,
            **own,
            "flow": partial(flow, study.data),
            "baseline": partial(baseline, study.data),
        },
        answer=partial(study_words.answer, study),
        describe=partial(study_words.methods_sentences, study),
        checks=[partial(check, study) for check in checks],
        settings=settings_of(study),
        models=study.model_files,
        figure_data=figure_data,
        main_method=lambda: study.main,
    )


def settings_of(study: Study) -> Row:
    recipe = study.recipe
    return {
        "preprocessing": asdict(recipe.preprocessing),
        **({"guide": asdict(recipe.guide)} if study.data.guide else {}),
        "methods": {name: asdict(method) for name, method in study.methods.items()},
        **asdict(study.settings.validation),
        **asdict(recipe.operating_point),
        "validation": study.splits and study.splits.description,
    }


def held_out(study: Study) -> list[Assessed]:
    """A row that chooses among one method would only repeat it."""
    return [
        each
        for each in study.assessed
        if each.estimate != APPARENT and (each.method in study.methods or len(study.contenders) > 1)
    ]


def of_main_method(study: Study) -> list[Assessed]:
    """Its honest estimates if there are any, else the apparent one."""
    own = [each for each in study.assessed if each.method == study.main]
    return [each for each in own if each.estimate != APPARENT] or own


def predictions(study: Study) -> Table:
    assert study.splits is not None
    tables = []
    for each in (each for each in study.assessed if each.estimate == VALIDATED):
        found = each.predictions
        table: Table = {
            "split": [study.splits.splits[number].name for number in found.split.tolist()],
            **take({"sample": study.data.samples, "label": study.data.label_names()}, found.rows),
            "prediction": call_names(found.prediction, study.data.classes),
            "score": found.score,
            **({} if found.probability is None else {"probability": found.probability}),
        }
        tables.append(led_by(take(table, np.lexsort((study.origin[found.rows], found.split))), method=each.method))
    return concatenate(tables)


def splits(study: Study) -> Table:
    def rows(each: Assessed) -> Iterator[Row]:
        assert study.splits is not None
        for number, split in enumerate(study.splits.splits):
            yield {
                "split": split.name,
                **brief_performance(each.predictions.where(each.predictions.split == number), intervals=False),
            }

    return stacked(
        [each for each in held_out(study) if each.estimate == VALIDATED], lambda each: from_rows(list(rows(each)))
    )


def stability(study: Study) -> Table:
    tables = []
    for method in (method for method in study.methods.values() if method.selects_markers):
        results, kept = study.results[method.name], single(study.fit.rule(method).used)
        count = np.array([result.used for result in results]).sum(axis=0)
        order = np.lexsort((~kept, -count))
        table: Table = {
            "marker": study.fit.pipeline.markers,
            "selected": count,
            "frequency": count / len(results),
            "in_model": kept,
        }
        tables.append(led_by(take(table, order[(kept | (count > 0))[order]]), method=method.name))
    return concatenate(tables)


def permutations(study: Study) -> Table:
    aucs = study.permuted_aucs(study.honest)
    return led_by({"shuffled": np.arange(len(aucs)) > 0, "auc": aucs}, method=study.honest)


def by_sample(study: Study, prediction: Ints | None, **columns: np.ndarray) -> Table:
    """A row per training sample, in the file's order."""
    called = {} if prediction is None else {"prediction": call_names(prediction, study.data.classes)}
    table: Table = {"sample": study.data.samples, "label": study.data.label_names(), **called, **columns}
    return take(table, np.argsort(study.origin))


def linear_weights(study: Study, name: str) -> Table:
    """Of a linear rule: with two classes its axis, of length 1, and with more a set of weights for each class."""
    rule = study.fit.rule(study.methods[name])
    used, weights = np.flatnonzero(single(rule.used)), single(rule.influence())
    tables = []
    for class_name, own in zip(
        study.data.classes[-len(weights) :], weights / (np.linalg.norm(weights) or 1), strict=True
    ):
        order = used[np.argsort(-np.abs(own[used]).round(12), kind="stable")]
        tables.append(
            led_by(
                take({"marker": study.fit.pipeline.markers, "weight": own}, order),
                **{"method": name, "class": class_name},
            )
        )
    return concatenate(tables)
