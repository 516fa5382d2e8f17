"""What any method has to beat: the best single marker."""

from dataclasses import dataclass

import numpy as np

from diagcli.core.arrays import Floats, argmax, safe_divide
from diagcli.core.cut import weighted_cut
from diagcli.core.linear.discriminant import nearest_mean
from diagcli.core.roc.auc import rank_sum_auc
from diagcli.core.roc.ranks import ranks_below
from diagcli.methods.auc_filter import marker_aucs
from diagcli.methods.protocol import Method, Training
from diagcli.methods.rules import Linear
from diagcli.settings.preprocessing import Scale


@dataclass(frozen=True)
class BestMarker(Method):
    name: str = "best-marker"
    scale: Scale = "unit"
    rations_markers = True

    @property
    def selects_markers(self) -> bool:
        return True

    def describe(self) -> str:
        return "the single marker with the highest AUC"

    def fit(self, training: Training) -> Linear:
        column, member = argmax(marker_aucs(training, "empirical")), training.member
        used = np.arange(training.rows.sd.shape[-1]) == column[..., None]
        centred, sd = (
            np.take_along_axis(each.mT, column[..., None], 1) for each in (training.rows.centred, training.rows.sd)
        )
        values = safe_divide(centred, sd, 0)
        if training.n_classes > 2:
            slopes, offsets = nearest_mean(values[:, :, None], member, priors=False)
            return Linear("unit", used, slopes * used[:, :, None], offsets, np.zeros(column.shape))
        # By ranks, as the marker was chosen: one wild value can turn the difference of means around.
        sign = np.where(own_auc(values, training.case) < 0.5, -1.0, 1.0)[..., None]
        cutoff = weighted_cut(sign * values, member[:, :, 0], member[:, :, 1])
        return Linear("unit", used, (sign * used)[:, :, None], np.zeros(sign.shape), cutoff)


def own_auc(values: Floats, case: Floats) -> Floats:
    return rank_sum_auc(ranks_below(values)[..., None, :], case[..., None, :])[..., 0, 0]
