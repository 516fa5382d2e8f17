"""The samples of a table: their names, their classes, and which of them are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from diagcli.core.arrays import Ints, Mask
from diagcli.dataset import UNLABELLED
from diagcli.errors import DiagError, listing, suggestion
from diagcli.findings import Exclusion, note
from diagcli.reading import words
from diagcli.reading.cells import NO_LABEL, TEXT
from diagcli.reading.conditions import alternatives_of, meeting
from diagcli.reading.export import Export, Format
from diagcli.reading.frame import Frame, is_counter, matched, rises, upright
from diagcli.reading.header import Headed, mostly_numbers
from diagcli.reading.labels import Variable, class_names, label_candidates, levels, spellings
from diagcli.reading.levels import with_levels
from diagcli.reading.orient import Remarks, chosen_samples, orientation, refuse_long_table, sample_columns
from diagcli.reading.sheet import align, sheet_key, with_empty_row
from diagcli.reading.words import normalise
from diagcli.settings.reading import Orientation, Reading

Label = Literal["positive", "classes", "offered", "any", "known", "none"]
NITRIC_OXIDE = "NO"


@dataclass(frozen=True)
class Purpose:
    """What the table is read for.

    `label`: "positive" needs classes and, of two, to know the disease; "classes" needs classes; "offered" is "positive"
    if the table has the label, which another block may hold; "any" takes a label if there is one; "known" takes one
    only if it is `label_column` or holds `classes`; "none" looks for none.
    """

    label: Label = "positive"
    markers: tuple[str, ...] = ()  # a model's: read just these, and keep samples that have none of them
    classes: tuple[str, ...] = ()
    label_column: str | None = None
    samples: tuple[str, ...] = ()  # another block's, which tell the orientation
    id: str | None = None  # and its column of names, which this table may share
    variables: tuple[str, ...] = ()  # those that a model's preprocessing reads
    batches: tuple[str, ...] = ()  # columns that count as named like a batch, if they are there
    needs_controls: bool = False  # whether QC rows are to be found even where there is no label


class Cohort:
    """The samples of a table and of its sheet, in step, as rows are left out."""

    def __init__(self, table: Headed | Export, sheet: Frame | None, reading: Reading, purpose: Purpose) -> None:
        self.remarks = Remarks()
        self.format: Format | None = None
        self.side: Orientation | None = None
        self.id: int | None = None  # the variable of the first frame that names the samples
        self.counted = False
        if isinstance(table, Export):
            joined = self._from_export(table, sheet, reading, purpose)
        else:
            joined = self._from_table(table, sheet, reading, purpose)
        self.frames[0] = with_levels(self.frames[0], reading, required=not purpose.markers)
        self.rows = np.arange(len(self.names))
        if sheet is not None:
            # An export's own QCs and blanks need not be in the sheet.
            unlisted = (joined < 0) & ~self._typed_as_controls()
            self.leave_out(unlisted, "not in the sample sheet", warn=True)
            self.frames.append((with_empty_row(sheet) if self.format else sheet).keep(joined[~unlisted]))
        # The rows that are left are these of the whole; QCs and blanks are taken from it whatever else is left out.
        self.whole, self.whole_names, self.rows = self.frames, self.names, np.arange(len(self.names))
        if reading.samples and not self.frames[0].turned:
            self.leave_out(
                ~np.isin(np.arange(len(self.names)), chosen_samples(reading, self.names)), "outside --samples"
            )

    def _from_table(self, table: Headed, sheet: Frame | None, reading: Reading, purpose: Purpose) -> Ints:
        """Returns each sample's row in the sheet."""
        key, id_column = 0, None
        if not purpose.markers:
            refuse_long_table(table, reading)
        if sheet is None:
            self.side = orientation(table, reading, purpose.markers, purpose.samples)
        else:
            key, self.side, id_column = sheet_key(sheet, table, reading)
        if self.side == "columns":
            known = {normalise(name) for name in sheet.text(key)} if sheet else None
            frame = sample_columns(table, reading, known, self.remarks)
            if reading.id and reading.id not in table.names and not sheet:
                self.id = frame.need(reading.id, "--id")
        else:
            frame = upright(table)
            self.id = id_column if sheet else name_column(frame, reading, purpose)
        self.named = frame.turned or self.id is not None
        self.counted = self.id is not None and not reading.id and sheet is None and counts_rows(frame, self.id)
        if self.id is not None:
            self.names = frame.text(self.id)
        elif frame.turned:
            self.names = [table.names[column] for column in frame.samples.tolist()]
        else:
            self.names = row_numbers(frame)
        self.frames = [frame]
        return np.arange(0) if sheet is None else align(sheet, key, self.names)

    def _from_export(self, export: Export, sheet: Frame | None, reading: Reading, purpose: Purpose) -> Ints:
        """Its markers are the first frame, and its sample variables the second."""
        self.format, self.side = export.format, "rows"
        self.remarks = Remarks(list(export.exclusions), list(export.findings))
        variables, names = upright(export.table_of(export.variables)), export.names
        if reading.id and (names is None or variables.find(reading.id) is not None):
            names = variables.text(variables.need(reading.id, "--id"))
        elif reading.id and not matched([reading.id], [*export.frame.headings, *export.frame.names]):
            variables.need(reading.id, "--id")
        elif names is None and export.variables and (column := name_column(variables, reading, purpose)) is not None:
            names = variables.text(column)
        self.named, self.names = names is not None, list(names or row_numbers(variables))
        self.frames = [export.frame, variables]
        if sheet is None:
            return np.arange(0)
        if names is None:
            raise DiagError("has no sample names to join the --metadata sheet by; add a column `sample`")
        aliases = {f"sample name{' ' * number}": each for number, each in enumerate([names, *export.aliases]) if each}
        offered = export.table_of({**aliases, **export.variables})
        key, _, column = sheet_key(sheet, offered, replace(reading, samples_in="rows"))
        return align(sheet, key, upright(offered).text(column or 0))

    def _typed_as_controls(self) -> Mask:
        typed = np.zeros(len(self.names), dtype=bool)
        for index, name in enumerate(self.frames[1].names) if self.format else ():
            if words.is_like(words.SAMPLE_TYPE, name):
                typed |= list(map(words.is_quality_control, self.frames[1].text(index)))
        return typed

    @property
    def describing(self) -> list[Frame]:
        """The frames that may hold sample variables."""
        return self.frames[1:] if self.format else self.frames

    def leave_out(self, rows: Mask, why: str, *, warn: bool = False) -> None:
        if not rows.any():
            return
        gone = np.flatnonzero(rows).tolist()
        names = tuple(self.names[row] or self.frames[0].where(row) for row in gone) if warn else ()
        exclusion = Exclusion(len(gone), "sample", why, names, surprising=warn)
        self.remarks.exclusions.append(exclusion)
        if rows.all():
            raise DiagError(
                f"has no sample left after leaving out {exclusion.counted}; check the options that choose rows"
            )
        self.frames, self.rows = [frame.keep(~rows) for frame in self.frames], self.rows[~rows]
        self.names = [name for name, left_out in zip(self.names, rows.tolist(), strict=True) if not left_out]

    def find(self, name: str) -> Variable | None:
        for frame in reversed(self.frames):
            if (index := frame.find(name)) is not None:
                return Variable(frame, index)
        return None

    def need(self, name: str, option: str) -> Variable:
        if (variable := self.find(name)) is None:
            known = [name for frame in reversed(self.frames) for name in frame.names]
            raise DiagError(f"has no {self.frames[0].noun} {name} for {option}; {suggestion(name, known)}")
        return variable


