"""How to find out how good a model is, and where its call turns."""

from dataclasses import dataclass
from typing import Any, Literal

from diagcli import limits
from diagcli.settings import parsing
from diagcli.settings.declare import Settings, option, require, require_resamples, seed_option


def prevalence_option(
    help: str = "For predictive values and probabilities: of the disease, or a share per class. Default: the sample's.",
) -> Any:
    return option((), help, "P[,P...]", parse=parsing.numbers)


def require_prevalence(prevalence: tuple[float, ...]) -> None:
    require(all(0 < share < 1 for share in prevalence), "--prevalence takes shares between 0 and 1, such as 0.05")


@dataclass(frozen=True)
class Validation(Settings):
    panel = "Validation"

    folds: int | Literal["loo", "batch"] = option(
        5,
        "Stratified folds; `loo` leaves one subject out, `batch` one batch, and 0 skips validation.",
        "N|loo|batch",
        parse=parsing.number_or_word,
    )
    repeats: int = option(5, "How often the folds are drawn.", "N")
    runs: int | None = option(None, "Random splits of 2/3 to 1/3, in place of folds.", "N")
    splits: str | None = option(
        None, "Your own splits: a column `sample`, then a column of train and test for each.", "FILE", file=True
    )
    permutations: int = option(0, "Rerun the whole recipe on shuffled labels, for a p-value.", "N")
    test: str | None = option(None, "An external cohort.", "TABLE", file=True)
    test_where: tuple[str, ...] = option((), "As --where, for the external cohort.", "COL=VALUE", repeatable=True)
    prevalence: tuple[float, ...] = prevalence_option()
    seed: int = seed_option()

    def check(self) -> None:
        folds = self.folds
        known = folds in ("loo", "batch", 0) or (isinstance(folds, int) and folds >= 2)
        require(known, f"--folds is {folds!r}; give a number from 2 up, loo, batch, or 0")
        require(self.repeats >= 1, "--repeats must be at least 1")
        require(self.runs is None or self.runs >= 1, "--runs must be at least 1")
        require(self.test is not None or not self.test_where, "--test-where chooses rows of --test, so give that too")
        require_resamples("--permutations", self.permutations, 0)
        require_prevalence(self.prevalence)
        count = self.runs or (folds if isinstance(folds, int) else 1) * self.repeats
        limits.at_most(count, limits.SPLITS, "splits", "ask for fewer --folds, --repeats or --runs")


@dataclass(frozen=True)
class OperatingPoint(Settings):
    panel = "Where the call turns"

    min_sensitivity: float | None = option(None, "Set the cut to find this share of new cases, on average.", "SHARE")
    min_specificity: float | None = option(
        None,
        "Set the cut to clear this share of new controls, on average. With --min-sensitivity, it leaves a grey zone.",
        "SHARE",
    )
    threshold: float | None = option(None, "Call the disease above this probability.", "P")

    def check(self) -> None:
        floors = [floor for floor in (self.min_sensitivity, self.min_specificity) if floor is not None]
        require(
            all(0 < floor < 1 for floor in floors),
            "--min-sensitivity and --min-specificity are shares between 0 and 1, such as 0.9",
        )
        if self.threshold is not None:
            require(0 < self.threshold < 1, "--threshold is a probability between 0 and 1, such as 0.2")
            require(not floors, "--threshold sets the cut itself, so drop --min-sensitivity and --min-specificity")

    @property
    def asked(self) -> bool:
        return self != OperatingPoint()
