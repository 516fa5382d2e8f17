"""A patient as a JSON object, or patients as a list of them."""

import json
from collections.abc import Iterator

from diagcli import limits
from diagcli.errors import DiagError, shorten
from diagcli.reading.grid import JOINT, Record


def json_records(text: str) -> Iterator[Record]:
    """The keys are the header. Numbers stay as they are written, and a null or absent value is missing."""
    try:
        found = json.loads(text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise DiagError(f"line {error.lineno} is not valid JSON ({error.msg}); correct it") from None
    except RecursionError:
        raise DiagError("is JSON that is nested too deeply; give one flat object for each patient") from None
    patients = found if isinstance(found, list) else [found]
    if not all(isinstance(each, dict) for each in patients):
        raise DiagError('needs an object for each patient, such as {"sample": "P1", "CRP": 4.2}')
    names = list(dict.fromkeys(name for patient in patients for name in patient))
    limits.at_most(len(names) * len(patients), limits.CELLS // 5, "cells", "split the file")
    yield 0, [cell_of(name, name) for name in names]
    for number, patient in enumerate(patients, start=1):
        yield number, [cell_of(name, patient.get(name)) for name in names]


def once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, value in pairs:
        if name in found:
            raise DiagError(f"has {shorten(name)} twice in one object; keep one")
        found[name] = value
    return found


def cell_of(name: str, value: object) -> str:
    if isinstance(value, list | dict):
        raise DiagError(f"{shorten(name)} holds a list or an object; give one flat object for each patient")
    return "NA" if value is None else str(value).replace(JOINT, "").encode(errors="replace").decode()
