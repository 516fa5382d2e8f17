"""The one reader: from a file, in any of the ways that users save one, to a Dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from diagcli.core.arrays import Ints, Mask
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError
from diagcli.reading import words
from diagcli.reading.cell_codes import (
    apply_codes,
    codes_of,
    footnotes,
    late_cycles,
    refuse_unnamed_codes,
    stated_limits,
    with_codes,
    with_worded_codes,
)
from diagcli.reading.cells import ABOVE, EMPTY, NUMBER, TEXT
from diagcli.reading.cohort import (
    Cohort,
    Purpose,
    check_unlabelled_is_upright,
    codes,
    keep_classes,
    keep_where,
    label_column,
)
from diagcli.reading.controls import Controls, set_controls_aside
from diagcli.reading.export import Export
from diagcli.reading.formats import recognise
from diagcli.reading.frame import Frame, upright
from diagcli.reading.grid import Grid
from diagcli.reading.header import Headed, find_table, mostly_numbers
from diagcli.reading.markers import choose_markers, model_markers
from diagcli.reading.text import Opened, opened
from diagcli.reading.values import looks_logged, wild_cells
from diagcli.reading.variables import assign_roles, check_variables, names_with_roles, other_names, read_variables
from diagcli.settings.reading import NONE, Reading
from diagcli.source import Source, blaming
from diagcli.variables import Roles


@dataclass(frozen=True)
class InMemory:
    """A table that never was a file."""

    name: str
    grid: Grid
    sha256: str


Input = Source | InMemory


@contextmanager
def reading_from(given: Input, reading: Reading) -> Iterator[Opened]:
    """Whatever goes wrong names the file and, since the wrong sheet is a likely cause, a workbook's other sheets."""
    with blaming(given.name):
        file = Opened(given.grid) if isinstance(given, InMemory) else opened(given, reading.sheet, reading.encoding)
        try:
            yield file._replace(grid=with_worded_codes(file.grid, codes_of(reading)))
        except DiagError as error:
            if file.workbook is None or error.status != DiagError.status:
                raise
            raise DiagError(f"{error}{file.workbook.other_sheets}") from error


def headed(given: Input, file: Opened, reading: Reading) -> Headed:
    first = isinstance(given, InMemory) or file.is_records
    return find_table(file.grid, int(file.grid.lines[0]) if first else reading.header_row)


def side_table(given: Input, reading: Reading) -> Frame:
    """A sample sheet or the like, which is taken as it stands."""
    with reading_from(given, reading) as file:
        return upright(headed(given, file, reading))


def read_table(given: Input, reading: Reading, purpose: Purpose, metadata: Input | None = None) -> Dataset:
    for_sheet = Reading(sheet=reading.metadata_sheet, encoding=reading.encoding)
    sheet = side_table(metadata, for_sheet) if metadata else None
    with reading_from(given, reading) as file:
        export = recognise(file, reading)
        if export is None and reading.long:
            from diagcli.reading.long import ANY_LONG_TABLE, pivot

            export = pivot(headed(given, file, reading), ANY_LONG_TABLE, reading)
        if export is None:
            reading = replace(reading, samples_in="rows") if file.is_records else reading
            data = understand(Cohort(headed(given, file, reading), sheet, reading, purpose), reading, purpose)
        else:
            data = understand_export(export, sheet, purpose)
    findings = (*(file.workbook.findings if file.workbook else ()), *data.findings)
    return replace(data, source=given.name, sha256=given.sha256, findings=findings)


def understand_export(export: Export, sheet: Frame | None, purpose: Purpose) -> Dataset:
    format, frame = export.format, export.frame
    reading = replace(with_codes(export.reading, format.codes), logged=export.reading.logged or format.logged)
    export = replace(export, frame=replace(frame, grid=with_worded_codes(frame.grid, codes_of(reading))))
    purpose = replace(
        purpose, needs_controls=purpose.needs_controls or bool(purpose.markers)
    )  # its standards and blanks are no patients
    data = understand(Cohort(export, sheet, reading, purpose), reading, purpose)
    return replace(data, format=format.name, readable_names=export.readable)


