"""What the two `classify` commands share."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    Given,
    Group,
)
from diagcli.settings.declare import flag_of
from diagcli.settings.output import Output
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import Validation

if TYPE_CHECKING:
    from diagcli.jobs import Job


MODEL_OR_TABLE = "A model.json from a build, or a labelled table."
# They choose the reference rows, and say nothing of the unknowns.
OF_THE_REFERENCE = ("where", "samples", "subject", "batch_column", "order_column")


def classify_options(*own: Group) -> tuple[Group, ...]:
    unvalidated = Group(Validation, only=("prevalence", "seed"), defaults={"folds": 0})
    return (
        *own,
        Group(Reading, without=("by",)),
        Group(Preprocessing),
        unvalidated,
        Group(Output, without=("report",)),
    )


def classify_job(given: Given, build: "Callable[[Given], Job]") -> "Job":
    from diagcli.commands.kinds_of_job import diagnosis_job
    from diagcli.findings import warning
    from diagcli.persistence.model_file import looks_like_model
    from diagcli.source import Source, blaming
    from diagcli.workflows.predict import predict

    source, prevalence = given.files["model"], given[Validation].prevalence
    assert isinstance(source, Source)
    if looks_like_model(source):
        models = [given.saved_model()]
        building = (
            each for group in given.command.options if group.kind not in (Reading, Output) for each in group.declared()
        )
        unused = [flag_of(each.field) for each in building if each.name in given.values and each.name != "prevalence"]
        findings = (
            [warning(f"a saved model stays as it was built, so {', '.join(unused)} changed nothing")] if unused else []
        )
    else:
        report = build(given)(source)
        with blaming(source.name):
            models = list({model.method: model for model in report.models().values()}.values())
            findings = [finding.about(source.name) for finding in report.findings if finding.topic != "validation"]
        values = {name: value for name, value in given.values.items() if name not in OF_THE_REFERENCE}
        given = Given(given.command, values, {"model": source})
    return diagnosis_job(
        given, models, partial(predict, models=models, prevalence=prevalence, about_models=findings), labelled=False
    )
