"""Which markers a table's columns become: derived sums and ratios, ranges and bins."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, safe_divide
from diagcli.errors import DiagError, UsageError
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.step import Names, Step
from diagcli.settings.preprocessing import Preprocessing


class Formula(NamedTuple):
    kind: Literal["sum", "ratio", "bin"]
    operands: Names


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A positive value over zero is above any limit."""
    return np.where((denominator == 0) & (numerator > 0), np.inf, safe_divide(numerator, denominator))


@dataclass(frozen=True)
class Layout(Step):
    inputs: Names
    markers: Names  # each is an input or has a formula
    formulas: Mapping[str, Formula]  # a sum or a ratio may use those before it
    description: str = ""
    ceiling: Floats | None = None  # folds x 1 x markers: each one's largest value, which stands for a ratio to zero

    @classmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> "Layout | None":
        asked = settings.derive or settings.keep_range or settings.drop_range or settings.bin
        layout = plan_layout(settings, training.markers) if asked else None
        if layout is None:
            return None
        ceiling = np.full((len(training.values), 1, len(layout.markers)), np.nan)
        if layout.of_kind("ratio").any():
            values = layout.compute(training.values)
            ceiling = np.fmax.reduce(np.where(np.isinf(values), np.nan, values), axis=-2, keepdims=True)
        return replace(layout, ceiling=ceiling)

    @cached_property
    def _plan(self) -> tuple[list[list[int]], Ints]:
        """Operands and markers as columns of the inputs followed by the formulas' results."""
        position = {name: column for column, name in enumerate(self.inputs)}
        made = {name: len(self.inputs) + number for number, name in enumerate(self.formulas)}
        # A bin may share its name with one of its own points, so operands prefer inputs and markers prefer formulas.
        operand, marker = made | position, position | made
        operands = [[operand[name] for name in formula.operands] for formula in self.formulas.values()]
        return operands, np.array([marker[name] for name in self.markers])

    def compute(self, values: Floats) -> Floats:
        operands, markers = self._plan
        columns = np.empty((len(self.inputs) + len(self.formulas), *values.shape[:-1]))
        columns[: len(self.inputs)] = np.moveaxis(values, -1, 0)
        for number, (formula, used) in enumerate(zip(self.formulas.values(), operands, strict=True)):
            parts = columns[used]
            made = ratio(parts[0], parts[1]) if formula.kind == "ratio" else parts.sum(axis=0)
            columns[len(self.inputs) + number] = made
        return np.ascontiguousarray(np.moveaxis(columns[markers], 0, -1))

    def apply(self, rows: Measurements) -> Measurements:
        def spread(cells: Mask | None) -> Mask | None:
            """To every marker that is made from one of them."""
            return None if cells is None else np.isnan(self.compute(np.where(cells, np.nan, 1)))

        beyond = rows.beyond
        if beyond is not None:  # a formula of values beyond a limit is not itself beyond one
            beyond = np.where(self.of_kind("sum", "ratio", "bin"), 0, self.compute(1.0 * beyond)).astype(np.int8)
        values = self.compute(rows.values)
        unbounded = np.isinf(values) & self.of_kind("sum", "ratio") if self.of_kind("ratio").any() else None
        if unbounded is not None and unbounded.any():
            np.copyto(values, np.nan if self.ceiling is None else self.ceiling, where=unbounded)
            if rows.purpose == "ranking":
                beyond = np.where(unbounded, 1, 0 if beyond is None else beyond).astype(np.int8)
        complete = rows.complete and not self.of_kind("ratio").any()
        derived = {name: formula.kind for name, formula in self.formulas.items() if formula.kind != "bin"}
        made = replace(
            rows,
            markers=self.markers,
            values=values,
            derived=derived,
            doubtful=spread(rows.doubtful),
            stood_in=spread(rows.stood_in),
            beyond=beyond,
            complete=complete,
        )
        return made.doubting(unbounded & np.isnan(values)) if unbounded is not None and rows.purpose == "new" else made

    def of_kind(self, *kinds: str) -> Mask:
        """Which markers have a formula of one of these kinds."""
        named = {name for name, formula in self.formulas.items() if formula.kind in kinds}
        return np.array([name in named for name in self.markers])

    def describe(self) -> str:
        return self.description

    def outputs(self, markers: Names) -> Names:
        return self.markers

    def only(self, markers: Names, wanted: Names) -> tuple["Layout | None", Names]:
        formulas, inputs = set(wanted) & set(self.formulas), set(wanted) - set(self.formulas)
        columns = set(self.inputs)
        for name in reversed(list(self.formulas)):
            for operand in self.formulas[name].operands if name in formulas else ():
                (inputs if operand in columns else formulas).add(operand)
        kept = {name: formula for name, formula in self.formulas.items() if name in formulas}
        needed = tuple(name for name in self.inputs if name in inputs)
        ceiling = None if self.ceiling is None else self.ceiling[..., [self.markers.index(name) for name in wanted]]
        return Layout(needed, wanted, kept, ceiling=ceiling) if kept else None, needed


