from typing import TYPE_CHECKING

from diagcli.commands.declare import Command, Given, Group
from diagcli.settings.output import Output
from diagcli.settings.sample_size import SampleSize

if TYPE_CHECKING:
    from diagcli.report import Report


def report(given: Given) -> "Report":
    from diagcli.workflows.sample_size import sample_size

    return sample_size(given[SampleSize], given.saved_model() if given.has_model else None)


SAMPLE_SIZE = Command(
    name="sample-size",
    help="Say how many subjects a validation study needs, from the figures that you expect or from a model's.",
    example="diagcli sample-size --sensitivity 0.9 --specificity 0.7 --prevalence 0.1",
    options=(Group(SampleSize), Group(Output, without=("report", "batch", "scheduler"))),
    tables=("sizes",),
    make=report,
    reads="nothing",
    model="A model.json from a build, whose validated figures are expected.",
)
COMMANDS = (SAMPLE_SIZE,)
