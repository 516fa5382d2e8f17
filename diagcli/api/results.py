"""What the functions give back: a Result of tables, and a Model that diagnoses."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from diagcli.api.frames import TableLike, as_input, with_given_columns
from diagcli.api.keywords import given_to, takes_options_of
from diagcli.commands.declare import Command
from diagcli.commands.evaluate import EVALUATE
from diagcli.commands.predict import PREDICT
from diagcli.errors import DiagError, counted
from diagcli.findings import Finding
from diagcli.model import saved
from diagcli.output.folder import identities
from diagcli.output.results import results_of
from diagcli.parallel import running_on
from diagcli.persistence import model_file
from diagcli.reading.read import Input
from diagcli.report import Report
from diagcli.source import load


class DiagWarning(UserWarning):
    """What the command line would print as a warning."""


def issue_warnings(findings: Iterable[Finding], stacklevel: int) -> None:
    for finding in findings:
        if finding.level == "warning":
            warnings.warn(finding.message, DiagWarning, stacklevel=stacklevel + 1)


@contextmanager
def working(jobs: int | None) -> Iterator[None]:
    with threadpool_limits(1), running_on(jobs):  # our own threads take the cores
        yield


class Result(Mapping[str, pd.DataFrame]):
    """A command's tables by name. Each is computed when it is first asked for."""

    def __init__(self, report: Report, inputs: Sequence[Input], jobs: int | None) -> None:
        self._report, self._jobs = report, jobs
        self._inputs = {given.name: given.sha256 for given in inputs}

    @contextmanager
    def _working(self) -> Iterator[Report]:
        with working(self._jobs):
            yield self._report

    def __getitem__(self, name: str) -> pd.DataFrame:
        with self._working() as report:
            return pd.DataFrame(report.table(name))

    def __contains__(self, name: object) -> bool:
        return name in self._report.makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._report.makers)

    def __len__(self) -> int:
        return len(self._report.makers)

    def __repr__(self) -> str:
        return "\n".join([self.answer, f"Tables: {', '.join(self)}"]).strip()

    @property
    def table(self) -> pd.DataFrame:
        """The one that the command prints."""
        return self[next(iter(self))]

    @property
    def answer(self) -> str:
        """The result in plain words."""
        with self._working() as report:
            return "\n".join(report.answer())

    @property
    def notes(self) -> list[str]:
        """What was understood and assumed."""
        return self._report.notes

    @property
    def warnings(self) -> list[str]:
        """All of them, whichever tables are asked for."""
        return self._report.warnings

    @property
    def models(self) -> dict[str, "Model"]:
        """By method."""
        with self._working() as report:
            return {model.method: Model(model) for model in report.models().values()}

    @property
    def model(self) -> "Model":
        """The winner: what the command saves as model.json."""
        with self._working() as report:
            if "model" not in (models := report.models()):
                raise DiagError(
                    "there is no winning model: this builds none, or several without validation (see `models`)"
                )
        return Model(models["model"])

    def save(self, folder: str | os.PathLike[str], *, report: bool = False) -> None:
        """Write what `-o` would, and with `report` what `--report` would."""
        with self._working() as found:
            results = results_of(found, self._inputs, with_report=report)
        issue_warnings(results.save(Path(folder), identities(self._inputs)), stacklevel=2)


def run(
    command: Command, table: TableLike | None, options: Mapping[str, Any], model: saved.Model | None = None
) -> Result:
    if table is not None:
        table, options = with_given_columns(table, options)
    given = given_to(command, options, model)
    jobs, inputs = given.values.get("jobs"), list(given.files.values())
    with working(jobs):
        made = command.make(given)
        if isinstance(made, Report):
            report = replace(made, command=command.words)
        else:
            assert table is not None
            inputs.insert(0, as_input(table))
            report = made(inputs[0])
        findings = report.findings
    issue_warnings(findings, stacklevel=3)
    return Result(report, inputs, jobs)


class Model:
    """A frozen model, from a Result or from `load_model`."""

    def __init__(self, model: saved.Model) -> None:
        self._model = model
        self.method: str = model.method
        self.classes: tuple[str, ...] = model.classes
        self.markers: tuple[str, ...] = model.inputs  # the columns that a new sample needs
        self.covariates: tuple[str, ...] = tuple(each.name for each in model.covariates)  # and these too
        self.performance: Mapping[str, Any] | None = model.performance

    def __repr__(self) -> str:
        covariates = f", covariates={self.covariates}" if self.covariates else ""
        return f"Model({self.method}, classes={self.classes}, {counted(len(self.markers), 'marker')}{covariates})"

    @takes_options_of(PREDICT)
    def predict(self, table: TableLike, **options: Any) -> pd.DataFrame:
        """The `calls` table: a diagnosis for each sample."""
        return run(PREDICT, table, options, self._model).table

    @takes_options_of(PREDICT)
    def shift(self, table: TableLike, **options: Any) -> pd.DataFrame:
        """The `shift` table: each marker's median in these samples, beside its training range."""
        return run(PREDICT, table, options, self._model)["shift"]

    @takes_options_of(EVALUATE)
    def evaluate(self, table: TableLike, **options: Any) -> Result:
        """Performance on a cohort whose labels are known."""
        return run(EVALUATE, table, options, self._model)

    def to_json(self) -> str:
        """The text of its model file."""
        return model_file.dump_model(self._model).decode()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model file, whether a command or `Result.save` wrote it."""
    return Model(model_file.load_model(load(os.fspath(path))))
