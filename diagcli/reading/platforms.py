"""Two platforms' tables, joined by sample name."""

from dataclasses import replace

from diagcli.dataset import Dataset
from diagcli.errors import FileError, listing
from diagcli.findings import Exclusion
from diagcli.reading.cohort import Purpose
from diagcli.reading.read import Input, read_table
from diagcli.reading.words import normalise
from diagcli.settings.reading import Reading


def read_with_guide(given: Input, guide: Input, reading: Reading, metadata: Input | None = None) -> Dataset:
    """The label may be in either. Of the reading options, only those that name it and the samples reach the guide."""
    main = read_table(given, reading, Purpose("offered"), metadata)
    for_guide = Reading(decimal=reading.decimal, missing=reading.missing, encoding=reading.encoding)
    if main.classes:
        purpose = Purpose(
            "known", classes=main.classes, label_column=main.label_column, samples=main.samples, id=reading.id
        )
    else:
        for_guide = replace(for_guide, label=reading.label, classes=reading.classes, positive=reading.positive)
        purpose = Purpose("positive", samples=main.samples, id=reading.id)
    second = read_table(guide, for_guide, purpose)
    for block in (main, second):
        if not block.named:
            raise FileError(block.source, "has no sample names to join the two tables by; put them first, or give --id")
    position = {name: row for row, name in enumerate(second.samples)}
    shared = [row for row, name in enumerate(main.samples) if name in position]
    if not shared:
        raise FileError(
            guide.name,
            f"has no sample in common with {given.name} ({listing(second.samples, 2)} against "
            f"{listing(main.samples, 2)}); name them alike",
        )
    own_names = set(main.samples)
    wanted = {normalise(name) for name in main.classes}
    unmatched = {
        given.name: len(main.samples) - len(shared),
        guide.name: sum(
            name not in own_names and (not wanted or not label or normalise(label) in wanted)
            for name, label in zip(second.samples, second.label_names(), strict=True)
        ),
    }
    exclusions = main.exclusions + tuple(
        Exclusion(count, "sample", f"found only in {name}", surprising=True)
        for name, count in unmatched.items()
        if count
    )
    main = main.rows(shared)
    second = second.rows([position[name] for name in main.samples])
    for sample, own, theirs in zip(main.samples, main.label_names(), second.label_names(), strict=True):
        if own and theirs and normalise(own) != normalise(theirs):
            raise FileError(
                guide.name, f"sample {sample} is {theirs} here and {own} in {given.name}; make the labels agree"
            )
    labelled = main if main.classes else second
    return replace(
        main,
        labels=labelled.labels,
        classes=labelled.classes,
        label_column=labelled.label_column,
        guide=second,
        exclusions=exclusions,
        findings=(*main.findings, *(finding.about(guide.name) for finding in second.remarks)),
    )
