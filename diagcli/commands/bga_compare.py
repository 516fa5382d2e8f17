from typing import TYPE_CHECKING

from diagcli.commands.declare import (
    MODEL_TABLES,
    OUTPUT,
    Command,
    Given,
    Group,
)
from diagcli.settings.methods import BgaOptions
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint, Validation

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import study_job
    from diagcli.workflows.bga_compare import bga_compare

    return study_job(given, bga_compare, options=given[BgaOptions])


RANDOM_SPLITS = Group(Validation, without=("folds", "repeats"), defaults={"runs": 50})
BGA_COMPARE = Command(
    name="bga-compare",
    help="Compare between-group analysis with PLS+DA and PCA+DA on the same splits.",
    example="diagcli bga-compare arrays.csv.gz --label mdr -o out",
    options=(Group(BgaOptions), Group(OperatingPoint), Group(Reading), Group(Preprocessing), RANDOM_SPLITS, OUTPUT),
    tables=("comparison", "components", "structure", "loadings", *MODEL_TABLES),
    make=job,
)
COMMANDS = (BGA_COMPARE,)
