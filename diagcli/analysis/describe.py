"""Sentences of the methods paragraph that several commands share. [key] cites a reference."""

from collections.abc import Iterator, Sequence

import numpy as np

from diagcli.dataset import Dataset
from diagcli.errors import counted, listing
from diagcli.table import Row


def cohort(data: Dataset) -> Iterator[str]:
    """Of the table as it was read."""
    sizes = listing((f"{size} {name}" for name, size in zip(data.classes, data.class_sizes.tolist(), strict=True)), 20)
    samples = counted(int(data.class_sizes.sum()) or len(data.samples), "sample") + (f" ({sizes})" if sizes else "")
    subjects = f" from {counted(len(set(data.subjects)), 'subject')}" if data.subjects else ""
    positive = f", with {data.classes[1]} as the positive class" if len(data.classes) == 2 else ""
    yield f"We analysed {counted(len(data.markers), 'marker')} in {samples}{subjects}{positive}."
    if left_out := [each.counted for each in data.exclusions if each.unit == "sample"]:
        yield f"We left out {'; '.join(left_out)}."
    if data.subjects_from:
        yield f"Subjects were identified by {data.subjects_from}."
    if roles := [f'"{name}" as the {role}' for role, name in data.named_roles.items()]:
        yield f"Of the other columns we took {', '.join(roles)}."
    missing, beyond = int(np.isnan(data.values).sum()), int(np.isinf(data.values).sum())
    if missing or beyond:
        yield (
            f"In the table, {counted(missing, 'value')} ({missing / data.values.size:.1%}) were missing and "
            f"{beyond:,} lay beyond a limit of detection."
        )
    else:
        yield "No marker's value was missing."
    for name in data.roles.covariates:
        if lacking := int((data.variables[name].texts == "").sum()):
            yield f"{counted(lacking, 'sample')} lacked {name}."


def measures(data: Dataset, rows: Sequence[Row], stated_prevalence: bool) -> Iterator[str]:
    """Of one method's rows of `performance`."""
    from diagcli.analysis.assessment import UNADJUSTED, VALIDATED

    if len(data.classes) > 2:
        yield "The AUC is the mean of the AUCs between each pair of classes."
    if data.within:
        yield (
            f"As the classes were spread unevenly, the AUC counted only pairs of samples from one {data.stratum}, and "
            "rates weighted the classes to the same mix."
        )
    unit = "subjects" if data.subjects else "samples"
    yield (
        f"95% intervals rest on the number of {unit}: Wilson's for rates, and for the AUC a score interval with "
        "DeLong's variance [delong]."
    )
    if rows[0]["estimate"] == VALIDATED:
        yield (
            "Cross-validated figures have none, as none is known to hold for these splits."
            if np.isnan(rows[0]["accuracy_low"])
            else "Those of cross-validated figures also allow for the training set."
        )
    first = {row["estimate"]: row for row in reversed(rows) if not row["estimate"].endswith(UNADJUSTED)}
    counts = [
        f"{row['indeterminate']:g} ({estimate})" for estimate, row in reversed(first.items()) if row["indeterminate"]
    ]
    yield (
        f"Indeterminate calls counted as wrong, and numbered {' and '.join(counts)}."
        if counts
        else "No call was indeterminate."
    )
    if (prevalence := rows[0]["prevalence"]) is not None:
        yield (
            f"Predictive values assume a prevalence of {100 * prevalence:.4g}%."
            if stated_prevalence
            else "Predictive values are at the sample's own prevalence."
        )
