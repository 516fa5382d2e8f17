"""`--correct` and the QC filters, through the commands."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.helpers import SAMPLES
from tests.runs import run, values_of

BUILD = ("compare", "--method", "logistic", "--repeats", 1, "-o", "out")


def corrected(cli, study, *options, kind="drift"):
    done = cli("prepare", study.write(), "--correct", kind, *options)
    return values_of(done, study.markers), done.err


def error(values, study):
    """The SD of the logs about the truth, up to a factor for each marker."""
    return np.log(values / study.truth[study.patients]).std(axis=0)


def test_drift_goes_and_the_disease_stays(cli):
    study = run()
    values, said = corrected(cli, study)
    assert error(study.values[study.patients], study).mean() > 0.25
    assert (error(values, study).max() < 0.04, "warning" in said) == (True, False)
    case, truth = study.groups[study.patients] == "case", np.log(study.truth[study.patients])
    gap, true_gap = (each[case].mean(axis=0) - each[~case].mean(axis=0) for each in (np.log(values), truth))
    assert_allclose(gap, true_gap, atol=0.015)


def test_a_disease_that_follows_the_run_order_is_not_taken_for_drift(cli):
    study = run(effect=0)
    late = study.patients & (study.order > 20)
    study.values[late, 0] *= 2
    logs = np.log2(corrected(cli, study)[0][:, 0] / study.truth[study.patients, 0])
    assert logs[late[study.patients]].mean() - logs[~late[study.patients]].mean() == pytest.approx(1, abs=0.06)


def test_batch_brings_the_qcs_geometric_means_to_their_median(cli):
    study = run(drift=0.1)
    expected = study.values.copy()
    for batch in "AB":
        own = study.batches == batch
        expected[own] *= np.exp(np.median(np.log(study.values[study.qcs]), axis=0)) / np.exp(
            np.log(study.values[own & study.qcs]).mean(0)
        )
    assert_allclose(corrected(cli, study, kind="batch")[0], expected[study.patients], rtol=1e-6)


def test_labels_other_patients_and_the_order_of_rows_change_nothing(cli):
    study = run()
    values = corrected(cli, study)[0]
    other = study.rows(np.arange(len(study.names))[::-1])
    other.groups[other.patients] = np.roll(other.groups[other.patients], 1)
    other.values[np.flatnonzero(other.patients)[1:]] *= 7
    assert_allclose(corrected(cli, other)[0][0], values[-1], rtol=1e-9)


@pytest.mark.parametrize("failed", [[0], [20], [15, 20], [40]])
def test_failed_qcs_do_not_bend_the_curve(cli, failed):
    study = run(drift=0.2)
    study.values[failed] *= 0.3
    values, said = corrected(cli, study)
    assert error(values, study).max() < 0.07  # a curve through them would be out by 0.3 and more
    assert f"failed QC injection{'s' * (len(failed) > 1)}: A{failed[0]:03d}" in said


def test_a_batch_with_few_qcs_falls_back_to_its_level_and_every_command_says_so(cli):
    study = run()
    study = study.rows(~np.isin(study.names, [f"B{place:03d}" for place in (5, 10, 15, 25, 30, 35)]))
    values, said = corrected(cli, study)
    factors = (values / study.values[study.patients])[study.batches[study.patients] == "B"]
    assert_allclose(factors, factors[[0] * len(factors)])
    others = (cli(*words, "t.csv", "--correct", "drift") for words in (["roc-rank"], ["qc"], BUILD))
    for text in (said, *(done.err + done.out for done in others)):
        assert "only the level was corrected in batch B (3)" in text


def test_samples_far_beyond_the_qcs_are_named_and_not_extrapolated(cli):
    study = run()
    study = study.rows(~np.isin(study.names, ["B025", "B030", "B035", "B040"]))
    values, said = corrected(cli, study)
    assert "the drift is unknown for 8 samples" in said
    factors = (values / study.values[study.patients])[-8:]
    assert_allclose(factors, factors[[0] * 8])


def test_a_run_that_cannot_be_corrected_is_refused(refused):
    def message(study, **options):
        return refused("prepare", study.write(**options), "--correct", "drift")

    study = run()
    assert "no QC rows" in message(study.rows(~study.qcs))
    assert "no QC in batch B" in message(study.rows(~study.qcs | (study.batches == "A")))
    assert "--order-column" in message(study, without=["order"])
    assert "--batch-column" in message(study, without=["batch"])
    study.order[3] = study.order[2]
    assert "A002 and A003 both have order 3 in batch A" in message(study)
    study.order[3] = ""
    assert "order has no number for A003" in message(study)
    study.batches[5] = ""
    assert "batch is empty for A005" in message(study)
    study = run()
    study.values[study.qcs & (study.batches == "B")] = np.nan
    assert "the QCs of batch B are empty" in message(study)
    study.values -= 1000
    assert "negative" in message(study)


def test_markers_that_the_qcs_lack_are_named(cli):
    study = run()
    study.values[study.qcs, 0] = np.nan
    study.values[study.qcs & (study.batches == "B"), 1] = 0
    values, said = corrected(cli, study)
    assert_allclose(values[:, 0], study.values[study.patients, 0])
    assert (np.isnan(values[:, 1]) == (study.batches[study.patients] == "B")).all()
    assert "left 1 marker unchanged" in said
    assert "32 cells of m01 for missing" in said


def test_logs_get_the_same_correction_and_the_same_rsd(cli):
    study, found = run(), []
    for options in ((), ("--logged", 2)):
        study.values = np.log2(study.values / 1000) if options else study.values
        markers = cli("qc", study.write(), "--correct", "drift", "--show", "markers", *options)
        found.append(
            (corrected(cli, study, *options)[0], values_of(markers, ["qc_rsd_corrected", "d_ratio", "blank_ratio"]))
        )
    assert_allclose(1000 * 2 ** found[1][0], found[0][0], rtol=1e-6)
    assert_allclose(found[1][1], found[0][1], rtol=1e-6)


def test_a_stated_limit_is_corrected_with_its_marker(cli):
    study = run()
    factor = corrected(cli, study)[0][0, 0] / study.values[1, 0]
    path = Path("t.csv")
    path.write_text(path.read_text().replace(repr(float(study.values[1, 0])), "<10"))
    cell = cli("prepare", path, "--correct", "drift").column("m00")[0]
    assert float(cell) == pytest.approx(10 * factor)


def test_the_stated_rsd_is_no_better_than_unseen_qcs_get(cli):
    """Leaving one out doubles a gap, so with sparse QCs it is somewhat worse."""
    study = run(markers=60, noise=0.1, size=61, every=10)
    stated = cli("qc", study.write(), "--correct", "drift", "--show", "markers").numbers("qc_rsd_corrected")
    unseen = np.log(corrected(cli, study)[0] / study.truth[study.patients]).std(axis=0)
    assert 0.95 < np.median(stated) / np.hypot(np.median(unseen), 0.1) < 1.3


def test_each_filter_keeps_what_its_definition_says(cli):
    study = run(drift=0, markers=30, noise=np.linspace(0.02, 0.2, 30))
    study.values[study.groups == "blank"] *= np.random.default_rng(0).uniform(1, 30, 30)
    qcs, patients, blanks = (study.values[rows] for rows in (study.qcs, study.patients, study.groups == "blank"))
    passes = {
        ("--max-rsd", 0.1): qcs.std(axis=0, ddof=1) / qcs.mean(axis=0) <= 0.1,
        ("--max-d-ratio", 0.4): qcs.std(axis=0, ddof=1) / patients.std(axis=0, ddof=1) <= 0.4,
        ("--min-blank-ratio", 3): patients.mean(axis=0) / blanks.mean(axis=0) >= 3,
    }
    for option, kept in passes.items():
        assert 5 < kept.sum() < 25
        assert (
            sorted(cli("roc-rank", study.write(), *option).column("marker")) == np.array(study.markers)[kept].tolist()
        )
        assert cli("qc", "t.csv", *option, "--show", "markers").column("kept") == [str(each).lower() for each in kept]


def test_a_ratio_is_judged_by_its_own_precision(cli):
    study = run(drift=0)
    study.values[:, :2] *= np.exp(np.random.default_rng(0).normal(0, 0.5, (len(study.names), 1)))
    kept = cli("roc-rank", study.write(), "--derive", "r=m00/m01", "--max-rsd", 0.1).column("marker")
    assert ("r" in kept, "m00" in kept) == (True, False)


def test_filters_need_what_they_read(refused):
    study = run()
    assert "no QC rows" in refused("roc-rank", study.rows(~study.qcs).write(), "--max-rsd", 0.3)
    assert "no blanks" in refused("roc-rank", study.rows(study.groups != "blank").write(), "--min-blank-ratio", 3)
    assert "every marker has a QC RSD over 0.1%" in refused("roc-rank", study.write(), "--max-rsd", 0.001)
    assert "30% as 0.3" in refused("roc-rank", "t.csv", "--max-rsd", 30, status=2)


@pytest.mark.parametrize("normalize", ["none", "pqn", "sum"])
def test_a_later_batch_is_corrected_by_its_own_qcs_and_needs_no_dropped_marker(cli, refused, normalize):
    noise = np.r_[np.full(11, 0.03), 0.6]
    options = ("--correct", "drift", "--max-rsd", 0.2, "--normalize", normalize)
    said = cli(*BUILD, run(noise=noise, effect=0.6).write(), *options).err
    assert ("dropped 1 marker for a QC RSD over 20%: m11" in said, "too sparse" in said) == (True, False)
    assert "m11" not in json.loads(Path("out/model.json").read_text())["inputs"]
    later = run(1, ["Z"], effect=0.6)
    calls = cli("predict", "out/model.json", later.write("new.csv", without=["m11"]))
    assert np.mean(calls.column("prediction") == later.groups[later.patients]) > 0.9
    assert not any("m11" in flag for flag in calls.column("flag"))
    alone = cli("predict", "out/model.json", later.rows(later.qcs | (later.names == "Z002")).write("one.csv"))
    assert alone.numbers("score") == pytest.approx(calls.numbers("score")[1:2])
    assert float(cli("evaluate", "out/model.json", "new.csv").rows[0]["auc"]) > 0.95
    assert "no QC rows" in refused("predict", "out/model.json", later.rows(later.patients).write("bare.csv"))


def test_a_models_words_name_its_imprecise_markers(cli):
    path = run(drift=0, noise=np.r_[np.full(11, 0.03), 0.6]).write()
    assert "over 30% in 1 of its markers: m11" in " ".join(cli(*BUILD, path, "--format", "table").out.split())
    assert "QCs vary" not in cli(*BUILD, path, "--max-rsd", 0.9, "--format", "table").out


def test_a_later_batch_with_few_qcs_says_so(cli):
    later = run(1, ["Z"], every=20).write("new.csv")
    built = cli(*BUILD, run().write(), "--correct", "drift", "--test", later)
    for done in (built, cli("predict", "out/model.json", later), cli("evaluate", "out/model.json", later)):
        assert "only the level was corrected in batch Z (3)" in done.err


def test_samples_leaves_the_qcs_in(cli):
    cli("panel", SAMPLES / "plasma_simulated_study.csv", "--correct", "drift", "--repeats", 1, "-o", "out")
    later = ("predict", "out/model.json", SAMPLES / "plasma_simulated_later.csv")
    (alone,), among_all = cli(*later, "--samples", "P183").rows, cli(*later).row(sample="P183")
    for column in ("score", "probability"):  # a matrix product rounds one row otherwise than many
        assert float(alone.pop(column)) == pytest.approx(float(among_all.pop(column)), rel=1e-9)
    assert alone == among_all


def test_the_equation_on_the_printed_values_gives_the_probability(cli):
    options = ("--correct", "drift", "--max-rsd", 0.3, "--normalize", "pqn", "--repeats", 1, "--show", "coefficients")
    intercept, *terms = cli("panel", SAMPLES / "plasma_simulated_study.csv", *options, "-o", "out").rows
    later = ("predict", "out/model.json", SAMPLES / "plasma_simulated_later.csv", "--samples", "P182")
    values, odds = cli(*later, "--show", "values"), float(intercept["coefficient"])
    for term in terms:
        value = np.clip(float(values.row(marker=term["term"])["value"]), float(term["floor"]), float(term["ceiling"]))
        odds += float(term["coefficient"]) * (np.log2(value) if term["transform"] == "log2" else value)
    assert cli(*later).numbers("probability") == pytest.approx([1 / (1 + np.exp(-odds))])