def understand(cohort: Cohort, reading: Reading, purpose: Purpose) -> Dataset:
    keep_where(cohort, reading)
    label = label_column(cohort, reading, purpose)
    if label is None and cohort.side is None and purpose.label == "any":
        check_unlabelled_is_upright(cohort)
    controls = set_controls_aside(cohort, label, reading, purpose)
    classes = keep_classes(cohort, label, reading, purpose) if label else ()
    if label is None and (reading.classes or reading.positive) and purpose.label == "any":
        raise DiagError("has no column of classes for --classes or --positive; name it with --label")
    leave_out_remarks(cohort, label, classes, purpose)
    if absent := [
        name for name in (*reading.covariate, *purpose.variables) if purpose.markers and not cohort.find(name)
    ]:
        raise DiagError(
            f"lacks {' and '.join(absent)}, which the model needs besides its markers; add it, or give --metadata"
        )
    roles = assign_roles(cohort, label, reading, purpose)
    if purpose.markers:
        markers = model_markers(cohort.frames[0], purpose.markers)
    else:
        markers = own_markers(cohort, label, classes, roles, reading, purpose)
    leave_out_unmeasured(cohort, markers, codes(cohort, label, classes) == UNLABELLED, reading, purpose)
    check_sample_names(cohort)
    every = measure(cohort, controls, markers, roles, label, reading, purpose)
    count, qcs = len(cohort.names), len(controls.qcs)
    data = every.rows(range(count)) if len(every.samples) > count else every
    check_variables(cohort, roles, dict(data.variables), purpose)
    if not purpose.markers and NONE not in (code.casefold() for code in reading.missing):
        refuse_unnamed_codes(data.values, data.markers)  # in new samples, the model's range check catches them
        for name in roles.covariates:
            if (numbers := data.variables[name].numbers) is not None:
                refuse_unnamed_codes(numbers[:, None], (name,))
    if purpose.label not in ("any", "none", "known") and not purpose.markers:
        cohort.remarks.findings += wild_cells(data.values, data.samples, data.markers)
    logged = reading.logged or ("unknown" if not purpose.markers and looks_logged(data.values) else NONE)
    return replace(
        data,
        logged=None if logged == NONE else logged,
        labels=codes(cohort, label, classes),
        classes=classes,
        label_column=label,
        subjects=tuple(data.variables[roles.subject].texts.tolist()) if roles.subject else None,
        subjects_from=roles.subject or "",
        qcs=every.rows(range(count, count + qcs)) if qcs else None,
        blanks=every.rows(range(count + qcs, len(every.samples))) if len(controls.blanks) else None,
        picked_by_hand=bool(reading.markers) and not purpose.markers and leaves_markers_out(cohort, data, label),
        exclusions=tuple(cohort.remarks.exclusions),
        findings=tuple(cohort.remarks.findings),
    )


def measure(
    cohort: Cohort,
    controls: Controls,
    markers: Ints,
    roles: Roles,
    label: str | None,
    reading: Reading,
    purpose: Purpose,
) -> Dataset:
    """The values and variables of the samples, then of the QCs, then of the blanks; without labels."""
    rows = np.concatenate([cohort.rows, controls.qcs, controls.blanks])
    frames = [frame.keep(rows) for frame in cohort.whole] if len(rows) > len(cohort.rows) else cohort.frames
    table = frames[0]
    names = purpose.markers or tuple(table.names[marker] for marker in markers.tolist())
    values = table.numbers(markers, reading.decimal, strict_rows=len(cohort.rows))
    bounds = stated_limits(table, markers, values, reading.decimal)
    cohort.remarks.findings += footnotes(table, markers) + late_cycles(values, table, markers, names, codes_of(reading))
    apply_codes(values, table, markers, codes_of(reading))
    if (
        cohort.format and not (table.kinds == NUMBER).any(axis=1).all()
    ):  # an empty run has failed; it is not low in everything
        values[(table.kinds[:, table.aside :] == EMPTY).all(axis=1)] = np.nan
    taken = {label, None if cohort.id is None else table.names[cohort.id], *names}
    kept = [
        *names_with_roles(roles),
        *purpose.variables,
        *(reading.covariate if purpose.markers else ()),
        *other_names(cohort, taken),
    ]
    return Dataset(
        samples=tuple(cohort.whole_names[row] for row in rows.tolist()),
        markers=names,
        values=values,
        labels=np.full(len(rows), UNLABELLED),
        bounds=bounds,
        variables=read_variables(frames, list(dict.fromkeys(kept)), reading),
        roles=roles,
        named=cohort.named and not cohort.counted,
        cell_codes=codes_of(reading),
    )


