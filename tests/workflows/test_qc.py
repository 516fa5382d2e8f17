from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from diagcli import api
from diagcli.analysis.inspection import by_markers
from diagcli.core.outliers import distances, wild_cells
from diagcli.settings.preprocessing import Preprocessing
from diagcli.workflows.qc import qc
from tests.helpers import SAMPLES, STAGES, cohort, grid, write
from tests.runs import run

SIZES = {"control": 40, "case": 40}
PLASMA = SAMPLES / "plasma_simulated_study.csv"


def problems(cli, path, *options):
    return {row["topic"]: row for row in reversed(cli("qc", path, *options).rows) if row["severity"] != "info"}


def test_sound_studies_get_a_clean_bill(cli):
    alarms = 0
    for seed in range(60):
        data = cohort(SIZES if seed % 2 else STAGES, 30, seed=seed)
        data = replace(data, values=np.exp(data.values / 3)) if seed % 3 else data
        alarms += any(each != "info" for each in qc(data, Preprocessing()).table("findings")["severity"])
    alarms += sum(bool(problems(cli, run(seed, drift=0, noise=0.1).write())) for seed in range(20))
    assert alarms <= 2
    assert "No problem was found." in cli("qc", write("t.csv", cohort()), "--format", "table").out


def test_the_sample_study_shows_what_was_planted_and_the_fixes_clear_it(cli):
    found = problems(cli, PLASMA)
    assert set(found) == {"drift", "precision", "confounding", "blanks"}
    assert (found["drift"]["fix"], found["confounding"]["fix"]) == ("Use --correct drift", "Use --covariate age")
    options = ("--correct", "drift", "--max-rsd", 0.3, "--min-blank-ratio", 3)
    assert not {"precision", "blanks"} & set(problems(cli, PLASMA, *options))
    dropped = {row["marker"] for row in cli("qc", PLASMA, *options, "--show", "markers").rows if row["kept"] == "false"}
    assert (len(dropped), {"serotonin", "erucamide"} <= dropped) == (10, True)
    assert cli("qc", PLASMA, "--show", "samples").row(outlier="true")["sample"] == "B2_QC05"


@pytest.mark.parametrize(
    ("column", "cells", "severity", "words"),
    [
        ("plate", "A" * 40 + "B" * 40, "serious", "No plate holds more than one class"),
        ("plate", "A" * 34 + "B" * 40 + "A" * 6, "serious", "85% of control and 15% of case have plate A"),
        ("order", range(80), "serious", "not run in a random order"),
        ("order", [*range(20), *range(60, 80), *range(20, 60)], "serious", "not run in a random order"),
        ("sex", "F" * 32 + "M" * 40 + "F" * 8, "check", "80% of control and 20% of case have sex F"),
        ("age", [*range(30, 70), *range(50, 90)], "check", "69.5 in case and 49.5 in control"),
    ],
)
def test_confounding_is_found(cli, column, cells, severity, words):
    found = problems(cli, write("t.csv", grid(cohort(SIZES), **{column: cells})))["confounding"]
    assert (found["severity"], words in found["message"]) == (severity, True)


def test_a_wild_sample_and_a_wild_cell_are_told_apart(cli):
    data = cohort(SIZES, 30)
    data.values[5] += 3
    data.values[50, 7] *= 1000
    data.values[60, 9] /= 1000
    path = write("t.csv", data)
    first, second = (row["message"] for row in cli("qc", path).rows if row["topic"] == "outliers")
    assert (first, "2 wild cells" in second) == ("Far from the other samples: s005.", True)
    assert np.flatnonzero(np.array(cli("qc", path, "--show", "samples").column("outlier")) == "true").tolist() == [5]
    assert "s005" not in cli("qc", path, "--where", "sample!=s005").out


def test_a_small_class_with_a_strong_disease_is_no_outlier(cli):
    assert set(problems(cli, write("t.csv", cohort({"control": 150, "case": 6}, 20, 10, 8)))) == {"class-size"}


@pytest.mark.parametrize("shape", [(15, 3000), (30, 20), (400, 100)])
def test_limits_are_seldom_passed_by_chance(shape):
    tables = [np.random.default_rng(seed).normal(size=shape) for seed in range(60)]
    assert sum(wild_cells(each).any() or distances(each, len(each)).outlying.any() for each in tables) <= 1


