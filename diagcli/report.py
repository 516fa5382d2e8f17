"""What an analysis found. Tables are computed when asked for, so a one-liner pays only for the one it prints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from diagcli.dataset import Dataset
from diagcli.findings import Finding
from diagcli.table import Table

if TYPE_CHECKING:
    from diagcli.model.saved import Model


Makers = dict[str, Callable[[], Table]]


def with_names(table: Table, readable: Mapping[str, str]) -> Table:
    """A column `name` after `marker`. A marker that has no readable name keeps its own."""
    if not readable or "marker" not in table or "name" in table:
        return table
    named: Table = {}
    for heading, column in table.items():
        named[heading] = column
        if heading == "marker" and all(isinstance(marker, str | None) for marker in column):
            named["name"] = [readable.get(marker, marker) for marker in column]
    return named


@dataclass(eq=False)
class Report:
    data: Dataset
    makers: Makers  # the first is the command's main table
    answer: Callable[[], list[str]] = list  # the result in plain words
    describe: Callable[[], Iterable[str]] = list  # sentences of the methods paragraph; [key] cites a reference
    checks: list[Callable[[], Iterable[Finding]]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    models: Callable[[], Mapping[str, Model]] = dict  # by file name, without ".json"
    figure_data: Makers = field(default_factory=dict)  # tables that only figures draw
    main_method: Callable[[], str] = str  # the one that words and figures describe
    command: str = ""
    inputs: tuple[str, ...] = ()  # the paths of the files that were read
    _tables: dict[str, Table] = field(default_factory=dict)

    def table(self, name: str) -> Table:
        if name not in self._tables:
            self._tables[name] = with_names((self.makers | self.figure_data)[name](), self.data.readable_names)
        return self._tables[name]

    def name_of(self, marker: str) -> str:
        """For a figure."""
        return self.data.readable_names.get(marker, marker)

    @cached_property
    def findings(self) -> list[Finding]:
        """All of them, whichever tables have been asked for."""
        return list(dict.fromkeys(finding for check in self.checks for finding in check()))

    @property
    def notes(self) -> list[str]:
        return [finding.message for finding in self.findings if finding.level == "note"]

    @property
    def warnings(self) -> list[str]:
        return [finding.message for finding in self.findings if finding.level == "warning"]
