"""One table's whole result as plain values, made wherever the job runs and shown or saved by the caller."""

from dataclasses import dataclass

from diagcli.errors import UsageError, listing
from diagcli.findings import Finding
from diagcli.jobs import Job
from diagcli.output.results import Results, results_of
from diagcli.report import Report
from diagcli.settings.output import Output
from diagcli.settings.tables import TABLES
from diagcli.source import Source, blaming
from diagcli.table import Row, Table, rows_of


@dataclass(frozen=True)
class Outcome:
    shown: str
    table: Table
    headline: Row  # for a batch's summary
    answer: list[str]
    findings: list[Finding]
    results: Results | None  # with -o


def work_out(job: Job, source: Source, output: Output, for_a_person: bool) -> Outcome:
    report = job(source)
    inputs = {given.name: given.sha256 for given in (source, *job.others)} if output.out else {}
    del source  # the file's bytes, as large as the table, are of no more use
    with blaming(report.data.source):
        return outcome_of(report, output, inputs, for_a_person)


def outcome_of(report: Report, output: Output, inputs: dict[str, str], for_a_person: bool) -> Outcome:
    first = next(iter(report.makers))
    shown = output.show or first
    if shown not in report.makers:
        reason = f"needs {TABLES[shown].needs}" if TABLES[shown].needs else "is not made with these options"
        raise UsageError(f"the table {shown} {reason}; this run has {listing(report.makers, 20)}")
    table, answer = report.table(shown), report.answer() if for_a_person else []
    if not output.out:
        return Outcome(shown, table, {}, answer, report.findings, None)
    top = rows_of({name: column[:1] for name, column in list(report.table(first).items())[:50]})
    headline = {"samples": len(report.data.samples), "markers": len(report.data.markers)}
    headline |= top[0] if top and TABLES[first].headline else {}
    return Outcome(
        shown, table, headline, answer, report.findings, results_of(report, inputs, with_report=output.report)
    )
