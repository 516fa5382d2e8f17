"""Rows that are no patients: pooled QCs, blanks and standards."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Ints
from diagcli.errors import listing
from diagcli.reading import words
from diagcli.reading.cohort import Cohort, Purpose
from diagcli.settings.reading import Reading


class Controls(NamedTuple):
    """Rows of the cohort as a whole, before any were left out."""

    qcs: Ints
    blanks: Ints


def type_columns(cohort: Cohort) -> list[str]:
    names = (frame.names[index] for frame in cohort.whole for index in words.suspects(frame.names))
    return list(dict.fromkeys(name for name in names if words.is_like(words.SAMPLE_TYPE, name)))


def telling_texts(cohort: Cohort, label: str | None) -> Iterator[list[str]]:
    for name in dict.fromkeys([*([label] if label else []), *type_columns(cohort)]):
        yield next(frame.text(index) for frame in reversed(cohort.whole) if (index := frame.find(name)) is not None)


def set_controls_aside(cohort: Cohort, label: str | None, reading: Reading, purpose: Purpose) -> Controls:
    """A class that was asked for by name is no control. A model that reads no QCs calls every row."""
    marks = np.full(len(cohort.whole_names), "", dtype=object)
    if label or purpose.needs_controls or not purpose.markers:
        asked = {words.normalise(name) for name in (*reading.classes, *purpose.classes, reading.positive) if name}
        wanted = np.zeros(len(marks), dtype=bool)
        for texts in telling_texts(cohort, label):
            checks = {text for text in set(texts) if words.is_quality_control(text)}
            if checks:
                wanted |= np.isin(texts, [text for text in checks if words.normalise(text) in asked])
                marks = np.where(np.isin(texts, list(checks)) & (marks == ""), np.array(texts, dtype=object), marks)
        marks[wanted] = ""
    left = marks[cohort.rows]
    cohort.leave_out(left != "", f"marked {listing(sorted(set(left) - {''}), 3)}")
    blank = {mark for mark in set(marks) if "blank" in mark.casefold() or "zero" in mark.casefold()}
    pooled = {mark for mark in set(marks) - blank if any(word in mark.casefold() for word in ("qc", "pool", "quality"))}
    return Controls(*(np.flatnonzero([mark in kind for mark in marks]) for kind in (pooled, blank)))
