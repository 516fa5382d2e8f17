"""The samples of a table: their names, their classes, and which of them are left out."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagcli.core.arrays import Ints, Mask
from diagcli.dataset import UNLABELLED
from diagcli.errors import DiagError, listing, suggestion
from diagcli.findings import Exclusion
from diagcli.reading import words
from diagcli.reading.cells import NO_LABEL, TEXT
from diagcli.reading.frame import Frame, is_counter, matched, upright
from diagcli.reading.grid import plain_numbers
from diagcli.reading.header import Headed, mostly_numbers
from diagcli.reading.labels import Variable, class_names, label_candidates, levels, spellings
from diagcli.reading.orient import Remarks, chosen_samples, orientation, sample_columns
from diagcli.reading.sheet import align, sheet_key
from diagcli.reading.words import normalise
from diagcli.settings.parsing import Condition
from diagcli.settings.reading import Reading

Label = Literal["positive", "classes", "offered", "any", "known", "none"]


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
    needs_controls: bool = False  # whether QC rows are to be found even where there is no label


class Cohort:
    """The samples of a table and of its sheet, in step, as rows are left out."""

    def __init__(self, table: Headed, sheet: Frame | None, reading: Reading, purpose: Purpose) -> None:
        self.remarks = Remarks()
        key, id_column = 0, None
        if sheet is None:
            self.side = orientation(table, reading, purpose.markers, purpose.samples)
        else:
            key, self.side, id_column = sheet_key(sheet, table, reading)
        if self.side == "columns":
            known = {normalise(name) for name in sheet.text(key)} if sheet else None
            frame = sample_columns(table, reading, known, self.remarks)
            self.id = (
                frame.need(reading.id, "--id") if reading.id and reading.id not in table.names and not sheet else None
            )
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
            self.names = [str(row + 1) for row in range(len(frame.samples))]
        self.frames = [frame]
        self.rows = np.arange(len(self.names))
        if sheet is not None:
            rows = align(sheet, key, self.names)
            self.leave_out(rows < 0, "not in the sample sheet", warn=True)
            self.frames.append(sheet.keep(rows[rows >= 0]))
        if reading.samples and not frame.turned:
            self.leave_out(
                ~np.isin(np.arange(len(self.names)), chosen_samples(reading, self.names)), "outside --samples"
            )
        # The rows that are left are these of the whole; QCs and blanks are taken from it whatever else is left out.
        self.whole, self.whole_names, self.rows = self.frames, self.names, np.arange(len(self.names))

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


def counts_rows(frame: Frame, column: int) -> bool:
    """Whether its names are no more than the numbers of the rows, from 0 or 1."""
    numbers = frame.plain(np.array([column]))[:, 0]
    return is_counter(frame, column) and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def name_column(frame: Frame, reading: Reading, purpose: Purpose) -> int | None:
    if reading.id:
        return frame.need(reading.id, "--id")
    if purpose.id and (shared := frame.find(purpose.id)) is not None:
        return shared
    taken = {normalise(name) for name in (reading.label, *reading.covariate) if name}

    def distinct(column: int) -> bool:
        texts = [text for text in frame.text(column) if text]
        return len(set(texts)) == len(texts)

    def can_name(column: int) -> bool:
        name, values = frame.names[column], frame.plain(np.array([column]))
        measured = name in purpose.markers or (
            (np.floor(values) < values).any() and not words.is_like(words.SAMPLE_ID, name or "id")
        )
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


COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meeting(cohort: Cohort, condition: Condition, reading: Reading) -> Mask:
    """A sample with no value meets no comparison."""
    variable, (name, sign, value) = cohort.need(condition.column, "--where"), condition
    if sign in COMPARISONS:
        numbers, bound = variable.numbers(reading), plain_numbers([value])[0]
        if numbers is None or np.isnan(bound):
            raise DiagError(
                f"--where {name}{sign}{value} compares numbers, and {name if numbers is None else value} is text"
            )
        met: Mask = COMPARISONS[sign](numbers, bound)
        return met
    equal = np.array([normalise(text) == normalise(value) for text in variable.text])
    if not equal.any() and value:
        raise DiagError(f"no sample has {name}={value} for --where; {suggestion(value, sorted(set(variable.text)))}")
    return equal if sign == "=" else ~equal


def keep_where(cohort: Cohort, reading: Reading) -> None:
    """Values that one column may equal are alternatives; all other conditions must hold together."""
    together: dict[object, list[Condition]] = {}
    for condition in reading.conditions:
        together.setdefault(condition.column if condition.operator == "=" else condition, []).append(condition)
    kept = [
        np.any([meeting(cohort, each, reading) for each in alternatives], axis=0) for alternatives in together.values()
    ]
    every = cohort.rows
    for alternatives, met in zip(together.values(), kept, strict=True):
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
    taken |= {frame.names[each] for each in matched(reading.ignore, frame.names)}
    taken |= {*purpose.markers, *reading.markers, *([] if cohort.id is None else [frame.names[cohort.id]])}
    taken |= {name for name in (reading.batch_column, reading.order_column, *reading.by) if name}
    found = label_candidates(cohort.frames, reading, taken)
    found = [each for each in found if not is_technical(each)]
    if purpose.classes:
        theirs = [each for each in found if {normalise(name) for name in purpose.classes} & set(levels(each.text))]
        found = theirs if theirs or purpose.label == "known" else found
    names = list(dict.fromkeys(variable.name for variable in found))
    if len(names) > 1 and purpose.label != "known":
        raise DiagError(f"the classes could be in any of {listing(names, 12)}; choose with --label")
    if not names and purpose.label in ("positive", "classes"):
        raise DiagError(
            "has no column of a few, repeated classes; name it with --label, or give a sample sheet with --metadata "
            "(and --samples-in columns if each column is a sample)"
        )
    return names[0] if len(names) == 1 else None


def is_technical(variable: Variable) -> bool:
    """A batch, or a column that only tells QCs from samples."""
    kinds = {level for level in levels(variable.text) if not words.is_quality_control(level)}
    return words.is_like(words.BATCH, variable.name) or (
        words.is_like(words.SAMPLE_TYPE, variable.name) and len(kinds) < 2
    )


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