@lru_cache(maxsize=4)
def plan_layout(settings: Preprocessing, columns: Names) -> Layout:
    derived: dict[str, Formula] = {}
    for text in settings.derive:
        name, formula = parse_formula(text, {*columns, *derived})
        derived[name] = formula
    kept, bins = spectrum(settings, columns)
    return Layout(columns, (*(bins or kept), *derived), bins | derived, description_of(settings))


def description_of(settings: Preprocessing) -> str:
    def spans(ranges: Sequence[tuple[float, float]]) -> str:
        return " and ".join(f"{min(pair):g} to {max(pair):g}" for pair in ranges)

    done = [
        f"extended by {' and '.join(settings.derive)}" if settings.derive else "",
        f"restricted to {spans(settings.keep_range)}" if settings.keep_range else "",
        f"cleared of {spans(settings.drop_range)}" if settings.drop_range else "",
        f"summed into bins of {settings.bin:g}" if settings.bin else "",
    ]
    return f"The markers were {', then '.join(filter(None, done))}."


def within(position: float, ranges: Sequence[tuple[float, float]]) -> bool:
    """Spectroscopists write ppm from high to low, so either order will do."""
    return any(min(pair) <= position <= max(pair) for pair in ranges)


def parse_formula(text: str, known: Collection[str]) -> tuple[str, Formula]:
    """Names such as Cr+PCr and PC(16:0/18:1) hold the operators, so every way of splitting the text is tried."""
    name, _, expression = (part.strip() for part in text.partition("="))
    if not name or not expression:
        raise UsageError(f"--derive is {text!r}; write it as NAME=A+B or NAME=A/B")
    if name in known:
        raise DiagError(f"--derive {text!r}: there is a marker {name} already; choose another name")
    readings = [Formula("sum", terms) for terms in splits(expression, "+", known) if len(terms) > 1]
    readings += [Formula("ratio", terms) for terms in splits(expression, "/", known) if len(terms) == 2]
    if len(readings) != 1:
        problem = "can be read in several ways" if readings else "is not a sum or a ratio of this table's markers"
        raise DiagError(f"--derive: {expression!r} {problem}; write NAME=A+B or NAME=A/B with the names as they stand")
    return name, readings[0]


def splits(expression: str, operator: str, known: Collection[str]) -> list[tuple[str, ...]]:
    parts = expression.split(operator)
    found: list[list[tuple[str, ...]]] = [[()]]  # found[i]: up to three readings of the first i parts
    for stop in range(1, len(parts) + 1):
        terms = ((start, operator.join(parts[start:stop]).strip()) for start in range(stop))
        found.append([(*before, term) for start, term in terms if term in known for before in found[start]][:3])
    return found[-1]


def axis_position(name: str) -> float | None:
    """The ppm or m/z value that a header gives, if it gives one."""
    try:
        position = float(name.replace(",", "."))
    except ValueError:
        return None
    return position if math.isfinite(position) else None


def spectrum(settings: Preprocessing, columns: tuple[str, ...]) -> tuple[Sequence[str], dict[str, Formula]]:
    """The columns within the ranges, and their bins. Bins are [i, i + 1) x width, and named by their centres."""
    if not (settings.keep_range or settings.drop_range or settings.bin):
        return columns, {}
    kept = {}
    for name in columns:
        if (position := axis_position(name)) is None:
            raise DiagError(f"ranges and bins need ppm or m/z values as marker names, not {name!r}; --ignore it")
        wanted = not settings.keep_range or within(position, settings.keep_range)
        if wanted and not within(position, settings.drop_range):
            kept[name] = position
    if not kept:
        raise DiagError("no marker lies within the ranges; check --keep-range and --drop-range")
    bins: dict[str, list[str]] = {}
    if width := settings.bin:
        for name, position in kept.items():
            bins.setdefault(f"{(math.floor(position / width + 1e-9) + 0.5) * width:.12g}", []).append(name)
    return list(kept), {name: Formula("bin", tuple(points)) for name, points in bins.items()}
