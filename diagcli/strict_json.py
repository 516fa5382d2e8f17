"""Values as strict JSON has them."""

from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """An undefined number is null, and an infinite one is a word."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float) and not abs(value) < np.inf:
        return None if value != value else str(value)
    return value
