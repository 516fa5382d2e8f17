"""What a cell holds, and numbers as different countries write them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from diagcli.errors import DiagError
from diagcli.settings.reading import Decimal

# Kinds of cell. Those up to ABOVE count as measurements; SPELLED is a number with a comma, grouped digits or a
# footnote mark.
NUMBER, SPELLED, INFINITE, BELOW, ABOVE, TEXT, MISSING, EMPTY = range(8)

_NO_VALUE = r"n/?a|n\.a\.?|nan|#n/a|#na|<na>|null"
NO_LABEL = re.compile(rf"|{_NO_VALUE}|\.|\?", re.I)  # a dash is a class, beside +
_MISSING = rf"{_NO_VALUE}|[+-]nan|none|missing|\.|\?|[-\u2013\u2014]+|#(div/0|value|ref|num|null)!|#name\?|#nv"
_LIMIT = r"(l?lo[dq]|[mi]?dl|ulo[dq]|[+-]?[\d.,]*\d(e[+-]?\d+)?)"
_BELOW = rf"(<=?|\u2264|below)\s*{_LIMIT}|n\.?\s?d\.?|n/[df]|n\.?q\.?"
_BELOW += r"|b?l?lo[dq]|b[dq]l|blq|not (detected|found)|undetected|undetermined|no c[tq]"
_ABOVE = rf"(>=?|\u2265|above)\s*{_LIMIT}|uloq|alq"
_INFINITE = r"[+\-\u2212]?(inf(inity)?|\u221e|[\d.]+e\+?\d{3,})"
_WORD = re.compile(rf"(?P<missing>{_MISSING})|(?P<below>{_BELOW})|(?P<above>{_ABOVE})|(?P<infinite>{_INFINITE})")
_KINDS = {"missing": MISSING, "below": BELOW, "above": ABOVE, "infinite": INFINITE}
FOOTNOTE_MARKS = "*\u2020\u2021"
_GAPS = " '\u2019\u00a0\u202f\u2009"


def _number(decimal: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{grouping}{_GAPS}]\d{{3}})+"
    number = rf"[+\-\u2212]?(({grouped}|\d+)([{decimal}]\d*)?|[{decimal}]\d+)([eE][+\-\u2212]?\d+)?"
    return re.compile(rf"([{FOOTNOTE_MARKS}]+ ?)?{number}( ?[{FOOTNOTE_MARKS}]+)?")


WRITTEN: dict[Decimal, re.Pattern[str]] = {"point": _number(".", ","), "comma": _number(",", ".")}
_PLAIN = {"\u2212": "-"} | dict.fromkeys(_GAPS + FOOTNOTE_MARKS, "")
TO_PLAIN: dict[Decimal, dict[int, str]] = {
    "point": str.maketrans(_PLAIN | {",": ""}),
    "comma": str.maketrans(_PLAIN | {".": "", ",": "."}),
}
_GUARDED = re.compile(r"'+[=+\-@]")


def clean(cell: str) -> str:
    """Without padding, or the apostrophe that kept a spreadsheet from taking the text for a formula."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell


def kind_of(cell: str) -> int:
    """For a cell that is not plainly a finite number."""
    cell = cell.strip()
    return SPELLED if "," in cell and WRITTEN["comma"].fullmatch(cell) else _kind_of_word(cell)


@lru_cache(maxsize=4096)
def _kind_of_word(cell: str) -> int:
    if not cell:
        return EMPTY
    if word := _WORD.fullmatch(cell.lower()):
        return _KINDS[word.lastgroup or ""]
    return SPELLED if WRITTEN["point"].fullmatch(cell) or WRITTEN["comma"].fullmatch(cell) else TEXT


def decimal_mark(numbers: Iterable[tuple[int, str]], delimiter: str) -> Decimal:
    """The mark that the first telling number shows; each comes with its marker. 1,234 and 1.234 tell nothing."""
    either: dict[str, str] = {}
    marked, whole = set(), set()
    for marker, cell in numbers:
        point, comma = (bool(pattern.fullmatch(cell)) for pattern in WRITTEN.values())
        if point != comma:
            return "point" if point else "comma"
        if mark := "," if "," in cell else "." if "." in cell else "":
            either.setdefault(mark, cell)
            marked.add(marker)
        else:
            whole.add(marker)
    # Where some numbers have three digits after the mark and the others have no mark, it may group thousands.
    # Semicolons come with decimal commas, so there it is enough that any marker has whole numbers.
    grouping = bool(whole if delimiter == ";" else whole & marked)
    if list(either) == [","] and delimiter == ";" and not grouping:
        return "comma"
    if "," in either or (either and grouping):
        cell = either.get(",") or either["."]
        raise DiagError(
            f"{cell} may hold a decimal mark or a thousands separator; say --decimal point or --decimal comma"
        )
    return "point"
