"""What every registered method must do."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from diagcli.analysis.study import Study, StudySettings
from diagcli.errors import DiagError
from diagcli.methods.registry import METHODS, method_named
from diagcli.model.recipe import Recipe
from diagcli.parallel import running_on
from diagcli.persistence.model_file import dump_model, load_model
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.validation import Validation
from diagcli.source import Source
from diagcli.validation.cross_validation import CrossValidation
from diagcli.validation.engine import Task, cross_validate
from diagcli.validation.splits import Splits, labellings, plan_splits
from tests.helpers import STAGES, cohort

pytestmark = pytest.mark.parametrize("name", METHODS)
LOGGED = Preprocessing(derive=("ratio=m000/m005",), transform="log2")


def study(name, data, preprocessing=LOGGED, **validation):
    return Study(data, [method_named(name)], StudySettings(preprocessing, Validation(**{"repeats": 1} | validation)))


def test_separate_classes_are_called_right(name):
    model, new = (
        study(name, cohort(shifted=8, shift=4), Preprocessing()).models[name],
        cohort(shifted=8, shift=4, seed=1),
    )
    found = model.predict(new)
    assert np.mean(found.calls.prediction == new.labels) > 0.9
    assert found.calls.score[new.labels == 1].mean() > found.calls.score[new.labels == 0].mean()


def test_three_classes_are_called_right_or_refused(name):
    data = cohort(STAGES, shift=5)
    if method_named(name).two_classes_only:
        with pytest.raises(DiagError, match="needs 2 classes"):
            study(name, data)
        return
    built = study(name, data)
    assert min(built.row(name)["accuracy"], built.row(name)["auc"]) > 0.9
    model = load_model(Source("model.json", dump_model(built.models[name])))
    assert np.mean(model.predict(data).calls.prediction == data.labels) > 0.9


@pytest.mark.parametrize("normalize", ["none", "pqn"])
def test_saving_and_loading_keeps_the_calls(name, normalize):
    model, new = study(name, cohort(), replace(LOGGED, normalize=normalize)).model_files()["model"], cohort(seed=1)
    new.values[0, 0], new.values[1, 1] = np.nan, -np.inf
    saved = dump_model(model)
    loaded = load_model(Source("model.json", saved))
    before, after = model.predict(new), loaded.predict(new)
    assert_allclose(after.calls.score, before.calls.score, rtol=1e-12)
    assert (after.calls.prediction.tolist(), after.flag) == (before.calls.prediction.tolist(), before.flag)
    assert dump_model(loaded) == saved
    assert b"s001" not in saved


def test_a_sample_scores_the_same_alone_as_in_a_batch(name):
    model, new = study(name, cohort(shift=1)).models[name], cohort(shift=1, seed=1)
    together = model.predict(new)
    for row in (0, 11, 29):
        alone = model.predict(new.rows([row]))
        assert_allclose(alone.calls.score[0], together.calls.score[row], rtol=1e-9)
        assert alone.calls.prediction[0] == together.calls.prediction[row]


@pytest.mark.parametrize("named", [True, False])
def test_order_and_cores_change_nothing(name, named):
    data = replace(cohort(shift=1), named=named)
    mixed = data.rows(np.random.default_rng(0).permutation(30))
    mixed = replace(mixed, markers=mixed.markers[::-1], values=mixed.values[:, ::-1])
    if not named:
        mixed = replace(mixed, samples=data.samples)
    first = dump_model(study(name, data).model_files()["model"])
    with running_on(2):
        assert dump_model(study(name, mixed).model_files()["model"]) == first


def test_noise_validates_at_chance(name):
    rows = [study(name, cohort(markers=200, shifted=0, seed=seed)).row(name) for seed in range(12)]
    assert 0.38 < np.mean([row["auc"] for row in rows]) < 0.62
    assert np.mean([row["balanced_accuracy"] for row in rows]) < 0.6


def test_a_stack_gives_what_its_members_give_alone(name):
    data, validation = cohort(shift=1), Validation(repeats=2, permutations=3)
    recipe, plan, labels = Recipe((method_named(name),)), plan_splits(data, validation), labellings(data, validation)
    stacked = cross_validate(recipe, Task(data, labels), plan.splits)[name]
    for number in (0, 7):
        for labelling in (0, 2):
            alone = cross_validate(recipe, Task(data, labels[[labelling]]), [plan.splits[number]])[name][0]
            assert_allclose(alone.aucs[0], stacked[number].aucs[labelling])
            assert_allclose(alone.balanced_accuracy[0], stacked[number].balanced_accuracy[labelling])


def test_held_out_rows_teach_the_model_nothing(name):
    data, validation = cohort(shift=1), Validation(repeats=1)
    data.values[::7, 1] = np.nan
    plan = plan_splits(data, validation)
    recipe, split = Recipe((method_named(name),), replace(LOGGED, normalize="pqn")), plan.splits[0]
    other = replace(data, values=data.values.copy(), labels=data.labels.copy())
    other.values[split.test[1:]] *= np.arange(1, 9)
    other.labels[split.test] = 1 - other.labels[split.test]
    first, second = (CrossValidation(recipe, each, Splits([split], "")) for each in (data, other))
    assert_allclose(first.results[name][0].score[0], second.results[name][0].score[0], rtol=1e-9)
    assert_allclose(first.probability(name, 0)[0], second.probability(name, 0)[0], rtol=1e-9)


@pytest.mark.parametrize("markers", [1, 2, 8])
def test_awkward_cohorts_get_a_result(name, markers):
    data = cohort({"control": 9, "case": 3}, markers + 2, shifted=1)
    data.values[:, -2:] = 5
    data.values[0, -2], data.values[1, 0], data.values[2, 0] = 6, np.nan, -np.inf
    built = study(name, data, Preprocessing(), permutations=10)
    assert 0 <= built.row(name)["auc"] <= 1
    assert 0 < built.row(name)["p_permutation"] <= 1
    assert data.markers[-1] not in built.models[name].inputs


def test_a_fold_with_no_usable_marker_gets_a_result(name):
    data = cohort({"control": 6, "case": 6}, 1)
    data.values[1:] = 5
    assert study(name, data, Preprocessing()).row(name)["balanced_accuracy"] <= 0.6


def test_hopeless_cohorts_get_a_clear_error(name):
    with pytest.raises(DiagError, match="class case has 2 samples and each needs 3"):
        study(name, cohort({"control": 9, "case": 2}))
    with pytest.raises(DiagError, match="every marker is constant"):
        study(name, replace(cohort(), values=np.ones((30, 8))))


@pytest.mark.parametrize("transform", ["none", "log2"])
def test_unfit_samples_get_no_call(name, transform):
    data = cohort(shifted=8)
    data = replace(data, values=np.exp(data.values - 20) if transform == "log2" else data.values)
    model, new = study(name, data, Preprocessing(transform=transform)).models[name], data.rows([20, 20, 20])
    new.values[:] *= np.array([[1e4], [1e-4], [np.nan]])
    found = model.predict(new)
    assert_array_equal(found.calls.prediction, -1)
    assert ["units" in flag for flag in found.flag] == [True, True, False]
