"""Two classes with a known structure of variance (Truntzer et al. 2007)."""

import numpy as np

from diagcli.core.arrays import Floats, Ints

FIRST_VARIANCE = 10
NOISE_SD = 0.1


def simulate(
    dist: float, angle: float, ratios: tuple[float, float], samples: int, genes: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Samples x genes, and the labels. `angle` is in degrees, and each class has its own ratio of variances."""
    labels = (np.arange(samples) >= samples / 2).astype(np.intp)
    components = rng.standard_normal((samples, samples))
    components[:, 0] *= np.sqrt(FIRST_VARIANCE)
    components[:, 1] *= np.sqrt(FIRST_VARIANCE / np.array(ratios))[labels]
    components[:, 2:] *= NOISE_SD
    components[:, :2] += labels[:, None] * dist * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    rotation, triangle = np.linalg.qr(rng.standard_normal((samples, samples)))
    first = components @ (rotation * np.sign(np.diag(triangle)))  # the signs make every rotation equally likely
    rest = first @ rng.normal(0, samples**-0.5, (samples, max(genes - samples, 0)))
    return np.hstack([first[:, :genes], rest]), labels
