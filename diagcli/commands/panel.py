from typing import TYPE_CHECKING

from diagcli.commands.declare import MODEL_TABLES, OUTPUT, VALIDATION, Command, Given, Group
from diagcli.settings.methods import PanelOptions
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.panel import panel

    return study_job(given, panel, options=given[PanelOptions])


UNSCALED = Group(Preprocessing, without=("scale",), defaults={"transform": "auto"})
PANEL = Command(
    name="panel",
    help="Build and validate a logistic model of a few markers, and print its equation.\n\nThe markers are chosen "
    "again inside every fold.",
    example="diagcli panel cohort.csv --size 3 --covariate age --min-sensitivity 0.9 -o out",
    options=(Group(PanelOptions), Group(OperatingPoint), Group(Reading), UNSCALED, VALIDATION, OUTPUT),
    tables=(*MODEL_TABLES, "coefficients", "sizes"),
    make=job,
)
COMMANDS = (PANEL,)
