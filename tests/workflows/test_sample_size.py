import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import STAGES, cohort, write


def test_a_rate_gets_the_fewest_subjects_that_give_the_width(cli):
    found = cli("sample-size", "--sensitivity", 0.9, "--specificity", 0.7, "--prevalence", 0.1, "--width", 0.08)
    for row, column, share in zip(found.rows, ("cases", "controls"), (0.1, 0.9), strict=True):
        rate, needed = float(row["value"]), int(row[column])
        enough, short = (np.ptp(proportion_confint(rate * n, n, method="wilson")) for n in (needed, needed - 1))
        assert enough <= 0.08 < short
        assert int(row["total"]) == np.ceil(needed / share - 1e-9) == int(row["cases"]) + int(row["controls"])


def test_a_study_of_that_size_gets_that_interval_for_its_auc(cli):
    row = cli("sample-size", "--auc", 0.85, "--prevalence", 0.2).rows[0]
    found = cli(
        "roc-rank",
        write("t.csv", cohort({"control": int(row["controls"]), "case": int(row["cases"])}, 200, 200, 1.466)),
    )
    assert np.mean(np.subtract(found.numbers("auc_high"), found.numbers("auc_low"))) == pytest.approx(0.1, abs=0.003)


def test_a_model_supplies_its_validated_figures(cli, refused):
    built = cli("panel", write("t.csv", cohort(shift=1)), "-o", "out").rows[0]
    found = cli("sample-size", "out/model.json", "--auc", 0.7)
    assert found.column("value") == [built["sensitivity"], built["specificity"], "0.7"]
    assert "give --prevalence" in refused("sample-size", "--auc", 0.8, status=2)
    assert "give a model" in refused("sample-size", status=2)
    cli("panel", "t.csv", "--folds", 0, "-o", "out")
    assert "not validated" in refused("sample-size", "out/model.json")
    cli("compare", write("t.csv", cohort(STAGES)), "--method", "blend", "-o", "out")
    assert "more than two classes" in refused("sample-size", "out/model.json")