def row_numbers(frame: Frame) -> list[str]:
    return [str(row + 1) for row in range(len(frame.samples))]


def counts_rows(frame: Frame, column: int) -> bool:
    """Whether its names are no more than the numbers of the rows, from 0 or 1."""
    numbers = frame.plain(np.array([column]))[:, 0]
    return is_counter(frame, column) and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def name_column(frame: Frame, reading: Reading, purpose: Purpose) -> int | None:
    if reading.id:
        return frame.need(reading.id, "--id")
    if purpose.id and (shared := frame.find(purpose.id)) is not None:
        return shared
    taken = {normalise(name) for name in (reading.label, *reading.covariate, *reading.ordered) if name}

    def distinct(column: int) -> bool:
        texts = [text for text in frame.text(column) if text]
        return len(set(texts)) == len(texts)

    def can_name(column: int) -> bool:
        name, values = frame.names[column], frame.plain(np.array([column]))
        measured = name in purpose.markers or (
            (np.floor(values) < values).any() and not words.is_like(words.SAMPLE_ID, name or "id")
        )
        measured |= name == NITRIC_OXIDE and bool(np.isfinite(values).any()) and not rises(frame, column)
        return (
            not measured
            and normalise(name) not in taken
            and (
                distinct(column)
                or not (words.is_like(words.SUBJECT, name) or normalise(name) == normalise(reading.subject or "\0"))
            )
        )

    text = not mostly_numbers(frame.kinds[:, :1])[0]
    first = 0 if can_name(0) and (words.is_like(words.ID, frame.names[0]) or (text and distinct(0))) else None
    if first is not None and not is_counter(frame, 0):
        return first
    later = [column for column in words.suspects(frame.names) if words.is_like(words.SAMPLE_ID, frame.names[column])]
    later += [1] if first == 0 and len(frame.names) > 1 and (frame.kinds[:, 1] == TEXT).all() else []
    return next(
        (column for column in later if all(frame.text(column)) and distinct(column) and can_name(column)), first
    )


