"""`simulate`: data whose structure of variance is known, and the paper's study of the three methods on it."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import product

import numpy as np

from diagcli.analysis.component_counts import accuracy_by_count, paper_methods, sd_of
from diagcli.analysis.sample_table import as_table
from diagcli.core.arrays import Floats, argmax
from diagcli.core.resampling import simulation
from diagcli.dataset import Dataset
from diagcli.findings import note
from diagcli.model.recipe import Recipe
from diagcli.parallel import parallel_map
from diagcli.report import Makers, Report
from diagcli.settings.methods import BgaOptions
from diagcli.settings.simulation import Simulation
from diagcli.settings.validation import Validation
from diagcli.table import Table, from_rows
from diagcli.validation.splits import plan_splits

ANGLES = (90.0, 60.0, 45.0, 30.0, 0.0)
# The distances and ratios of the paper's Table 1, then of its Table 2.
PAPER_GRID = ((1.0, 10.0), (3.0, 10.0), (5.0, 10.0), (2.0, 10.0), (2.0, 2.0), (2.0, 1.0))
Cell = tuple[float, float, float]


def cells_of(settings: Simulation) -> list[Cell]:
    if not settings.study:
        return list(product(settings.dist or [3.0], settings.angle or [45.0], settings.ratio or [10.0]))
    grid = product(settings.dist or [2.0], settings.ratio or [10.0]) if settings.dist or settings.ratio else PAPER_GRID
    return [(dist, angle, ratio) for dist, ratio in grid for angle in settings.angle or ANGLES]


def dataset(settings: Simulation, cell: Cell, number: int = 0) -> Dataset:
    """Every cell has the same random numbers, so cells differ by their settings alone."""
    dist, angle, ratio = cell
    rng = np.random.default_rng([settings.seed, number])
    values, labels = simulation.simulate(
        dist, angle, (ratio, settings.ratio2 or ratio), settings.samples, settings.genes, rng
    )
    samples, genes = (
        tuple(f"{stem}{n + 1:0{len(str(count))}d}" for n in range(count))
        for stem, count in (("sim", settings.samples), ("gene", settings.genes))
    )
    return Dataset(samples, genes, values, labels, ("control", "case"), "label", source="simulated")


def simulate(settings: Simulation) -> Report:
    data = dataset(settings, cells_of(settings)[0])
    makers: Makers = {"study": lambda: study(settings)} if settings.study else {"table": lambda: as_table(data)}

    def sentences() -> Iterator[str]:
        yield (
            f"We simulated two classes, {settings.samples} samples in all, on {settings.genes} genes, with a known "
            "structure of variance [bga]."
        )
        if settings.study:
            yield (
                f"For each setting, {settings.datasets} data sets were each split {settings.runs} times into 2/3 for "
                "training and 1/3 for testing; accuracy is at the best number of components."
            )

    return Report(
        data,
        makers,
        describe=sentences,
        checks=[lambda: [note(data.summary(positive=True))]],
        settings=asdict(settings),
    )


def study(settings: Simulation) -> Table:
    methods, cells = paper_methods(BgaOptions()), cells_of(settings)

    def one(number: int) -> Floats:
        """Cells x methods x (accuracy, count), at the best count."""
        found = np.empty((len(cells), len(methods), 2))
        plan = plan_splits(
            dataset(settings, cells[0], number), Validation(runs=settings.runs, seed=settings.seed + number)
        )
        assert plan is not None
        for row, cell in enumerate(cells):
            for column, rates in enumerate(
                accuracy_by_count(methods, Recipe(methods), dataset(settings, cell, number), plan.splits)
            ):
                accuracy = rates[0].mean(axis=0)
                found[row, column] = accuracy.max(), argmax(accuracy) + 1
        return found

    results = np.array(parallel_map(one, range(settings.datasets), "Simulating"))
    return from_rows(
        [
            {
                "dist": dist,
                "angle": angle,
                "ratio": ratio,
                "method": method.name,
                "accuracy": results[:, row, column, 0].mean(),
                "sd": float(sd_of(results[:, row, column, 0])),
                "components": float(np.median(results[:, row, column, 1])),
            }
            for row, (dist, angle, ratio) in enumerate(cells)
            for column, method in enumerate(methods)
        ]
    )
