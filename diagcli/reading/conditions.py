"""Which rows meet the conditions of --where."""

import operator
from collections.abc import Iterable, Mapping

import numpy as np

from diagcli.core.arrays import Mask
from diagcli.errors import DiagError, suggestion
from diagcli.reading.grid import plain_numbers
from diagcli.reading.labels import Variable
from diagcli.reading.words import normalise
from diagcli.settings.parsing import Condition
from diagcli.settings.reading import Reading

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meeting(variable: Variable, condition: Condition, reading: Reading) -> Mask:
    """A sample with no value meets no comparison."""
    name, sign, value = condition
    if sign in COMPARISONS:
        numbers, bound = variable.numbers(reading), plain_numbers([value])[0]
        if numbers is None or np.isnan(bound):
            raise DiagError(
                f"--where {name}{sign}{value} compares numbers, and {name if numbers is None else value} is text"
            )
        met: Mask = COMPARISONS[sign](numbers, bound)
        return met
    same = {text for text in set(variable.text) if normalise(text) == normalise(value)}
    if not same and value:
        raise DiagError(f"no sample has {name}={value} for --where; {suggestion(value, sorted(set(variable.text)))}")
    return np.array([(text in same) == (sign == "=") for text in variable.text])


def alternatives_of(conditions: Iterable[Condition]) -> list[list[Condition]]:
    """Values that one column may equal are alternatives; all other conditions must hold together."""
    together: dict[object, list[Condition]] = {}
    for condition in conditions:
        together.setdefault(condition.column if condition.operator == "=" else condition, []).append(condition)
    return list(together.values())


def meeting_all(conditions: Mapping[Condition, Variable], reading: Reading, rows: int) -> Mask:
    met = np.ones(rows, dtype=bool)
    for alternatives in alternatives_of(conditions):
        met &= np.any([meeting(conditions[each], each, reading) for each in alternatives], axis=0)
    return met
