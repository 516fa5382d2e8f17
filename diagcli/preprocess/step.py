"""What a preprocessing step is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np

from diagcli.core.stacked import along
from diagcli.dataset import Dataset
from diagcli.findings import Finding
from diagcli.preprocess.measurements import Measurements
from diagcli.settings.preprocessing import Preprocessing

# A new value is out of range if it is this many training SDs from the mean, or this many times beyond the extremes.
OUTLIER_SDS = 4
OUT_OF_RANGE_SDS = 10
OUT_OF_RANGE_FACTOR = 10
Names = tuple[str, ...]


class Step(ABC):
    """A frozen dataclass of what was learned. An array declared with `stored("markers")` is folds x 1 x markers."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    # A step that reads only QCs, blanks and sample variables cannot leak. At the head of the list, it runs just once.
    learns_from_samples: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def fit(cls, training: Measurements, settings: Preprocessing) -> Self | None:
        """Learn from each fold's training rows. None if the step is not asked for, or has nothing to do."""

    @abstractmethod
    def apply(self, rows: Measurements) -> Measurements:
        """No sample's result may depend on the other study samples."""

    def describe(self) -> str:
        """A sentence for the methods paragraph, if there is anything to say."""
        return ""

    def findings(self, data: Dataset, markers: Names) -> Iterable[Finding]:
        """What the user must know of how the step met this table. `markers` are its inputs."""
        return ()

    def outputs(self, markers: Names) -> Names:
        return markers

    def variables(self) -> Names:
        """The sample variables that `apply` reads."""
        return ()

    def only(self, markers: Names, wanted: Names) -> tuple["Step | None", Names]:
        """For a model that uses just `wanted`: what is left of the step, and which of its input `markers` it needs."""
        position = {name: column for column, name in enumerate(markers)}
        return along(self, "markers", np.array([position[name] for name in wanted], dtype=np.intp)), wanted
