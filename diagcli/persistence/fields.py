"""The kinds of field in a model file: how each is written, and what is checked as it is read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from diagcli.core.stacked import single

Json = dict[str, Any]
Sizes = dict[str, int]  # the length of each axis; the first array to use one sets it


class Field(ABC):
    def write(self, value: Any) -> Any:
        return value

    @abstractmethod
    def read(self, saved: Any, sizes: Sizes) -> Any:
        """Raises ValueError with the end of a sentence that begins with the field's name."""


class Numbers(Field):
    """An array with these axes. In memory it is a stack of one by one."""

    def __init__(self, *axes: str, kind: type = float, finite: bool = True) -> None:
        self.axes, self.kind, self.finite = axes, kind, finite

    def write(self, value: Any) -> Any:
        return single(value)

    def read(self, saved: Any, sizes: Sizes) -> Any:
        array: np.ndarray = np.array(saved, dtype=self.kind)
        if array.ndim != len(self.axes) or any(
            sizes.setdefault(axis, size) != size for axis, size in zip(self.axes, array.shape, strict=True)
        ):
            raise ValueError("has the wrong shape")
        if self.finite and not np.isfinite(array).all():
            raise ValueError("is not all numbers")
        return array[None, None]


class Choice(Field):
    def __init__(self, *allowed: str) -> None:
        self.allowed = allowed

    def read(self, saved: Any, sizes: Sizes) -> Any:
        if saved not in self.allowed:
            raise ValueError(f"is {saved!r}, which is unknown")
        return saved


@dataclass(frozen=True)
class Value(Field):
    """A number, a text or an object; with `optional`, also null."""

    kind: type
    optional: bool = False

    def read(self, saved: Any, sizes: Sizes) -> Any:
        return None if saved is None and self.optional else self.kind(saved)


class Names(Field):
    def read(self, saved: Any, sizes: Sizes) -> Any:
        if not isinstance(saved, list) or not all(isinstance(name, str) for name in saved):
            raise ValueError("is not a list of names")
        return tuple(saved)


class Record(NamedTuple):
    """How a class is saved. Only these fields are: the class may gain others, with defaults, and no file breaks."""

    holder: type | str  # the class, or "module:name" for one that is imported only when a file needs it
    fields: dict[str, Field]

    def holds(self, value: object) -> bool:
        return self.holder in (type(value), f"{type(value).__module__}:{type(value).__name__}")

    def write(self, value: object) -> Json:
        return {name: field.write(vars(value)[name]) for name, field in self.fields.items()}

    def read(self, saved: Json, sizes: Sizes) -> Any:
        values = {}
        for name, field in self.fields.items():
            try:
                values[name] = field.read(saved[name], sizes)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from error
        if isinstance(self.holder, str):
            module, name = self.holder.split(":")
            return vars(import_module(module))[name](**values)
        return self.holder(**values)
