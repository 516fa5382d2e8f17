"""How many times higher a marker is in cases."""

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.dataset import Dataset

BASES = {"2": 2.0, "10": 10.0, "e": np.e}


def fold_change(positive: Floats, negative: Floats, data: Dataset) -> Floats:
    """From the two classes' medians, before any --transform. A ratio of logs is no fold change."""
    if data.logged is not None:
        with np.errstate(over="ignore"):
            undone: Floats = BASES.get(data.logged, np.nan) ** (positive - negative)
        return np.where(np.isfinite(undone) & (data.logged in BASES), undone, np.nan)
    return np.where((negative > 0) & (positive > 0), safe_divide(positive, negative), np.nan)
