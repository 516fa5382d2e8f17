"""A study of several methods that also measures what choosing among them is worth."""

from collections import Counter
from functools import cached_property

import numpy as np

from diagcli.analysis.assessment import VALIDATED
from diagcli.analysis.study import Study
from diagcli.core.arrays import Ints
from diagcli.errors import listing
from diagcli.table import Row, Table, from_rows
from diagcli.validation.auc_inference import auc_difference
from diagcli.validation.cross_validation import NESTED_FOLDS
from diagcli.validation.engine import FoldResult
from diagcli.validation.selection import CHOOSING_FOLDS, choose, nested_selection, nested_winners

AUTO = "auto"
DEFAULT = "blend"


class Comparison(Study):
    @property
    def default(self) -> int | None:
        return self.contenders.index(DEFAULT) if DEFAULT in self.contenders else None

    @property
    def nested_folds(self) -> int:
        """One nested pass both chooses and calibrates. Fewer folds will do, unless calls rest on it."""
        decides = self.data.covariates or self.recipe.operating_point.asked
        return NESTED_FOLDS if decides or len(self.contenders) == 1 else CHOOSING_FOLDS

    @cached_property
    def winners(self) -> Ints:
        assert self.validation is not None
        return nested_winners(self.validation, self.contenders, self.default)

    @cached_property
    def results(self) -> dict[str, list[FoldResult]]:
        results = self.validate()
        if self.splits is None:
            return results
        return {
            AUTO: nested_selection(self.winners, {name: results[name] for name in self.contenders}, self.splits.pooled)
        } | results

    def methods_behind(self, name: str) -> list[str]:
        return (
            [self.contenders[place] for place in self.winners[:, 0].tolist()]
            if name == AUTO
            else super().methods_behind(name)
        )

    def choose(self, rows: list[Row]) -> int:
        aucs, balanced = (np.array([row[name] for row in rows]) for name in ("auc", "balanced_accuracy"))
        return int(choose(aucs, balanced, self.data.subjects_per_class, self.default))

    @property
    def honest(self) -> str:
        return AUTO if self.splits and len(self.contenders) > 1 else self.main

    def describe_choice(self) -> list[str]:
        if self.winner is None:
            return []
        rule = super().describe_choice()
        if self.default is not None:
            rule = [
                f"The {DEFAULT} model was to be kept unless another's validated AUC exceeded it by more than chance."
            ]
        return [
            *rule,
            f"That choice too was repeated within each training set, by {self.nested_folds}-fold cross-validation "
            "(auto).",
        ]

    def about_the_choice(self) -> list[str]:
        if self.honest != AUTO:
            return []
        picks = (
            f"{name} {count} of {len(self.winners)}" for name, count in Counter(self.methods_behind(AUTO)).most_common()
        )
        return [
            f"The figures are those of the row auto, which chooses again in each split ({listing(picks, 3)}), since "
            "being the best of several flatters a method."
        ]

    def differences(self) -> Table:
        held_out = {each.method: each.predictions for each in self.assessed if each.estimate == VALIDATED}
        rows = [
            {"method": name, "winner": self.main, **auc_difference(own, held_out[self.main])}
            for name, own in held_out.items()
            if name != self.main
        ]
        columns = ("method", "winner", "difference", "difference_low", "difference_high", "p")
        return from_rows(sorted(rows, key=lambda row: -row["difference"]), columns)
