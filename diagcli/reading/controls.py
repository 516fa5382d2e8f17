"""Rows that are no patients: pooled QCs, blanks and standards."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Ints
from diagcli.errors import listing
from diagcli.findings import note
from diagcli.reading import words
from diagcli.reading.cells import NO_LABEL, TEXT
from diagcli.reading.cohort import Cohort, Purpose
from diagcli.settings.reading import Reading

Texts = NDArray[np.object_]
# A pool of the study's own samples serves best; then a long-term reference or a standard reference material.
POOLS = ("pbqc", "sqc", "qc", "pooled", "pool", "quality")
REFERENCES = ("ltr", "nist")
_WORD = re.compile(r"(?<![a-z])(pbqc|sqc|qc|pooled|pool|ltr|nist|blank)s?(?![a-z])")
_ALONE = re.compile(rf"(pooled )?{_WORD.pattern}( ?(srm|qc|sample|pool|plasma|serum|urine))*( ?\d+)*")
_HINT = re.compile(r"qc|pool|ltr|nist|blank", re.I)
_BLANK = re.compile(r"blank|zero")
# These are injected to settle the column, to test linearity or to identify peaks, and are unlike the other QCs.
_SPECIAL = re.compile(r"(?<![a-z])(cond(itioning)?|equil(ibration)?|dil(ution|uted)?|msms|dda)(?![a-z])")


class Controls(NamedTuple):
    """Rows of the cohort as a whole, before any were left out."""

    qcs: Ints
    blanks: Ints


def type_columns(cohort: Cohort) -> list[str]:
    names = (frame.names[index] for frame in cohort.whole for index in words.suspects(frame.names))
    return list(dict.fromkeys(name for name in names if words.is_like(words.SAMPLE_TYPE, name)))


def text_columns(cohort: Cohort) -> list[str]:
    return [frame.names[index] for frame in cohort.whole for index in np.flatnonzero((frame.kinds == TEXT).any(axis=0))]


def whole_column(cohort: Cohort, name: str) -> Texts:
    texts = next(frame.text(index) for frame in reversed(cohort.whole) if (index := frame.find(name)) is not None)
    return np.array(texts, dtype=object)


def is_mark(text: str) -> bool:
    return words.is_quality_control(text) or words.is_like(_ALONE, text)


def among(texts: Texts, chosen: Iterable[str]) -> NDArray[np.bool_]:
    known = set(chosen)
    return np.array([text in known for text in texts.tolist()], dtype=bool)


def mark_in_name(name: str) -> str:
    """Such as PBQC, of 20240105_PBQC_03.mzML."""
    if not _HINT.search(name):
        return ""
    spaced = words.spaced(name)
    found = [word for word in ("blank", *REFERENCES, *POOLS) if word in _WORD.findall(spaced)]
    if not found:
        return ""
    special = _SPECIAL.search(spaced)
    kind = "pool" if found[0] == "pooled" else found[0] if found[0] in ("blank", "pool") else found[0].upper()
    return f"{kind} {special[0]}" if special else kind


def marks_of(cohort: Cohort, label: str | None, asked: set[str], *, searching: bool) -> Texts:
    """What says that each row is a control; "" for a patient. A column goes before a name, and a class before both."""
    marks = np.full(len(cohort.whole_names), "", dtype=object)
    wanted, patient = np.zeros((2, len(marks)), dtype=bool)
    classes = [label] if label else [name for name in text_columns(cohort) if words.is_like(words.LABEL, name)]
    for name in dict.fromkeys([*classes, *type_columns(cohort)]):
        texts = whole_column(cohort, name)
        levels = {text for text in set(texts) if not NO_LABEL.fullmatch(text)}
        checks = set(filter(is_mark, levels))
        wanted |= among(texts, (text for text in checks if words.normalise(text) in asked))
        marks = np.where(among(texts, checks) & (marks == ""), texts, marks)
        if checks or name == label:
            patient |= among(texts, levels - checks)
    named = np.array([mark_in_name(name) for name in cohort.whole_names], dtype=object)
    if not (named != "").all():  # a word in every name is the study's, and no mark
        marks = np.where((marks == "") & ~patient, named, marks)
        # A type of QC leaves open which material it is.
        marks = np.where(among(marks, materials(marks.tolist())) & ~among(named, ("", "QC", "pool")), named, marks)
    for name in text_columns(cohort) if searching and not any(marks) else ():  # the label, by whatever name
        texts = whole_column(cohort, name)
        found = among(texts, (text for text in set(texts) if words.is_like(_ALONE, text)))
        if found.any() and not found.all():
            return np.where(found, texts, "")
    return np.where(wanted, "", marks)


def materials(marks: Sequence[str]) -> dict[str, str]:
    """For each mark of a QC, what was injected. QC1 and QC2 are two materials if they repeat, and else two QCs."""
    spaced = {mark: words.spaced(mark) for mark in set(marks)}
    qcs = {
        mark: text
        for mark, text in spaced.items()
        if any(word in text for word in (*POOLS, *REFERENCES)) and not (_BLANK.search(text) or _SPECIAL.search(text))
    }
    counts = Counter(spaced[mark] for mark in marks if mark in qcs)
    numbered = 2 * len(counts) > counts.total()
    return {mark: words.spaced(re.sub(r"\d+", "", text)) if numbered else text for mark, text in qcs.items()}


def set_controls_aside(cohort: Cohort, label: str | None, reading: Reading, purpose: Purpose) -> Controls:
    """A class that was asked for by name is no control. A model that reads no QCs calls every row."""
    marks = np.full(len(cohort.whole_names), "", dtype=object)
    if label or purpose.needs_controls or not purpose.markers:
        asked = {words.normalise(name) for name in (*reading.classes, *purpose.classes, reading.positive) if name}
        marks = marks_of(cohort, label, asked, searching=purpose.needs_controls and not label)
    left = marks[cohort.rows]
    cohort.leave_out(left != "", f"marked {listing(sorted(set(left) - {''}), 3)}")
    material = materials(marks.tolist())
    counts = Counter(material[mark] for mark in marks if mark in material)
    # Different materials have different levels, so only one can serve.
    best = min(counts, key=lambda kind: (any(word in kind for word in REFERENCES), -counts[kind], kind), default=None)
    chosen = sorted(mark for mark, kind in material.items() if kind == best)
    if others := sorted(set(material) - set(chosen)):
        cohort.remarks.findings.append(note(f"the QCs are those marked {listing(chosen, 3)}, not {listing(others, 3)}"))
    blanks = (mark for mark in set(marks) if _BLANK.search(mark.casefold()))
    return Controls(np.flatnonzero(among(marks, chosen)), np.flatnonzero(among(marks, blanks)))