def test_missingness_that_follows_the_class(cli):
    data = cohort(STAGES)
    data.values[data.labels == 1, 6] = np.nan
    assert (
        "m006 is empty in 100% of moderate and 0% of mild" in problems(cli, write("t.csv", data))["missing"]["message"]
    )


def test_replicates_skew_and_drift_without_qcs(cli):
    data = cohort(SIZES, 30)
    path = write("t.csv", grid(data, patient=np.arange(80) // 2))
    assert "from 40 subjects" in problems(cli, path)["replicates"]["message"]
    assert not problems(cli, path, "--subject", "patient")
    assert set(problems(cli, write("t.csv", replace(data, values=np.exp(1.5 * (data.values - 20)))))) == {"skew"}
    study = run()
    said = cli("qc", study.rows(study.patients).write()).out
    assert ("samples differ by batch" in said, "samples follow the run order" in said) == (True, True)


def test_a_run_that_cannot_be_corrected_is_a_finding(cli):
    study = run()
    assert "no QC in batch B" in cli("qc", study.rows(~study.qcs | (study.batches == "A")).write()).out


def test_markers_and_samples_by_their_definitions(cli):
    study = run(drift=0.1)
    study.values[1, 0] = np.nan
    markers, samples = (cli("qc", study.write(), "--show", name) for name in ("markers", "samples"))
    qcs, patients = study.values[study.qcs], study.values[study.patients]
    assert_allclose(markers.numbers("qc_rsd"), qcs.std(axis=0, ddof=1) / qcs.mean(axis=0))
    assert_allclose(markers.numbers("d_ratio"), qcs.std(axis=0, ddof=1) / np.nanstd(patients, axis=0, ddof=1))
    assert_allclose(markers.numbers("missing"), np.isnan(patients).mean(axis=0))
    assert samples.column("type") == ["sample"] * 64 + ["QC"] * 18 + ["blank"] * 2
    assert_allclose(samples.numbers("total")[:64], np.nansum(patients, axis=1))
    logs = np.log(np.where(patients == patients, patients, 1000))
    first = PCA(1).fit_transform(logs / logs.std(axis=0))[:, 0]
    assert abs(np.corrcoef(first, samples.numbers("pc1")[:64])[0, 1]) > 0.99


@pytest.mark.parametrize(("samples", "markers"), [(1, 1), (2, 3), (6, 1), (30, 2)])
def test_tiny_and_dull_tables_get_a_report(cli, samples, markers):
    data = cohort({"all": samples}, markers, 0)
    rows = [[row[0], *row[2:]] for row in grid(data, flat=[1.5] * samples, rare=[2.5, *[""] * (samples - 1)])]
    assert cli("qc", write("t.csv", rows), "-o", "out", "--report").row(topic="class-size")["severity"] == "info"


def test_the_report_and_the_terminal_show_every_fix(cli, monkeypatch):
    cli("qc", PLASMA, "--correct", "drift", "--normalize", "pqn", "-o", "out", "--report")
    drawn = {path.stem for path in Path("out/figures").glob("*.svg")}
    assert drawn == {"pca_class", "pca_batch", "outliers", "drift", "precision"}
    assert "Gaussian process" in Path("out/report.html").read_text()
    monkeypatch.setenv("COLUMNS", "70")
    assert "Use --covariate age" in " ".join(cli("qc", PLASMA, "--format", "table").out.split())


@pytest.mark.filterwarnings("ignore::diagcli.api.DiagWarning")
def test_the_python_api():
    assert api.qc(PLASMA, correct="drift")["markers"]["qc_rsd_corrected"].median() < 0.1


def test_markers_that_are_taken_some_at_a_time_give_the_whole(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(7, 11))
    monkeypatch.setattr("diagcli.analysis.inspection.WORKING_CELLS", 20)
    assert np.array_equal(by_markers(np.subtract, values, values[0]), values - values[0])
    assert by_markers(lambda own: (own > 1).any(axis=0), values).tolist() == (values > 1).any(axis=0).tolist()
