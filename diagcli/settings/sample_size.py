"""The options of `sample-size`."""

from dataclasses import dataclass

from diagcli.settings.declare import Settings, option, require


@dataclass(frozen=True)
class SampleSize(Settings):
    sensitivity: float | None = option(None, "The sensitivity that you expect. Default: the model's.", "SHARE")
    specificity: float | None = option(None, "The specificity that you expect. Default: the model's.", "SHARE")
    auc: float | None = option(None, "The AUC that you expect. Default: the model's.", "SHARE")
    prevalence: float | None = option(None, "The share of cases among those enrolled. Default: the model's.", "P")
    width: float = option(0.1, "The total width of each 95% interval.", "W")

    def check(self) -> None:
        for name, value in (("sensitivity", self.sensitivity), ("specificity", self.specificity), ("auc", self.auc)):
            require(value is None or 0 < value <= 1, f"--{name} is {value}; give a share such as 0.9")
        require(
            self.prevalence is None or 1e-6 <= self.prevalence <= 1 - 1e-6,
            "--prevalence is a share between 0 and 1, such as 0.1",
        )
        require(0.001 <= self.width < 1, f"--width is {self.width}; give 0.001 to 1, such as 0.1 for 0.85 to 0.95")
