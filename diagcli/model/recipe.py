"""A Recipe says what to fit. Fitted to a whole table, it gives the final models."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from diagcli.core.arrays import Floats, Ints
from diagcli.core.roc.stratified import batch_weights
from diagcli.core.stacked import along, arrays_of, single
from diagcli.dataset import Dataset
from diagcli.errors import DiagError
from diagcli.methods.protocol import Calls, Method, Rows, Rule, Training
from diagcli.model.calibration import Calibration, HeldOutScores, calibrate, standardised
from diagcli.model.classifier import Stages
from diagcli.model.fingerprints import Fingerprints
from diagcli.model.saved import Model
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.pipeline import fit_table
from diagcli.settings.declare import SEED
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.validation import OperatingPoint
from diagcli.source import blaming
from diagcli.variables import encode


@dataclass(frozen=True)
class Recipe:
    """Preprocessing, and the methods that share it. `guide` is the preprocessing of a second platform."""

    methods: tuple[Method, ...]
    preprocessing: Preprocessing = Preprocessing()
    guide: Preprocessing = Preprocessing()
    operating_point: OperatingPoint = OperatingPoint()
    seed: int = SEED


def covariate_values(data: Dataset) -> Floats:
    return encode(data.covariates, data.variables, len(data.samples))


def fit_covariates(data: Dataset, rows: Ints, covariates: Floats) -> Calibration:
    """The logistic model of the covariates alone, to which the markers are meant to add."""
    labels, n_classes = data.labels[None, rows], len(data.classes)
    weights = batch_weights(labels, None if data.strata is None else data.strata[rows], n_classes)
    no_margins = np.zeros((1, len(rows), 1 if n_classes == 2 else n_classes))
    return calibrate(HeldOutScores(no_margins, labels, covariates[rows], weights))


def training_for(data: Dataset, rows: Rows, measured: Measurements, covariates: Floats, seed: int) -> Training:
    """The true labelling of the training rows of `data` that were `measured`."""
    train = measured.rows
    labels = data.labels[train]
    return Training(
        rows=rows,
        markers=measured.markers,
        labels=labels[:, None],
        n_classes=len(data.classes),
        true_labels=labels,
        subjects=np.stack([np.unique(codes, return_inverse=True)[1] for codes in data.subject_codes[train]]),
        seed=seed,
        covariates=standardised(covariates[train])[0],
    )


class FinalFit:
    """The recipe's preprocessing of all of `data`, and each method's rule on that."""

    def __init__(self, recipe: Recipe, data: Dataset) -> None:
        self.recipe, self.data, self.covariates = recipe, data, covariate_values(data)
        self.pipeline, measured = fit_table(data, recipe.preprocessing, "model")
        rows = Rows(measured.values, self.pipeline.centring.sd)
        if not rows.sd.any():
            raise DiagError("every marker is constant or too sparse; check --markers and --max-missing")
        if data.guide is not None:
            with blaming(data.guide.source):
                pipeline, guide = fit_table(data.guide, recipe.guide, "model")
            rows = replace(rows, guide=Rows(guide.values, pipeline.centring.sd))
        self.doubts = measured.doubts
        self.training = training_for(data, rows, measured, self.covariates, recipe.seed)
        self.usable = single(self.training.usable)
        self._rules: dict[str, Rule] = {}

    def rule(self, method: Method) -> Rule:
        if method.name not in self._rules:
            self._rules[method.name] = method.fit(self.training)
        return self._rules[method.name]

    def markers(self, method: Method) -> tuple[str, ...]:
        return tuple(
            self.pipeline.markers[column] for column in np.flatnonzero(single(self.rule(method).used)).tolist()
        )

    def training_calls(self, method: Method, stages: Stages) -> Calls:
        rows = replace(self.training.rows, _kept={})  # so that no scaled copy of the table outlives this call
        return stages.decide(self.rule(method).training_calls(rows), self.covariates[None]).single()

    def model(self, method: Method, stages: Stages) -> Model:
        rule, data, pipeline = self.rule(method), self.data, self.pipeline.only(self.markers(method))
        rule = along(rule, "markers", np.flatnonzero(single(rule.used)))
        if "rows" in (arrays := arrays_of(rule)):  # in order of value, which says nothing of who is who
            rule = along(rule, "rows", np.lexsort(single(arrays["rows"][0]).T[:8]))
        asked = {name: value for name, value in asdict(self.recipe.operating_point).items() if value is not None}
        return Model(
            method=method.name,
            classes=data.classes,
            class_sizes=tuple(data.class_sizes.tolist()),
            label_column=data.label_column,
            pipeline=pipeline,
            rule=rule,
            stages=stages,
            settings=asdict(method)
            | asked
            | {"preprocessing": asdict(self.recipe.preprocessing), "seed": self.recipe.seed},
            input_sha256=data.sha256,
            covariates=data.covariates,
            covariates_alone=fit_covariates(data, np.arange(len(data.samples)), self.covariates)
            if data.covariates
            else None,
            cell_codes=data.cell_codes,
            fingerprints=Fingerprints.of(data, pipeline.inputs),
        )
