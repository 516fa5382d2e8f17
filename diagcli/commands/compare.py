from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    MODEL_TABLES,
    OUTPUT,
    VALIDATION,
    Command,
    Given,
    Group,
)
from diagcli.methods.registry import METHODS
from diagcli.settings.methods import CompareOptions
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.compare import compare

    return study_job(given, compare, options=given[CompareOptions])


AUTO_TRANSFORM = Group(Preprocessing, defaults={"transform": "auto"})
COMPARE = Command(
    name="compare",
    help=f"Run every method on the same splits, and keep the best.\n\nThe methods: {', '.join(METHODS)}. The row "
    "`auto` is the honest estimate for the winner: it chooses again inside each fold.",
    example="diagcli compare cohort.csv -o out",
    options=(Group(CompareOptions), Group(OperatingPoint), Group(Reading), AUTO_TRANSFORM, VALIDATION, OUTPUT),
    tables=(*MODEL_TABLES, "differences", "loadings"),
    make=job,
)
COMMANDS = (COMPARE,)
