"""A study's design: which rows are one subject, and what else tracks the class."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from diagcli.analysis.strata import is_confounded, run_class_by_class, with_strata
from diagcli.analysis.subjects import with_subjects
from diagcli.core.association import determines
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError
from diagcli.findings import Finding, warning
from diagcli.settings.reading import Reading

SKEWED = 10  # how many times as long its upper tail is as its lower


def examine(data: Dataset, reading: Reading) -> Dataset:
    """With its subjects and its strata, whatever that shows."""
    return with_strata(with_subjects(data) if reading.subject is None else data)


def fit_to_analyse(data: Dataset, reading: Reading) -> Dataset:
    """As `examine`, for a command whose figures would be wrong if nothing can tell the class from something else."""
    data = examine(data, reading)
    if run_class_by_class(data):
        raise DiagError(
            f"going by {data.roles.order}, one class was run after the other, so nothing can tell the disease from "
            f"drift; if {data.roles.order} only numbers the rows, say --order-column none"
        )
    if is_confounded(data):
        raise DiagError(
            f"no {data.stratum} holds more than one class, so nothing can tell the disease from the {data.stratum}; if "
            "that is no technical grouping, say --batch-column none"
        )
    if not data.within:
        return data
    found = warning(f"the classes are not evenly mixed, so samples are compared only within each {data.stratum}")
    return replace(data, findings=(*data.findings, found))


def check_covariates(data: Dataset) -> None:
    labelled = data.labels != UNLABELLED
    for name in data.roles.covariates:
        rows = np.flatnonzero(labelled & (data.variables[name].texts != ""))
        variable, labels = data.variables[name].rows(rows), data.labels[rows]
        if len(variable.levels) < 2:
            raise DiagError(f"the covariate {name} is the same for every sample; drop --covariate {name}")
        if 2 * len(labels) < labelled.sum():
            raise DiagError(f"the covariate {name} is missing for most samples; fill it in, or drop --covariate {name}")
        few_levels = 3 * len(variable.levels) <= len(labels)
        if (
            few_levels
            and determines(variable.codes, labels)
            and (variable.numbers is None or len(variable.levels) <= 10)
        ):
            raise DiagError(
                f"the covariate {name} determines the class, so it is the label in disguise; drop --covariate {name}"
            )


def skewed_covariates(data: Dataset) -> Iterator[Finding]:
    for name in data.roles.covariates:
        if (numbers := data.variables[name].numbers) is not None:
            low, middle, high = np.nanquantile(numbers, [0.05, 0.5, 0.95])
            if high - middle > SKEWED * (middle - low) > 0:
                yield warning(
                    f"the covariate {name} is very skewed, and enters as it is; give its log instead, or treat it as a "
                    "marker (`panel --keep`)"
                )
