"""A two-class linear model as an equation in the table's own units."""

from collections.abc import Iterator

import numpy as np

from diagcli.core.arrays import Floats
from diagcli.core.intervals import logit
from diagcli.core.stacked import single
from diagcli.methods.rules import Linear
from diagcli.model.saved import Model
from diagcli.preprocess.steps.auto_transform import AutoTransform
from diagcli.preprocess.steps.centre import scale_factor
from diagcli.preprocess.steps.clip import Clip
from diagcli.preprocess.steps.normalize import Normalize
from diagcli.preprocess.steps.transform import Transform
from diagcli.table import Row, Table, from_rows, rows_of

INTERCEPT = "(intercept)"


def treatments(model: Model) -> tuple[list[str], Floats, Floats]:
    """Each marker's transform, floor and ceiling."""
    count = len(model.pipeline.markers)
    transforms, floor, ceiling = ["none"] * count, np.full(count, -np.inf), np.full(count, np.inf)
    for step in model.pipeline.steps:
        if isinstance(step, Clip):
            floor[:], ceiling[:] = step.floor, step.ceiling
        elif isinstance(step, Normalize):  # a term is then a normalised value, which has been clipped already
            floor[:], ceiling[:] = -np.inf, np.inf
        elif isinstance(step, Transform):
            transforms = [step.function] * count
        elif isinstance(step, AutoTransform):
            transforms = ["log2" if logged else "none" for logged in single(step.logged)]
            floor, ceiling = np.clip([floor, ceiling], single(step.floor), single(step.ceiling))
    return transforms, floor, ceiling


def coefficients(model: Model) -> Table:
    """The rule, the centring and the calibration, multiplied out."""
    rule, calibration, centring = model.rule, model.stages.calibration, model.pipeline.centring
    assert isinstance(rule, Linear)
    assert calibration is not None
    slope = np.diff(single(calibration.weights), axis=0).item()
    of_covariates = np.diff(single(calibration.covariate_weights), axis=0)[0]
    of_markers = slope * single(rule.weights)[0] * single(scale_factor(centring.sd, rule.scale))
    at_the_means = (
        np.diff(single(calibration.offsets)).item() + slope * (single(rule.offsets) - single(rule.cutoff)).item()
    )
    intercept = (
        logit(model.shares[1])
        + at_the_means
        - of_markers @ single(centring.mean)
        - of_covariates @ single(calibration.covariate_means)
    )
    transforms, floor, ceiling = treatments(model)
    rows: list[Row] = [{"term": INTERCEPT, "coefficient": float(intercept)}]
    for column in np.argsort(-np.abs(single(rule.weights)[0]).round(12), kind="stable").tolist():
        bounds = {
            name: float(each[column])
            for name, each in (("floor", floor), ("ceiling", ceiling))
            if np.isfinite(each[column])
        }
        rows.append(
            {
                "term": model.pipeline.markers[column],
                "transform": transforms[column],
                **bounds,
                "coefficient": float(of_markers[column]),
            }
        )
    terms = [term for covariate in model.covariates for term in covariate.terms]
    rows += [
        {"term": term, "transform": "none", "coefficient": value}
        for term, value in zip(terms, of_covariates.tolist(), strict=True)
    ]
    for row in rows[1:]:
        row["odds_ratio"] = float(np.exp(min(row["coefficient"], 700)))
    return from_rows(rows, ("term", "transform", "floor", "ceiling", "coefficient", "odds_ratio"))


def equation_sentences(model: Model, table: Table) -> Iterator[str]:
    intercept, *terms = rows_of(table)
    indicators = {term for covariate in model.covariates if covariate.levels for term in covariate.terms}

    def written(row: Row) -> str:
        value = f"[{row['term']}]" if row["term"] in indicators else row["term"]
        value = value if row["transform"] == "none" else f"{row['transform']}({value})"
        return f"{'-' if row['coefficient'] < 0 else '+'} {abs(row['coefficient']):.5g} x {value}"

    yield f"Log odds of {model.classes[1]} = {intercept['coefficient']:.5g}"
    yield from (f"  {written(row)}" for row in terms)
    remarks = [f"The probability is 1 / (1 + exp(-log odds)), at a prevalence of {100 * model.shares[1]:.3g}%."]
    if any(isinstance(step, Normalize) or not step.learns_from_samples for step in model.pipeline.steps):
        remarks.append("It takes corrected or normalised values, which `predict --show values` prints.")
    if any(row["floor"] is not None or row["ceiling"] is not None for row in terms):
        remarks.append("For a value beyond its floor or ceiling in the table `coefficients`, use that limit.")
    if indicators:
        remarks.append("A term in square brackets is 1 if it is true, and else 0.")
    yield " ".join(remarks)
