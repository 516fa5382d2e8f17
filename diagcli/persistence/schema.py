"""Version 2 of the model file's parts. docs/model-file.md says what the numbers mean.

This is the format. A new kind of step or rule is a new entry; a change to an entry takes a new version and a migration.
"""

from typing import Any

import numpy as np

from diagcli.core.stacked import single
from diagcli.model.calibration import Calibration
from diagcli.model.threshold import Threshold
from diagcli.persistence.fields import Choice, Field, Names, Numbers, Record, Sizes, Value
from diagcli.preprocess.steps.layout import Formula

FORMAT = "diagcli-model"
FORMAT_VERSION = 2


class Formulas(Field):
    def write(self, value: Any) -> Any:
        return [{"name": name, "kind": formula.kind, "operands": formula.operands} for name, formula in value.items()]

    def read(self, saved: Any, sizes: Sizes) -> Any:
        kind = Choice("sum", "ratio", "bin")
        return {
            each["name"]: Formula(kind.read(each["kind"], sizes), Names().read(each["operands"], sizes))
            for each in saved
        }


class NamedArrays(Field):
    def write(self, value: Any) -> Any:
        return single(value).item()

    def read(self, saved: Any, sizes: Sizes) -> Any:
        return np.array([[{name: np.array(numbers) for name, numbers in saved.items()}]], dtype=object)


# A marker that no model uses can have NaN for what a step learned.
PER_MARKER = Numbers("markers", finite=False)
MARKER_FLAGS = Numbers("markers", kind=bool)
SCALE = Choice("unit", "pareto", "center")


def step(holder: str, **fields: Field) -> Record:
    return Record(f"diagcli.preprocess.steps.{holder}", fields)


def rule(holder: str, **fields: Field) -> Record:
    return Record(f"diagcli.methods.{holder}", {"used": MARKER_FLAGS, **fields})


STEP_RECORDS = {
    "correct": step(
        "correct:Correct",
        batch=Value(str, optional=True),
        order=Value(str, optional=True),
        level=PER_MARKER,
        scatter=PER_MARKER,
        noise=Numbers("markers"),
        weights=Numbers("candidates"),
        base=Value(float, optional=True),
    ),
    "pad": step("qc_filter:Pad", markers=Names()),
    "limits": step(
        "limits:Limits",
        below=PER_MARKER,
        above=PER_MARKER,
        least=PER_MARKER,
        low_quartile=PER_MARKER,
        high_quartile=PER_MARKER,
    ),
    "layout": step(
        "layout:Layout", inputs=Names(), markers=Names(), formulas=Formulas(), ceiling=Numbers("outputs", finite=False)
    ),
    "select": step("select:Select", markers=Names()),
    "clip": step("clip:Clip", floor=Value(float), ceiling=Value(float)),
    "normalize": step(
        "normalize:Normalize",
        by=Choice("sum", "pqn"),
        reference=PER_MARKER,
        counted=MARKER_FLAGS,
        diluted=MARKER_FLAGS,
        least_share=PER_MARKER,
        most_share=PER_MARKER,
        fewest_markers=Numbers(),
    ),
    "range-check": step("range_check:RangeCheck", floor=PER_MARKER, ceiling=PER_MARKER),
    "impute": step("impute:Impute", fill=Numbers("markers")),
    "transform": step("transform:Transform", function=Choice("log2", "log10", "sqrt", "asinh"), zero=PER_MARKER),
    "auto-transform": step(
        "auto_transform:AutoTransform",
        logged=MARKER_FLAGS,
        floor=Numbers("markers"),
        ceiling=Numbers("markers"),
        least_plausible=PER_MARKER,
        most_plausible=PER_MARKER,
        least_usual=PER_MARKER,
        most_usual=PER_MARKER,
    ),
    "centre": step("centre:Centre", mean=Numbers("markers"), sd=Numbers("markers"), least=PER_MARKER, most=PER_MARKER),
}

RULE_RECORDS = {
    "first-component": rule(
        "pca_dbm:FirstComponent", scale=SCALE, weight=Numbers("markers"), score_sd=Numbers(), cutoff=Numbers()
    ),
    "linear": rule(
        "rules:Linear", scale=SCALE, weights=Numbers("axes", "markers"), offsets=Numbers("axes"), cutoff=Numbers()
    ),
    "neighbours": rule(
        "rules:Neighbours",
        scale=SCALE,
        scored_by=Choice("response", "votes"),
        weights=Numbers("components", "markers"),
        slopes=Numbers("components"),
        rows=Numbers("rows", "components"),
        labels=Numbers("rows", kind=int),
        neighbours=Numbers(kind=int),
    ),
    "reference": rule(
        "cluster_dbm:Reference",
        algorithm=Choice("fuzzy", "kmeans", "hierarchical", "pam", "cmeans"),
        distance=Choice("euclidean", "manhattan"),
        linkage=Choice("average", "single", "complete", "weighted", "centroid", "median", "ward"),
        scale=SCALE,
        rows=Numbers("rows", "markers"),
        labels=Numbers("rows", kind=int),
        solutions=Numbers("solutions", "classes", "rows"),
        fuzziness=Numbers(),
    ),
    "plain": rule("plain:PlainRule", settings=Value(dict), learned=NamedArrays(), cutoff=Numbers()),
}

CALIBRATION = Record(
    Calibration,
    {
        "weights": Numbers("classes", "axes"),
        "covariate_weights": Numbers("classes", "terms"),
        "offsets": Numbers("classes"),
        "covariate_means": Numbers("terms"),
        "covariate_least": Numbers("terms"),
        "covariate_most": Numbers("terms"),
    },
)
THRESHOLD = Record(Threshold, {"lower": Numbers(), "upper": Numbers(), "probability": Value(float, optional=True)})
