"""Whether the intervals cover the truth, on simulated studies: python -m benchmarks.honesty [markers] [models] ...

It uses the public functions alone, so it measures any installed version.
"""

import sys
import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import integrate, stats

from benchmarks.timing import heading, row
from diagcli import api

MARKERS = 2000  # independent, so each is a study of its own
COHORTS = 300
NEW_PATIENTS = 4000  # on whom a model's true performance is measured
TWO, THREE = ("control", "case"), ("mild", "moderate", "severe")

# Method, subjects, markers, shift of five of them in SDs, correlation within blocks of ten markers, runs per subject.
MODEL_CELLS = [
    ("pca-dbm", (17, 13), 40, 0.0, 0.0, 1),
    ("pca-dbm", (17, 13), 40, 1.0, 0.0, 1),
    ("pca-dbm", (60, 40), 100, 0.7, 0.0, 1),
    ("pca-dbm", (12, 12), 4, 1.7, 0.0, 1),
    ("pca-dbm", (20, 20), 40, 0.8, 0.0, 3),
    ("pls-da", (200, 30), 40, 0.7, 0.0, 1),
    ("bga", (150, 150), 40, 0.4, 0.0, 1),
    ("blend", (17, 13), 20, 2.0, 0.0, 1),
    ("blend", (40, 40), 100, 0.0, 0.5, 1),
    ("blend", (100, 10), 40, 1.0, 0.5, 1),
    ("panel", (50, 50), 100, 0.8, 0.0, 1),
]
CALIBRATION = ("brier", "intercept", "slope")
MEASURES = ("auc", "sensitivity", "specificity", "balanced_accuracy", "ppv", "npv", "lr_positive", "lr_negative")


def table_of(values, labels, classes, **variables):
    table = pd.DataFrame(values + 50, columns=[f"m{number:04d}" for number in range(values.shape[1])])
    return table.assign(group=np.array(classes)[labels], **variables)


