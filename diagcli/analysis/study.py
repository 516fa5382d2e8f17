"""What every command that builds a model does: fit, validate, test, and choose a winner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diagcli import limits
from diagcli.analysis.assessment import APPARENT, EXTERNAL, VALIDATED, Assessed, performance_rows
from diagcli.analysis.new_samples import Diagnosed, seen_in_training
from diagcli.analysis.subjects import of_same_subjects
from diagcli.core.arrays import Floats, Mask, argmax
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError, UsageError, counted
from diagcli.methods.protocol import Method
from diagcli.model.classifier import Stages
from diagcli.model.recipe import FinalFit, Recipe
from diagcli.model.saved import Model, stated_shares
from diagcli.model.threshold import subjects_needed
from diagcli.settings.declare import require
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.validation import OperatingPoint, Validation
from diagcli.table import Row
from diagcli.validation.cross_validation import NESTED_FOLDS, CrossValidation, permutation_p
from diagcli.validation.engine import FoldResult
from diagcli.validation.predictions import Predictions
from diagcli.validation.splits import GivenSplits, Splits, folds_within, labellings, plan_splits

SMALLEST_CLASS = 3


@dataclass(frozen=True)
class StudySettings:
    """What all methods share. `read_test` reads the external cohort, once the models say which markers they need."""

    preprocessing: Preprocessing = Preprocessing()
    validation: Validation = Validation()
    operating_point: OperatingPoint = OperatingPoint()
    given_splits: GivenSplits | None = None
    read_test: Callable[[list[Model]], Dataset] | None = None


class Study:
    """Each part is worked out when it is first asked for.

    `comparators` are shown beside the `contenders`, and never win. Nor do those that are `unsaved`, which are not kept
    as models either.
    """

    def __init__(
        self,
        data: Dataset,
        contenders: Sequence[Method],
        settings: StudySettings,
        comparators: Sequence[Method] = (),
        unsaved: Sequence[Method] = (),
        guide: Preprocessing | None = None,
    ) -> None:
        self.settings, validation = settings, settings.validation
        self.methods = {method.name: method for method in (*contenders, *comparators, *unsaved)}
        self.contenders = [method.name for method in contenders]
        self.saved = [method.name for method in (*contenders, *comparators)]
        two_only = any(method.two_classes_only for method in self.methods.values())
        data.require_classes(2, 2 if two_only else limits.CLASSES, SMALLEST_CLASS)
        check_operating_point(settings.operating_point, list(self.methods.values()), data)
        self.shares = stated_shares(validation.prevalence, data.classes)
        self.data, self.origin = data.canonical()
        self.splits = plan_splits(self.data, validation, settings.given_splits)
        if self.splits is None and validation.permutations:
            raise UsageError("--permutations reruns the validation, so it cannot go with --folds 0")
        self.recipe = Recipe(
            tuple(self.methods.values()),
            settings.preprocessing,
            guide or Preprocessing(),
            settings.operating_point,
            validation.seed,
        )
        self.fit = FinalFit(self.recipe, self.data)
        self._stages: dict[str, Stages] = {}

    @property
    def nested_folds(self) -> int:
        return NESTED_FOLDS

    @property
    def smallest_training_set(self) -> int:
        return min(len(split.train) for split in self.splits.splits) if self.splits else len(self.data.samples)

    @cached_property
    def validation(self) -> CrossValidation | None:
        if self.splits is None:
            return None
        shuffled = labellings(self.data, self.settings.validation)
        return CrossValidation(self.recipe, self.data, self.splits, shuffled, self.shares, self.nested_folds)

    @cached_property
    def calibrating(self) -> CrossValidation:
        """The source of held-out scores for the final models' calibration and threshold."""
        if self.validation and self.validation.splits.are_folds:
            return self.validation
        folds = folds_within(np.arange(len(self.data.samples)), self.data, NESTED_FOLDS, self.recipe.seed)
        return CrossValidation(self.recipe, self.data, Splits(folds, "folds for calibration"), shares=self.shares)

    def stages(self, name: str) -> Stages:
        if name not in self._stages:
            self._stages[name] = self.calibrating.final_stages(name)
        return self._stages[name]

    @cached_property
    def models(self) -> dict[str, Model]:
        prevalence = () if self.shares is None else tuple(self.shares.tolist())
        return {
            name: replace(self.fit.model(self.methods[name], self.stages(name)), prevalence=prevalence)
            for name in self.saved
        }

    @cached_property
    def results(self) -> dict[str, list[FoldResult]]:
        """By the name of its rows in `performance`, the result of each split."""
        return self.validate()

    def validate(self) -> dict[str, list[FoldResult]]:
        # Fitted before validation, whose threads hold on to the memory that they have freed.
        for method in self.methods.values():
            self.fit.rule(method)
        self.fit.training.rows.forget()
        return self.validation.results if self.validation else {}

    def methods_behind(self, name: str) -> list[str]:
        """Which method gave that result in each split."""
        return [name] * len(self.results[name])

    def permuted_aucs(self, name: str) -> Floats:
        """The validated AUC under the true labels, then under each permutation."""
        assert self.validation is not None
        return self.validation.aucs(self.results[name])

    @cached_property
    def external(self) -> dict[str, Diagnosed]:
        if self.settings.read_test is None:
            return {}
        cohort = self.settings.read_test(list(self.models.values()))
        return {
            name: Diagnosed.of(model, cohort, self.settings.validation.prevalence)
            for name, model in self.models.items()
        }

    @cached_property
    def unseen(self) -> Mask:
        """Which samples of the external cohort did not train the models, nor did their subjects."""
        widest = max(self.external.values(), key=lambda each: len(each.model.inputs))
        return ~(seen_in_training(widest.model, widest.data) | of_same_subjects(self.data, widest.data))

    @cached_property
    def assessed(self) -> list[Assessed]:
        """The calls behind each row of `performance`."""
        found, validation = [], self.validation
        alone = validation.covariates_alone() if validation and self.data.covariates else None
        for name in self.results or self.methods:
            if validation:
                predictions = validation.predictions(self.results[name], self.methods_behind(name))
                p = permutation_p(self.permuted_aucs(name)) if self.settings.validation.permutations else None
                found.append(Assessed(name, VALIDATED, predictions, alone, p))
            if name in self.methods:
                calls = self.fit.training_calls(self.methods[name], self.stages(name))
                found.append(Assessed(name, APPARENT, Predictions.of_one_model(self.data, calls)))
            if (cohort := self.external.get(name)) and (self.unseen & (cohort.data.labels != UNLABELLED)).any():
                found.append(
                    Assessed(name, EXTERNAL, cohort.predictions(self.unseen), cohort.covariates_alone(self.unseen))
                )
        return found

    def turning_points(self, name: str) -> tuple[float, float] | None:
        method = self.methods[name]
        if method.holds_samples and not (self.data.covariates or self.recipe.operating_point.asked):
            return None
        shares = self.data.class_sizes / len(self.data.samples) if self.shares is None else self.shares
        return self.stages(name).turning_points(shares)

    @cached_property
    def performance(self) -> list[Row]:
        return [
            row
            for each in self.assessed
            for row in performance_rows(
                each,
                self.settings.validation.prevalence,
                self.turning_points(each.method) if each.method in self.methods else None,
            )
        ]

    def row(self, name: str, estimate: str = VALIDATED) -> Row | None:
        return next((row for row in self.performance if (row["method"], row["estimate"]) == (name, estimate)), None)

    def choose(self, rows: list[Row]) -> int:
        return int(argmax(np.array([row["auc"] + row["balanced_accuracy"] for row in rows])))

    def describe_choice(self) -> list[str]:
        return (
            [f"The {self.winner} model had the highest sum of validated AUC and balanced accuracy."]
            if self.winner
            else []
        )

    @cached_property
    def winner(self) -> str | None:
        if len(self.contenders) == 1:
            return self.contenders[0]
        rows = [row for name in self.contenders if self.splits and (row := self.row(name))]
        return self.contenders[self.choose(rows)] if rows else None

    @property
    def main(self) -> str:
        """The method that words and figures describe, even if there is no winner."""
        return self.winner or self.contenders[0]

    @property
    def honest(self) -> str:
        """The rows that say how good the main model is."""
        return self.main

    def record(self, name: str) -> Row | None:
        """What a model file says of its own performance."""
        if not (self.splits and (row := self.row(name))):
            return None
        chosen = name == self.winner and len(self.contenders) > 1
        record = row | {"validation": self.splits.description, "selected": chosen}
        if self.data.within:
            record["within"] = list(self.data.within)
        return record | ({self.honest: self.row(self.honest)} if chosen and self.honest != name else {})

    def model_files(self) -> dict[str, Model]:
        models = {name: replace(model, performance=self.record(name)) for name, model in self.models.items()}
        files = {f"model-{name}": model for name, model in models.items()} if len(models) > 1 else {}
        return files | ({"model": models[self.winner]} if self.winner else {})


def check_operating_point(point: OperatingPoint, methods: Sequence[Method], data: Dataset) -> None:
    if not point.asked:
        return
    options = "--min-sensitivity, --min-specificity and --threshold"
    for method in methods:
        require(method.calls_by_cut, f"{method.name} calls by clustering and not by a cut, so {options} do not apply")
    if len(data.classes) != 2:
        raise DiagError(
            f"{options} need two classes; choose them with --classes, or one against the rest with --positive"
        )
    floors = {"--min-specificity": point.min_specificity, "--min-sensitivity": point.min_sensitivity}
    for (flag, rate), name, size in zip(floors.items(), data.classes, data.subjects_per_class.tolist(), strict=True):
        if rate is not None and size < subjects_needed(rate):
            raise DiagError(
                f"{counted(size, 'subject')} of {name} cannot support {flag} {rate:g}, which takes "
                f"{subjects_needed(rate):,}; ask for at most {int(100 * size / (size + 1)) / 100:g}"
            )
