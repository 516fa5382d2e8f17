"""A table of measurements, as understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Exclusion, Finding, warning
from diagcli.variables import Covariate, Roles, SampleVariable

UNLABELLED = -1


class CellCodes(NamedTuple):
    """What the user or the format says that cells such as -999 mean. A model remembers it."""

    missing: tuple[str, ...] = ()
    below_limit: tuple[str, ...] = ()
    above_limit: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()  # of markers that are ordered text, as --levels gives them


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is samples x markers: NaN is missing, -inf is below the limit of detection and +inf above the range."""

    samples: tuple[str, ...]
    markers: tuple[str, ...]
    values: Floats
    labels: Ints  # an index into `classes`, or UNLABELLED
    classes: tuple[str, ...] = ()  # mildest first; of two, the last is positive
    label_column: str | None = None
    bounds: Floats | None = None  # like `values`: the number in a cell such as <0.05, and NaN elsewhere
    variables: Mapping[str, SampleVariable] = field(default_factory=dict)
    roles: Roles = Roles()
    subjects: tuple[str, ...] | None = None
    subjects_from: str = ""  # what told them
    # If batches or the run order track the class, every figure compares only samples of one stratum.
    strata: Ints | None = None
    within: tuple[str, ...] = ()  # what the samples of a stratum share
    qcs: "Dataset | None" = None  # these two have the same markers and variables, and no classes
    blanks: "Dataset | None" = None
    guide: "Dataset | None" = None  # a second platform on the same samples
    named: bool = True  # False where `samples` are only row numbers
    picked_by_hand: bool = False  # whether the user named the markers
    cell_codes: CellCodes = CellCodes()
    logged: str | None = None  # the base, if the values are logs; "unknown" where they only look it
    readable_names: Mapping[str, str] = field(default_factory=dict)  # for those markers that have one
    format: str = ""  # if the file is an export that is known
    source: str = "table"
    sha256: str = ""
    exclusions: tuple[Exclusion, ...] = ()
    findings: tuple[Finding, ...] = ()

    def rows(self, index: Ints | Sequence[int], *, by_name: bool = False) -> "Dataset":
        """`by_name` also puts the markers in order of name."""
        index, columns = np.asarray(index, dtype=np.intp), list(range(len(self.markers)))
        if by_name:
            columns.sort(key=self.markers.__getitem__)
        chosen, cells = index.tolist(), np.ix_(index, np.array(columns))
        return replace(
            self,
            samples=tuple(self.samples[row] for row in chosen),
            markers=tuple(self.markers[column] for column in columns),
            values=self.values[cells],
            bounds=None if self.bounds is None else self.bounds[cells],
            labels=self.labels[index],
            strata=None if self.strata is None else self.strata[index],
            subjects=self.subjects and tuple(self.subjects[row] for row in chosen),
            variables={name: variable.rows(index) for name, variable in self.variables.items()},
            guide=self.guide and self.guide.rows(index, by_name=by_name),
        )

    def positions(self, names: Sequence[str]) -> Ints:
        if tuple(names) == self.markers:
            return np.arange(len(names))
        position = {name: column for column, name in enumerate(self.markers)}
        if absent := [name for name in names if name not in position]:
            raise DiagError(f"lacks {counted(len(absent), 'marker')} that the model needs: {listing(absent)}")
        return np.array([position[name] for name in names], dtype=np.intp)

    def columns(self, names: Sequence[str]) -> Floats:
        return self.values if tuple(names) == self.markers else self.values.take(self.positions(names), axis=1)

    def canonical(self) -> tuple["Dataset", Ints]:
        """The labelled rows in an order that the file's own does not affect, and where in `self` each came from."""
        rows = np.flatnonzero(self.labels != UNLABELLED).tolist()
        if self.named:
            rows.sort(key=self.samples.__getitem__)
        else:
            subjects, values = self.subjects or ("",) * len(self.samples), self.columns(sorted(self.markers))
            rows.sort(key=lambda row: (subjects[row], self.labels[row], values[row].tobytes()))
        return self.rows(rows, by_name=True), np.array(rows, dtype=np.intp)

    @cached_property
    def subject_codes(self) -> Ints:
        """A number per subject; without subjects, each sample is its own."""
        if self.subjects is None:
            return np.arange(len(self.samples))
        return np.unique(self.subjects, return_inverse=True)[1]

    @property
    def stratum(self) -> str:
        """Follows "within each"."""
        return " and ".join(self.within)

    @property
    def covariates(self) -> tuple[Covariate, ...]:
        variables = ((name, self.variables[name]) for name in self.roles.covariates)
        return tuple(
            Covariate(name, tuple(filter(None, variable.levels)) if variable.numbers is None else ())
            for name, variable in variables
        )

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels != UNLABELLED], minlength=len(self.classes))

    @property
    def subjects_per_class(self) -> Ints:
        codes = self.subject_codes
        return np.array([len(set(codes[self.labels == label].tolist())) for label in range(len(self.classes))])

    def label_names(self) -> list[str | None]:
        names = (*self.classes, None)
        return [names[label] for label in self.labels.tolist()]

    def summary(self, *, positive: bool) -> str:
        """What was understood, in a line."""
        parts = [f"{counted(len(self.samples), 'sample')} x {counted(len(self.markers), 'marker')}"]
        parts += [f"read as {self.format}"] if self.format else []
        if self.subjects:
            told_by = f" (by {self.subjects_from})" if self.subjects_from else ""
            parts.append(counted(len(set(self.subjects)), "subject") + told_by)
        if self.classes:
            sizes = (f"{name} {size}" for name, size in zip(self.classes, self.class_sizes.tolist(), strict=True))
            parts.append(f"{self.label_column}: {listing(sizes, 20)}")
        if positive and len(self.classes) == 2:
            parts.append(f"positive: {self.classes[1]}")
        parts += [f"{role}: {name}" for role, name in self.named_roles.items()]
        if routine := [str(each) for each in self.exclusions if not each.surprising]:
            parts.append(f"left out: {', '.join(routine)}")
        return "; ".join(parts)

    @property
    def named_roles(self) -> dict[str, str]:
        roles = self.roles
        names = {
            "batch": roles.batch,
            "run order": roles.order,
            "sample type": roles.sample_type,
            "covariates": ", ".join(roles.covariates),
        }
        return {role: name for role, name in names.items() if name}

    @property
    def remarks(self) -> list[Finding]:
        """What the summary leaves unsaid."""
        return [*(warning(f"left out {each}") for each in self.exclusions if each.surprising), *self.findings]

    def require_classes(self, least: int, most: int, size: int) -> None:
        sizes = self.subjects_per_class.tolist()
        found = listing(f"{name} ({count})" for name, count in zip(self.classes, sizes, strict=True))
        if not least <= len(self.classes) <= most:
            wanted = str(least) if least == most else f"{least} to {most}"
            fix = (
                "choose with --classes, or correct the labels" + "; --positive sets one against the rest" * (most == 2)
                if len(self.classes) > most
                else "check --label"
            )
            raise DiagError(f"this needs {wanted} classes, and {self.label_column} has {found or 'none'}; {fix}")
        for name, count in zip(self.classes, sizes, strict=True):
            if count < size:
                held = counted(count, "subject" if self.subjects else "sample")
                raise DiagError(f"class {name} has {held} and each needs {size}; correct it or choose with --classes")
