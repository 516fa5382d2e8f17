"""A table whose layout is known, so that nothing about it has to be told from its cells."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diagcli.dataset import CellCodes
from diagcli.findings import Exclusion, Finding
from diagcli.reading.frame import Frame
from diagcli.reading.grid import grid_of
from diagcli.reading.header import Headed
from diagcli.settings.reading import NONE, Logged, Reading

Variables = Mapping[str, Sequence[str]]
# A program writes no codes such as 999.
AS_WRITTEN = CellCodes(missing=(NONE,))
INTENSITIES = CellCodes(missing=(NONE,), below_limit=("0", "empty"))


class Format(NamedTuple):
    """What a format's cells mean."""

    name: str
    codes: CellCodes = CellCodes()
    logged: Logged | None = None
    technical: str = ""  # matches the `key` of each of its sample variables that is never the label

    def is_technical(self, variable: str) -> bool:
        return bool(re.fullmatch(self.technical, key(variable)))


@dataclass(frozen=True, eq=False)
class Export:
    format: Format
    frame: Frame  # past its `aside`, every variable is a marker
    names: Sequence[str] | None  # of the samples
    variables: Variables
    reading: Reading  # the options that are still to be applied
    aliases: Sequence[Sequence[str]] = ()  # other names that a sample sheet may have for the samples
    readable: Mapping[str, str] = field(default_factory=dict)
    exclusions: Sequence[Exclusion] = ()
    findings: Sequence[Finding] = ()

    def table_of(self, columns: Variables) -> Headed:
        """These cells of each sample as a table. Its grid begins with row numbers, so that no row is blank."""
        frame = self.frame
        lines = [frame.grid.lines[0]] * len(frame.samples) if frame.turned else frame.grid.lines[frame.samples]
        rows = zip(map(str, range(len(lines))), *columns.values(), strict=True)
        grid = grid_of(zip(lines, rows, strict=True), frame.grid.delimiter)
        return Headed(grid, ["", *columns], 0, np.arange(len(lines)), np.arange(1, len(columns) + 1))


def key(heading: str) -> str:
    """Equal for `Protein IDs` and R's `Protein.IDs`."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def numbered(names: Sequence[str]) -> list[str]:
    """The second `alanine` becomes `alanine #2`."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return found
