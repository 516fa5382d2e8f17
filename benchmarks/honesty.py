"""Whether the estimates mean what they say, on cohorts with a known truth: python -m benchmarks.honesty"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from benchmarks.timing import heading, row
from diagcli.analysis.study import Design, Study
from diagcli.dataset import Dataset
from diagcli.methods.registry import method_named
from diagcli.model import Recipe
from diagcli.settings import Validation
from diagcli.validation.metrics import evidence_of, mean_auc

COHORTS = 400
MARKERS = 100


def cohort(sizes, shift, rng):
    """Independent normal markers, five of which are `shift` SDs higher in cases."""
    labels = np.repeat([0, 1], sizes)
    values = rng.normal(size=(len(labels), MARKERS)) + shift * np.outer(labels, np.arange(MARKERS) < 5)
    names = [tuple(f"{n:04d}" for n in range(count)) for count in values.shape]
    return Dataset(*names, values, labels, ("control", "case"))


def trial(name, sizes, shift, rng):
    design = Design(Validation(permutations=19 if name == "pca-dbm" and not shift else 0))
    study, new = (
        Study("honesty", cohort(sizes, shift, rng), Recipe((method_named(name),)), design),
        cohort((500, 500), shift, rng),
    )
    found = study.row(name)
    truth = float(mean_auc(evidence_of(study.models[name].predict(new).score, None), new.labels))
    significant = np.nan if found["p_permutation"] is None else found["p_permutation"] <= 0.05
    return (
        study.row(name, "apparent")["auc"],
        found["auc"],
        truth,
        found["auc_low"] <= truth <= found["auc_high"],
        significant,
    )


if __name__ == "__main__":
    heading("Method", "Subjects", "Shift", "Apparent AUC", "Cross-validated", "True", "Interval covers", "p <= 0.05")
    for name in ("pca-dbm", "pls-da"):
        for sizes in ((17, 13), (60, 40)):
            for shift in (0, 1):
                rng = np.random.default_rng(0)
                *aucs, covers, significant = np.mean([trial(name, sizes, shift, rng) for _ in range(COHORTS)], axis=0)
                shares = f"{covers:.0%}", "" if np.isnan(significant) else f"{significant:.1%}"
                row(name, "{} + {}".format(*sizes), str(shift), *(f"{auc:.2f}" for auc in aucs), *shares)
