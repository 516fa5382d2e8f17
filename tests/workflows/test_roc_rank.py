import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_curve

from tests.helpers import SAMPLES, cohort, count_pairs, grid, stored, write

ALZHEIMER = ("roc-rank", SAMPLES / "alzheimer_csf_train.csv", "--label", "class", "--markers", "tau,Ab_42,MMP10,Leptin")


def test_ranking_and_pairs_match_proc(cli):
    for found, wanted in (
        (cli(*ALZHEIMER, "--ci", "delong", "--min-specificity", 0.8), stored("roc.csv")),
        (cli(*ALZHEIMER, "--ci", "delong", "--show", "marker_pairs"), stored("roc_pairs.csv")),
    ):
        for name in wanted.dtype.names:
            if name.startswith("marker"):
                assert found.column(name) == wanted[name].tolist()
            else:
                assert_allclose(found.numbers(name), wanted[name], rtol=1e-8, err_msg=name)


def test_bootstrap_agrees_with_scipy(cli):
    data = cohort({"control": 40, "case": 30}, 1, 1, -1)
    row = cli("roc-rank", write("t.csv", data), "--ci", "bootstrap", "--bootstrap", 20000, "--level", 0.9).rows[0]

    def auc(controls, cases, axis):
        return stats.mannwhitneyu(controls, cases, axis=axis).statistic / 1200

    wanted = stats.bootstrap(
        (data.values[:40, 0], data.values[40:, 0]), auc, method="percentile", confidence_level=0.9, rng=0
    )
    assert_allclose([float(row["auc_low"]), float(row["auc_high"])], wanted.confidence_interval, atol=0.005)
    assert row["direction"] == "lower"


def test_curves_match_scikit_learn(cli):
    data = cohort(markers=3, shifted=1, shift=1)
    data.values[:] = data.values.round()
    found = cli("roc-rank", write("t.csv", data), "--top", 1, "--show", "curves")
    false_positive, true_positive, _ = roc_curve(data.labels, data.values[:, 0], drop_intermediate=False)
    assert_allclose(found.numbers("sensitivity"), true_positive[::-1])
    assert_allclose(found.numbers("specificity"), 1 - false_positive[::-1])


def test_odd_markers(cli):
    rows = [["sample", "group", "perfect", "constant", "lonely", "absent", "a_perfect"]]
    rows += [
        [f"s{n}", "case" if n > 3 else "control", n + 0.5, 2.5, n if n < 5 else "", n if n < 4 else "", -n - 0.5]
        for n in range(8)
    ]
    found = cli("roc-rank", write("t.csv", rows))
    assert found.column("marker") == ["a_perfect", "perfect", "constant", "lonely", "absent"]
    assert float(found.row(marker="perfect")["auc_low"]) < 0.7
    assert float(found.row(marker="perfect")["fold_change"]) == 3
    assert [found.row(marker="constant")[name] for name in ("auc", "p", "cutoff")] == ["0.5", "1.0", ""]
    assert [found.row(marker="lonely")[name] for name in ("auc", "auc_low", "n_positive")] == ["1.0", "", "1"]
    assert [found.row(marker="absent")[name] for name in ("auc", "p", "q", "direction")] == [""] * 4


@pytest.mark.parametrize("options", [[], ["--transform", "asinh"]])
def test_limit_words_rank_beyond_every_number(cli, options):
    cells = {"control": ["<LOD", "ND", -1, 5], "case": [-1, 0, 5, ">ULOQ"]}
    rows = [
        ["sample", "group", "m"],
        *([f"{name}{n}", name, cell] for name, own in cells.items() for n, cell in enumerate(own)),
    ]
    assert cli("roc-rank", write("t.csv", rows), *options).numbers("auc") == [
        count_pairs([-9, -9, -1, 5], [-1, 0, 5, 9])
    ]


def test_a_transform_leaves_the_fold_change(cli):
    path = write("t.csv", cohort())
    assert cli("roc-rank", path, "--transform", "log2").column("fold_change") == cli("roc-rank", path).column(
        "fold_change"
    )


def test_a_transformed_cutoff_is_said_to_be(cli):
    assert (
        "cut-offs apply to the values after --transform log2"
        in cli("roc-rank", write("t.csv", cohort()), "--transform", "log2").err
    )


def test_binormal_ranking_and_floors(cli):
    path = write("t.csv", cohort(shift=1))
    assert (np.diff(cli("roc-rank", path, "--auc", "binormal").numbers("auc_binormal")) <= 0).all()
    assert min(cli("roc-rank", path, "--min-sensitivity", 0.9).numbers("sensitivity")) >= 0.9
    assert min(cli("roc-rank", path, "--min-specificity", 0.9).numbers("specificity")) >= 0.9


@pytest.mark.parametrize("ci", ["logit", "bootstrap"])
def test_copies_of_a_subject_add_no_certainty(cli, ci):
    data = cohort(shift=1)
    header, *rows = grid(data, patient=data.samples)
    path = write("t.csv", [header, *([f"{row[0]}-{copy}", *row[1:]] for row in rows for copy in range(3))])
    once, thrice = (
        cli("roc-rank", write("once.csv", data), "--ci", ci),
        cli("roc-rank", path, "--subject", "patient", "--ci", ci),
    )
    assert_allclose(thrice.numbers("se"), once.numbers("se"))
    assert_allclose(thrice.numbers("auc_low"), once.numbers("auc_low"), atol=0.02)
    wanted = stats.mannwhitneyu(data.values[:17], data.values[17:], use_continuity=False, method="asymptotic").pvalue
    assert_allclose(thrice.numbers("p"), wanted[[data.markers.index(marker) for marker in thrice.column("marker")]])


@pytest.mark.parametrize("pairs", [5, 15])
def test_a_paired_p_holds_its_level_and_finds_a_shift_within_subjects(cli, pairs):
    data = cohort({"control": pairs, "case": pairs}, 2000, 0)
    data.values[:] += np.tile(np.random.default_rng(1).normal(0, 2, (pairs, 2000)), (2, 1))
    data.values[pairs:, 0] = data.values[:pairs, 0] + 2
    found = cli("roc-rank", write("t.csv", grid(data, patient=[*range(pairs)] * 2)), "--subject", "patient")
    assert np.mean(np.array(found.numbers("p")) < 0.05) < 0.06
    assert min(found.numbers("p")) > 2 / 2**pairs / 3
    assert float(found.row(marker="m000")["p"]) < (0.01 if pairs > 5 else 0.1)


def test_noise_gets_a_warning(cli):
    assert "no marker has q < 0.05" in cli("roc-rank", write("t.csv", cohort(markers=50, shifted=0))).err
