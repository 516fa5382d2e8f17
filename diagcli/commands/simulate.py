from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    Command,
    Given,
    Group,
)
from diagcli.settings.output import Output
from diagcli.settings.simulation import Simulation

if TYPE_CHECKING:
    from diagcli.report import Report


def report(given: Given) -> "Report":
    from diagcli.workflows.simulate import simulate

    return simulate(given[Simulation])


SIMULATE = Command(
    name="simulate",
    help="Simulate two classes with a known structure of variance, or study three methods on such data.",
    example="diagcli simulate --dist 3 --angle 45 --ratio 10 | diagcli bga-compare -",
    options=(Group(Simulation), Group(Output, without=("batch", "scheduler"))),
    tables=("table", "study"),
    make=report,
    reads="nothing",
)
COMMANDS = (SIMULATE,)
