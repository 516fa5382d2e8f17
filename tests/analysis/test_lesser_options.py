"""Options and columns that no larger test meets."""

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

from tests.helpers import STAGES, cohort, grid, write


def test_a_code_above_the_limit_ranks_highest(cli):
    rows = grid(cohort({"control": 10, "case": 10}, 1, 0))
    for row in rows[11:]:
        row[-1] = -5
    path = write("t.csv", rows)
    assert cli("roc-rank", path).rows[0]["direction"] == "lower"
    row = cli("roc-rank", path, "--above-limit=-5").rows[0]
    assert (row["direction"], row["auc"]) == ("higher", "1.0")


def test_names_come_from_the_annotation_sheet_that_is_asked_for(cli):
    book = openpyxl.Workbook()
    for title in ("old", "new"):
        sheet = book.create_sheet(title)
        for row in (["id", "name"], ["m000", f"{title} zero"], ["m001", f"{title} one"]):
            sheet.append(row)
    book.save("names.xlsx")
    found = cli(
        "roc-rank", write("t.csv", cohort(markers=2)), "--annotations", "names.xlsx", "--annotation-sheet", "new"
    )
    assert found.row(marker="m001")["name"] == "new one"


def test_medians_and_adjusted_q_values(cli):
    data = cohort(shift=1)
    found = cli("roc-rank", write("t.csv", grid(data, age=np.arange(30) * 7 % 30)), "--covariate", "age")
    row = found.row(marker="m000")
    wanted = [np.median(data.values[data.labels == label, 0]) for label in (0, 1)]
    assert [float(row["median_negative"]), float(row["median_positive"])] == pytest.approx(wanted)
    assert_allclose(found.numbers("q_adjusted"), false_discovery_control(found.numbers("p_adjusted")))


def test_each_of_three_classes_has_a_probability(cli):
    cli("compare", write("t.csv", cohort(STAGES)), "--method", "blend", "--repeats", 1, "-o", "out")
    for row in cli("predict", "out/model.json", write("new.csv", cohort(STAGES, seed=1))).rows:
        assert sum(float(row[f"probability_{name}"]) for name in STAGES) == pytest.approx(1)
        assert row["probability"] == row[f"probability_{row['prediction']}"]
