from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    SAVED_MODEL,
    Command,
    Given,
    Group,
)
from diagcli.settings.output import Output
from diagcli.settings.reading import Reading
from diagcli.settings.validation import Validation

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import diagnosis_job
    from diagcli.workflows.predict import predict

    models = [given.saved_model()]
    return diagnosis_job(
        given, models, partial(predict, models=models, prevalence=given[Validation].prevalence), labelled=False
    )


OF_TRAINING = ("label", "classes", "positive", "markers", "subject", "covariate", "by")
PREDICT = Command(
    name="predict",
    help="Diagnose new samples with any saved model.\n\nMarkers are matched by name; other columns and their order do "
    "not matter. A patient may also be a JSON object, in a file or on stdin (`-`).",
    example="diagcli predict out/model.json new_patients.csv",
    options=(
        Group(Validation, only=("prevalence",)),
        Group(Reading, without=OF_TRAINING),
        Group(Output, without=("report",)),
    ),
    tables=("calls", "shift", "values"),
    make=job,
    model=SAVED_MODEL,
)
COMMANDS = (PREDICT,)
