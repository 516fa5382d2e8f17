"""A table seen as samples by variables, whichever way round the file has them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import translate
from functools import cached_property
from itertools import islice

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask
from diagcli.errors import DiagError, shorten, suggestion
from diagcli.reading import cells, words
from diagcli.reading.cells import ABOVE, BELOW, EMPTY, INFINITE, NUMBER, SPELLED, TEXT
from diagcli.reading.grid import JOINT, Grid, Kinds, plain_numbers
from diagcli.reading.header import Headed
from diagcli.settings.reading import Decimal

ENOUGH_TO_TELL = 20_000  # numbers, when none of the table's has a comma


@dataclass(frozen=True, eq=False)
class Frame:
    """`samples` and `variables` are rows and columns of the grid or, if `turned`, columns and rows."""

    grid: Grid
    samples: Ints
    variables: Ints
    names: list[str]
    turned: bool = False
    headings: Sequence[str] = ()  # if turned, the name of each column of the grid
    aside: int = 0  # this many leading variables lie above the header, and are never markers
    keyed: frozenset[int] = frozenset()  # variables whose cells read "name: value"
    cell_lines: Ints | None = None  # like the grid, if that was made from a long table: the line of each cell

    @property
    def noun(self) -> str:
        return "row" if self.turned else "column"

    @cached_property
    def kinds(self) -> Kinds:
        return self._block(self.grid.kinds, self.variables)

    def _block(self, matrix: np.ndarray, variables: Ints) -> np.ndarray:
        rows, columns = (variables, self.samples) if self.turned else (self.samples, variables)
        block: np.ndarray = matrix[as_slice(rows)][:, as_slice(columns)]
        return block.T if self.turned else block

    def keep(self, samples: Mask | Ints) -> "Frame":
        return replace(self, samples=self.samples[samples])

    @cached_property
    def _texts_by_variable(self) -> dict[int, list[str]]:
        return {}

    def text(self, variable: int) -> list[str]:
        if variable not in self._texts_by_variable:
            at = int(self.variables[variable])
            if self.turned:
                row = self.grid.row(at)
                texts = [row[column] for column in self.samples.tolist()]
            else:
                texts = self.grid.column(at, self.samples.tolist())
            keyed = variable in self.keyed
            self._texts_by_variable[variable] = [text.partition(":")[2].strip() for text in texts] if keyed else texts
        return self._texts_by_variable[variable]

    def where(self, sample: int) -> str:
        at = int(self.samples[sample])
        return f"column {shorten(self.headings[at]) or at + 1}" if self.turned else f"line {self.grid.lines[at]}"

    def place(self, sample: int, variable: int) -> str:
        name = shorten(self.names[variable])
        if self.cell_lines is not None:
            return f"line {self.cell_lines[self.samples[sample], self.variables[variable]]} ({name})"
        if self.turned:
            return f"line {self.grid.lines[self.variables[variable]]} ({name}), {self.where(sample)}"
        return f"{self.where(sample)}, column {name}"

    @cached_property
    def _matches(self) -> dict[str, list[int]]:
        return {}

    def find(self, name: str) -> int | None:
        if name not in self._matches:
            self._matches[name] = matches(name, self.names, globs=False)
        found = self._matches[name]
        if len(found) > 1:
            raise DiagError(f"has {len(found)} {self.noun}s named {name}; rename all but one")
        return found[0] if found else None

    def need(self, name: str, option: str) -> int:
        if (found := self.find(name)) is None:
            raise DiagError(f"has no {self.noun} {name} for {option}; {suggestion(name, self.names)}")
        return found

    def plain(self, variables: Ints) -> Floats:
        """The cells that are plainly numbers, and NaN for the rest."""
        return self._block(self.grid.numbers, self.variables[variables])

    def numbers(self, variables: Ints, decimal: Decimal | None, strict_rows: int | None = None) -> Floats:
        """Samples x `variables`, as a Dataset holds them. Past the first `strict_rows`, text is taken for missing."""
        kinds, values = self.kinds[:, as_slice(variables)], self.plain(variables).copy()
        self._refuse(
            variables,
            ((kinds == TEXT) | (kinds == INFINITE))[:strict_rows],
            "is not a finite number; correct it, or leave it empty",
        )
        written = kinds <= SPELLED
        # In a workbook, a number that is stored as one has no spelling to be in doubt about.
        typed = written if self.grid.delimiter else kinds == SPELLED
        spelled = bool((kinds == SPELLED).any())
        if decimal is None and (spelled or self._may_group_by_dots(values)):
            numbers = (cell for row in self._cells(variables, typed) for cell in row)
            decimal = cells.decimal_mark(numbers if spelled else islice(numbers, ENOUGH_TO_TELL), self.grid.delimiter)
        if decimal == "comma" or (decimal and spelled):
            values = np.where(typed, self._respell(variables, typed, decimal), values)
        if (kinds != NUMBER).any():
            values[~written] = np.nan
            values[kinds == BELOW], values[kinds == ABOVE] = -np.inf, np.inf
        # Squares of larger numbers overflow, and no assay gives them.
        self._refuse(
            variables, written & ~((values < 1e100) & (values > -1e100)), "is too large to be a measurement; correct it"
        )
        return np.ascontiguousarray(values)

    def _may_group_by_dots(self, values: Floats) -> bool:
        """Not where commas separate the cells, nor where some number of four digits is written without a dot."""
        return self.grid.delimiter in (";", "\t", "|") and not (values >= 1000).any()

    def _cells(self, variables: Ints, wanted: Mask) -> Iterator[list[tuple[int, str]]]:
        """As `texts`, each cell with the place of its variable."""
        for row, texts in enumerate(self.texts(variables, wanted)):
            yield [(row if self.turned else place, text.strip()) for place, text in enumerate(texts) if text]

    def texts(self, variables: Ints, wanted: Mask) -> Iterator[list[str]]:
        """The `wanted` cells, and "" for the others, by rows of the grid."""
        rows, columns = (
            (self.variables[variables], self.samples) if self.turned else (self.samples, self.variables[variables])
        )
        for row, keep in zip(rows.tolist(), wanted.T if self.turned else wanted, strict=True):
            texts = self.grid.raw_row(row)
            yield [texts[column] if column >= 0 else "" for column in np.where(keep, columns, -1).tolist()]

    def _respell(self, variables: Ints, written: Mask, decimal: Decimal) -> Floats:
        other_mark = "." if decimal == "comma" else ","
        rows = []
        for texts in self.texts(variables, written):
            joined = JOINT.join(texts)
            if other_mark in joined:  # allowed only between groups of three digits
                fits = cells.WRITTEN[decimal].fullmatch
                joined = JOINT.join(text if fits(text.strip()) else "" for text in texts)
            rows.append(plain_numbers(joined.translate(cells.TO_PLAIN[decimal]).split(JOINT)))
        values = np.array(rows).T if self.turned else np.array(rows)
        self._refuse(
            variables,
            written & np.isnan(values),
            f"does not fit the table's decimal {decimal}; write all numbers one way",
        )
        return values

    def _refuse(self, variables: Ints, bad: Mask, problem: str) -> None:
        if bad.any():
            sample, at = np.argwhere(bad)[0].tolist()
            variable = int(variables[at])
            raise DiagError(f"{self.place(sample, variable)}: {shorten(self.text(variable)[sample])!r} {problem}")


def as_slice(index: Ints) -> Ints | slice:
    """A run of neighbours, as most are, can be looked at in place."""
    is_run = (
        len(index) and index[-1] - index[0] == len(index) - 1 and (len(index) < 3 or (index[1:] > index[:-1]).all())
    )
    return slice(index[0], index[-1] + 1) if is_run else index


def holds_integers(frame: Frame, variable: int) -> bool:
    values = frame.plain(np.array([variable]))
    return bool((np.floor(values) == values).all())


def rises(frame: Frame, variable: int) -> bool:
    return bool((np.diff(frame.plain(np.array([variable]))[:, 0]) > 0).all())


def is_counter(frame: Frame, variable: int) -> bool:
    """Row numbers, as R and pandas write them in front of a table."""
    return words.is_like(words.COUNTER, frame.names[variable]) and holds_integers(frame, variable)


def upright(table: Headed) -> Frame:
    return Frame(table.grid, table.body, table.columns, [table.names[column] for column in table.columns.tolist()])


def turned(table: Headed, samples: Ints, naming: Sequence[int]) -> Frame:
    """The samples are these columns, and the cells in the `naming` columns, joined, name each marker."""
    grid = table.grid
    aside = [row for row in range(table.header) if 2 * (grid.kinds[row, samples] != EMPTY).sum() > len(samples)]
    names, keyed = [], set()
    for number, row in enumerate(aside):
        texts = grid.row(row)
        keys = {
            texts[column].partition(": ")[0] if ": " in texts[column] else "" for column in samples if texts[column]
        }
        if len(keys) == 1 and keys != {""}:
            keyed.add(number)
            names.append(keys.pop())
        else:
            names.append(next((text for text in reversed(texts[: samples[0]]) if text), ""))
    parts = zip(*(grid.column(column, table.body.tolist()) for column in naming), strict=True)
    names += [" ".join(filter(None, part)) for part in parts]
    return Frame(grid, samples, np.array([*aside, *table.body]), names, True, table.names, len(aside), frozenset(keyed))


def matches(value: str, names: Sequence[str], *, globs: bool = True) -> list[int]:
    """The names that equal `value`; failing that, in any letter case; failing that, as a glob."""
    if value in names:
        return [number for number, name in enumerate(names) if name == value]
    folded = value.strip().casefold()
    found = [number for number, name in enumerate(names) if name.casefold() == folded]
    if found or not globs or not set(value) & set("*?["):
        return found
    for flags in (re.NOFLAG, re.I):
        fits = re.compile(translate(value.strip()), flags).match
        found = found or [number for number, name in enumerate(names) if fits(name)]
    return found


def matched(values: Sequence[str], names: Sequence[str]) -> set[int]:
    """The places of the names that any of `values` stands for."""
    return {place for found in expand(values, names).values() for place in found}


def expand(values: Sequence[str], names: Sequence[str]) -> dict[str, list[int]]:
    """Each name or glob in comma-separated `values`, with its matches. A value that is itself a name is not split."""
    items = (
        item.strip()
        for value in values
        for item in ([value] if matches(value, names, globs=False) else value.split(","))
    )
    return {item: matches(item, names) for item in items if item}
