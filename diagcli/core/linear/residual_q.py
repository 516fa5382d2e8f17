"""How far samples lie from a principal component model."""

import numpy as np

from diagcli.core.arrays import Floats


def residual_q(centred: Floats, loadings: Floats) -> Floats:
    """Squared distance of each row from the span of orthonormal `loadings` (markers x components)."""
    # The residual is formed outright: the difference of two sums of squares loses its digits when the fit is close.
    residual = centred @ loadings @ loadings.mT
    residual -= centred
    distance: Floats = np.vecdot(residual, residual)
    return distance
