"""diagcli for notebooks: a function for each command, with pandas DataFrames in and out.

A table is a DataFrame or a path. Keywords are the command's options, with `_` for `-` and lists for comma-separated
values. Bad data raises `DiagError`, and the command's warnings arrive as `DiagWarning`.

    from diagcli import api

    result = api.pca_dbm(cohort, label="class", transform="log2")
    result["performance"]
    result.model.predict(new_patients)
"""

from diagcli.api.commands import (
    bga_compare,
    cluster_dbm,
    compare,
    osc_pls,
    panel,
    pca_dbm,
    prepare,
    qc,
    roc_rank,
    sample_size,
    simulate,
    vus,
)
from diagcli.api.results import DiagWarning, Model, Result, load_model
from diagcli.errors import DiagError

__all__ = [
    "DiagError", "DiagWarning", "Model", "Result", "bga_compare", "cluster_dbm", "compare", "load_model", "osc_pls",
    "panel", "pca_dbm", "prepare", "qc", "roc_rank", "sample_size", "simulate", "vus",
]  # fmt: skip
