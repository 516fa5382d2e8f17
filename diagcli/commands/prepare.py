from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    Command,
    Given,
    Group,
)
from diagcli.settings.output import Output
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import plain_job
    from diagcli.workflows.prepare import prepare

    return plain_job(given, partial(prepare, preprocessing=given[Preprocessing]))


PREPARE = Command(
    name="prepare",
    help="Print a table as it is understood, with only the preprocessing that is asked for.\n\n"
    "Leave imputing, scaling and PQN to the command that builds a model, which learns them inside each fold.",
    example="diagcli prepare nmr.csv --bin 0.02 --keep-range 0.94:10 --drop-range 4.5:6 > binned.csv",
    options=(
        Group(Reading, without=("covariate", "by")),
        Group(Preprocessing),
        Group(Output, without=("report", "batch", "scheduler")),
    ),
    tables=("table",),
    make=job,
    reads="table",
)
COMMANDS = (PREPARE,)