def keep_where(cohort: Cohort, reading: Reading) -> None:
    together = alternatives_of(reading.conditions)
    kept = [
        np.any([meeting(cohort.need(each.column, "--where"), each, reading) for each in alternatives], axis=0)
        for alternatives in together
    ]
    every = cohort.rows
    for alternatives, met in zip(together, kept, strict=True):
        name, sign, _ = alternatives[0]
        values = " or ".join(each.value for each in alternatives)
        cohort.leave_out(~met[np.searchsorted(every, cohort.rows)], f"outside --where {name}{sign}{values}")


def label_column(cohort: Cohort, reading: Reading, purpose: Purpose) -> str | None:
    if purpose.label == "none":
        return None
    if reading.label and (purpose.label not in ("known", "offered") or cohort.find(reading.label)):
        return cohort.need(reading.label, "--label").name
    if reading.label and purpose.label == "offered":
        return None
    if purpose.label_column and (same := cohort.find(purpose.label_column)):
        return same.name
    frame = cohort.frames[0]
    taken = {
        variable.name for name in (reading.subject, *reading.covariate) if name and (variable := cohort.find(name))
    }
    taken |= {own.names[each] for own in cohort.frames for each in matched(reading.ignore, own.names)}
    taken |= {
        *purpose.markers,
        *reading.markers,
        *reading.ordered,
        *([] if cohort.id is None else [frame.names[cohort.id]]),
    }
    taken |= {name for name in (reading.batch_column, reading.order_column, *reading.by) if name}
    taken |= set(filter(cohort.format.is_technical, cohort.frames[1].names)) if cohort.format else set()
    unasked = purpose.label == "any" and not (reading.classes or reading.positive)
    taken |= {name for own in cohort.describing for name in technical_names(own, any_type=unasked)}
    found = label_candidates(cohort.describing, reading, taken)
    if purpose.classes:
        theirs = [each for each in found if {normalise(name) for name in purpose.classes} & set(levels(each.text))]
        found = theirs if theirs or purpose.label == "known" else found
    names = list(dict.fromkeys(variable.name for variable in found))
    if unasked and len(names) != 1:
        if names:
            cohort.remarks.findings.append(
                note(f"took no label: it could be any of {listing(names, 12)} (--label chooses)")
            )
        return None
    if len(names) > 1 and purpose.label != "known":
        raise DiagError(f"the classes could be in any of {listing(names, 12)}; choose with --label")
    if not names and purpose.label in ("positive", "classes"):
        raise DiagError(
            "has no column of a few, repeated classes; name it with --label, or give a sample sheet with --metadata "
            "(and --samples-in columns if each column is a sample)"
        )
    return names[0] if len(names) == 1 else None


