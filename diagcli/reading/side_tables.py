"""Tables that are read for the sake of another: a model's new samples, and the user's own splits."""

from dataclasses import replace

import numpy as np

from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError, counted, listing
from diagcli.findings import Exclusion, warning
from diagcli.model.saved import Model
from diagcli.reading.cell_codes import with_codes
from diagcli.reading.cells import NO_LABEL
from diagcli.reading.cohort import Label, Purpose, class_code
from diagcli.reading.read import Input, read_table, side_table
from diagcli.reading.words import normalise
from diagcli.settings.reading import Reading
from diagcli.source import blaming
from diagcli.validation.splits import GivenSplits


def for_models(reading: Reading, models: list[Model], label: Label) -> tuple[Reading, Purpose]:
    """A model remembers its covariates, and what codes such as -999 mean."""
    first = models[0]
    covariates = tuple(each.name for each in first.covariates)
    steps = [step for model in models for step in model.pipeline.steps]
    purpose = Purpose(
        label,
        markers=tuple(dict.fromkeys(name for model in models for name in model.inputs)),
        variables=tuple(dict.fromkeys(name for step in steps for name in step.variables())),
        needs_controls=any(not step.learns_from_samples for step in steps),
    )
    return replace(with_codes(reading, first.cell_codes), covariate=covariates), purpose


def read_new_samples(given: Input, reading: Reading, models: list[Model], metadata: Input | None = None) -> Dataset:
    return read_table(given, *for_models(reading, models, "none"), metadata)


def read_cohort(
    given: Input, reading: Reading, models: list[Model], metadata: Input | None = None, *, labelled: bool = True
) -> Dataset:
    """New samples with the model's classes as labels. `reading.classes` gives this cohort's own names for them."""
    model = models[0]
    own = {normalise(name) for name in model.classes}
    theirs = reading.classes or model.classes
    reading, purpose = for_models(reading, models, "classes" if labelled else "known")
    # A column that had to be allowed for in training may have to be here too, whatever it is called.
    batches = tuple((model.performance or {}).get("within", ())) if reading.batch_column is None else ()
    purpose = replace(purpose, classes=theirs, label_column=model.label_column, batches=batches)
    data = read_table(given, replace(reading, classes=(), positive=None), purpose, metadata)
    with blaming(given.name):
        if len(theirs) != len(model.classes):
            raise DiagError(
                f"--classes needs a name for each of the model's classes, in the order {', '.join(model.classes)}"
            )
        if {normalise(name) for name in theirs} == own and list(map(normalise, theirs)) != list(
            map(normalise, model.classes)
        ):
            raise DiagError(
                f"the model's classes are in the order {', '.join(model.classes)}; give --classes in that order"
            )
        if reading.positive and normalise(reading.positive) != normalise(theirs[-1]):
            raise DiagError(
                f"--positive is {reading.positive}, and the model's positive class is {theirs[-1]}; use --classes to "
                "rename them"
            )
        labels = np.array([*(class_code(name, theirs) for name in data.classes), UNLABELLED])[data.labels]
        if (labels == UNLABELLED).all() and (labelled or data.classes):
            raise DiagError(
                f"{data.label_column} has {listing(sorted(data.classes))}, and the model has {listing(model.classes)}; "
                "check --label, or give this cohort's names in the model's order with `evaluate --classes`"
            )
    if reading.classes:  # which also choose the samples
        kept = np.flatnonzero(labels != UNLABELLED)
        outside = (
            (Exclusion(len(labels) - len(kept), "sample", "outside --classes"),) if len(kept) < len(labels) else ()
        )
        return replace(data, labels=labels, classes=model.classes, exclusions=data.exclusions + outside).rows(kept)
    findings = data.findings
    if others := sorted(name for name in data.classes if class_code(name, theirs) == UNLABELLED):
        count = int(((labels == UNLABELLED) & (data.labels != UNLABELLED)).sum())
        findings += (
            warning(
                f"{counted(count, 'sample')} of classes that the model lacks are called but not scored: "
                f"{listing(others)}"
            ),
        )
    return replace(data, labels=labels, classes=model.classes, findings=findings)


def read_splits(given: Input) -> GivenSplits:
    with blaming(given.name):
        frame = side_table(given, Reading())
        key = frame.find("sample") or 0
        samples = frame.text(key)
        if len(set(samples)) < len(samples) or len(set(frame.names)) < len(frame.names):
            raise DiagError("names a sample or a split twice; give each once")
        tested = {}
        for index, name in enumerate(frame.names):
            if index == key or not name:
                continue
            sides = [text.casefold() for text in frame.text(index)]
            for row, side in enumerate(sides):
                if side not in ("train", "test") and not NO_LABEL.fullmatch(side):
                    raise DiagError(f"{frame.place(row, index)}: {side!r} should be train, test or empty")
            tested[name] = {
                sample: side == "test" for sample, side in zip(samples, sides, strict=True) if side in ("train", "test")
            }
        if not tested:
            raise DiagError("needs a column `sample`, then a column of train and test for each split")
    return GivenSplits(given.name, frozenset(samples), tested)
