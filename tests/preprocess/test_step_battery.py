"""What must hold of every step in STEPS: no leak, the same values once narrowed, and the round trip through a file."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from diagcli.persistence.model_file import pipeline_of, written
from diagcli.persistence.schema import STEP_RECORDS
from diagcli.preprocess.measurements import Measurements
from diagcli.preprocess.pipeline import STEPS, FoldPreprocessor, fit_table
from diagcli.reading.cohort import Purpose
from diagcli.reading.read import read_table
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.source import Source
from diagcli.strict_json import plain
from tests.runs import run

RECIPES = {
    "defaults": {},
    "drift": {"correct": "drift"},
    "batch": {"correct": "batch"},
    "layout": {"derive": ("total=m00+m01", "ratio=m02/m03")},
    "rsd": {"correct": "drift", "max_rsd": 0.2},
    "d-ratio": {"correct": "drift", "max_d_ratio": 0.5},
    "blanks": {"min_blank_ratio": 45},
    "clip": {"clip": (500, 2000)},
    "sum": {"normalize": "sum"},
    "pqn": {"normalize": "pqn"},
    "sparse": {"max_missing": 0.04, "impute": "half-min"},
    "log": {"transform": "log2"},
    "auto": {"transform": "auto"},
    "together": {
        "correct": "drift",
        "derive": ("ratio=m02/m03",),
        "max_rsd": 0.2,
        "clip": (0.01, 5000),
        "normalize": "sum",
        "transform": "auto",
    },
}
every_recipe = pytest.mark.parametrize("settings", [Preprocessing(**each) for each in RECIPES.values()], ids=RECIPES)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """A study and a later batch, each with gaps, cells beyond both limits, and two imprecise markers."""
    found = []
    for seed, batches in enumerate(["AB", "Z"]):
        path = tmp_path_factory.mktemp("battery") / "t.csv"
        run(seed, list(batches), noise=np.r_[np.full(10, 0.03), 0.5, 0.5]).write(path)
        data = read_table(Source(str(path), path.read_bytes()), Reading(), Purpose())
        chance = np.random.default_rng(seed).random(data.values.shape)
        found.append(
            replace(
                data,
                values=np.select([chance < 0.03, chance < 0.05, chance < 0.06], [np.nan, -np.inf, np.inf], data.values),
            )
        )
    return found


def spoiled(data, rows):
    """With those rows far off, and emptier."""
    values = data.values.copy()
    values[rows] *= np.random.default_rng(0).uniform(3, 300, values[rows].shape)
    values[rows, ::3] = np.nan
    return replace(data, values=values)


def as_new(pipeline, data):
    return pipeline.apply(Measurements.of(data, "new", pipeline.inputs))


def usable(pipeline):
    return tuple(np.array(pipeline.markers)[pipeline.centring.sd[0, 0] > 0].tolist())


def test_the_recipes_reach_every_step(studies):
    pipelines = (fit_table(studies[0], Preprocessing(**each), "model")[0] for each in RECIPES.values())
    assert {type(step) for pipeline in pipelines for step in pipeline.steps} == set(STEPS)


@every_recipe
def test_a_held_out_row_changes_nothing_else(studies, settings):
    data = studies[0]
    test, train = np.split(np.random.default_rng(0).permutation(len(data.samples)), [16])
    (_, learned, tested), (_, again, beside) = (
        FoldPreprocessor(each, settings).learn(train[None], test[None]) for each in (data, spoiled(data, test[1:]))
    )
    assert_array_equal(again.values, learned.values)
    assert_array_equal(beside.values[0, 0], tested.values[0, 0])


@every_recipe
def test_each_fold_of_a_stack_is_what_a_model_of_its_rows_would_be(studies, settings):
    data = studies[0]
    rows = np.array([np.random.default_rng(seed).permutation(len(data.samples)) for seed in range(3)])
    tested = FoldPreprocessor(data, settings).learn(rows[:, 16:], rows[:, :16])[2]
    for fold, own in enumerate(rows):
        pipeline = fit_table(data.rows(own[16:]), settings, "model")[0]
        assert_allclose(tested.values[fold], as_new(pipeline, data.rows(own[:16])).values[0], rtol=1e-9, atol=1e-9)


@every_recipe
def test_a_new_sample_does_not_depend_on_the_others(studies, settings):
    pipeline, later = fit_table(studies[0], settings, "model")[0], studies[1]
    among = as_new(pipeline, spoiled(later, slice(1, None))).values[0, 0]
    assert_allclose(among, as_new(pipeline, later.rows([0])).values[0, 0], rtol=1e-7)


@every_recipe
def test_a_narrowed_pipeline_gives_its_markers_the_same_values(studies, settings):
    pipeline, later = fit_table(studies[0], settings, "model")[0], studies[1]
    whole = as_new(pipeline, later)
    for wanted in (usable(pipeline)[-1:], usable(pipeline)[::2]):
        narrow = pipeline.only(wanted)
        found, columns = as_new(narrow, later), [pipeline.markers.index(name) for name in wanted]
        assert found.markers == narrow.markers == wanted
        assert_allclose(found.values, whole.values[..., columns], rtol=1e-9, atol=1e-9)
        assert settings.normalize != "none" or len(narrow.inputs) <= len(wanted) + 2


@every_recipe
def test_a_pipeline_survives_the_model_file(studies, settings):
    pipeline, later = fit_table(studies[0], settings, "model")[0], spoiled(studies[1], slice(0, 3))
    pipeline = pipeline.only(usable(pipeline))
    steps = [written(STEP_RECORDS, step) for step in pipeline.steps]
    text = json.dumps(plain({"inputs": pipeline.inputs, "markers": pipeline.markers, "steps": steps}), allow_nan=False)
    before, after = as_new(pipeline, later), as_new(pipeline_of(json.loads(text)), later)
    assert_array_equal(after.values, before.values)
    assert_array_equal(after.doubtful, before.doubtful)
