"""The options of `roc-rank` and `vus`."""

from dataclasses import dataclass
from typing import Any, Literal

from diagcli.settings import parsing
from diagcli.settings.declare import Settings, option, require, require_resamples, seed_option
from diagcli.settings.validation import prevalence_option, require_prevalence

AucKind = Literal["empirical", "binormal"]
MOST_TOP = 1000


def auc_option() -> Any:
    return option("empirical", "Which AUC ranks the markers.")


@dataclass(frozen=True)
class Ranking(Settings):
    ci: Literal["auto", "logit", "delong", "bootstrap"] = option(
        "auto", "Kind of confidence interval; auto holds its level in small and unbalanced classes too."
    )
    bootstrap: int = option(2000, "Resamples for --ci bootstrap.", "N")
    level: float = option(0.95, "Confidence level.", "SHARE")
    seed: int = seed_option()
    top: int = option(10, "How many markers get the tables after `ranking`, and figures.", "N")

    def check(self) -> None:
        require_resamples("--bootstrap", self.bootstrap, 2)
        require(0 < self.level < 1, f"--level is {self.level}; give a share such as 0.95")
        require(
            1 <= self.top <= MOST_TOP, f"--top is {self.top}; give 1 to {MOST_TOP}, as every pair of them is compared"
        )


@dataclass(frozen=True)
class RocOptions(Settings):
    auc: AucKind = auc_option()
    min_sensitivity: float | None = option(None, "Take the most specific cut-off that is this sensitive.", "SHARE")
    min_specificity: float | None = option(
        None, "Take the most sensitive cut-off that is this specific; adds `partial_auc`.", "SHARE"
    )

    def check(self) -> None:
        floors = [floor for floor in (self.min_sensitivity, self.min_specificity) if floor is not None]
        require(len(floors) < 2, "give --min-sensitivity or --min-specificity, not both")
        require(
            all(0 <= floor <= 1 for floor in floors), "--min-sensitivity and --min-specificity are shares, such as 0.9"
        )


@dataclass(frozen=True)
class VusOptions(Settings):
    direction: Literal["auto", "rising", "falling"] = option("auto", "How markers move along --classes.")
    cutoffs: tuple[float, ...] = option(
        (), "Your own cut-offs, in place of the best ones.", "C1,C2", parse=parsing.numbers
    )
    prevalence: tuple[float, ...] = prevalence_option(
        "Each class's share, for predictive values. Default: the sample's."
    )

    def check(self) -> None:
        require(list(self.cutoffs) == sorted(self.cutoffs), "--cutoffs go from low to high")
        require_prevalence(self.prevalence)
