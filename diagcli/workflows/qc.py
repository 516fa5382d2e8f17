"""`qc`: what is wrong with a study, and which option deals with it."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache, partial
from typing import get_args

from diagcli.analysis import describe
from diagcli.analysis.baseline import baseline
from diagcli.analysis.design_checks import Problem, Severity, design_problems
from diagcli.analysis.inspection import Inspection
from diagcli.analysis.measurement_checks import measurement_problems
from diagcli.dataset import Dataset
from diagcli.errors import counted, listing
from diagcli.preprocess.steps.qc_filter import criteria
from diagcli.report import Report
from diagcli.settings.preprocessing import Preprocessing
from diagcli.table import from_rows


def qc(data: Dataset, preprocessing: Preprocessing, *, subject_named: bool = False) -> Report:
    look = Inspection(data, preprocessing)

    @cache
    def problems() -> list[Problem]:
        found = [*design_problems(data, subject_named=subject_named), *measurement_problems(look)]
        return sorted(found, key=lambda problem: get_args(Severity).index(problem.severity))

    return Report(
        data=data,
        makers={
            "findings": lambda: from_rows([problem._asdict() for problem in problems()], Problem._fields),
            "baseline": partial(baseline, data),
            "markers": look.markers,
            "samples": look.samples,
        },
        answer=lambda: list(answer(data, problems())),
        describe=partial(sentences, look),
        settings={"preprocessing": asdict(preprocessing)},
        figure_data={"limits": look.limits, "signal": look.signal},
    )


def controls(data: Dataset) -> str:
    return " and ".join(
        counted(len(part.samples), noun) for part, noun in ((data.qcs, "QC"), (data.blanks, "blank")) if part
    )


def answer(data: Dataset, problems: list[Problem]) -> Iterator[str]:
    beside = f", with {controls(data)}" if controls(data) else ""
    yield f"Checked {counted(len(data.samples), 'sample')} and {counted(len(data.markers), 'marker')}{beside}."
    for severity, lead in (("serious", "Serious"), ("check", "To check")):
        if topics := dict.fromkeys(problem.topic for problem in problems if problem.severity == severity):
            yield f"{lead}: {listing(topics, 9)}."
    if all(problem.severity == "info" for problem in problems):
        yield "No problem was found."


def sentences(look: Inspection) -> Iterator[str]:
    data, correction = look.data, look.precision.correction
    yield from describe.cohort(data)
    if data.qcs:
        held_out = ", after correction by a fit that left each QC out" if correction else ""
        yield from [correction.describe()] if correction else []
        yield (
            f"Precision was the relative standard deviation (RSD) of {counted(len(data.qcs.samples), 'QC')}{held_out}."
        )
    if asked := criteria(look.settings):
        yield f"Markers with {asked} were dropped, which left {look.kept.sum():,}."
    normalised = "" if look.settings.normalize == "none" else f"normalised ({look.settings.normalize}), "
    yield (
        f"For principal component analysis, markers were {normalised}logged where that made them more symmetric, and "
        "scaled. Outliers were sought by Hotelling's T\u00b2 and the residual Q, about the median of each class."
    )
