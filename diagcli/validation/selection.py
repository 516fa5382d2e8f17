"""Choosing among methods, and being honest about having chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from diagcli.core.arrays import Floats, Ints, argmax, mean_of_defined, take_along
from diagcli.core.intervals import newcombe_variance
from diagcli.core.roc.ranks import ranks_below
from diagcli.validation.cross_validation import CrossValidation, mean_over_splits
from diagcli.validation.engine import FoldResult

CHOOSING_FOLDS = 3
# A rival must lead the default by this many standard errors of one AUC. Two methods' AUCs on the same samples
# correlate at 0.5 or more, so that is at least as many standard errors of their difference: a one-sided test at 5%.
LEAD_IN_SES = 1.645


def choose(aucs: Floats, balanced_accuracies: Floats, class_sizes: Ints, default: int | None) -> Ints:
    """Along the last axis of methods: the highest sum of both measures, of those that beat any default."""
    merit = aucs + balanced_accuracies
    if default is None:
        return argmax(merit)
    theirs, (controls, cases) = aucs[..., [default]], np.sort(class_sizes)[:2].astype(np.float64)
    beats = aucs - theirs > LEAD_IN_SES * np.sqrt(newcombe_variance((aucs + theirs) / 2, controls, cases))
    return np.where(beats.any(axis=-1), argmax(np.where(beats, merit, np.nan)), default)


def nested_winners(validation: CrossValidation, contenders: Sequence[str], default: int | None) -> Ints:
    """Splits x labellings: the method that wins a cross-validation within that split's training rows."""
    data, splits = validation.data, validation.splits.splits
    winners = np.full((len(splits), len(validation.labellings)), default or 0)
    if len(contenders) == 1:
        return winners
    nested = validation.nested(contenders, every_labelling=True)
    for number, split in enumerate(splits):
        by_method = [nested[name][number] for name in contenders]
        if by_method[0]:
            aucs = [
                mean_of_defined(mean_over_splits(own, by_pairs=data.strata is not None), axis=-1) for own in by_method
            ]
            balanced = [
                mean_of_defined(np.array([each.balanced_accuracy for each in own]), axis=0) for own in by_method
            ]
            sizes = np.array(
                [
                    len(np.unique(data.subject_codes[split.train][data.labels[split.train] == label]))
                    for label in range(len(data.classes))
                ]
            )
            winners[number] = choose(np.transpose(aucs), np.transpose(balanced), sizes, default)
    return winners


def nested_selection(winners: Ints, results: Mapping[str, Sequence[FoldResult]], pooled: bool) -> list[FoldResult]:
    """The results of taking each split's winner."""
    mixed = pooled and (winners != winners[0]).any()
    by_method = [as_ranks(own) if mixed else own for own in results.values()]
    followed = []
    for place, each in zip(winners, zip(*by_method, strict=True), strict=True):

        def of_winner(by_labelling: list[Floats], place: Ints = place) -> Floats:
            return take_along(np.stack(by_labelling, axis=1), place[: len(by_labelling[0])])

        followed.append(
            replace(
                each[place[0]],
                aucs=of_winner([result.aucs for result in each]),
                balanced_accuracy=of_winner([result.balanced_accuracy for result in each]),
                class_scores=of_winner([result.class_scores for result in each]),
                used=None,
            )
        )
    return followed


def as_ranks(results: Sequence[FoldResult]) -> list[FoldResult]:
    """Methods score on scales of their own, so only their ranks can be pooled."""
    scores = np.hstack([result.class_scores for result in results])
    ranks = ranks_below((scores - scores.mean(axis=-1, keepdims=True)).mT).mT
    ends = np.cumsum([len(result.score) for result in results])[:-1]
    parts = np.split(np.where(np.isnan(scores), np.nan, ranks), ends, axis=1)
    return [replace(result, class_scores=part) for result, part in zip(results, parts, strict=True)]
