"""`panel`: a logistic model of a few markers, chosen one at a time for what each adds to the others."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, Ints, blocks, one_hot, safe_divide, take_along
from diagcli.core.forward_selection import forward_path
from diagcli.core.linear.logistic import as_axes, balanced, logistic, with_intercept
from diagcli.errors import counted, listing
from diagcli.methods.protocol import TUNING_FOLDS, Method, Training
from diagcli.methods.ridge import UNPENALISED
from diagcli.methods.rules import Linear
from diagcli.settings.preprocessing import Scale

# One marker seldom moves the log odds by more than 1 for each of its SDs, so its coefficient has a prior SD of 0.5.
# That keeps the fit finite, and keeps a lucky contrast of two look-alike markers out of a small study's panel.
PRIOR_SD = 0.5
PATH_CELLS = 1 << 21


@dataclass(frozen=True)
class Panel(Method):
    name: str = "panel"
    size: int | None = None  # None for the fewest that do about as well as the best
    max_size: int = 10
    keep: tuple[str, ...] = ()
    scale: Scale = "unit"  # the equation is in the table's own units, so this changes nothing
    two_classes_only = True
    rations_markers = True

    @property
    def selects_markers(self) -> bool:
        return True

    def describe(self) -> str:
        size = counted(self.size, "marker") if self.size else f"up to {self.max_size} markers"
        kept = f", starting from {listing(self.keep)}" if self.keep else ""
        fewest = (
            "; their number was the smallest whose inner cross-validated error was within one standard error of the "
            "best"
        )
        return f"ridge logistic regression on {size}, chosen by forward selection{kept}{'' if self.size else fewest}"

    def select(self, training: Training) -> tuple[Ints, Ints]:
        """Folds x labellings: the markers in the order in which they are taken, and how many of them to use."""
        design, usable = training.rows.scaled_beside("unit", with_intercept(training.covariates)), training.rows.sd > 0
        (folds, n, markers), labellings = training.rows.centred.shape, training.labels.shape[1]
        free = list(range(markers, design.shape[-1]))
        first = [*free, *(training.markers.index(name) for name in self.keep)]
        most = min(self.size or self.max_size, markers)
        # Least squares on the class stands in for the logistic fit, whose weights are about 1/4.
        penalties = np.where(np.arange(design.shape[-1]) < markers, 4 / PRIOR_SD**2, 0)
        eligible = np.pad(usable, ((0, 0), (0, 0), (0, len(free))))
        held = np.zeros((folds, 0, n)) if self.size else one_hot(training.tuning_folds(), TUNING_FOLDS)
        trains = 1 - np.concatenate([np.zeros((folds, 1, n)), held], axis=1)  # all samples, then each tuning fold's
        order, sizes = np.empty((folds, labellings, most), dtype=np.intp), np.full((folds, labellings), most)
        for block in blocks(labellings, folds * trains.shape[1] * (len(free) + most) * (n + markers), PATH_CELLS):
            case = training.case[:, block]
            response, counts = case.repeat(trains.shape[1], axis=1), np.tile(trains, (1, case.shape[1], 1))
            taken, fitted = forward_path(design, response, counts, penalties, first, eligible, len(free) + most)
            order[:, block] = taken[:, :: trains.shape[1], len(free) :]
            if not self.size:
                by_fold = fitted.reshape(*case.shape[:2], trains.shape[1], -1, n)[:, :, 1:, len(free) :]
                out_of_fold = (by_fold * held[:, None, :, None]).sum(axis=2)
                sizes[:, block] = fewest_as_good(np.square(out_of_fold - case[:, :, None]), max(len(self.keep), 1))
        return order, np.minimum(sizes, np.maximum(usable.sum(axis=-1), 1))

    def fit(self, training: Training) -> Linear:
        order, sizes = self.select(training)
        order = order[..., : sizes.max()]
        within = np.arange(order.shape[-1]) < sizes[..., None]
        values = training.rows.scaled("unit")
        chosen = (values.mT[np.arange(len(values))[:, None, None], order] * within[..., None]).mT
        covariates = np.broadcast_to(training.covariates[:, None], (*chosen.shape[:3], training.covariates.shape[-1]))
        design = with_intercept(np.concatenate([chosen, UNPENALISED * covariates], axis=-1))
        # The fit has a coefficient for each class, and its penalty on those is half of that on their difference.
        fitted = as_axes(logistic(design, balanced(training.member), 2 / PRIOR_SD**2))[:, :, 0]
        weights, used = (
            np.zeros((*sizes.shape, values.shape[-1] + 1)),
            np.zeros((*sizes.shape, values.shape[-1] + 1), dtype=bool),
        )
        places = np.where(within, order, -1)  # the last column takes what is past a panel's size
        np.put_along_axis(weights, places, fitted[..., : order.shape[-1]], -1)
        np.put_along_axis(used, places, True, -1)
        return Linear(
            "unit", used[..., :-1] & training.usable, weights[:, :, None, :-1], fitted[..., -1:], np.zeros(sizes.shape)
        )


def fewest_as_good(errors: Floats, least: int) -> Ints:
    """From (..., sizes, samples) errors: the smallest size that is within one paired standard error of the best."""
    errors = errors[..., least - 1 :, :]
    excess = errors - take_along(errors, errors.mean(axis=-1).argmin(axis=-1))[..., None, :]
    standard_error = safe_divide(excess.std(axis=-1), np.sqrt(errors.shape[-1]))
    sizes: Ints = (excess.mean(axis=-1) <= standard_error + 1e-12).argmax(axis=-1) + least
    return sizes
