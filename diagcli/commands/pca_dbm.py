from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.classify import MODEL_OR_TABLE, classify_job, classify_options
from diagcli.commands.declare import (
    MODEL_OPTIONS,
    MODEL_TABLES,
    Command,
    Given,
    Group,
)
from diagcli.settings.methods import PcaOptions, Selection
from diagcli.settings.validation import OperatingPoint

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.pca_dbm import pca_dbm

    return study_job(given, pca_dbm, selection=given[Selection], options=given[PcaOptions])


BUILD = Command(
    name="pca-dbm build",
    help="Build and validate a model on the first principal component of the markers with high AUCs.",
    example="diagcli pca-dbm build cohort.csv --transform log2 --permutations 200 -o out",
    options=(Group(Selection), Group(PcaOptions), *MODEL_OPTIONS),
    tables=(*MODEL_TABLES, "settings", "scores", "loadings", "eigenvalues"),
    make=job,
)
CLASSIFY = Command(
    name="pca-dbm classify",
    help="Diagnose new samples with a saved model, or with one built on the spot from a labelled table.",
    example="diagcli pca-dbm classify cohort.csv new_patients.csv --transform log2",
    options=classify_options(Group(Selection), Group(PcaOptions), Group(OperatingPoint)),
    tables=("calls", "shift"),
    make=partial(classify_job, build=job),
    model=MODEL_OR_TABLE,
)
COMMANDS = (BUILD, CLASSIFY)
