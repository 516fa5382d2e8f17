"""Which variable holds the classes, which classes they are, and which is the disease."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Floats
from diagcli.errors import DiagError, listing, suggestion
from diagcli.reading import words
from diagcli.reading.cells import BELOW, MISSING, NO_LABEL, NUMBER, SPELLED, TEXT
from diagcli.reading.frame import Frame
from diagcli.reading.grid import plain_numbers
from diagcli.reading.words import normalise
from diagcli.settings.reading import Reading

MOST_LEVELS = 10


class Variable(NamedTuple):
    frame: Frame
    index: int  # type: ignore[assignment]

    @property
    def name(self) -> str:
        return self.frame.names[self.index]

    @property
    def text(self) -> list[str]:
        return self.frame.text(self.index)

    def numbers(self, reading: Reading) -> Floats | None:
        """NaN if missing; None if the variable is text."""
        frame, texts = self.frame, self.text
        missing = {text for text in set(texts) if NO_LABEL.fullmatch(text) or text in reading.missing} - {"0"}
        gaps = np.array([text in missing for text in texts], dtype=bool)
        numbers = plain_numbers(texts)
        if self.index not in frame.keyed and (frame.kinds[:, self.index] == SPELLED).any():
            with suppress(DiagError):
                numbers = frame.numbers(np.array([self.index]), reading.decimal)[:, 0]
        gaps |= frame.kinds[:, self.index] >= MISSING if np.isfinite(numbers).any() else False
        return np.where(gaps, np.nan, numbers) if np.isfinite(numbers[~gaps]).all() and not gaps.all() else None


def levels(texts: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, count in Counter(texts).items():
        if not NO_LABEL.fullmatch(text):
            counts[normalise(text)] += count
    return counts


def few_repeated(texts: Sequence[str]) -> bool:
    if len(set(texts)) > 3 * MOST_LEVELS:  # with room for other spellings
        return False
    counts = levels(texts)
    sizes = [count for level, count in counts.items() if not words.is_quality_control(level)]
    return 2 <= len(sizes) <= min(MOST_LEVELS, sum(sizes) / 2)


def text_candidates(frame: Frame) -> list[Variable]:
    kinds = frame.kinds
    worded = ((kinds == TEXT) | (kinds == BELOW)).sum(axis=0)  # ND may be "non-diabetic"
    textual = (worded > (kinds <= SPELLED).sum(axis=0)) & (9 * (kinds == TEXT).sum(axis=0) > worded)
    found = (Variable(frame, index) for index in np.flatnonzero(textual).tolist())
    return [variable for variable in found if variable.name and few_repeated(variable.text)]


def coded_variables(frame: Frame, variables: np.ndarray, repeats: int) -> list[int]:
    """Those whose filled cells are a few integers, each standing `repeats` times on average."""
    if not len(frame.samples):
        return []
    # A glance at a few rows rules out nearly every measurement.
    glance = frame.keep(np.arange(min(len(frame.samples), 8))).plain(variables)
    variables = variables[~(np.floor(glance) < glance).any(axis=0)]
    kinds = frame.kinds[:, variables]
    variables = variables[((kinds == NUMBER) | (kinds >= MISSING)).all(axis=0)]
    values = np.sort(frame.plain(variables), axis=0)
    distinct = 1 + (np.diff(values, axis=0) > 0).sum(axis=0)
    few = (distinct >= 2) & (distinct <= MOST_LEVELS) & (repeats * distinct <= (values == values).sum(axis=0))
    coded: list[int] = variables[few & ~(np.floor(values) < values).any(axis=0)].tolist()
    return coded


def binary_outcome(variable: Variable) -> bool:
    return set(levels(variable.text)) == {"0", "1"} and not words.is_like(words.COVARIATE, variable.name)


def label_candidates(frames: Sequence[Frame], reading: Reading, taken: set[str]) -> list[Variable]:
    """Text of few, repeated values; failing that, integers. Naming the classes narrows the choice, and
    the only one that is called class, group, label or diagnosis settles it.
    """
    text = [variable for frame in frames for variable in text_candidates(frame)]
    coded = [
        Variable(frame, index) for frame in frames for index in coded_variables(frame, np.arange(len(frame.names)), 2)
    ]
    text, coded = ([variable for variable in each if variable.name not in taken] for each in (text, coded))
    # Beside a text such as `diabetes`, a `sepsis` of 0 and 1 is no less likely to be the label.
    found = text + [each for each in coded if not text or words.is_like(words.LABEL, each.name) or binary_outcome(each)]
    if len(found) > 1 and (named := {normalise(name) for name in (*reading.classes, reading.positive) if name}):
        found = [variable for variable in found if named <= set(levels(variable.text))] or found
    sure = [variable for variable in found if words.is_like(words.SURE_LABEL, variable.name)]
    return sure if len({variable.name for variable in sure}) == 1 else found


def spellings(texts: Sequence[str]) -> dict[str, str]:
    """Each class's commonest spelling."""
    ranked = sorted(Counter(texts).items(), key=lambda item: (-item[1], item[0]))
    return {normalise(text): text for text, _ in reversed(ranked)}


def natural(name: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d{1,9})", name.casefold())]


def class_names(texts: Sequence[str], column: str, reading: Reading, *, needs_positive: bool) -> tuple[str, ...]:
    """Mildest first, so that of two the last is positive. `texts` has "" for no label."""
    spelling = spellings([text for text in texts if text])

    def spelled(name: str, option: str) -> str:
        if normalise(name) not in spelling:
            raise DiagError(f"{column} has no class {name} for {option}; {suggestion(name, sorted(spelling.values()))}")
        return spelling[normalise(name)]

    classes = [spelled(name, "--classes") for name in reading.classes] or sorted(spelling.values(), key=natural)
    if len(set(classes)) < len(classes):
        raise DiagError("--classes names one class twice; give each once")
    if reading.positive is not None:
        positive = spelled(reading.positive, "--positive")
        if positive not in classes:
            raise DiagError(f"--positive {positive} is not among --classes {','.join(classes)}; add it there")
        return (*(name for name in classes if name != positive), positive)
    if len(classes) == 2 and not reading.classes:
        control = [words.is_control(*classes), words.is_control(*classes[::-1])]
        if control[0] != control[1] and not any(map(words.may_be_control, classes)):
            return tuple(classes if control[0] else reversed(classes))
        if needs_positive:
            raise DiagError(
                f"cannot tell which of {listing(classes)} is the disease in {column}; name it with --positive"
            )
    return tuple(classes)
