"""What can be wrong with a study's design, whatever was measured."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from diagcli.analysis.baseline import baseline, class_difference_p, is_categorical, one_row_each
from diagcli.analysis.strata import batch_p, is_confounded, run_order_p
from diagcli.analysis.study import SMALLEST_CLASS
from diagcli.core.association import determines
from diagcli.dataset import Dataset
from diagcli.errors import counted, listing
from diagcli.table import distinct

Severity = Literal["serious", "check", "info"]
FALSE_ALARM = 0.01  # for all the tests of confounding together
SMALL_CLASS = 10


class Problem(NamedTuple):
    severity: Severity
    topic: str
    message: str
    fix: str = ""


def difference(name: str, data: Dataset) -> str:
    """The two classes that differ most in a variable."""
    rows, variable = one_row_each(data), data.variables[name]
    rows = rows[variable.texts[rows] != ""]
    groups = {label: own for code, label in enumerate(data.classes) if len(own := rows[data.labels[rows] == code])}
    if variable.numbers is not None and not is_categorical(name, data):
        (least, low), *_, (most, high) = sorted((np.median(variable.numbers[own]), key) for key, own in groups.items())
        return f"its median is {most:.4g} in {high} and {least:.4g} in {low}"
    shares = {
        level: sorted((float((variable.texts[own] == level).mean()), key) for key, own in groups.items())
        for level in variable.levels
    }
    level = max(shares, key=lambda level: round(shares[level][-1][0] - shares[level][0][0], 9))
    (least, low), *_, (most, high) = shares[level]
    return f"{most:.0%} of {high} and {least:.0%} of {low} have {name} {level}"


def restates_class(name: str, data: Dataset) -> bool:
    rows = one_row_each(data)
    return is_categorical(name, data) and determines(data.variables[name].codes[rows], data.labels[rows])


def confounding(data: Dataset) -> Iterator[Problem]:
    if len(data.classes) < 2:
        return
    batch, order = data.roles.batch, data.roles.order
    listed = [name for name in distinct(baseline(data), "variable") if name in data.variables]
    others = [name for name in listed if name not in (batch, order, data.roles.sample_type)]
    level = FALSE_ALARM / max(len(others) + bool(batch) + bool(order), 1)
    if batch and is_confounded(data):
        yield Problem(
            "serious",
            "confounding",
            f"No {data.stratum} holds more than one class, so nothing can tell the disease from the {data.stratum}.",
            f"Measure the classes together. If {batch} is no technical grouping, --batch-column none",
        )
    elif batch and batch in data.within:
        p = batch_p(batch, data)
        yield Problem(
            "serious" if p < level / 10 else "check" if p < level else "info",
            "confounding",
            f"The classes are spread unevenly over {batch} (p = {p:.2g}): {difference(batch, data)}.",
            f"Every command compares samples within one {batch}; --folds batch tries a model on a new one",
        )
    for name in filter(None, (order, *data.roles.dates)):
        if (p := run_order_p(name, data)) < level:
            yield Problem(
                "serious" if p < level / 10 else "check",
                "confounding",
                f"Going by {name}, the classes were not run in a random order (p = {p:.2g}), so drift can pass for "
                "disease.",
                f"Every command compares samples within one stretch of {name}. "
                + ("Use --correct drift, and randomise the next run" if data.qcs else "Randomise the next run"),
            )
    for name in others:
        if (p := class_difference_p(name, data)) >= level:
            continue
        if restates_class(name, data):
            message = f"{name} determines the class, so whatever follows {name} will pass for disease."
            yield Problem("check", "confounding", message, f"Nothing, if {name} is a finer diagnosis; else match on it")
        else:
            message = f"{name} differs between the classes (p = {p:.2g}): {difference(name, data)}."
            fix = f"Use --batch-column {name}" if name in data.roles.like_batch else f"Use --covariate {name}"
            fix = f"Every command compares samples within one {name}" if name in data.within else fix
            yield Problem("check", "confounding", message, fix)


def replicates(data: Dataset, *, named: bool) -> Iterator[Problem]:
    """`named`: the user gave --subject."""
    if not data.subjects or (subjects := len(set(data.subjects))) == len(data.samples):
        return
    message = (
        f"The {len(data.samples):,} samples are from {counted(subjects, 'subject')}, going by {data.subjects_from}."
    )
    if named:
        yield Problem("info", "replicates", message)
    else:
        fix = "Every command keeps a subject's rows together. If that is wrong, --subject COL or --subject none"
        yield Problem("check", "replicates", message, fix)


def class_sizes(data: Dataset) -> Iterator[Problem]:
    if len(data.classes) < 2:
        yield Problem(
            "info", "class-size", "There are no classes to compare, so confounding was not tested.", "Use --label"
        )
        return
    sizes = dict(zip(data.classes, data.subjects_per_class.tolist(), strict=True))
    if small := [f"{name} ({size})" for name, size in sizes.items() if size < SMALL_CLASS]:
        yield Problem(
            "serious" if min(sizes.values()) < SMALLEST_CLASS else "check",
            "class-size",
            f"There are under {SMALL_CLASS} subjects in {listing(small, 5)}, too few to say how good a model is.",
            "Recruit more (`diagcli sample-size`), or choose with --classes",
        )


def design_problems(data: Dataset, *, subject_named: bool) -> Iterator[Problem]:
    yield from confounding(data)
    yield from replicates(data, named=subject_named)
    yield from class_sizes(data)