def cohort(rng, sizes, markers, shift, correlation=0.0, runs=1):
    labels = np.repeat([0, 1], sizes)
    shared = rng.normal(size=(len(labels), markers // 10 + 1)).repeat(10, axis=1)[:, :markers]
    values = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=shared.shape)
    values += shift * np.outer(labels, np.arange(markers) < 5)
    if runs == 1:
        return table_of(values, labels, TWO)
    subjects = np.arange(len(labels)).repeat(runs)
    values = values[subjects] + rng.normal(0, 0.5, (len(subjects), markers))
    return table_of(values, labels[subjects], TWO, patient=[f"P{number}" for number in subjects])


def judged(found, name, truth):
    """Whether each interval covers, and its width; NaN where none is printed."""
    low, high = (np.asarray(found[f"{name}_{end}"], dtype=float) for end in ("low", "high"))
    return np.where(np.isnan(low + truth), np.nan, (low <= truth) & (truth <= high)), high - low


def summarise(what, cells):
    """One row for many cells, each (covers, widths)."""
    coverage = np.array([np.nanmean(covers) for covers, _ in cells])
    width = np.mean([np.nanmean(widths) for _, widths in cells])
    shares = f"{coverage.min():.1%}", f"{coverage.mean():.1%}"
    row(what, str(len(cells)), *shares, str((coverage < 0.93).sum()), f"{width:.3f}")


def shifted_markers(rng, sizes, means, spread, correlation=0.0):
    """Normal markers, `means` (classes x markers) apart. The last class is `spread` times as wide."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.sqrt(1 - correlation) * rng.normal(size=(len(labels), means.shape[1]))
    noise += np.sqrt(correlation) * rng.normal(size=(len(labels), 1))
    values = means[labels] + noise * np.where(labels == labels.max(), spread, 1)[:, None]
    return table_of(values, labels, TWO if len(sizes) == 2 else THREE)


def means_for(aucs, spread):
    return np.outer([0, 1], stats.norm.ppf(aucs) * np.hypot(1, spread))


def true_vus(step, spread):
    def ordered(middle):
        return stats.norm.pdf(middle - step) * stats.norm.cdf(middle) * stats.norm.sf(middle, 2 * step, spread)

    return integrate.quad(ordered, step - 9, step + 9)[0]


def truths_as_ranked(ranking, truths):
    """By marker. One that came out lower in cases is judged in that direction."""
    own = np.asarray(truths)[ranking["marker"].str[1:].astype(int)]
    return pd.Series(np.where(ranking.get("direction", "higher") == "lower", 1 - own, own), ranking["marker"])


def pairs_judged(command, truths, *design):
    trials = []
    for _ in range(COHORTS):
        found = command(shifted_markers(*design))
        true, pairs = truths_as_ranked(found.table, truths), found["marker_pairs"]
        trials.append(judged(pairs, "difference", true[pairs["marker_a"]].values - true[pairs["marker_b"]].values))
    return np.hstack(trials)


def markers(rng):
    heading("Interval", "Cells", "Lowest coverage", "Mean coverage", "Cells under 93%", "Mean width")
    vus = partial(api.vus, classes=THREE, direction="rising")

    cells = []
    two_sizes = ((8, 8), (17, 13), (30, 6), (60, 40), (101, 24), (300, 15), (200, 200))
    for sizes, auc, spread in product(two_sizes, (0.6, 0.8, 0.9, 0.97), (1 / 3, 1, 2, 4)):
        table = shifted_markers(rng, sizes, means_for([auc] * MARKERS, spread), spread)
        ranking = api.roc_rank(table).table
        cells.append(judged(ranking, "auc", truths_as_ranked(ranking, [auc] * MARKERS).values))
    summarise("One marker's AUC", cells)

    cells = []
    three_sizes = ((6, 6, 6), (15, 15, 15), (60, 30, 8), (60, 60, 60))
    for sizes, step, spread in product(three_sizes, (0.3, 1, 2, 3), (1, 3)):
        table = shifted_markers(rng, sizes, np.outer([0, 1, 2], [step] * MARKERS), spread)
        cells.append(judged(vus(table).table, "vus", true_vus(step, spread)))
    summarise("One marker's VUS", cells)

    cells, aucs = [], np.array([0.7, 0.7, 0.85, 0.97, 0.97])
    for sizes, spread, correlation in product(((17, 13), (60, 40), (300, 15)), (1, 3), (0, 0.8)):
        cells.append(pairs_judged(api.roc_rank, aucs, rng, sizes, means_for(aucs, spread), spread, correlation))
    summarise("Difference of two markers' AUCs", cells)

    cells, steps = [], np.array([0.5, 0.5, 1.5, 3, 3])
    for sizes, correlation in product(three_sizes[:3], (0, 0.8)):
        truths = [true_vus(step, 1) for step in steps]
        cells.append(pairs_judged(vus, truths, rng, sizes, np.outer([0, 1, 2], steps), 1, correlation))
    summarise("Difference of two markers' VUS", cells)


def new_patients(rng, sizes, *design):
    table = cohort(rng, np.multiply(sizes, NEW_PATIENTS // sum(sizes)), *design)
    return table.drop_duplicates("patient").drop(columns="patient") if "patient" in table else table


def validated(table, method):
    return table[(table["estimate"] == "cross-validated") & (table["method"] == method)].iloc[0]


def model_trial(method, table, new):
    found = api.compare(table, method=method, transform="none", jobs=1)
    truth = found.model.evaluate(new, jobs=1)
    stated, true = validated(found.table, method), truth.table.iloc[0]
    result = {name: judged(stated, name, true[name])[0] for name in MEASURES}
    if "roc" in found:
        band, curve = (each["roc"].query("specificity == 0.8") for each in (found, truth))
        result["band"] = judged(validated(band, method), "sensitivity", curve["sensitivity"].iloc[0])[0]
    return result | {"stated": stated["auc"], "true": true["auc"], "width": stated["auc_high"] - stated["auc_low"]}


def models(rng):
    """A cross-validated figure's interval is to cover that of the saved model on new patients."""
    heading("Method", "Subjects", "Markers", "Design", "Stated AUC", "True AUC", "Width", *MEASURES, "ROC band")
    for method, sizes, *design in MODEL_CELLS:
        new = new_patients(rng, sizes, *design)
        trials = [model_trial(method, cohort(rng, sizes, *design), new) for _ in range(COHORTS)]
        mean = pd.DataFrame(trials, dtype=float).mean()
        count, shift, correlation, runs = design
        words = [f"shift {shift:g}", *["correlated"] * (correlation > 0), *[f"{runs} runs each"] * (runs > 1)]
        aucs = (f"{mean[name]:.2f}" for name in ("stated", "true", "width"))
        coverage = (f"{mean[name]:.0%}" for name in (*MEASURES, "band") if name in mean)
        row(method, "{} + {}".format(*sizes), str(count), ", ".join(words), *aucs, *coverage)


def difference_trial(table, new):
    found = api.compare(table, method=["bga", "pca-dbm"], transform="none", jobs=1)
    true = {name: model.evaluate(new, jobs=1).table["auc"].iloc[0] for name, model in found.models.items()}
    stated = found["differences"].query("method != 'auto'").iloc[0]
    return judged(stated, "difference", true[stated["method"]] - true[stated["winner"]])


def with_age(rng, table):
    return table.assign(age=rng.normal(60, 10, len(table)) + 8 * (table["group"] == "case"))


def added_value_trial(table, new):
    found = api.pca_dbm(table, covariate="age", jobs=1)
    truth = found.model.evaluate(new, jobs=1)["added_value"]["difference"].iloc[0]
    return judged(validated(found["added_value"], "pca-dbm"), "difference", truth)


def differences(rng):
    heading("Interval", "Cells", "Lowest coverage", "Mean coverage", "Cells under 93%", "Mean width")
    designs = (((17, 13), 40, 1.0), ((60, 40), 100, 0.7), ((100, 15), 20, 1.2, 0.5), ((40, 40), 40, 0.0))
    for what, trial, prepared in (
        ("Difference of two methods' AUCs", difference_trial, lambda table: table),
        ("AUC added to a covariate's", added_value_trial, lambda table: with_age(rng, table)),
    ):
        cells = []
        for design in designs:
            new = prepared(new_patients(rng, *design))
            cells.append(np.transpose([trial(prepared(cohort(rng, *design)), new) for _ in range(COHORTS)]))
        summarise(what, cells)


def calibration_trial(method, table, new):
    found = api.compare(table, method=method, repeats=2, jobs=1)
    stated, true = validated(found["calibration"], method), found.model.evaluate(new, jobs=1)["calibration"].iloc[0]
    return [judged(stated, name, true[name]) for name in CALIBRATION]


def adjusted_cell(rng, sizes, auc):
    """Age goes with the class, and moves every marker alike in both classes."""
    table = with_age(rng, shifted_markers(rng, sizes, means_for([auc] * MARKERS, 1), 1))
    table.iloc[:, :MARKERS] += table[["age"]].values / 10
    ranking = api.roc_rank(table, covariate="age").table
    return judged(ranking, "auc_adjusted", truths_as_ranked(ranking, [auc] * MARKERS).values)


def risks(rng):
    heading("Interval", "Cells", "Lowest coverage", "Mean coverage", "Cells under 93%", "Mean width")
    designs = product(((17, 13), (60, 40), (300, 15), (200, 200)), (0.6, 0.8, 0.95))
    summarise("One marker's adjusted AUC", [adjusted_cell(rng, *design) for design in designs])
    cells = []
    for method, *design in (("blend", (25, 25), 20, 1.0), ("blend", (100, 30), 40, 0.7), ("panel", (75, 75), 20, 0.8)):
        new = new_patients(rng, *design)
        cells.append([calibration_trial(method, cohort(rng, *design), new) for _ in range(COHORTS)])
    for place, name in enumerate(CALIBRATION):
        summarise(f"Calibration: {name}", [np.array(cell, dtype=float)[:, place].T for cell in cells])


def noise(rng):
    heading("Subjects", "Runs each", "Apparent AUC", "Cross-validated", "p <= 0.05")
    for sizes, runs in (((17, 13), 1), ((60, 40), 1), ((17, 13), 3)):
        trials = []
        for _ in range(COHORTS):
            found = api.pca_dbm(cohort(rng, sizes, 100, 0, runs=runs), permutations=19, jobs=1).table
            found = found.set_index("estimate")
            trials.append((*found["auc"][["apparent", "cross-validated"]], found["p_permutation"].min() <= 0.05))
        apparent, stated, significant = np.mean(trials, axis=0)
        row("{} + {}".format(*sizes), str(runs), f"{apparent:.2f}", f"{stated:.2f}", f"{significant:.1%}")


PARTS = {part.__name__: part for part in (markers, models, differences, risks, noise)}

if __name__ == "__main__":
    warnings.simplefilter("ignore", api.DiagWarning)
    for name in sys.argv[1:] or PARTS:
        PARTS[name](np.random.default_rng(0))
