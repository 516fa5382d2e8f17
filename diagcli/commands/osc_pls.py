from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    MODEL_OPTIONS,
    MODEL_TABLES,
    Command,
    Given,
    Group,
)
from diagcli.settings.methods import OscOptions

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.osc_pls import osc_pls

    return study_job(given, osc_pls, options=given[OscOptions])


OSC_PLS = Command(
    name="osc-pls",
    help="Build and validate an OSC-PLS model of one platform, directed by another.\n\nThe saved model diagnoses from "
    "the main platform alone.",
    example="diagcli osc-pls ms.csv --guide nmr.csv --transform log2 --guide-normalize sum -o out",
    options=(Group(OscOptions), *MODEL_OPTIONS),
    tables=(*MODEL_TABLES, "components", "scores", "loadings"),
    make=job,
)
COMMANDS = (OSC_PLS,)
