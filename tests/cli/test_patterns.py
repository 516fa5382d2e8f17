"""Windows shells hand `*.csv` over as it was typed."""

from pathlib import Path

import pytest

from diagcli.cli import runner
from tests.helpers import cohort, write


@pytest.fixture(autouse=True)
def windows(cli, monkeypatch):
    monkeypatch.setattr(runner, "SHELL_EXPANDS", False)
    Path("sites [2]").mkdir()
    for seed, path in enumerate(("b.csv", "a.csv", "sites [2]/c.csv")):
        write(path, cohort(seed=seed))


def test_a_pattern_stands_for_its_tables_in_order(cli):
    assert cli("roc-rank", "*.csv", "sites [2]/?.csv").out == cli("roc-rank", "a.csv", "b.csv", "sites [2]/c.csv").out


def test_globs_in_options_stay_as_typed(cli):
    Path("m001").touch()
    assert len(cli("roc-rank", "a*.csv", "--markers", "m00*").rows) == 8


def test_a_pattern_that_matches_nothing_is_a_missing_file(refused):
    assert "*.tsv: No such file" in refused("roc-rank", "*.tsv")


def test_a_command_of_one_table_refuses_several(refused):
    assert "matches a.csv, b.csv" in refused("prepare", "*.csv", status=2)


def test_elsewhere_the_shell_has_had_its_say(refused, monkeypatch):
    monkeypatch.setattr(runner, "SHELL_EXPANDS", True)
    assert "*.csv: No such file" in refused("roc-rank", "*.csv")
