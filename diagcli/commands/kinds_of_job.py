"""From the options that a command was given to its Job: each kind of command reads its table in its own way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from diagcli.analysis.design import check_covariates, fit_to_analyse, skewed_covariates
from diagcli.commands.declare import Given
from diagcli.dataset import Dataset
from diagcli.findings import note
from diagcli.jobs import Job, Reader, Workflow
from diagcli.reading.cohort import Label, Purpose
from diagcli.reading.read import Input, read_table
from diagcli.report import Report
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint, Validation
from diagcli.source import blaming

if TYPE_CHECKING:
    from diagcli.model.saved import Model


def examined(read: Reader, reading: Reading, table: Input) -> Dataset:
    with blaming(table.name):
        return fit_to_analyse(read(table), reading)


def checked(read: Reader, reading: Reading, table: Input) -> Dataset:
    data = examined(read, reading, table)
    check_covariates(data)
    return replace(data, findings=(*data.findings, *skewed_covariates(data))) if data.roles.covariates else data


def annotated(read: Reader, annotations: Input, reading: Reading, table: Input) -> Dataset:
    from diagcli.reading.annotations import with_annotations

    return with_annotations(read(table), annotations, reading)


def doubting_logs(read: Reader, table: Input) -> Dataset:
    data = read(table)
    told = note("the values look like logs, so fold_change is empty; say --logged 2, 10, e or none")
    return replace(data, findings=(*data.findings, told)) if data.logged == "unknown" else data


def job_of(given: Given, read: Reader, analyse: Workflow, *, has_positive: bool = True) -> Job:
    if annotations := given.files.get("annotations"):
        read = partial(annotated, read, annotations, given[Reading])
    return Job(given.command.words, read, analyse, given[Reading], tuple(given.files.values()), has_positive)


def plain_job(given: Given, analyse: Workflow) -> Job:
    """For a command that needs no label, and takes the table as it is."""
    read = partial(read_table, reading=given[Reading], purpose=Purpose("any"), metadata=given.files.get("metadata"))
    return job_of(given, read, analyse, has_positive=False)


def labelled_job(given: Given, analyse: Workflow, label: Label = "positive") -> Job:
    """For a command that compares classes, and so must allow for subjects and batches."""
    reading, metadata = given[Reading], given.files.get("metadata")
    read: Reader = partial(read_table, reading=reading, purpose=Purpose(label), metadata=metadata)
    if guide := given.files.get("guide"):
        from diagcli.reading.platforms import read_with_guide

        read = partial(read_with_guide, guide=guide, reading=reading, metadata=metadata)
    if label == "positive" and "ranking" in given.command.tables:
        read = partial(doubting_logs, read)
    return job_of(given, partial(checked, read, reading), analyse, has_positive=label == "positive")


def study_job(given: Given, workflow: Callable[..., Report], **options: object) -> Job:
    """For a command that builds a model. `workflow` takes the data, the StudySettings and these `options`."""
    from diagcli.analysis.study import StudySettings
    from diagcli.reading.side_tables import read_splits

    validation, splits, test = given[Validation], given.files.get("splits"), given.files.get("test")
    reading = replace(given[Reading], where=validation.test_where, samples=(), classes=(), samples_in=None)
    settings = StudySettings(
        preprocessing=given[Preprocessing],
        validation=validation,
        operating_point=given[OperatingPoint],
        given_splits=read_splits(splits) if splits else None,
        read_test=partial(read_test, test, reading, given.files.get("metadata")) if test else None,
    )
    return labelled_job(given, partial(workflow, settings=settings, **options))


def read_test(test: Input, reading: Reading, metadata: Input | None, models: list[Model]) -> Dataset:
    from diagcli.reading.side_tables import read_cohort

    return examined(
        partial(read_cohort, reading=reading, models=models, metadata=metadata, labelled=False), reading, test
    )


def diagnosis_job(given: Given, models: list[Model], analyse: Workflow, *, labelled: bool) -> Job:
    """For a command that applies finished models."""
    from diagcli.reading.side_tables import read_cohort, read_new_samples

    reading = given[Reading]
    read = partial(
        read_cohort if labelled else read_new_samples,
        reading=reading,
        models=models,
        metadata=given.files.get("metadata"),
    )
    return job_of(given, partial(examined, read, reading) if labelled else read, analyse)
