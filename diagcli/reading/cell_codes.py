"""Cells that stand for no measurement: codes such as -999, and limits such as <0.05."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.dataset import CellCodes
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Finding, note
from diagcli.reading import words
from diagcli.reading.cells import ABOVE, BELOW, EMPTY, FOOTNOTE_MARKS, MISSING, NUMBER, SPELLED, TO_PLAIN
from diagcli.reading.frame import Frame, as_slice
from diagcli.reading.grid import Grid, plain_numbers
from diagcli.settings.reading import NONE, Decimal, Reading

NINES = np.array([sign * (10.0**digits - 1) for digits in range(1, 10) for sign in (1, -1) if (sign, digits) != (1, 1)])
FAR = 2  # a code lies this many times the range of the other values away from them


def codes_of(reading: Reading) -> CellCodes:
    return CellCodes(reading.missing, reading.below_limit, reading.above_limit, reading.levels)


def with_codes(reading: Reading, known: CellCodes) -> Reading:
    """A format's or a model's codes, unless the user has given one of them another meaning."""
    asked = {code.casefold() for code in (*reading.missing, *reading.below_limit, *reading.above_limit)}

    def unasked(codes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(code for code in codes if code.casefold() not in asked)

    return replace(
        reading,
        missing=reading.missing + unasked(known.missing),
        below_limit=reading.below_limit + unasked(known.below_limit),
        above_limit=reading.above_limit + unasked(known.above_limit),
        levels=known.levels + reading.levels,
    )


def meanings(codes: CellCodes) -> list[tuple[str, int, float]]:
    """Each code, the kind of cell that it makes, and that cell's value."""
    kinds = ((codes.missing, MISSING, np.nan), (codes.below_limit, BELOW, -np.inf), (codes.above_limit, ABOVE, np.inf))
    return [
        (code.strip().casefold(), kind, value) for own, kind, value in kinds for code in own if code.casefold() != NONE
    ]


def with_worded_codes(grid: Grid, codes: CellCodes) -> Grid:
    """Words such as QNS would make a column text, so they are settled before it is known what the columns are."""
    worded = {
        code: kind for code, kind, _ in meanings(codes) if code != "empty" and not np.isfinite(plain_numbers([code])[0])
    }
    if not worded:
        return grid
    kinds = grid.kinds.copy()
    for row in np.flatnonzero((kinds != NUMBER).any(axis=1)).tolist():
        texts = grid.raw_row(row)
        for column in np.flatnonzero(kinds[row] != NUMBER).tolist():
            kinds[row, column] = worded.get(texts[column].strip().casefold(), kinds[row, column])
    return replace(grid, kinds=kinds)


def apply_codes(values: Floats, frame: Frame, markers: Ints, codes: CellCodes) -> None:
    """Overwrites the cells of `values` that are empty or hold a numeric code. Labels are left alone."""
    for code, _, meant in meanings(codes):
        values[frame.kinds[:, markers] == EMPTY if code == "empty" else values == plain_numbers([code])[0]] = meant


def late_cycles(values: Floats, frame: Frame, markers: Ints, names: Sequence[str], codes: CellCodes) -> list[Finding]:
    """Overwrites `values`: a well that never amplifies has the highest Ct, not the lowest."""
    asked, changed = {code.strip().casefold() for code in codes.below_limit}, []
    for column in np.flatnonzero((values == -np.inf).any(axis=0)).tolist():
        if words.CYCLES.search(names[column]):
            cells = zip(frame.text(markers[column]), frame.kinds[:, markers[column]] == BELOW, strict=True)
            late = [low and text.casefold() not in asked and not re.search(r"\d", text) for text, low in cells]
            values[late, column] = np.inf
            changed += [names[column]] if any(late) else []
    return [note(f"undetected cells of {listing(changed, 3)} count as the highest cycle")] if changed else []


def footnotes(frame: Frame, markers: Ints) -> list[Finding]:
    spelled = frame.kinds[:, as_slice(markers)] == SPELLED
    if not spelled.any() or not any(mark in text for text in frame.grid.texts for mark in FOOTNOTE_MARKS):
        return []
    marked = [text.strip() for row in frame.texts(markers, spelled) for text in row if set(text) & set(FOOTNOTE_MARKS)]
    return (
        [note(f"read {counted(len(marked), 'cell')} such as {marked[0]} without the footnote mark")] if marked else []
    )


def stated_limits(frame: Frame, markers: Ints, values: Floats, decimal: Decimal | None) -> Floats | None:
    """Like `values`: the number in each cell such as <0.05. None if there is no such cell."""
    beyond = np.isinf(values)
    if not beyond.any():
        return None
    bounds = np.full(values.shape, np.nan)
    across = bounds.T if frame.turned else bounds
    known: dict[str, float] = {}
    for row, texts in enumerate(frame.texts(markers, beyond)):
        for column in np.flatnonzero((beyond.T if frame.turned else beyond)[row]).tolist():
            if (text := texts[column]) not in known:
                known[text] = limit_in(text, decimal)
            across[row, column] = known[text]
    return bounds if (bounds == bounds).any() else None


def limit_in(text: str, decimal: Decimal | None) -> float:
    """NaN if the cell has no number, or one that could be read two ways."""
    found = re.fullmatch(r"(?i)\s*(?:[<>\u2264\u2265]=?|below|above)\s*([+-]?[\d.,]*\d(?:e[+-]?\d+)?)\s*", text)
    if not found or (decimal is None and re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1])):
        return np.nan
    return float(plain_numbers([found[1].translate(TO_PLAIN[decimal or ("comma" if "," in found[1] else "point")])])[0])


def refuse_unnamed_codes(values: Floats, markers: tuple[str, ...]) -> None:
    """A number such as -999 that is repeated, and far from the rest of its column."""
    finite = np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
    ends = np.stack([np.fmin.reduce(finite), np.fmax.reduce(finite)])
    found: dict[float, dict[str, int]] = {}
    for column in np.flatnonzero((ends[..., None] == NINES).any(axis=(0, 2))).tolist():
        own = finite[:, column][finite[:, column] == finite[:, column]]
        coded = np.isin(own, ends[:, column]) & np.isin(own, NINES)
        rest = own[~coded]
        for code in set(own[coded].tolist()) if len(np.unique(rest)) > 1 else ():
            count, distance = int((own == code).sum()), max(rest.min() - code, code - rest.max())
            impossible = code < 0 <= rest.min() and (code < -99 or count > 2)
            if (distance > FAR * np.ptp(rest) or impossible) and (count > 1 or abs(code) > 99):
                found.setdefault(code, {})[markers[column]] = count
    for code, counts in sorted(found.items()):
        # Among thousands of whole-numbered genes, a lone wild value is bound to be 999 now and then.
        if max(counts.values()) > 1 or len(counts) > max(1, len(markers) / 100):
            raise DiagError(
                f"{code:.0f} stands {sum(counts.values())} times in {listing(counts, 3)}, far from the other values, "
                f"like a code for no result; say --missing={code:.0f} (or --below-limit, --above-limit), or --missing "
                "none if it is a measurement"
            )
