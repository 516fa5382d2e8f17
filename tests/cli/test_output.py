import json
import os
from pathlib import Path

import pytest

from tests.helpers import cohort, grid, write

BUILD = ("pca-dbm", "build", "t.csv", "--repeats", 1, "-o", "out")


@pytest.fixture(autouse=True)
def table(cli):
    write("t.csv", cohort())


def contents(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_formats_hold_the_same_numbers(cli):
    options = ("pca-dbm", "build", write("t.csv", cohort(shift=9)))
    rows, as_json = cli(*options).rows, json.loads(cli(*options, "--format", "json").out)
    assert (rows[0]["lr_positive"], rows[0]["p_permutation"]) == ("inf", "")
    assert (as_json[0]["lr_positive"], as_json[0]["p_permutation"], as_json[0]["auc_low"]) == (
        "inf",
        None,
        float(rows[0]["auc_low"]),
    )
    assert cli(*options, "--format", "tsv").out == cli(*options).out.replace(",", "\t")
    assert json.loads(cli(*options, "--format", "json", "--show", "settings").out)[-1]["chosen"] is True


def test_a_terminal_gets_what_fits_and_the_answer_in_words(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = grid(cohort(markers=40))
    rows[0][2] = "[/bold]1-stearoyl-2-arachidonoyl\x1b[2J-GPC"
    shown = cli("roc-rank", write("t.csv", rows), "--format", "table").out
    assert max(map(len, shown.splitlines())) <= 80
    assert "[/bold]1-stearoyl-2-arachidonoyl [2J-GPC" in shown
    assert "15 more rows" in shown
    said = " ".join(
        cli("pca-dbm", "build", write("t.csv", cohort(shifted=2, shift=9)), "--format", "table").out.split()
    )
    low = cli("pca-dbm", "build", "t.csv").numbers("sensitivity_low")[0]
    assert f"m000, m001. On samples that it has not seen, it finds 100% ({low:.0%} to 100%) of the case group" in said
    assert "uses 2 of 8 markers" in said


def test_quiet_keeps_only_warnings(cli):
    write("t.csv", grid(cohort(), age=range(30)))
    assert cli("roc-rank", "t.csv").err.startswith(
        "t.csv: 30 samples x 8 markers; group: control 17, case 13; positive: case\n"
    )
    assert cli("roc-rank", "t.csv", "--quiet").err.startswith("warning: left out age")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--show", "setings"], "did you mean settings?"),
        (["--show", "calls"], "needs --test"),
        (["--report"], "give a folder with -o"),
        (["--folds", 1], "give a number from 2 up"),
        (["--folds", 0, "--permutations", 9], "cannot go with --folds 0"),
        (["--clip", "5"], "write it as LO:HI"),
        (["--prevalence", 5], "between 0 and 1"),
        (["--transform", "log"], "--transform"),
        (["--lable", "x"], "--label"),
    ],
)
def test_bad_usage_is_status_2(refused, options, message):
    assert message in refused("pca-dbm", "build", "t.csv", *options, status=2)


def test_debug_shows_the_traceback(cli):
    with pytest.raises(Exception, match="No such file"):
        cli("roc-rank", "absent.csv", "--debug")


def test_a_rerun_gives_the_same_bytes_and_removes_only_its_own_stale_files(cli):
    cli(*BUILD)
    Path("out/notes.txt").write_text("mine")
    first = contents()
    cli(*BUILD, "--test", write("new.csv", cohort(seed=1)), "--compare")
    assert Path("out/calls.csv").exists()
    assert set(json.loads(Path("out/run.json").read_text())["inputs"]) == {"t.csv", "new.csv"}
    cli(*BUILD, "--jobs", 1)
    assert contents() == first


def test_what_diagcli_did_not_write_is_never_replaced(cli, refused):
    Path("out").mkdir()
    Path("out/scores.csv").write_text("mine")
    assert "out/scores.csv: was not written by diagcli" in refused(*BUILD)
    assert contents() == {Path("out/scores.csv"): b"mine"}
    Path("out/scores.csv").unlink()
    cli(*BUILD)
    Path("out/scores.csv").write_text("edited")
    assert "was edited since" in refused(*BUILD)
    cli("roc-rank", "t.csv", "-o", "out")
    assert Path("out/scores.csv").read_text() == "edited"


def test_an_input_is_never_replaced_or_removed(cli, refused):
    cli("prepare", "t.csv", "-o", "out")
    os.link("out/table.csv", "linked.csv")
    assert "is an input" in refused("prepare", "linked.csv", "--transform", "log2", "-o", "out")
    cli("roc-rank", "out/table.csv", "-o", "out")
    assert Path("out/table.csv").exists()


def test_another_commands_results_stay_unless_their_names_are_taken(cli, refused):
    cli(*BUILD)
    before = contents()
    assert "belongs with the model" in refused("evaluate", "out/model.json", "t.csv", "-o", "out")
    cli("predict", "out/model.json", "t.csv", "-o", "out")
    assert {path.name for path, _ in contents().items() ^ before.items()} == {"calls.csv", "shift.csv", "run.json"}
    assert [run["command"] for run in json.loads(Path("out/run.json").read_text())["earlier"]] == ["pca-dbm"]
    cli("osc-pls", "t.csv", "-o", "out")
    assert (Path("out/calls.csv").exists(), Path("out/eigenvalues.csv").exists()) == (True, False)


def test_a_doctored_manifest_cannot_reach_outside_the_folder(cli):
    cli("roc-rank", "t.csv", "-o", "other")
    cli(*BUILD)
    os.symlink("../other", "out/link")
    before, run = contents("other"), json.loads(Path("out/run.json").read_text())
    digest = json.loads(Path("other/run.json").read_text())["outputs"]["ranking.csv"]
    run["outputs"] |= dict.fromkeys(
        ["../other/ranking.csv", str(Path("other/ranking.csv").resolve()), "link/ranking.csv", "", "\0"], digest
    )
    Path("out/run.json").write_text(json.dumps(run | {"folders": ["../other", "link", 7, "."]}))
    cli(*BUILD)
    assert contents("other") == before


def test_bad_input_leaves_no_folder_and_spares_earlier_results(cli, refused):
    write("bad.csv", cohort({"control": 9, "case": 2}))
    refused("pca-dbm", "build", "bad.csv", "-o", "out")
    assert not Path("out").exists()
    cli(*BUILD)
    before = contents()
    refused(*BUILD, "--test", write("new.csv", cohort(markers=1)))
    assert contents() == before
