"""A function for each command. Their keywords and docstrings come from the commands' declarations."""

from typing import Any

import pandas as pd

from diagcli.api.frames import TableLike
from diagcli.api.keywords import takes_options_of
from diagcli.api.results import Model, Result, run
from diagcli.commands.bga_compare import BGA_COMPARE
from diagcli.commands.cluster_dbm import BUILD as CLUSTER_DBM
from diagcli.commands.compare import COMPARE
from diagcli.commands.osc_pls import OSC_PLS
from diagcli.commands.panel import PANEL
from diagcli.commands.pca_dbm import BUILD as PCA_DBM
from diagcli.commands.prepare import PREPARE
from diagcli.commands.qc import QC
from diagcli.commands.roc_rank import ROC_RANK
from diagcli.commands.sample_size import SAMPLE_SIZE
from diagcli.commands.simulate import SIMULATE
from diagcli.commands.vus import VUS


@takes_options_of(QC)
def qc(table: TableLike, **options: Any) -> Result:
    return run(QC, table, options)


@takes_options_of(PREPARE)
def prepare(table: TableLike, **options: Any) -> pd.DataFrame:
    return run(PREPARE, table, options).table


@takes_options_of(ROC_RANK)
def roc_rank(table: TableLike, **options: Any) -> Result:
    return run(ROC_RANK, table, options)


@takes_options_of(VUS)
def vus(table: TableLike, **options: Any) -> Result:
    return run(VUS, table, options)


@takes_options_of(PCA_DBM)
def pca_dbm(table: TableLike, **options: Any) -> Result:
    return run(PCA_DBM, table, options)


@takes_options_of(CLUSTER_DBM)
def cluster_dbm(table: TableLike, **options: Any) -> Result:
    return run(CLUSTER_DBM, table, options)


@takes_options_of(OSC_PLS)
def osc_pls(table: TableLike, **options: Any) -> Result:
    return run(OSC_PLS, table, options)


@takes_options_of(BGA_COMPARE)
def bga_compare(table: TableLike, **options: Any) -> Result:
    return run(BGA_COMPARE, table, options)


@takes_options_of(COMPARE)
def compare(table: TableLike, **options: Any) -> Result:
    return run(COMPARE, table, options)


@takes_options_of(PANEL)
def panel(table: TableLike, **options: Any) -> Result:
    return run(PANEL, table, options)


@takes_options_of(SAMPLE_SIZE)
def sample_size(model: Model | None = None, **options: Any) -> pd.DataFrame:
    return run(SAMPLE_SIZE, None, options, None if model is None else model._model).table


@takes_options_of(SIMULATE)
def simulate(**options: Any) -> pd.DataFrame:
    return run(SIMULATE, None, options).table
