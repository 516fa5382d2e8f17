"""The methods paragraph says what was done."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from diagcli.output import page
from tests.helpers import STAGES, cohort, grid, write


@pytest.fixture
def said(cli, monkeypatch):
    monkeypatch.setattr(page, "draw", lambda report: [])

    def paragraph(*words):
        cli(*words, "-o", "out", "--report")
        return BeautifulSoup(Path("out/report.html").read_text("utf-8"), "html.parser").select_one("#methods p").text

    return paragraph


def test_settings_are_not_rounded_and_zeros_are_owned_up_to(said):
    data = cohort()
    data.values[:2, 0] = 0
    text = said("roc-rank", write("t.csv", data), "--level", 0.999, "--min-specificity", 0.995, "--transform", "log2")
    assert all(part in text for part in ("99.9% confidence", "at least 99.5%", "2 zeros being replaced"))


def test_it_tells_samples_from_subjects_and_one_kind_of_auc_from_another(said):
    text = said("pca-dbm", "build", write("t.csv", cohort()), "--folds", "loo")
    assert ("pooled held-out scores" in text, "subject" in text) == (True, False)
    assert "Cross-validated figures have none" in text
    text = said(
        "bga-compare",
        write("t.csv", grid(cohort(STAGES), patient=[row // 3 for row in range(45)])),
        "--runs",
        2,
        "--rule",
        "lda",
    )
    assert all(
        part in text
        for part in ("45 samples", "from 15 subjects", "each pair of classes", "training proportions as priors")
    )
    assert "weighted by their SDs" not in text


def test_markers_that_the_user_picked_are_not_said_to_be_selected_in_the_folds(cli, said):
    options = ("pca-dbm", "build", write("t.csv", cohort()), "--markers", "m000,m001")
    text = said(*options)
    assert ("only if they were chosen without these data" in text, "selection and tuning repeated" in text) == (
        True,
        False,
    )
    assert "chosen without this table" in " ".join(cli(*options, "--format", "table").out.split())
    assert "selection and tuning repeated" in said("pca-dbm", "build", "t.csv", "--markers", "m*")


def test_the_page_shows_no_folder_of_the_user(said, tmp_path):
    training, new = (write(tmp_path / f"{seed}.csv", grid(cohort(seed=seed), age=range(30))) for seed in (0, 1))
    said("pca-dbm", "build", training, "--test", new)
    assert str(tmp_path) not in Path("out/report.html").read_text("utf-8")
