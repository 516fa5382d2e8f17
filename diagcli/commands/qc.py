from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from diagcli.commands.declare import OUTPUT, Command, Given, Group
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading

if TYPE_CHECKING:
    from diagcli.dataset import Dataset
    from diagcli.jobs import Job, Reader
    from diagcli.reading.read import Input


def with_design(read: "Reader", reading: Reading, table: "Input") -> "Dataset":
    from diagcli.analysis.design import examine

    return examine(read(table), reading)


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import plain_job
    from diagcli.workflows.qc import qc

    reading = given[Reading]
    plain = plain_job(given, partial(qc, preprocessing=given[Preprocessing], subject_named=bool(reading.subject)))
    return replace(plain, read=partial(with_design, plain.read, reading))


QC = Command(
    name="qc",
    help="Look before modelling: what is wrong with a study, and which option deals with it.\n\n"
    "It checks confounding, replicates, outliers, missing values, precision, drift, blanks, skew and class sizes. It "
    "needs no label, and exits 0 whatever it finds.",
    example="diagcli qc study.csv --correct drift -o out --report",
    options=(
        Group(Reading, without=("by",)),
        Group(Preprocessing, only=("correct", "max_rsd", "max_d_ratio", "min_blank_ratio", "normalize")),
        OUTPUT,
    ),
    tables=("findings", "baseline", "markers", "samples"),
    make=job,
)
COMMANDS = (QC,)
