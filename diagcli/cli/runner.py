"""Running a command on the tables that were named, and showing and saving what comes of it."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from diagcli.cli import console
from diagcli.cli.outcome import Outcome, outcome_of, work_out
from diagcli.cli.showing import for_a_person, print_table, tell_findings
from diagcli.commands.declare import Command, Given
from diagcli.errors import UsageError, listing, suggestion
from diagcli.output.folder import Identity, check_writable, identities
from diagcli.parallel import running_on
from diagcli.report import Report
from diagcli.settings.output import Output
from diagcli.source import STDIN, load, name_of

SHELL_EXPANDS = os.name != "nt"


def expanded(path: str) -> list[str]:
    """The files that a pattern stands for, in order of name; or the text itself, if it is a file or matches none."""
    if SHELL_EXPANDS or os.path.lexists(path):
        return [path]
    # As on Windows, brackets are part of a name.
    return sorted(glob.glob(os.path.expanduser(path).replace("[", "[[]"), recursive=True)) or [path]


def run_command(command: Command, values: Mapping[str, Any], model: str | None, paths: Sequence[str]) -> None:
    paths = [found for path in paths for found in expanded(path)]
    named = {each.name: values[each.name] for each in command.declared() if each.option.file and each.name in values}
    named |= {} if model is None else {"model": model}
    if command.reads == "table" and len(paths) > 1:
        raise UsageError(f"{command.name} takes one table, and the pattern matches {listing(paths, 3)}; name one")
    unread = Given(command, values, {})
    unread.check()
    output = unread[Output]
    check(command, output, [*paths, *named.values()])
    given = Given(command, values, {name: load(path) for name, path in named.items()})
    inputs = identities([*paths, *named.values()])
    with running_on(output.jobs, None if output.quiet else console.with_progress):
        made = command.make(given)
        if isinstance(made, Report):
            hashes = {each.name: each.sha256 for each in given.files.values()}
            outcome = outcome_of(replace(made, command=command.words), output, hashes, for_a_person(output))
            deliver(outcome, made.data.source, output, inputs)
        elif len(paths) > 1 or output.batch or output.scheduler:
            from diagcli.cli.batch import run_batch

            run_batch(made, paths, output, inputs)
        else:
            deliver(work_out(made, load(paths[0]), output, for_a_person(output)), name_of(paths[0]), output, inputs)


def check(command: Command, output: Output, paths: Sequence[str]) -> None:
    if output.show is not None and output.show not in command.tables:
        raise UsageError(f"--show {output.show} is no table of this command; {suggestion(output.show, command.tables)}")
    if paths.count(STDIN) > 1:
        raise UsageError("stdin (-) can be read only once")
    if output.out:
        check_writable(output.out)


def deliver(outcome: Outcome, name: str, output: Output, inputs: frozenset[Identity]) -> None:
    results = outcome.results
    about_files = results.save(output.out, inputs) if results and output.out else []
    tell_findings((finding for finding in outcome.findings if finding.message not in outcome.answer), name, output)
    print_table(outcome.shown, outcome.table, output, outcome.answer)
    if results and not output.quiet:
        main = " and ".join(file for file in ("model.json", "report.html") if file in results.files)
        console.tell(f"Wrote {len(results.files) + 1} files to {output.out}" + (f", with {main}" if main else ""))
    tell_findings(about_files, "", output)
