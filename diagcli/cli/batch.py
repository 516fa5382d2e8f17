"""Many tables in one call: results in input order, a folder each, and a bad file reported while the rest finish."""

import csv
import os
import re
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import typer

from diagcli import __version__
from diagcli.cli import console
from diagcli.cli.outcome import Outcome, work_out
from diagcli.cli.showing import print_table, tell_findings
from diagcli.cli.workers import in_order
from diagcli.errors import DiagError, FileError, UsageError, counted, unexpected
from diagcli.jobs import Job
from diagcli.output.folder import EARLIER, MANIFEST, Identity, check_replaceable_names, holds_another_input, publish
from diagcli.output.table_text import table_text
from diagcli.parallel import all_cores, running_on
from diagcli.reading.cells import clean
from diagcli.settings.output import Output
from diagcli.source import STDIN, Source, name_of
from diagcli.table import Row, Table, concatenate, from_rows, led_by

SUMMARY = "summary.csv"


def attempt(job: Job, output: Output, threads: int, source: Source) -> Outcome | DiagError:
    try:
        with running_on(threads):
            return work_out(job, source, output, for_a_person=False)
    except Exception as error:
        if output.debug:
            raise
        return error.with_traceback(None) if isinstance(error, DiagError) else FileError(source.name, unexpected(error))


def folder_names(paths: Sequence[str], out: Path | None = None) -> list[str]:
    """The file's name without its ending; where that is shared, with the folders that tell the files apart.

    A folder of `out` that holds the results of another table is passed over.
    """
    stems = [
        re.sub(r"(?i)(?<=.)(\.(csv|tsv|txt|xlsx|gct))?(\.gz)?$", "", Path(path).name) if path != STDIN else "stdin"
        for path in paths
    ]
    sharing: dict[str, list[str]] = {}
    for stem, path in zip(stems, paths, strict=True):
        sharing.setdefault(stem.casefold(), []).append(os.path.dirname(os.path.abspath(path)))
    common = {stem: os.path.commonpath(folders) for stem, folders in sharing.items()}
    names, taken = [], {SUMMARY, MANIFEST, EARLIER}
    for stem, path in zip(stems, paths, strict=True):
        parents = Path(os.path.abspath(path)).parent.relative_to(common[stem.casefold()]).parts
        name = base = "-".join([*parents, stem]).lstrip(".") or "table"
        copies = 1
        while name.casefold() in taken or (out and holds_another_input(out / name, name_of(path))):
            copies += 1
            name = f"{base}-{copies}"
        taken.add(name.casefold())
        names.append(name)
    return names


def earlier_summary(out: Path, summary: Sequence[Row]) -> list[Row]:
    """The rows of earlier batches for the folders that this one left alone."""
    if not (out / SUMMARY).exists():
        return []
    written = {row.get("folder") for row in summary}
    with open(out / SUMMARY, newline="", encoding="utf-8", errors="surrogateescape") as file:
        rows = [{name: clean(cell) for name, cell in row.items()} for row in csv.DictReader(file)]
    return [row for row in rows if row["folder"] and row["folder"] not in written and (out / row["folder"]).is_dir()]


def run_batch(job: Job, paths: Sequence[str], output: Output, inputs: frozenset[Identity]) -> None:
    cores = output.jobs or all_cores()
    workers = min(cores, len(paths))
    folders = folder_names(paths, output.out)
    if output.out:
        check_replaceable_names(output.out, [SUMMARY, MANIFEST], folders, inputs)
    task = partial(attempt, job, output, 1 if output.scheduler else cores // workers)
    tables: list[Table] = []
    summary: list[Row] = []
    shown = ""
    run: dict[str, object] = {"version": __version__, "command": job.command}
    with closing(in_order(task, paths, workers, output.scheduler)) as results:
        arriving = results if output.quiet else console.with_progress(results, len(paths), "Tables")
        for path, folder, result in zip(paths, folders, arriving, strict=True):
            try:
                if isinstance(result, DiagError):
                    raise result
                about_files = result.results.save(output.out / folder, inputs) if output.out and result.results else []
            except UsageError:
                raise
            except DiagError as error:
                console.complain(str(error))
                summary.append({"file": path, "status": "error", "message": str(error)})
                continue
            tell_findings([*result.findings, *about_files], path, output, among_others=True)
            shown, run["seed"] = result.shown, result.results and result.results.run["seed"]
            warnings = [finding.message for finding in result.findings if finding.level == "warning"]
            tables.append(led_by(result.table, file=path))
            summary.append(
                {"file": path, "status": "ok", "folder": folder, "message": "; ".join(warnings) or None}
                | result.headline
            )
    if output.out and tables:
        summary += earlier_summary(output.out, summary)
        text = table_text(from_rows(summary, ("file", "status", "folder", "message")))
        publish(output.out, {SUMMARY: text.encode(errors="surrogateescape")}, run | {"inputs": list(paths)}, inputs)
    if tables:
        print_table(shown, concatenate(tables), output)
    failed = len(paths) - len(tables)
    if failed or not output.quiet:
        console.tell(f"{len(tables):,} of {counted(len(paths), 'table')} done" + f", {failed:,} failed" * bool(failed))
    if failed:
        raise typer.Exit(1)
