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
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.ranking import Ranking, RocOptions

if TYPE_CHECKING:
    from diagcli.jobs import Job


def job(given: Given) -> "Job":
    from diagcli.commands.kinds_of_job import labelled_job
    from diagcli.workflows.roc_rank import roc_rank

    return labelled_job(
        given, partial(roc_rank, preprocessing=given[Preprocessing], settings=given[Ranking], options=given[RocOptions])
    )


ROC_RANK = Command(
    name="roc-rank",
    help="Rank markers between two classes by their AUC.",
    example="diagcli roc-rank cohort.csv --classes healthy,cancer --min-specificity 0.9",
    options=(Group(RocOptions), Group(Ranking), RANKING_READING, RANKING_PREPROCESSING, OUTPUT),
    tables=("ranking", "marker_pairs", "curves"),
    make=job,
)
COMMANDS = (ROC_RANK,)
