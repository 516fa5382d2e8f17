"""The BGA paper's measure: accuracy on held-out samples at every count of components."""

from collections.abc import Sequence

import numpy as np

from diagcli.core.arrays import Floats, mean_of_defined, one_hot, safe_divide
from diagcli.core.roc.stratified import batch_weights
from diagcli.dataset import Dataset
from diagcli.methods.discriminant import MOST_COMPONENTS, Discriminant
from diagcli.model.recipe import Recipe
from diagcli.settings.methods import BgaOptions
from diagcli.settings.preprocessing import Scale
from diagcli.validation.engine import Stack, map_stacks
from diagcli.validation.splits import Split


def paper_methods(options: BgaOptions, scale: Scale | None = None) -> tuple[Discriminant, ...]:
    most = options.max_components or MOST_COMPONENTS
    return tuple(Discriminant(name, options.rule, most, scale or "center") for name in ("bga", "pls-da", "pca-da"))


def accuracy_by_count(
    methods: Sequence[Discriminant], recipe: Recipe, data: Dataset, splits: Sequence[Split]
) -> list[Floats]:
    """For each method: (accuracy, balanced accuracy) x splits x counts of components."""
    weights = batch_weights(data.labels, data.strata, len(data.classes))

    def work(stack: Stack) -> list[tuple[Floats, ...]]:
        truth, refused = data.labels[stack.test], stack.held_out.unfit(stack.training.usable)
        member = one_hot(truth, len(data.classes)) * weights[stack.test][:, None]
        sizes, rates = member.sum(axis=-1)[:, None], []
        for method in methods:
            right = (method.by_count(stack.training, stack.held_out.as_given)[:, 0] == truth[:, None]) & ~refused
            hits = right @ member.mT  # folds x counts x classes
            accuracy = safe_divide(hits.sum(axis=-1), sizes.sum(axis=-1))
            rates.append(np.stack([accuracy, mean_of_defined(safe_divide(hits, sizes), axis=-1)], axis=1))
        return list(zip(*rates, strict=True))

    found = []
    for by_split in zip(*map_stacks(work, recipe, data, splits, "Comparing"), strict=True):
        shared = min(rates.shape[-1] for rates in by_split)
        found.append(np.stack([rates[:, :shared] for rates in by_split], axis=1))
    return found


def sd_of(values: Floats) -> Floats:
    """Down the rows; undefined for one."""
    return np.sqrt(safe_divide(np.square(values - values.mean(axis=0)).sum(axis=0), len(values) - 1))
