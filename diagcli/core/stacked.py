"""Fitted numbers for a stack of folds, and what can be done to any of them.

An array that is declared with `stored` leads with two axes. For a rule they are folds and labellings; for a
preprocessing step, folds and an axis of length one. A saved model is a stack of one by one.
"""

from collections.abc import Sequence
from dataclasses import field, fields, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Ints


class Learned(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


Fit = TypeVar("Fit", bound=Learned)
Array = TypeVar("Array", bound=NDArray[Any])


def stored(*axes: str) -> Any:
    """A fitted array, by the names of its axes after the two of the stack."""
    return field(metadata={"axes": axes})


def arrays_of(fit: Learned) -> dict[str, tuple[NDArray[Any], tuple[str, ...]]]:
    """Each stored array with its axes."""
    declared = (each for each in fields(fit) if "axes" in each.metadata and vars(fit)[each.name] is not None)
    return {each.name: (vars(fit)[each.name], each.metadata["axes"]) for each in declared}


def along(fit: Fit, axis: str, index: Ints) -> Fit:
    """With only these places along every axis of that name."""
    taken = {
        name: array.take(index, axis=2 + axes.index(axis))
        for name, (array, axes) in arrays_of(fit).items()
        if axis in axes
    }
    return replace(fit, **taken)


def joined(fits: Sequence[Fit], labellings: slice) -> Fit:
    """One stack from fits of one fold each, with some of their labellings."""
    arrays = {name: np.concatenate([vars(fit)[name][:, labellings] for fit in fits]) for name in arrays_of(fits[0])}
    return replace(fits[0], **arrays)


def single(stack: Array) -> Array:
    """What a stack of one by one holds."""
    return np.squeeze(stack, axis=(0, 1))  # type: ignore[return-value]
