"""What `-o` writes for one analysis."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from diagcli import __version__
from diagcli.errors import listing
from diagcli.findings import Finding, warning
from diagcli.output.folder import Identity, publish
from diagcli.output.table_text import table_text
from diagcli.report import Report


class Results(NamedTuple):
    files: dict[str, bytes]
    private: list[str]  # those that hold patients' values
    run: dict[str, Any]  # for run.json. It holds no time and no count of cores, so a rerun repeats it.

    def save(self, folder: Path, inputs: frozenset[Identity]) -> list[Finding]:
        moved = publish(folder, self.files, self.run, inputs, self.private)
        findings = [warning(f"{folder} held the results of another table; they are now in {path}") for path in moved]
        if self.private:
            findings.append(
                warning(
                    f"{listing(self.private, 3)} in {folder} hold{'s' * (len(self.private) == 1)} each training "
                    "sample's values and class, without names. Only you can read such a file; share it as you would "
                    "the data"
                )
            )
        return findings


def results_of(report: Report, inputs: Mapping[str, str], *, with_report: bool) -> Results:
    from diagcli.persistence.model_file import dump_model

    files = {f"{name}.csv": table_text(report.table(name)).encode() for name in report.makers}
    models = {f"{name}.json": model for name, model in report.models().items()}
    files |= {name: dump_model(model) for name, model in models.items()}
    if with_report:
        from diagcli.output.page import report_files

        files |= report_files(report)
    run = {
        "version": __version__,
        "command": report.command,
        "seed": report.settings.get("seed"),
        "settings": report.settings,
        "inputs": dict(inputs),
        "notes": report.notes,
        "warnings": report.warnings,
    }
    return Results(files, [name for name, model in models.items() if model.holds_samples], run)