def technical_names(frame: Frame, *, any_type: bool) -> Iterator[str]:
    """Batches, run orders and sample types. Unless `any_type`, a type with two classes besides QCs may be a label."""
    for index in words.suspects(frame.names):
        name = frame.names[index]
        if words.is_like(words.SAMPLE_TYPE, name):
            classes = sum(not words.is_quality_control(level) for level in levels(frame.text(index)))
            yield from [name] * (any_type or classes < 2)
        elif words.is_like(words.BATCH, name) or words.is_like(words.ORDER, name):
            yield name


def check_unlabelled_is_upright(cohort: Cohort) -> None:
    """With no label to go by, only the heading of the names tells samples from markers."""
    frame = cohort.frames[0]
    numbered = cohort.counted or (bool(frame.names[0]) and is_counter(frame, 0))
    if cohort.id == 0 and not numbered and not words.is_like(words.SAMPLE_ID, frame.names[0]):
        raise DiagError(
            f"has no label to tell whether {listing(cohort.names, 2)} are samples or markers; "
            "say --samples-in rows or --samples-in columns"
        )


def check_sheet_agrees(cohort: Cohort, label: str) -> None:
    columns = [frame.text(index) for frame in cohort.frames if (index := frame.find(label)) is not None]
    for name, own, theirs in zip(cohort.names, columns[0], columns[-1], strict=True) if len(columns) > 1 else ():
        if own and theirs and normalise(own) != normalise(theirs):
            raise DiagError(f"sample {name} is {own} here and {theirs} in the --metadata sheet; make the labels agree")


def keep_classes(cohort: Cohort, label: str, reading: Reading, purpose: Purpose) -> tuple[str, ...]:
    """Leave out the samples that are in no wanted class, and name the classes."""
    asked = {normalise(name) for name in (*reading.classes, *purpose.classes, reading.positive) if name}

    def labels() -> list[str]:
        return [
            "" if NO_LABEL.fullmatch(text) and normalise(text) not in asked else text
            for text in cohort.need(label, "--label").text
        ]

    check_sheet_agrees(cohort, label)
    if normalise(label) in levels(labels()):
        raise DiagError(
            f"{label!r} heads the classes and is one of them: is the header missing or repeated? Keep one, or give "
            "--header-row"
        )
    if purpose.label in ("positive", "classes", "offered") or (reading.classes and purpose.label == "any"):
        unlabelled = np.array([not text for text in labels()])
        # So many are more likely an accident, such as merged cells, than samples of unknown class.
        cohort.leave_out(unlabelled, "with no label", warn=bool(unlabelled.mean() > 1 / 3))
    texts = labels()
    if purpose.classes:
        return tuple(spellings([text for text in texts if text]).values())
    classes = class_names(texts, label, reading, needs_positive=purpose.label in ("positive", "offered"))
    if reading.positive and not reading.classes and len(classes) > 2 and purpose.label != "classes":
        return rest_of(classes[-1]), classes[-1]
    wanted = {normalise(name) for name in classes}
    others = {text for text in set(texts) if text and normalise(text) not in wanted}
    cohort.leave_out(np.isin(texts, list(others)), f"of other classes ({listing(sorted(others))})")
    return classes


def rest_of(positive: str) -> str:
    """The name of all other classes together."""
    return f"not {positive}"


def class_code(name: str, classes: Sequence[str]) -> int:
    """Its place among the classes; a name that is none of them is the rest if they have one, and else no label."""
    folded = [normalise(each) for each in classes]
    if normalise(name) in folded:
        return folded.index(normalise(name))
    return 0 if len(classes) == 2 and classes[0] == rest_of(classes[1]) and not NO_LABEL.fullmatch(name) else UNLABELLED


def codes(cohort: Cohort, label: str | None, classes: tuple[str, ...]) -> Ints:
    if label is None:
        return np.full(len(cohort.names), UNLABELLED)
    texts = cohort.need(label, "--label").text
    code = {text: class_code(text, classes) for text in set(texts)}
    return np.array([code[text] for text in texts])
