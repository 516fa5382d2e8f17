"""The one engine. It takes a Recipe and raw rows, and learns everything again inside each training set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from diagcli.core.arrays import Floats, Ints, Mask, blocks, one_hot
from diagcli.core.cut import balanced_accuracy
from diagcli.core.memory import release_freed
from diagcli.dataset import Dataset
from diagcli.methods.protocol import Method, Rows, Training
from diagcli.model.classifier import NewSamples, Stages, classify
from diagcli.model.recipe import Recipe, covariate_values, training_for
from diagcli.parallel import parallel_map
from diagcli.preprocess.pipeline import FoldPreprocessor
from diagcli.validation.auc import class_scores_of, pair_aucs
from diagcli.validation.splits import Split

Result = TypeVar("Result")
STACK_CELLS = 1 << 19
WORKING_CELLS = 1 << 22  # in all the stacks in hand at one time, so that more cores take little more memory
FEWEST_STACKS = 4  # so that costly methods on small tables still occupy several cores


@dataclass(frozen=True)
class Stack:
    """Splits of one size, each preprocessed by its own training rows."""

    splits: list[int]  # their places in the list that was asked for
    train: Ints  # folds x samples: rows of the data
    test: Ints
    training: Training
    held_out: NewSamples


def map_stacks(
    work: Callable[[Stack], Sequence[Result]], recipe: Recipe, data: Dataset, splits: Sequence[Split], caption: str
) -> list[Result]:
    """`work` gives a result per fold of its stack; they come back in the order of `splits`."""
    main = FoldPreprocessor(data, recipe.preprocessing)
    guide = data.guide and FoldPreprocessor(data.guide, recipe.guide)
    covariates = covariate_values(data)
    by_size: dict[tuple[int, int], list[int]] = {}
    for number, split in enumerate(splits):
        by_size.setdefault((len(split.train), len(split.test)), []).append(number)
    cells = data.values.size + (data.guide.values.size if data.guide else 0)
    room = min(STACK_CELLS, cells * -(-len(splits) // FEWEST_STACKS))
    groups = [same[block] for same in by_size.values() for block in blocks(len(same), cells, room)]

    def run(group: list[int]) -> Sequence[Result]:
        train, test = np.stack([splits[n].train for n in group]), np.stack([splits[n].test for n in group])
        guide_training = guide_test = None
        if guide:
            centring, learned, tested = guide.learn(train, test)
            guide_training, guide_test = Rows(learned.values, centring.sd), Rows(tested.values, centring.sd)
        centring, learned, tested = main.learn(train, test)
        training = training_for(
            data, Rows(learned.values, centring.sd, guide_training), learned, covariates, recipe.seed
        )
        return work(Stack(group, train, test, training, NewSamples.of(tested, centring, covariates[test], guide_test)))

    release_freed(cells)
    results = parallel_map(run, groups, caption, max(2, WORKING_CELLS // max(room, cells)))
    release_freed(cells)
    found = {
        n: result for group, each in zip(groups, results, strict=True) for n, result in zip(group, each, strict=True)
    }
    return [found[number] for number in range(len(splits))]


@dataclass(frozen=True)
class FoldResult:
    """One method on one split. Calls are kept for the true labelling, and measures for every labelling."""

    prediction: Ints
    score: Floats
    margins: Floats  # samples x axes, of the model's own scores; NaN where refused
    used: Mask | None  # if the method selects markers
    # These two are labellings x samples x classes or axes; of the true labelling alone unless all were asked for.
    class_scores: Floats
    rule_margins: Floats
    aucs: Floats  # labellings x pairs of classes; NaN for a labelling that leaves a class out of either side
    pairs: Floats  # likewise: how many pairs of samples were compared
    balanced_accuracy: Floats


@dataclass(frozen=True)
class Task:
    """What every method is put through."""

    data: Dataset
    labellings: Ints  # the true labels first
    keep_all_scores: bool = False
    keep_calls: bool = True  # if not, results hold only measures and `rule_margins`, in a sixth of the memory


def fit_and_test(method: Method, stack: Stack, task: Task, stages: Sequence[Stages]) -> list[FoldResult]:
    folds, n, markers = stack.training.rows.centred.shape
    n_classes, strata = stack.training.n_classes, task.data.strata
    permutations = blocks(len(task.labellings) - 1, folds * n_classes * (markers + 20 * n), 4 * STACK_CELLS)
    parts: dict[str, list[Floats]] = {
        name: [] for name in ("class_scores", "rule_margins", "aucs", "pairs", "balanced_accuracy")
    }
    tested = slice(None if task.keep_calls else 0)
    for block in (slice(0, 1), *(slice(each.start + 1, each.stop + 1) for each in permutations)):
        labels, truth = (
            task.labellings[block][:, rows].swapaxes(0, 1).astype(np.intp) for rows in (stack.train, stack.test)
        )
        # A permutation can move a small class out of a training set. That fit is run on the true labels, and ignored.
        whole = one_hot(labels, n_classes).sum(axis=-1).min(axis=-1) > 0
        rule = method.fit(replace(stack.training, labels=np.where(whole[..., None], labels, stack.training.labels)))
        verdicts = classify(rule, Stages.stack(stages, block), stack.held_out, probe=block.start == 0)
        class_scores = class_scores_of(verdicts.calls, verdicts.refused) * whole[..., None, None]
        aucs, pairs = pair_aucs(class_scores, truth, None if strata is None else strata[stack.test][:, None])
        parts["aucs"].append(np.where(whole[..., None], aucs, np.nan))
        parts["pairs"].append(pairs)
        parts["balanced_accuracy"].append(balanced_accuracy(verdicts.calls.prediction, truth, n_classes))
        if block.start == 0:
            true_calls, used = verdicts.calls, rule.used
            margins = np.where(verdicts.refused[..., None], np.nan, true_calls.margins)
        if block.start == 0 or task.keep_all_scores:
            parts["class_scores"].append(class_scores[:, :, tested])
            parts["rule_margins"].append(np.where(whole[..., None, None], verdicts.rule_margins, np.nan))
    by_labelling = {name: np.hstack(each) for name, each in parts.items()}
    return [
        FoldResult(
            prediction=true_calls.prediction[fold, 0, tested].copy(),
            score=true_calls.score[fold, 0, tested].copy(),
            margins=margins[fold, 0, tested].copy(),
            used=used[fold, 0].copy() if method.selects_markers and task.keep_calls else None,
            **{name: each[fold] for name, each in by_labelling.items()},
        )
        for fold in range(folds)
    ]


def cross_validate(
    recipe: Recipe,
    task: Task,
    splits: Sequence[Split],
    stages: Mapping[str, Sequence[Stages]] | None = None,
    caption: str = "Validating",
) -> dict[str, list[FoldResult]]:
    """Each method's result on each split. `stages` has each method's for each split, if calls depend on them."""

    def work(stack: Stack) -> list[tuple[FoldResult, ...]]:
        by_method = (
            fit_and_test(method, stack, task, [stages[method.name][n] for n in stack.splits] if stages else ())
            for method in recipe.methods
        )
        return list(zip(*by_method, strict=True))

    by_split = map_stacks(work, recipe, task.data, splits, caption)
    return {method.name: [results[number] for results in by_split] for number, method in enumerate(recipe.methods)}
