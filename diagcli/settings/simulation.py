"""The options of `simulate`."""

import math
from dataclasses import dataclass

from diagcli import limits
from diagcli.settings.declare import Settings, option, require, require_resamples, seed_option
from diagcli.settings.parsing import numbers
from diagcli.settings.validation import Validation

MOST_SAMPLES = 5000  # the rotation is samples x samples


@dataclass(frozen=True)
class Simulation(Settings):
    dist: tuple[float, ...] = option(
        (), "Distance between the class means. Default: 3 (2 in a study).", "D[,D]", parse=numbers
    )
    angle: tuple[float, ...] = option(
        (),
        "Degrees between that line and the widest axis. Default: 45 (in a study 90,60,45,30,0).",
        "A[,A]",
        parse=numbers,
    )
    ratio: tuple[float, ...] = option(
        (), "Variance of the first axis over the second. Default: 10.", "R[,R]", parse=numbers
    )
    ratio2: float | None = option(None, "The second class's ratio, if it differs.", "R")
    samples: int = option(60, "Both classes together.", "N")
    genes: int = option(300, "Markers.", "N")
    study: bool = option(False, "Compare BGA, PLS+DA and PCA+DA; without --dist or --ratio, on the paper's grid.")
    datasets: int = option(50, "Data sets in each cell of a study.", "N")
    runs: int = option(50, "Splits of each data set in a study.", "N")
    seed: int = seed_option()

    def check(self) -> None:
        longest = max(map(len, (self.dist, self.angle, self.ratio)))
        require(self.study or longest < 2, "lists of --dist, --angle or --ratio need --study")
        ratios = [ratio for ratio in (*self.ratio, self.ratio2) if ratio is not None]
        require(all(0 < ratio < math.inf for ratio in ratios), "--ratio and --ratio2 must be above 0")
        require(self.samples >= 6 and self.genes >= 2, "give at least 6 --samples and 2 --genes")
        require_resamples("--datasets", self.datasets, 1)
        Validation(runs=self.runs)
        limits.at_most(self.samples, MOST_SAMPLES, "samples", "ask for fewer")
        limits.at_most(self.samples * self.genes, limits.CELLS, "cells", "ask for fewer --genes")
