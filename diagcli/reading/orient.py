"""Which way round a table lies."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from diagcli.core.arrays import Ints
from diagcli.errors import DiagError, listing, suggestion
from diagcli.findings import Exclusion, Finding
from diagcli.reading import words
from diagcli.reading.cells import ABOVE, TEXT
from diagcli.reading.frame import Frame, as_slice, expand, matched, matches, turned, upright
from diagcli.reading.header import Headed, mostly_numbers
from diagcli.reading.labels import coded_variables, text_candidates
from diagcli.settings.reading import Orientation, Reading

MOST_LONG_COLUMNS = 100


@dataclass
class Remarks:
    exclusions: list[Exclusion] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)  # numbers whose values show them to be no markers


def annotations(names: Sequence[str]) -> list[str]:
    return [names[place] for place in words.suspects(names) if words.is_like(words.ANNOTATION, names[place])]


def numeric_columns(table: Headed) -> Ints:
    """Judged on the rows that hold any number, as rows of labels and units hold none."""
    kinds = table.grid.kinds[as_slice(table.body)][:, as_slice(table.columns)]
    return table.columns[mostly_numbers(kinds[(kinds[:, 1:] <= ABOVE).any(axis=1)])]


def sample_columns(table: Headed, reading: Reading, known: Collection[str] | None, remarks: Remarks) -> Frame:
    """The table with its samples in columns: the numeric ones that are not ignored, or those in the sample sheet."""
    naming = []
    for name, found in expand(reading.marker_names, table.names).items():
        if not found:
            raise DiagError(f"has no column {name} for --marker-names; {suggestion(name, table.names)}")
        naming += found
    naming = naming or [int(table.columns[0])]
    ignored = matched(reading.ignore, table.names)
    samples = [column for column in numeric_columns(table).tolist() if column not in {*naming, *ignored}]
    if reading.samples:
        samples = [samples[each] for each in chosen_samples(reading, [table.names[column] for column in samples])]
    elif known is not None:
        samples = [column for column in samples if words.normalise(table.names[column]) in known]
    elif doubtful := doubtful_columns(table, samples):
        raise DiagError(
            f"the columns {listing(doubtful, 4)} look like notes on the markers, not samples; "
            "choose the samples with --samples GLOB, or drop the others with --ignore"
        )
    if not samples:
        raise DiagError("has no numeric column that could be a sample; check --samples-in, --samples and --ignore")
    others = sorted(set(table.columns.tolist()) - {*samples, *naming, *ignored})
    if others:
        remarks.exclusions.append(
            Exclusion(len(others), "column", "not read as samples", tuple(table.names[c] for c in others))
        )
    return turned(table, np.array(samples), naming)


def doubtful_columns(table: Headed, samples: list[int]) -> list[str]:
    """Named like annotation, or cut off from the samples by a column of text."""
    names = [table.names[column] for column in samples]
    worded = [c for c in table.columns.tolist() if c not in samples and samples and samples[0] < c < samples[-1]]
    text = [c for c in worded if 2 * (table.grid.kinds[table.body, c] == TEXT).sum() > len(table.body)]
    return annotations(names) or [table.names[column] for column in samples if text and column < text[-1]]


def chosen_samples(reading: Reading, names: Sequence[str]) -> list[int]:
    chosen: set[int] = set()
    for pattern, found in expand(reading.samples, names).items():
        if not found:
            raise DiagError(f"has no sample {pattern} for --samples; {suggestion(pattern, names)}")
        chosen.update(found)
    return sorted(chosen)


def orientation(
    table: Headed, reading: Reading, markers: Sequence[str], samples: Collection[str]
) -> Orientation | None:
    """Told from where the wanted markers, the known samples or the label are. None if nothing tells."""
    if reading.samples_in or reading.marker_names:
        return reading.samples_in or "columns"
    down = table.grid.column(int(table.columns[0]), table.body.tolist())
    for known, along_a_row in ((markers[:50], True), (samples, False)):
        if wanted := {name.casefold() for name in known}:
            across, along = (len(wanted.intersection(map(str.casefold, names))) for names in (table.names, down))
            if across != along:
                return "rows" if (across > along) == along_a_row else "columns"
    if reading.label and matches(reading.label, table.names, globs=False):
        return "rows"
    refuse_feature_table(table, reading)
    return by_label(table, reading.label)


def refuse_feature_table(table: Headed, reading: Reading) -> None:
    features = annotations(table.names)
    ignored = {table.names[column] for column in matched(reading.ignore, table.names)}
    if not reading.markers and set(features) - ignored:
        raise DiagError(
            f"has the columns {listing(features, 3)}, so each row seems to be a marker; "
            "give --samples-in columns and choose the samples with --samples GLOB (or say --samples-in rows)"
        )


def refuse_long_table(table: Headed, reading: Reading) -> None:
    """Read as it stands, it would pool all its markers into one."""
    if len(table.columns) > MOST_LONG_COLUMNS or reading.markers or reading.samples_in == "columns":
        return
    frame = upright(table)
    numeric = mostly_numbers(frame.kinds)
    named = list(enumerate(frame.names))
    values = [name for column, name in named if numeric[column] and words.is_like(words.VALUE, name)]
    samples = next((column for column, name in named if words.is_like(words.SAMPLE_ID, name)), 0)
    for column, name in named if values and len(set(frame.text(samples))) < len(frame.samples) else ():
        markers = set(frame.text(column))
        if column != samples and not numeric[column] and words.is_like(words.MARKER_NAME, name) and len(markers) > 1:
            raise DiagError(
                f"has a row for each sample and {name} ({listing(sorted(markers), 3)}); say --long "
                f"{shlex.quote(f'{name},{values[0]}')}, or --markers {shlex.quote(values[0])} if that is one marker"
            )


def by_label(table: Headed, label: str | None) -> Orientation | None:
    rows, numeric = upright(table), numeric_columns(table)
    numeric = numeric[numeric != table.columns[0]]
    columns = turned(table, numeric, [int(table.columns[0])]) if len(numeric) > 1 else None
    if label:
        return "columns" if columns and matches(label, columns.names, globs=False) else "rows"
    in_rows, in_columns = text_candidates(rows), text_candidates(columns) if columns else []
    if in_rows and any(words.is_like(words.LABEL, variable.name) for variable in in_columns):
        raise DiagError("has what look like labels both in a column and in a row; say --samples-in rows or columns")
    if in_rows or in_columns:
        return "rows" if in_rows else "columns"
    return "rows" if has_coded_label(rows) else "columns" if columns and has_coded_label(columns) else None


def has_coded_label(frame: Frame) -> bool:
    coded = coded_variables(frame, np.arange(len(frame.names)), 2)
    return any(words.is_like(words.LABEL, frame.names[variable]) for variable in coded)
