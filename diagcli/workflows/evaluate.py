"""`evaluate`: a frozen model against a cohort whose labels are known."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from diagcli.analysis import describe
from diagcli.analysis.assessment import (
    APPARENT,
    EXTERNAL,
    Assessed,
    assessment_makers,
    confusion_table,
    figure_makers,
    performance_rows,
)
from diagcli.analysis.baseline import baseline, flow
from diagcli.analysis.new_samples import Diagnosed, seen_in_training
from diagcli.analysis.plain_words import how_good, particulars, prevalence_note, subjects_sentence, where_it_turns
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import counted
from diagcli.findings import Finding, warning
from diagcli.model.fingerprints import CHANCE_SHARE
from diagcli.model.saved import Model
from diagcli.report import Makers, Report
from diagcli.table import from_rows


def evaluate(data: Dataset, model: Model, prevalence: tuple[float, ...] = ()) -> Report:
    diagnosed, labelled = Diagnosed.of(model, data, prevalence), data.labels != UNLABELLED
    seen = seen_in_training(model, data) & labelled
    # A few training samples may fail to match, having been rounded or corrected since.
    apparent = bool(seen.sum() > (1 - CHANCE_SHARE) * labelled.sum())
    scored = labelled if apparent else ~seen
    assessed = Assessed(
        model.method,
        APPARENT if apparent else EXTERNAL,
        diagnosed.predictions(scored),
        diagnosed.covariates_alone(scored),
    )
    turning_points = model.turning_points(model.shares if diagnosed.shares is None else diagnosed.shares)
    rows = performance_rows(assessed, prevalence, turning_points)

    def answer() -> list[str]:
        where = "On its own training samples" if apparent else "On this cohort"
        naive = next((row for row in rows if row["estimate"] != assessed.estimate), None)
        return [
            f"{where}, {model.method} {how_good(rows[0], model.classes)}",
            *where_it_turns(assessed, turning_points),
            *subjects_sentence(data),
            *particulars(assessed, naive),
        ]

    def findings() -> Iterator[Finding]:
        yield from prevalence_note(data, prevalence)
        if apparent:
            yield warning("the model was built from these samples, which makes it look better than it is")
        elif seen.any():
            yield warning(
                f"{counted(int(np.count_nonzero(seen)), 'sample')} also trained the model, so they are called but not "
                "scored"
            )

    def sentences() -> Iterator[str]:
        yield from describe.cohort(data)
        own = " to the samples that it was built from" if apparent else ""
        yield f"A {model.method} model was applied unchanged{own}, with the preprocessing that it had learned."
        if seen.any() and not apparent:
            yield f"The {counted(int(seen.sum()), 'sample')} that had trained it did not count."
        yield from describe.measures(data, rows, bool(prevalence))

    makers: Makers = {
        "performance": lambda: from_rows(rows),
        "confusion": lambda: confusion_table([assessed]),
        "calls": diagnosed.calls,
        "shift": diagnosed.shift,
        **assessment_makers(lambda: [assessed], data, diagnosed.shares),
        "flow": partial(flow, data),
        "baseline": partial(baseline, data),
    }
    return Report(
        data=data,
        makers=makers,
        answer=answer,
        describe=sentences,
        checks=[findings, diagnosed.findings],
        settings={"method": model.method, "prevalence": prevalence},
        figure_data=figure_makers(lambda: [assessed], diagnosed.shares),
        main_method=lambda: model.method,
    )
