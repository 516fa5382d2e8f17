"""Who was studied: the flow of samples, and a paper's Table 1."""

from collections.abc import Iterator

import numpy as np

from diagcli.core.arrays import Ints
from diagcli.core.association import independence_p, kruskal_wallis_p
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.table import Row, Table, from_rows
from diagcli.variables import SampleVariable

MOST_LEVELS = 20
FEWEST_NUMBERS = 6  # a numeric variable with fewer different values is a code


def flow(data: Dataset) -> Table:
    left_out = [each for each in data.exclusions if each.unit == "sample"]
    rows: list[Row] = [{"step": "read", "samples": len(data.samples) + sum(each.count for each in left_out)}]
    rows += [{"step": f"left out: {each.reason}", "samples": each.count} for each in left_out]
    rows.append({"step": "analysed", "samples": len(data.samples), "subjects": int(data.subject_codes.max()) + 1})
    for name, size, subjects in zip(
        data.classes, data.class_sizes.tolist(), data.subjects_per_class.tolist(), strict=True
    ):
        rows.append({"step": f"class {name}", "samples": size, "subjects": subjects})
    return from_rows(rows)


def one_row_each(data: Dataset) -> Ints:
    """The first row of each subject in each class, so that replicates count once."""
    labelled = np.flatnonzero(data.labels != UNLABELLED) if data.classes else np.arange(len(data.samples))
    visits = data.subject_codes[labelled] * (len(data.classes) + 1) + data.labels[labelled]
    return labelled[np.unique(visits, return_index=True)[1]]


def is_categorical(name: str, data: Dataset) -> bool:
    variable = data.variables[name]
    return variable.numbers is None or len(variable.levels) < FEWEST_NUMBERS or name == data.roles.batch


def class_difference_p(name: str, data: Dataset) -> float:
    """Whether a sample variable differs between the classes, among the subjects that have it."""
    rows = one_row_each(data)
    rows = rows[data.variables[name].texts[rows] != ""]
    variable = data.variables[name].rows(rows)
    if variable.numbers is None or is_categorical(name, data):
        return independence_p(variable.codes, data.labels[rows])
    return kruskal_wallis_p(variable.numbers, data.labels[rows])


def summaries(variable: SampleVariable, groups: dict[str, Ints], *, categorical: bool) -> Iterator[Row]:
    def count(level: str, rows: Ints) -> str:
        hits = int((variable.texts[rows] == level).sum())
        return f"{hits} ({hits / max(len(rows), 1):.0%})"

    def quartiles(rows: Ints) -> str | None:
        assert variable.numbers is not None
        known = variable.numbers[rows][variable.texts[rows] != ""]
        return "{1:.4g} ({0:.4g} to {2:.4g})".format(*np.quantile(known, [0.25, 0.5, 0.75])) if len(known) else None

    if not categorical:
        yield {"level": "median (quartiles)", **{name: quartiles(rows) for name, rows in groups.items()}}
    for level in sorted(variable.levels, key=lambda level: not level):
        if categorical or not level:
            yield {"level": level or "(missing)", **{name: count(level, rows) for name, rows in groups.items()}}


def baseline(data: Dataset) -> Table:
    """A column for each class. The p-value is Kruskal and Wallis's for a number, and Pearson's for levels."""
    rows = one_row_each(data)
    taken = ("variable", "level", "p")
    groups = {
        f"{name} (class)" if name in taken else name: rows[data.labels[rows] == label]
        for label, name in enumerate(data.classes)
    }
    groups = groups or {"all": rows}
    table: list[Row] = [
        {"variable": "subjects", "level": "n", **{name: str(len(each)) for name, each in groups.items()}}
    ]
    for name, variable in data.variables.items():
        categorical = is_categorical(name, data)
        levels = len([level for level in variable.levels if level])
        identifies = name in (data.roles.subject, *data.roles.like_subject) or (
            categorical and levels > min(MOST_LEVELS, len(rows) / 2)
        )
        if levels > 1 and not identifies:
            first, *others = summaries(variable, groups, categorical=categorical)
            p = class_difference_p(name, data) if len(groups) > 1 else None
            table += [{"variable": name, **row} for row in (first | {"p": p}, *others)]
    return from_rows(table, ("variable", "level", *groups, "p"))
