"""The small languages of option values. Each function takes what was typed, and the option's name for its errors."""

import math
import re
from typing import NamedTuple

from diagcli.errors import UsageError

Range = tuple[float, float]


def names(text: str, flag: str = "") -> tuple[str, ...]:
    """Comma-separated; a name that holds a comma goes in double quotes."""
    import csv

    return tuple(name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip())


def numbers(text: str, flag: str) -> tuple[float, ...]:
    try:
        found = tuple(float(number) for number in names(text))
    except ValueError:
        found = (math.nan,)
    if not all(map(math.isfinite, found)):
        raise UsageError(f"{flag} is {text!r}; give numbers separated by commas, such as 0.1,0.25")
    return found


def bounds(text: str, flag: str) -> Range:
    """LO:HI, of which one may be left out."""
    try:
        low, high = text.split(":")
        found = float(low or "-inf"), float(high or "inf")
    except ValueError:
        found = math.nan, math.nan
    if any(map(math.isnan, found)):
        raise UsageError(f"{flag} is {text!r}; write it as LO:HI, such as 4.5:6")
    return found


def number_or_word(text: str, flag: str) -> int | float | str:
    """For options such as `--folds 10` and `--folds loo`. The settings check which words they know."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text.casefold()


class Condition(NamedTuple):
    column: str
    operator: str
    value: str


def condition(text: str, flag: str = "--where") -> Condition:
    """A value may hold < or >, as in `age_group=<50`: the first = settles where the name ends."""
    found = re.fullmatch(r"([^=]+?)\s*([<>!]?=)(.*)", text, re.S) or re.fullmatch(r"(.+)([<>])(.+)", text, re.S)
    if not found:
        raise UsageError(f"{flag} is {text!r}; write it as COLUMN=VALUE, or with != < <= > or >=")
    return Condition(found[1].strip(), found[2], found[3].strip())
