from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    ASSESSMENT_TABLES,
    OUTPUT,
    SAVED_MODEL,
    Command,
    Given,
    Group,
)
from diagcli.settings.reading import Reading
from diagcli.settings.validation import Validation

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import diagnosis_job
    from diagcli.workflows.evaluate import evaluate

    model = given.saved_model()
    return diagnosis_job(
        given, [model], partial(evaluate, model=model, prevalence=given[Validation].prevalence), labelled=True
    )


EVALUATE = Command(
    name="evaluate",
    help="Score a saved model on a cohort whose labels are known.\n\n"
    "If the cohort has other names for the classes, give them in the model's order with --classes.",
    example="diagcli evaluate out/model.json second_hospital.csv --prevalence 0.05",
    options=(Group(Validation, only=("prevalence",)), Group(Reading, without=("markers", "covariate")), OUTPUT),
    tables=("performance", "confusion", *ASSESSMENT_TABLES),
    make=job,
    model=SAVED_MODEL,
)
COMMANDS = (EVALUATE,)
