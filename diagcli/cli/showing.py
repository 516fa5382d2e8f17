"""Showing an outcome: its findings on stderr, and its table on stdout."""

import sys
from collections.abc import Iterable, Sequence

from diagcli.cli import console
from diagcli.findings import Finding
from diagcli.output.table_text import table_text
from diagcli.settings.output import Output
from diagcli.table import Table


def for_a_person(output: Output) -> bool:
    return output.format == "table" or (output.format is None and sys.stdout.isatty())


def tell_findings(findings: Iterable[Finding], name: str, output: Output, *, among_others: bool = False) -> None:
    """Notes first, of which a batch shows only the one that says what was understood."""
    findings = list(findings)
    notes = [] if output.quiet else [finding.message for finding in findings if finding.level == "note"]
    for number, note in enumerate(notes[:1] if among_others else notes):
        console.tell(note if number or not name else f"{name}: {note}")
    for finding in findings:
        if finding.level == "warning":
            console.warn(f"{name}: {finding.message}" if among_others else finding.message)


def print_table(name: str, table: Table, output: Output, answer: Sequence[str] = ()) -> None:
    if for_a_person(output):
        from diagcli.cli.terminal import show_table

        show_table(name, table, answer)
    else:
        assert output.format != "table"
        console.emit(table_text(table, output.format or "csv"))
