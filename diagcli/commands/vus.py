from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    OUTPUT,
    RANKING_PREPROCESSING,
    RANKING_READING,
    Command,
    Given,
    Group,
)
from diagcli.settings.declare import require
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.ranking import Ranking, VusOptions
from diagcli.settings.reading import Reading

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import labelled_job
    from diagcli.workflows.vus import vus

    options, ordered = given[VusOptions], bool(given[Reading].classes)
    require(ordered or options.direction == "auto", "--direction needs the order of severity; give --classes")
    workflow = partial(
        vus, preprocessing=given[Preprocessing], settings=given[Ranking], options=options, ordered=ordered
    )
    return labelled_job(given, workflow, "classes")


VUS = Command(
    name="vus",
    help="Rank markers across three or more ordered classes by the volume under the ROC surface.",
    example="diagcli vus cohort.csv --classes benign,early,late --covariate age --show covariates",
    options=(Group(VusOptions), Group(Ranking), RANKING_READING, RANKING_PREPROCESSING, OUTPUT),
    tables=("ranking", "class_pairs", "marker_pairs", "rates", "surface", "covariates"),
    make=job,
)
COMMANDS = (VUS,)
