from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.classify import MODEL_OR_TABLE, classify_job, classify_options
from diagcli.commands.declare import (
    MODEL_TABLES,
    OUTPUT,
    VALIDATION,
    Command,
    Given,
    Group,
)
from diagcli.settings.methods import ClusterOptions, Selection
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.cluster_dbm import cluster_dbm

    return study_job(given, cluster_dbm, selection=given[Selection], options=given[ClusterOptions])


BUILD = Command(
    name="cluster-dbm build",
    help="Build and validate models that cluster the subjects on the markers with high AUCs.\n\n"
    "The model file holds the training samples' measurements, without their names.",
    example="diagcli cluster-dbm build cohort.csv --method all --compare -o out",
    options=(Group(ClusterOptions), Group(Selection), Group(Reading), Group(Preprocessing), VALIDATION, OUTPUT),
    tables=(*MODEL_TABLES, "settings", "members"),
    make=job,
)
CLASSIFY = Command(
    name="cluster-dbm classify",
    help="Diagnose each new sample by clustering it with the reference subjects of a model or a labelled table.",
    example="diagcli cluster-dbm classify cohort.csv new_patients.csv --method all",
    options=classify_options(Group(ClusterOptions), Group(Selection)),
    tables=("calls", "shift"),
    make=partial(classify_job, build=job),
    model=MODEL_OR_TABLE,
)
COMMANDS = (BUILD, CLASSIFY)
