"""Cross-validating a recipe, with a further cross-validation inside each training set for whatever needs held-out
scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diagcli.core.arrays import Floats, Ints, mean_of_defined, safe_divide
from diagcli.core.memory import release_freed
from diagcli.core.roc.stratified import batch_weights
from diagcli.core.stacked import single
from diagcli.dataset import Dataset
from diagcli.model.calibration import HeldOutScores, posterior
from diagcli.model.classifier import Stages, calls_from_covariates
from diagcli.model.recipe import Recipe, covariate_values, fit_covariates
from diagcli.validation.auc import class_scores_of, pair_aucs
from diagcli.validation.engine import FoldResult, Task, cross_validate
from diagcli.validation.predictions import Predictions
from diagcli.validation.splits import Splits, folds_within

NESTED_FOLDS = 5


class Joined(NamedTuple):
    """The calls on all test sets, end to end."""

    prediction: Ints
    score: Floats
    margins: Floats
    class_scores: Floats

    @staticmethod
    def of(results: Sequence[FoldResult]) -> "Joined":
        return Joined(
            np.concatenate([each.prediction for each in results]),
            np.concatenate([each.score for each in results]),
            np.concatenate([each.margins for each in results]),
            np.hstack([each.class_scores for each in results]),
        )

    def views(self, results: Sequence[FoldResult]) -> list[FoldResult]:
        """The results that these were joined from, with no copy of their own."""
        found, rows = [], slice(0, 0)
        for each in results:
            rows = slice(rows.stop, rows.stop + len(each.score))
            margins = self.margins[rows]
            unchanged = np.array_equal(margins[None], each.rule_margins, equal_nan=True)  # by any later stage
            found.append(
                replace(
                    each,
                    prediction=self.prediction[rows],
                    score=self.score[rows],
                    margins=margins,
                    class_scores=self.class_scores[:, rows],
                    rule_margins=margins[None] if unchanged else each.rule_margins,
                )
            )
        return found


class CrossValidation:
    """Each part is worked out when it is first asked for. `shares` is the population that probabilities refer to."""

    def __init__(
        self,
        recipe: Recipe,
        data: Dataset,
        splits: Splits,
        labellings: Ints | None = None,
        shares: Floats | None = None,
        nested_folds: int = NESTED_FOLDS,
    ) -> None:
        self.recipe, self.data, self.splits, self.shares = recipe, data, splits, shares
        self.labellings = data.labels[None] if labellings is None else labellings
        self.covariates = covariate_values(data)
        self._nested_folds = nested_folds
        self._nested: dict[str, list[list[FoldResult]]] = {}
        self._nested_tests: list[list[Ints]] = []
        self._joined: dict[str, Joined] = {}
        self._stages: dict[str, list[Stages]] = {}

    @property
    def stages_decide(self) -> bool:
        return bool(self.data.roles.covariates) or self.recipe.operating_point.asked

    @cached_property
    def results(self) -> dict[str, list[FoldResult]]:
        stages = (
            {method.name: self.stages(method.name) for method in self.recipe.methods} if self.stages_decide else None
        )
        results = cross_validate(
            self.recipe, Task(self.data, self.labellings, self.splits.pooled), self.splits.splits, stages
        )
        for name, own in results.items():
            self._joined[name] = Joined.of(own)
            own[:] = self._joined[name].views(own)
        return results

    def nested(self, names: Sequence[str], *, every_labelling: bool) -> dict[str, list[list[FoldResult]]]:
        """For each method and split, the results of the folds within its training rows."""
        count = len(self.labellings) if every_labelling else 1
        done = {
            name
            for name, found in self._nested.items()
            if all(len(each.aucs) >= count for own in found for each in own)
        }
        if methods := tuple(method for method in self.recipe.methods if method.name in set(names) - done):
            task = Task(
                self.data, self.labellings[:count], keep_all_scores=bool(self.data.roles.covariates), keep_calls=False
            )
            within = [
                folds_within(split.train, self.data, self._nested_folds, self.recipe.seed)
                for split in self.splits.splits
            ]
            self._nested_tests = [[split.test for split in own] for own in within]
            every = [split for own in within for split in own]
            for name, results in cross_validate(
                replace(self.recipe, methods=methods), task, every, caption="Nesting"
            ).items():
                remaining = iter(results)
                self._nested[name] = [[next(remaining) for _ in own] for own in within]
        return {name: self._nested[name] for name in names}

    def stages(self, name: str) -> list[Stages]:
        """For each split, learned within its training rows."""
        if name not in self._stages:
            # The methods share each fold's preprocessing, and whoever asks for one's stages asks for the others'.
            nested = self.nested(
                [each.name for each in self.recipe.methods], every_labelling=bool(self.data.roles.covariates)
            )
            self._stages[name] = [
                self.fit_stages(tests, results, self.shares_of(outer.train), len(self.labellings))
                for outer, tests, results in zip(self.splits.splits, self._nested_tests, nested[name], strict=True)
            ]
            # Nothing else reads the margins, which are several for each sample and split.
            for own in nested[name]:
                own[:] = [replace(each, rule_margins=each.rule_margins[:, :0].copy()) for each in own]
            release_freed(self.data.values.size)
        return self._stages[name]

    def final_stages(self, name: str) -> Stages:
        """For the model of all the data, learned from every held-out score."""
        return self.fit_stages(
            [self.splits.tested_rows], self.results[name], self.shares_of(np.arange(len(self.data.samples))), 1
        )

    def fit_stages(self, tests: Sequence[Ints], results: Sequence[FoldResult], shares: Floats, most: int) -> Stages:
        """For the first `most` labellings, as far as their scores were kept."""
        data, axes = self.data, 1 if len(self.data.classes) == 2 else len(self.data.classes)
        rows = np.concatenate(tests or [np.zeros(1, dtype=np.intp)])
        # A training set that is too small to be split again has no held-out score, and so no information.
        margins = np.hstack([each.rule_margins[:most] for each in results] or [np.full((most, 1, axes), np.nan)])
        labels = self.labellings[: len(margins), rows].astype(np.intp)
        visits = data.subject_codes[rows] * len(data.classes) + data.labels[rows]
        weights = batch_weights(labels, None if data.strata is None else data.strata[rows], len(data.classes))
        held_out = HeldOutScores(margins, labels, self.covariates[rows], weights / np.bincount(visits)[visits])
        return Stages.fit(held_out, self.recipe.operating_point, shares)

    def shares_of(self, rows: Ints) -> Floats:
        return np.bincount(self.data.labels[rows]) / len(rows) if self.shares is None else self.shares

    def probability(self, name: str, number: int) -> Floats:
        """Of the positive class, for the test rows of one split."""
        split, calibration = self.splits.splits[number], self.stages(name)[number].calibration
        assert calibration is not None
        margins = self.results[name][number].rule_margins[None, :1]
        likelihoods = calibration.log_likelihoods(margins, self.covariates[split.test][None])[:, :1]
        return posterior(single(likelihoods), self.shares_of(split.train))[:, 1]

    def predictions(self, results: Sequence[FoldResult], methods: Sequence[str]) -> Predictions:
        """From a result for each split, and the method that gave it."""
        splits = self.splits
        one_method = methods and results is self.results[methods[0]]
        joined = self._joined[methods[0]] if one_method else Joined.of(results)
        return Predictions(
            data=self.data,
            rows=splits.tested_rows,
            split=splits.split_numbers,
            prediction=joined.prediction,
            score=joined.score,
            class_scores=joined.class_scores[0],
            margin=joined.margins[:, -1],
            risks=lambda: np.concatenate([self.probability(name, number) for number, name in enumerate(methods)]),
            pooled=splits.pooled,
            rations_markers=all(
                each.rations_markers for each in self.recipe.methods if not methods or each.name in methods
            ),
            has_intervals=not (splits.pooled or splits.by_batch),
            training_share=float(np.mean([len(split.train) for split in splits.splits]) / len(self.data.samples)),
        )

    def covariates_alone(self) -> Predictions:
        """What a logistic model of the covariates does on the same splits."""
        results = []
        for split, own in zip(self.splits.splits, next(iter(self.results.values())), strict=True):
            calls = calls_from_covariates(
                fit_covariates(self.data, split.train, self.covariates), self.covariates[split.test]
            )
            scores = class_scores_of(calls)[None]
            results.append(
                replace(own, prediction=calls.prediction, score=calls.score, class_scores=scores, margins=calls.margins)
            )
        return replace(self.predictions(results, ()), risks=lambda: None)

    def aucs(self, results: Sequence[FoldResult]) -> Floats:
        """The validated AUC under each labelling."""
        if self.splits.pooled:
            rows, strata = self.splits.tested_rows, self.data.strata
            scores = np.hstack([each.class_scores for each in results])
            by_pair = pair_aucs(scores, self.labellings[:, rows], None if strata is None else strata[rows])[0]
        else:
            by_pair = mean_over_splits(results, by_pairs=self.data.strata is not None)
        return mean_of_defined(by_pair, axis=-1)


def mean_over_splits(results: Sequence[FoldResult], *, by_pairs: bool) -> Floats:
    """Labellings x pairs of classes. Within batches, splits differ much in their pairs, and count by those."""
    aucs = np.array([each.aucs for each in results])
    weights = (np.array([each.pairs for each in results]) if by_pairs else 1) * (aucs == aucs)
    return safe_divide(np.nansum(aucs * weights, axis=0), weights.sum(axis=0))


def permutation_p(aucs: Floats) -> float | None:
    """(1 + hits) / (1 + N). A permutation with no AUC counts as a hit, which errs on the safe side."""
    return float((~(aucs < aucs[0] - 1e-12)).mean()) if len(aucs) > 1 else None
