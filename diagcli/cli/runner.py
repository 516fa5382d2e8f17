"""Running a job on the tables that were named, and showing and saving what comes of it."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from diagcli.cli import console
from diagcli.cli.options import Output
from diagcli.cli.outcome import Outcome, outcome_of, work_out
from diagcli.errors import UsageError, suggestion
from diagcli.files.folder import Identity, check_writable, identities, publish
from diagcli.files.formats import table_text
from diagcli.files.source import STDIN, load
from diagcli.jobs import Job
from diagcli.parallel import running_on
from diagcli.report import Report, Table


def run(job: Job, paths: Sequence[str], output: Output, tables: Sequence[str]) -> None:
    """`tables` are the names that --show may take."""
    check(output, tables)
    if list(paths).count(STDIN) + sum(given is not None and given.name == "stdin" for given in job.others) > 1:
        raise UsageError("stdin (-) can be read only once")
    inputs = identities([*paths, *(STDIN if given.name == "stdin" else given.name for given in job.others if given)])
    if len(paths) > 1 or output.batch or output.scheduler:
        from diagcli.cli.batch import run_batch

        run_batch(job, paths, output, inputs)
        return
    with running_on(output.jobs, None if output.quiet else console.with_progress):
        outcome = work_out(job, load(paths[0]), output, for_a_person(output))
    deliver(outcome, "stdin" if paths[0] == STDIN else paths[0], output, inputs)


def run_without_input(report: Report, output: Output) -> None:
    check(output, list(report.makers))
    with running_on(output.jobs, None if output.quiet else console.with_progress):
        outcome = outcome_of(report, output, {}, for_a_person(output))
    deliver(outcome, report.data.source, output, frozenset())


def check(output: Output, tables: Sequence[str]) -> None:
    if output.show is not None and output.show not in tables:
        raise UsageError(f"--show {output.show} is no table of this command; {suggestion(output.show, tables)}")
    if output.out:
        check_writable(output.out)


def deliver(outcome: Outcome, name: str, output: Output, inputs: frozenset[Identity]) -> None:
    if output.out:
        for moved in publish(output.out, outcome.files, outcome.run, inputs):
            console.warn(f"{output.out} held the results of another table; they are now in {moved}")
    remark(replace(outcome, notes=[note for note in outcome.notes if note not in outcome.answer]), name, output)
    print_table(outcome.shown, outcome.table, output, outcome.answer)
    if output.out and not output.quiet:
        main = [file for file in ("model.json", "report.html") if file in outcome.files]
        console.tell(
            f"Wrote {len(outcome.files) + 1} files to {output.out}" + f", with {' and '.join(main)}" * bool(main)
        )


def for_a_person(output: Output) -> bool:
    return output.format == "table" or (output.format is None and sys.stdout.isatty())


def remark(outcome: Outcome, name: str, output: Output, *, among_others: bool = False) -> None:
    for number, note in enumerate(() if output.quiet else outcome.notes[:1] if among_others else outcome.notes):
        console.tell(note if number else f"{name}: {note}")
    for warning in outcome.warnings:
        console.warn(f"{name}: {warning}" if among_others else warning)


def print_table(name: str, table: Table, output: Output, answer: Sequence[str] = ()) -> None:
    if output.format == "table" or for_a_person(output):
        from diagcli.cli.terminal import show_table

        show_table(name, table, answer)
    else:
        console.emit(table_text(table, output.format or "csv"))
