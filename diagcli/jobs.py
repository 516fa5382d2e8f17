"""A command with its options, waiting for a table. The command line, batch workers and the Python API all run these."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from diagcli.dataset import Dataset
from diagcli.findings import note
from diagcli.reading.read import Input
from diagcli.report import Report
from diagcli.settings.reading import Reading
from diagcli.source import blaming

Reader = Callable[[Input], Dataset]
Workflow = Callable[[Dataset], Report]


@dataclass(frozen=True)
class Job:
    command: str
    read: Reader
    analyse: Workflow
    reading: Reading
    others: tuple[Input, ...]  # every input but the table
    has_positive: bool = True

    def __call__(self, table: Input) -> Report:
        with blaming(table.name):
            data = self.read(table)
            report = self.analyse(data)
        understood = [note(data.summary(positive=self.has_positive)), *data.remarks]
        roles = {"subject": data.subjects_from or None, **data.named_roles}
        return replace(
            report,
            command=self.command,
            inputs=tuple(each.name for each in (table, *self.others)),
            checks=[lambda: understood, *report.checks],
            settings={
                "reading": vars(self.reading),
                "format": data.format or None,
                "roles": roles,
                **report.settings,
            },
        )
