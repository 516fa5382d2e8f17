"""Sample variables: what a table says about a sample besides its markers, and the roles that they play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diagcli.core.arrays import Floats, Ints
from diagcli.errors import DiagError, listing


@dataclass(frozen=True, eq=False)
class SampleVariable:
    texts: NDArray[np.object_]  # "" if missing; each level has one spelling
    numbers: Floats | None = None  # if it is numeric; NaN if missing

    def rows(self, index: Ints) -> "SampleVariable":
        return SampleVariable(self.texts[index], None if self.numbers is None else self.numbers[index])

    @property
    def levels(self) -> list[str]:
        """In order of value or of name; "" comes first if some sample has none."""
        found = sorted(set(self.texts.tolist()), key=lambda text: (text.casefold(), text))
        if self.numbers is not None:
            value = dict(zip(self.texts.tolist(), np.nan_to_num(self.numbers, nan=-np.inf).tolist(), strict=True))
            found.sort(key=value.__getitem__)
        return found

    @property
    def codes(self) -> Ints:
        """Each sample's place in `levels`."""
        place = {level: code for code, level in enumerate(self.levels)}
        return np.array([place[text] for text in self.texts.tolist()], dtype=np.intp)


class Roles(NamedTuple):
    """Names of sample variables. One can have several roles, and those that have none are just kept."""

    subject: str | None = None
    batch: str | None = None
    order: str | None = None
    sample_type: str | None = None
    covariates: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    like_subject: tuple[str, ...] = ()  # named like one, if the user named none
    like_batch: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()  # named like a batch, with too many levels to be one


class Covariate(NamedTuple):
    """How a sample variable enters a model: as its number, or as an indicator for each level but the first."""

    name: str
    levels: tuple[str, ...] = ()

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]

    def encode(self, variable: SampleVariable) -> Floats:
        """Samples x terms; NaN if missing."""
        if not self.levels:
            if variable.numbers is None:
                raise DiagError(f"the covariate {self.name} holds text, and the model knows it as a number; correct it")
            return variable.numbers[:, None]
        known = [level.casefold() for level in self.levels]
        if unknown := [level for level in variable.levels if level and level.casefold() not in known]:
            raise DiagError(
                f"the covariate {self.name} has {listing(unknown, 3)}, which the model has never seen; it knows "
                f"{listing(self.levels)}"
            )
        folded = np.array([text.casefold() for text in variable.texts.tolist()], dtype=object)[:, None]
        return np.where(folded == "", np.nan, folded == np.array(known[1:], dtype=object))


def encode(covariates: Sequence[Covariate], variables: Mapping[str, SampleVariable], samples: int) -> Floats:
    return np.hstack([np.empty((samples, 0)), *(each.encode(variables[each.name]) for each in covariates)])
