"""Where results go."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from diagcli.settings.declare import Settings, option, require


@dataclass(frozen=True)
class Output(Settings):
    panel = "Output"

    out: Path | None = option(None, "Write every table, run.json and any model into this folder.", "DIR", short="-o")
    report: bool = option(False, "With -o, add figures and report.html.")
    show: str | None = option(None, "Print this table in place of the first.", "NAME")
    format: Literal["table", "csv", "tsv", "json"] | None = option(None, "Default: table on a terminal, csv in a pipe.")
    quiet: bool = option(False, "Only warnings and errors on stderr.", short="-q")
    jobs: int | None = option(None, "Cores to use. Default: all.", "N", short="-j")
    batch: bool = option(False, "Lay one table's results out as for several.")
    scheduler: str | None = option(None, "Send the tables to this Dask scheduler.", "ADDRESS")
    debug: bool = option(False, "Show a traceback with an error.")

    def check(self) -> None:
        require(self.jobs is None or self.jobs >= 1, "--jobs must be at least 1")
        require(self.out is not None or not self.report, "--report writes files; give a folder with -o")
