"""How to understand a table."""

from dataclasses import dataclass
from typing import Literal

from diagcli.settings import parsing
from diagcli.settings.declare import Settings, option, require

Orientation = Literal["rows", "columns"]
Decimal = Literal["point", "comma"]
Logged = Literal["2", "10", "e", "none"]
NONE = "none"  # in place of a column: there is none, so do not look for one


def is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


@dataclass(frozen=True)
class Reading(Settings):
    panel = "Reading the table"

    label: str | None = option(None, "Class column. Default: the only one of few, repeated values.", "COL")
    id: str | None = option(None, "Column of sample names. Default: the first, if it looks like one.", "COL")
    classes: tuple[str, ...] = option(
        (), "Keep only these classes, mildest first; of two, the last is positive.", "A,B", parse=parsing.names
    )
    positive: str | None = option(None, "The disease class. Among more than two, it is set against the rest.", "CLASS")
    markers: tuple[str, ...] = option((), "Use only these markers. Globs allowed.", "A,B", repeatable=True)
    ignore: tuple[str, ...] = option((), "These columns are no markers. Globs allowed.", "A,B", repeatable=True)
    where: tuple[str, ...] = option((), "Keep matching samples; also != < <= > >=.", "COL=VALUE", repeatable=True)
    subject: str | None = option(
        None, "Rows of one subject stay together and count once. Default: found from the table.", "COL|none"
    )
    batch_column: str | None = option(
        None, "A technical grouping: plate, run day or site. Default: the column named like one.", "COL|none"
    )
    order_column: str | None = option(None, "Injection order. Default: the column named like it.", "COL|none")
    covariate: tuple[str, ...] = option(
        (), "Adjust for, and combine with, this column of numbers or text.", "COL", repeatable=True
    )
    by: tuple[str, ...] = option(
        (), "Show the model's performance in each level of this column; a number in thirds.", "COL", repeatable=True
    )
    missing: tuple[str, ...] = option(
        (), "A cell such as -999 that means missing; `none` says that such numbers are real.", "CODE", repeatable=True
    )
    below_limit: tuple[str, ...] = option(
        (), "A cell such as 0 or `empty` that means below the limit of detection.", "CODE", repeatable=True
    )
    above_limit: tuple[str, ...] = option((), "A cell that means above the assay's range.", "CODE", repeatable=True)
    logged: Logged | None = option(None, "The values are logs to this base already, which fold changes undo.")
    levels: tuple[str, ...] = option(
        (), "Make ordered text a marker: its levels, lowest first.", "COL=A,B,C", repeatable=True
    )
    long: tuple[str, ...] = option(
        (), "The table has a row for each sample and marker.", "MARKER_COL,VALUE_COL", parse=parsing.names
    )
    samples_in: Orientation | None = option(None, "Orientation. Default: told from where the label is.")
    samples: tuple[str, ...] = option(
        (), "Use only the samples with these names. Globs allowed.", "A,B", repeatable=True
    )
    marker_names: tuple[str, ...] = option(
        (),
        "With samples in columns, the columns that name the markers. Default: the first.",
        "COL,COL",
        repeatable=True,
    )
    metadata: str | None = option(
        None, "Sample sheet with labels and covariates, joined by sample name.", "FILE", file=True
    )
    sheet: str | None = option(None, "Sheet of a workbook. Default: the first that has cells.", "NAME")
    metadata_sheet: str | None = option(None, "The same, for --metadata.", "NAME")
    annotations: str | None = option(None, "A table of readable names for the markers.", "FILE", file=True)
    annotation_sheet: str | None = option(None, "Its sheet, in a workbook.", "NAME")
    encoding: str | None = option(None, "For text that is not UTF-8, UTF-16 or Windows-1252.", "NAME")
    header_row: int | None = option(None, "Line of the header. Default: titles and comments are passed over.", "N")
    decimal: Decimal | None = option(None, "Decimal mark, for numbers such as 1,234 that leave it open.")

    def check(self) -> None:
        require(self.header_row is None or self.header_row >= 1, "--header-row counts lines from 1")
        require(len(self.long) in (0, 2), "--long takes two columns: MARKER_COL,VALUE_COL")
        for name, levels in self.ordered.items():
            distinct = len({level.casefold() for level in levels}) == len(levels) > 1
            require(bool(name) and distinct, "write --levels as COL=A,B,C, with each level once and the lowest first")
        require(
            self.encoding is None or is_encoding(self.encoding),
            f"--encoding {self.encoding} is unknown; try shift_jis, gbk or cp1251",
        )
        for text in self.where:
            parsing.condition(text)
        codes = [code.casefold() for each in (self.missing, self.below_limit, self.above_limit) for code in set(each)]
        require(len(set(codes)) == len(codes), "give a code to only one of --missing, --below-limit and --above-limit")

    @property
    def ordered(self) -> dict[str, tuple[str, ...]]:
        """The levels of each column in --levels. Of two for one column, the last counts."""
        return {
            name.strip(): parsing.names(levels) for name, _, levels in (text.partition("=") for text in self.levels)
        }

    @property
    def conditions(self) -> list[parsing.Condition]:
        return [parsing.condition(text) for text in self.where]
