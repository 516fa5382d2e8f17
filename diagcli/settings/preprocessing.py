"""Which preprocessing steps to take."""

from dataclasses import dataclass
from typing import Literal

from diagcli.settings.declare import Settings, option, require
from diagcli.settings.parsing import Range, bounds

Correct = Literal["none", "batch", "drift"]
Normalize = Literal["none", "sum", "pqn"]
Impute = Literal["median", "half-min"]
Transform = Literal["none", "auto", "log2", "log10", "sqrt", "asinh"]
Scale = Literal["unit", "pareto", "center"]


@dataclass(frozen=True)
class Preprocessing(Settings):
    """None is "not asked for": a model then has its default, and `prepare` skips the step."""

    panel = "Preprocessing"

    correct: Correct = option(
        "none", "Bring each batch's QCs to one level; drift also follows them along the run order."
    )
    derive: tuple[str, ...] = option((), "Add a sum or a ratio of markers.", "NAME=A+B|NAME=A/B", repeatable=True)
    keep_range: tuple[Range, ...] = option((), "Keep this part of a spectrum.", "LO:HI", parse=bounds, repeatable=True)
    drop_range: tuple[Range, ...] = option((), "Drop this part of a spectrum.", "LO:HI", parse=bounds, repeatable=True)
    bin: float | None = option(None, "Sum a spectrum into bins.", "WIDTH")
    max_rsd: float | None = option(None, "Drop markers whose QCs vary more: SD over mean, such as 0.3.", "SHARE")
    max_d_ratio: float | None = option(
        None, "Drop markers whose SD in QCs is a larger share of that in samples, such as 0.5.", "SHARE"
    )
    min_blank_ratio: float | None = option(None, "Drop markers whose mean is under N times the blanks'.", "N")
    clip: Range | None = option(None, "Floor and ceiling.", "LO:HI", parse=bounds)
    normalize: Normalize = option("none", "Per sample: by its total, or by probabilistic quotient.")
    max_missing: float | None = option(
        None, "Drop markers with a larger share missing. Default for models: 0.5.", "SHARE"
    )
    impute: Impute | None = option(None, "What fills a missing cell. Default for models: median.")
    transform: Transform = option(
        "none", "For every marker; auto logs those that it makes more symmetric, and reins in wild values."
    )
    scale: Scale | None = option(None, "Default for models: unit (for bga and pls-da in bga-compare, center).")

    @property
    def filters_by_precision(self) -> bool:
        return self.max_rsd is not None or self.max_d_ratio is not None

    def check(self) -> None:
        for flag, share in (("--max-rsd", self.max_rsd), ("--max-d-ratio", self.max_d_ratio)):
            require(share is None or 0 < share <= 1, f"{flag} is a share, above 0 and up to 1: write 30% as 0.3")
        require(self.min_blank_ratio is None or self.min_blank_ratio > 0, "--min-blank-ratio must be above 0")
        require(self.bin is None or 0 < self.bin < float("inf"), f"--bin is {self.bin}; the width must be above 0")
        require(self.max_missing is None or 0 <= self.max_missing <= 1, "--max-missing is a share, from 0 to 1")
        require(self.clip is None or self.clip[0] < self.clip[1], "--clip LO:HI needs LO below HI")
        pairs = all(isinstance(each, tuple) and len(each) == 2 for each in (*self.keep_range, *self.drop_range))
        require(pairs, "keep_range and drop_range are lists of pairs, such as [(4.5, 6)]")
