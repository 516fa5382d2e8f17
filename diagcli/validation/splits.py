"""Which rows train and which are tested, and under which labellings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diagcli import limits
from diagcli.core.arrays import Ints, Mask
from diagcli.core.resampling.folds import hold_out_third, permuted_labels, stratified_group_folds
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, FileError, counted, listing
from diagcli.settings.validation import Validation


@dataclass(frozen=True)
class Split:
    name: str
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Splits:
    splits: list[Split]
    description: str
    pooled: bool = False  # whether test sets are too small for an AUC each
    by_batch: bool = False
    are_folds: bool = False  # stratified folds, whose held-out scores can calibrate the final model

    @cached_property
    def tested_rows(self) -> Ints:
        """The test sets, end to end."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def split_numbers(self) -> Ints:
        """The split that each of those comes from."""
        return np.repeat(np.arange(len(self.splits)), [len(split.test) for split in self.splits])


@dataclass(frozen=True)
class GivenSplits:
    """The user's own: for each named split, whether a sample is tested (True) or trains (False)."""

    source: str
    samples: frozenset[str]
    tested: Mapping[str, Mapping[str, bool]]


def held_out(name: str, test: Mask) -> Split:
    return Split(name, np.flatnonzero(~test), np.flatnonzero(test))


def folds_within(rows: Ints, data: Dataset, count: int, seed: int) -> list[Split]:
    """Stratified folds of these rows alone, but for any that would train on no sample of some class."""
    labels, subjects = data.labels[rows], np.unique(data.subject_codes[rows], return_inverse=True)[1]
    fold = stratified_group_folds(labels, subjects, count, np.random.default_rng(seed))
    tests = (fold == each for each in range(count))
    return [
        Split("inner", rows[~test], rows[test])
        for test in tests
        if test.any() and len(set(labels[~test].tolist())) == len(data.classes)
    ]


def batch_splits(data: Dataset) -> Splits:
    """A subject who is in the batch that is left out does not train from other batches either."""
    if data.roles.batch is None:
        raise DiagError("has no batch column for --folds batch; name it with --batch-column")
    batch, subjects = data.variables[data.roles.batch], data.subject_codes
    if len(batch.levels) < 2:
        raise DiagError(f"{data.roles.batch} has a single batch, and --folds batch needs two or more")
    codes, splits = batch.codes, []
    for code, level in enumerate(batch.levels):
        test = np.flatnonzero(codes == code)
        splits.append(Split(level or "no batch", np.flatnonzero(~np.isin(subjects, subjects[test])), test))
    found = checked(data, splits, f"leaving out one {data.roles.batch} at a time")
    # Scores of different batches are not compared, unless no batch holds every class.
    whole = any(len(set(data.labels[split.test].tolist())) == len(data.classes) for split in splits)
    return replace(found, pooled=not whole, by_batch=True)


def plan_splits(data: Dataset, validation: Validation, given: GivenSplits | None = None) -> Splits | None:
    if given is not None:
        return checked(data, follow(given, data), f"the {counted(len(given.tested), 'split')} in {given.source}")
    labels, subjects = data.labels, data.subject_codes
    rng = np.random.default_rng(validation.seed)
    whole = " by subject" if data.subjects else ""
    if validation.runs:
        splits = [held_out(f"run{run + 1}", hold_out_third(labels, subjects, rng)) for run in range(validation.runs)]
        return checked(data, splits, f"{counted(validation.runs, 'stratified split')}{whole} of 2/3 to 1/3")
    if validation.folds == "loo":
        count = int(subjects.max()) + 1
        limits.at_most(count, limits.SPLITS, "leave-one-out splits", "use --folds 10")
        splits = [held_out(f"loo{subject + 1}", subjects == subject) for subject in range(count)]
        return Splits(splits, f"leave-one-out cross-validation{whole}", pooled=True)
    if validation.folds == "batch":
        return batch_splits(data)
    if validation.folds == 0:
        return None
    count = min(validation.folds, int(data.subjects_per_class.min()))
    splits = []
    for repeat in range(validation.repeats):
        fold = stratified_group_folds(labels, subjects, count, rng)
        splits += [held_out(f"repeat{repeat + 1}-fold{each + 1}", fold == each) for each in range(count)]
    found = checked(
        data, splits, f"{counted(validation.repeats, 'repeat')} of stratified {count}-fold cross-validation{whole}"
    )
    return replace(found, are_folds=True)


def checked(data: Dataset, splits: list[Split], description: str) -> Splits:
    def lacking(rows: Ints) -> list[str]:
        sizes = np.bincount(data.labels[rows], minlength=len(data.classes))
        return [name for name, size in zip(data.classes, sizes, strict=True) if not size]

    for split in splits:
        if absent := lacking(split.train):
            raise DiagError(
                f"split {split.name} trains on no sample of class {absent[0]}; each split needs every class"
            )
    found = Splits(splits, description, pooled=any(lacking(split.test) for split in splits))
    if absent := lacking(found.tested_rows):
        raise DiagError(f"no split tests a sample of class {absent[0]}; each class needs testing")
    return found


def follow(given: GivenSplits, data: Dataset) -> list[Split]:
    if absent := [sample for sample in data.samples if sample not in given.samples]:
        raise FileError(
            given.source, f"has no row for {listing(absent)}; give each sample train, test or an empty cell"
        )
    limits.at_most(len(given.tested), limits.SPLITS, "splits", "give fewer")
    subjects, splits = data.subject_codes, []
    for name, tested in given.tested.items():
        train, test = (
            np.flatnonzero([tested.get(sample) is side for sample in data.samples]) for side in (False, True)
        )
        if not len(test):
            raise FileError(given.source, f"split {name} tests none of the table's samples; mark some as test")
        if data.subjects and len(torn := test[np.isin(subjects[test], subjects[train])]):
            subject = data.subjects[torn[0]]
            raise FileError(
                given.source,
                f"split {name} trains and tests on subject {subject}; keep its rows together, or give --subject none",
            )
        splits.append(Split(name, train, test))
    return splits


def labellings(data: Dataset, validation: Validation) -> Ints:
    """(1 + permutations) x samples, the true labels first."""
    rng, subjects = np.random.default_rng([validation.seed, 1]), data.subject_codes
    labels = data.labels.astype(np.int8)
    return np.stack(
        [labels, *(permuted_labels(labels, subjects, rng, data.strata) for _ in range(validation.permutations))]
    )