def own_markers(
    cohort: Cohort, label: str | None, classes: tuple[str, ...], roles: Roles, reading: Reading, purpose: Purpose
) -> Ints:
    frame = cohort.frames[0]
    filters = (each.column for each in reading.conditions if each.operator in ("=", "!="))
    named = (label, *names_with_roles(roles), *filters)
    taken = {role for role in (cohort.id, *(frame.find(name) for name in named if name)) if role is not None}
    return choose_markers(cohort, reading, taken, codes(cohort, label, classes), purpose)


def leaves_markers_out(cohort: Cohort, data: Dataset, label: str | None) -> bool:
    frame = cohort.frames[0]
    used = {*data.markers, *data.variables, label}
    numeric = [index for index in np.flatnonzero(mostly_numbers(frame.kinds)).tolist() if index >= frame.aside]
    return any(frame.names[index] not in used and index != cohort.id for index in numeric)


def leave_out_remarks(cohort: Cohort, label: str | None, classes: tuple[str, ...], purpose: Purpose) -> None:
    """Rows of limits, totals and the like, which have no sample's name."""
    frame = cohort.frames[0]
    if cohort.named:
        nameless = np.array([not name for name in cohort.names])
    else:
        nameless = (frame.kinds[:, 0] == EMPTY) & (label is not None) & ~mostly_numbers(frame.kinds[:, :1])
    if purpose.markers:  # a patient must not go missing from the calls for want of a name
        nameless &= ~(frame.kinds <= ABOVE).any(axis=1)
    cohort.leave_out(nameless & (codes(cohort, label, classes) == UNLABELLED), "with no name")
    short = [name if len(name) < 12 and name[:1].isalpha() and not name[-1].isdigit() else "" for name in cohort.names]
    summaries = np.array([bool(name) and words.is_like(words.SUMMARY, name) for name in short])
    if summaries.any():  # by themselves, Max and SD may be patients
        summaries |= [words.is_like(words.SUMMARY_OR_NAME, name) for name in short]
    cohort.leave_out(summaries, "named like a summary", warn=True)


def leave_out_unmeasured(cohort: Cohort, markers: Ints, unlabelled: Mask, reading: Reading, purpose: Purpose) -> None:
    """A row of units or notes; and, where a model is to learn from it, a sample whose every cell is missing."""
    kinds = cohort.frames[0].kinds[:, markers]
    unmeasured, worded = ~(kinds <= ABOVE).any(axis=1), (kinds == TEXT).any(axis=1)
    if not cohort.format and "empty" in map(str.casefold, (*reading.below_limit, *reading.above_limit)):
        unmeasured &= unlabelled | ~(kinds == EMPTY).any(axis=1)
    if purpose.markers:
        unmeasured &= worded & [name.casefold() in ("unit", "units") for name in cohort.names]
    else:
        unmeasured &= unlabelled | (~worded & (purpose.label != "any"))
    cohort.leave_out(unmeasured, "with no measurement", warn=True)


def check_sample_names(cohort: Cohort) -> None:
    frame, seen = cohort.frames[0], dict[str, int]()
    for row, name in enumerate(cohort.names):
        if not name:
            raise DiagError(f"{frame.where(row)} has no sample name; fill it in, or choose the names with --id")
        if seen.setdefault(name, row) != row:
            raise DiagError(
                f"sample {name} is in both {frame.where(seen[name])} and {frame.where(row)}; rename one, choose other "
                "names with --id or, if these are replicates, give this column as --subject (if each row is one "
                "marker's value, say --long MARKER_COL,VALUE_COL)"
            )
