"""Any of diagcli's methods, with its preprocessing and operating point, as a scikit-learn classifier."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        check_random_state,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError("diagcli.estimators needs scikit-learn 1.6; install diagcli with its `sklearn` extra") from error

from diagcli import limits
from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.subjects import with_subjects
from diagcli.api.frame_grid import name_text
from diagcli.api.keywords import converted, given_to
from diagcli.api.results import DiagWarning, Model, working
from diagcli.commands.compare import COMPARE
from diagcli.core.arrays import Floats, Mask
from diagcli.dataset import UNLABELLED, Dataset
from diagcli.errors import DiagError, counted, suggestion
from diagcli.methods.panel import Panel
from diagcli.methods.protocol import NO_CALL, Method
from diagcli.methods.registry import METHODS, method_named
from diagcli.model.saved import Diagnoses
from diagcli.reading.cells import clean
from diagcli.reading.labels import class_names
from diagcli.settings.declare import SEED, choices_of, require
from diagcli.settings.parsing import Range
from diagcli.settings.preprocessing import Impute, Normalize, Preprocessing, Scale, Transform
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint, Validation
from diagcli.workflows.panel import check_room

__all__ = ["DiagnosticClassifier"]
OWN_PARAMETERS = ("method", "method_options", "positive", "own_call", "indeterminate", "random_state")
FIXED_SETTINGS = ("name", "algorithm", "scale")  # of a method
# One marker cannot tell scikit-learn's three test classes apart, and a tree of their samples does not split into them.
WEAK_METHODS = ("best-marker", "hierarchical")


@contextmanager
def as_value_errors() -> Iterator[None]:
    """Which is how scikit-learn reports bad data and bad parameters."""
    try:
        yield
    except DiagError as error:
        raise ValueError(str(error)) from error


def dataset_of(values: Floats, markers: tuple[str, ...]) -> Dataset:
    samples = tuple(str(row + 1) for row in range(len(values)))
    return Dataset(samples, markers, values, np.full(len(values), UNLABELLED), label_column="label", named=False)


class DiagnosticClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The model that `diagcli compare --method METHOD` builds. Every column of X is a marker, and NaN is missing.

    Parameters
    ----------
    method : str
        Any method of `compare`.
    method_options : dict
        Its own settings, such as {"size": 3} for panel.
    derive, keep_range, drop_range, bin, clip, normalize, max_missing, impute, scale
        As the options of those names.
    transformation : str
        As --transform. scikit-learn would take anything with a `transform` for a transformer.
    min_sensitivity, min_specificity, threshold, prevalence : float
        As the options of those names.
    positive : label
        The disease, of two classes. Those four need it, unless the labels tell, as 0 and 1 or control and case do.
    own_call : bool
        With no operating point, `predict` gives the likeliest class, as scikit-learn requires. If True it gives the
        method's own call, as `diagcli predict` does.
    indeterminate : label
        What `predict` gives where diagcli makes no call. If None, it gives the likeliest class and warns.
    folds, repeats : int
        The cross-validation within `fit`, whose held-out scores set the probabilities and the operating point.
    random_state : int, RandomState or None
        As --seed.

    Attributes
    ----------
    classes_ : array
        In sorted order, which is that of `predict_proba`'s columns.
    model_ : diagcli.api.Model
        For the markers in use, the `calls` table with its flags, and the model file.
    """

    def __init__(
        self,
        method: str = "blend",
        *,
        method_options: Mapping[str, Any] | None = None,
        derive: Sequence[str] | None = None,
        keep_range: Sequence[Range] | None = None,
        drop_range: Sequence[Range] | None = None,
        bin: float | None = None,
        clip: Range | None = None,
        normalize: Normalize = "none",
        max_missing: float | None = None,
        impute: Impute | None = None,
        transformation: Transform = "auto",
        scale: Scale | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        threshold: float | None = None,
        prevalence: float | Sequence[float] | None = None,
        positive: object = None,
        own_call: bool = False,
        indeterminate: object = None,
        folds: int = 5,
        repeats: int = 1,
        random_state: int | np.random.RandomState | None = SEED,
    ) -> None:
        self.method, self.method_options = method, method_options
        self.derive, self.keep_range, self.drop_range, self.bin, self.clip = derive, keep_range, drop_range, bin, clip
        self.normalize, self.max_missing, self.impute = normalize, max_missing, impute
        self.transformation, self.scale = transformation, scale
        self.min_sensitivity, self.min_specificity, self.threshold = min_sensitivity, min_specificity, threshold
        self.prevalence, self.positive, self.own_call, self.indeterminate = (
            prevalence,
            positive,
            own_call,
            indeterminate,
        )
        self.folds, self.repeats, self.random_state = folds, repeats, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        cut = (self.min_sensitivity, self.min_specificity, self.threshold) != (None, None, None)
        tags.classifier_tags.multi_class = not (
            cut or (self.method in METHODS and method_named(self.method).two_classes_only)
        )
        tags.classifier_tags.poor_score = self.method in WEAK_METHODS
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's subject, whose rows then stay together in the folds within `fit`."""
        columns = getattr(X, "columns", None)
        values, labels = validate_data(
            self, X, y, dtype=np.float64, order="C", ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) > 2 and not self.__sklearn_tags__().classifier_tags.multi_class:
            raise ValueError("Only binary classification is supported by this method or operating point.")
        self._markers = tuple(
            clean(name_text(name)) for name in (range(values.shape[1]) if columns is None else columns)
        )
        with as_value_errors(), working(1):
            require(len(set(self._markers)) == len(self._markers), "two columns of X have one name; rename one")
            settings = self._settings()
            names = [clean(name_text(label)) for label in self.classes_]
            classes = self._mildest_first(names, settings)
            self._places = np.array([classes.index(name) for name in names])  # of `classes_` among the model's
            data = replace(dataset_of(values, self._markers), labels=self._places[codes], classes=classes)
            if groups is None:
                data = with_subjects(data)
            else:
                check_consistent_length(values, groups)
                data = replace(data, subjects=tuple(map(name_text, column_or_1d(groups))))
            method = self._method(settings.preprocessing, len(values))
            study = Study(data, [method], settings)
            if isinstance(method, Panel):
                check_room(study, method)
            self._model = study.models[method.name]
        self.model_ = Model(self._model)
        return self

    def _settings(self) -> StudySettings:
        options = {name: value for name, value in self.get_params().items() if name not in OWN_PARAMETERS}
        options["transform"] = options.pop("transformation")
        state = self.random_state
        options["seed"] = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        given = given_to(COMPARE, options)
        return StudySettings(given[Preprocessing], given[Validation], given[OperatingPoint])

    def _mildest_first(self, names: list[str], settings: StudySettings) -> tuple[str, ...]:
        if len(names) != 2:
            require(
                self.positive is None, "`positive` is for two classes; for one against the rest, fit on y == positive"
            )
            return tuple(names)
        reading = Reading(positive=None if self.positive is None else name_text(self.positive))
        matters = settings.operating_point.asked or bool(settings.validation.prevalence)
        classes = class_names(names, "y", reading, needs_positive=matters)
        require(len(classes) == 2, f"the labels {names[0]!r} and {names[1]!r} are one class; spell them alike")
        return classes

    def _method(self, preprocessing: Preprocessing, samples: int) -> Method:
        require(self.method in METHODS, f"method {self.method} is unknown; {suggestion(self.method, list(METHODS))}")
        known = {each.name: each.type for each in fields(method_named(self.method)) if each.name not in FIXED_SETTINGS}
        options = {}
        for name, value in (self.method_options or {}).items():
            require(name in known, f"{self.method} has no option {name}; {suggestion(name, list(known))}")
            choices = choices_of(known[name])
            require(not choices or value in choices, f"{name} is {value!r}; choose from {', '.join(choices)}")
            options[name] = (
                None if value is None or (value == "auto" and not choices) else converted(value, known[name])
            )
        method = method_named(self.method, scale=preprocessing.scale, **options)
        if method.holds_samples:
            limits.at_most(samples, limits.REFERENCE_ROWS, "reference rows to cluster", "choose another method")
        return method

    def _diagnose(self, X: ArrayLike) -> Diagnoses:
        check_is_fitted(self, "model_")
        values = validate_data(self, X, reset=False, dtype=np.float64, order="C", ensure_all_finite="allow-nan")
        with as_value_errors():
            return self._model.predict(dataset_of(values, self._markers))

    def _probabilities(self, found: Diagnoses) -> Floats:
        assert found.probabilities is not None
        return np.where(found.refused[:, None], self._model.shares, found.probabilities)[:, self._places]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """A sample that is unfit to be called gives no evidence, so it gets the prevalence of each class."""
        return self._probabilities(self._diagnose(X))

    def is_indeterminate(self, X: ArrayLike) -> Mask:
        """Where diagcli makes no call: in the grey zone, out of range, or with too many markers missing."""
        return np.equal(self._diagnose(X).calls.prediction, NO_CALL)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        found = self._diagnose(X)
        chosen, uncalled = self._probabilities(found).argmax(axis=1), found.calls.prediction == NO_CALL
        if self.own_call or self._model.stages.threshold:
            chosen = np.where(uncalled, chosen, np.argsort(self._places)[found.calls.prediction])
        if self.indeterminate is not None:
            return np.array([*self.classes_.tolist(), self.indeterminate], dtype=self._label_type())[
                np.where(uncalled, -1, chosen)
            ]
        if uncalled.any():
            warnings.warn(
                f"diagcli makes no call for {counted(int(uncalled.sum()), 'sample')}, so `predict` gives the likeliest "
                "class there; see `is_indeterminate`, or set `indeterminate`",
                DiagWarning,
                stacklevel=2,
            )
        labels: NDArray[Any] = self.classes_[chosen]
        return labels

    def _label_type(self) -> type | None:
        """NumPy would turn the classes 0 and 1 into text, to go with the word "indeterminate"."""
        return None if np.asarray(self.indeterminate).dtype.kind == self.classes_.dtype.kind else object
