"""How many times higher a marker is in cases."""

import numpy as np

from diagcli.core.arrays import Floats, safe_divide
from diagcli.dataset import Dataset


def fold_change(positive: Floats, negative: Floats, data: Dataset) -> Floats:
    """From the two classes' medians, before any --transform."""
    return np.where((negative > 0) & (positive > 0), safe_divide(positive, negative), np.nan)
