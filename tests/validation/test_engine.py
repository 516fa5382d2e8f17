import numpy as np
from numpy.testing import assert_array_equal

from diagcli.methods.best_marker import BestMarker
from diagcli.model.recipe import Recipe
from diagcli.validation.engine import Task, cross_validate
from diagcli.validation.splits import folds_within
from tests.helpers import cohort


def test_results_without_calls_keep_their_measures_and_margins():
    data = cohort(shift=0.8)
    splits = folds_within(np.arange(len(data.samples)), data, 3, seed=0)
    whole, lean = (
        cross_validate(Recipe((BestMarker(),)), Task(data, data.labels[None], keep_calls=keep), splits)["best-marker"]
        for keep in (True, False)
    )
    for split, full, own in zip(splits, whole, lean, strict=True):
        assert len(full.prediction) == own.rule_margins.shape[1] == len(split.test)
        assert own.prediction.size == own.score.size == own.margins.size == own.class_scores.size == 0
        for name in ("rule_margins", "aucs", "pairs", "balanced_accuracy"):
            assert_array_equal(vars(own)[name], vars(full)[name])
