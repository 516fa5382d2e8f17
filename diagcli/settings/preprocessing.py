"""Which preprocessing steps to take."""

from dataclasses import dataclass
from typing import Literal

from diagcli.settings.declare import Settings, option, require
from diagcli.settings.parsing import Range, bounds

Normalize = Literal["none", "sum", "pqn"]
Impute = Literal["median", "half-min"]
Transform = Literal["none", "auto", "log2", "log10", "sqrt", "asinh"]
Scale = Literal["unit", "pareto", "center"]


@dataclass(frozen=True)
class Preprocessing(Settings):
    """None is "not asked for": a model then has its default, and `prepare` skips the step."""

    panel = "Preprocessing"

    derive: tuple[str, ...] = option((), "Add a sum or a ratio of markers.", "NAME=A+B|NAME=A/B", repeatable=True)
    keep_range: tuple[Range, ...] = option((), "Keep this part of a spectrum.", "LO:HI", parse=bounds, repeatable=True)
    drop_range: tuple[Range, ...] = option((), "Drop this part of a spectrum.", "LO:HI", parse=bounds, repeatable=True)
    bin: float | None = option(None, "Sum a spectrum into bins.", "WIDTH")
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

    def check(self) -> None:
        require(self.bin is None or 0 < self.bin < float("inf"), f"--bin is {self.bin}; the width must be above 0")
        require(self.max_missing is None or 0 <= self.max_missing <= 1, "--max-missing is a share, from 0 to 1")
        require(self.clip is None or self.clip[0] < self.clip[1], "--clip LO:HI needs LO below HI")
        pairs = all(isinstance(each, tuple) and len(each) == 2 for each in (*self.keep_range, *self.drop_range))
        require(pairs, "keep_range and drop_range are lists of pairs, such as [(4.5, 6)]")
