"""A study's design: which rows are one subject, and whether a batch tracks the class."""

from dataclasses import replace

import numpy as np

from diagcli.analysis.baseline import class_difference_p
from diagcli.analysis.subjects import with_subjects
from diagcli.core.association import cross_table
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError
from diagcli.findings import warning
from diagcli.settings.reading import Reading

SIGNIFICANCE = 0.05


def as_batch(data: Dataset, name: str) -> Dataset:
    return replace(data, roles=data.roles._replace(batch=name))


def with_batch(data: Dataset) -> Dataset:
    """Of several columns that are named like a batch, the one that tracks the class most."""
    names = [data.roles.batch] if data.roles.batch and not data.roles.like_batch else sorted(data.roles.like_batch)
    if not names or len(data.classes) < 2:
        return data
    p, name = min((class_difference_p(name, as_batch(data, name)), name) for name in names)
    return replace(
        as_batch(data, name if p < SIGNIFICANCE else data.roles.batch or name), batch_tracks_class=p < SIGNIFICANCE
    )


def is_confounded(data: Dataset) -> bool:
    """Whether no batch holds two classes."""
    if data.strata is None:
        return False
    labelled = data.labels != UNLABELLED
    return bool(((cross_table(data.strata[labelled], data.labels[labelled]) > 0).sum(axis=1) < 2).all())


def examine(data: Dataset, reading: Reading) -> Dataset:
    """With its subjects and its batch, whatever that shows."""
    return with_batch(with_subjects(data) if reading.subject is None else data)


def fit_to_analyse(data: Dataset, reading: Reading) -> Dataset:
    """As `examine`, for a command whose figures would be wrong if nothing can tell the class from something else."""
    data = examine(data, reading)
    batch = data.roles.batch
    if is_confounded(data):
        raise DiagError(
            f"no {batch} holds more than one class, so nothing can tell the disease from the {batch}; if {batch} is no "
            "technical grouping, say --batch-column none"
        )
    if not data.batch_tracks_class:
        return data
    found = warning(f"the classes are spread unevenly over {batch}, so samples are compared only within each {batch}")
    return replace(data, findings=(*data.findings, found))


def check_covariates(data: Dataset) -> None:
    labelled = data.labels != UNLABELLED
    for name in data.roles.covariates:
        variable = data.variables[name].rows(np.flatnonzero(labelled & (data.variables[name].texts != "")))
        labels = data.labels[labelled & (data.variables[name].texts != "")]
        if len(variable.levels) < 2:
            raise DiagError(f"the covariate {name} is the same for every sample; drop --covariate {name}")
        if 2 * len(labels) < labelled.sum():
            raise DiagError(f"the covariate {name} is missing for most samples; fill it in, or drop --covariate {name}")
        few_levels = 3 * len(variable.levels) <= len(labels)
        if (
            few_levels
            and ((cross_table(variable.codes, labels) > 0).sum(axis=1) == 1).all()
            and (variable.numbers is None or len(variable.levels) <= 10)
        ):
            raise DiagError(
                f"the covariate {name} determines the class, so it is the label in disguise; drop --covariate {name}"
            )
