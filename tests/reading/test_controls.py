"""Which rows are QCs and blanks."""

import pytest

from tests.helpers import cohort, grid, write
from tests.runs import run

PATIENTS = grid(cohort({"control": 8, "case": 8}))


def with_rows(*rows, types=False):
    """Each further row is a name, a label and a type."""
    header, *body = ([*row[:2], "Sample type" if row is PATIENTS[0] else "Sample", *row[2:]] for row in PATIENTS)
    body += [[*row, *(str(20 + number / 7 + column) for column in range(8))] for number, row in enumerate(rows)]
    return write("t.csv", [row if types else row[:2] + row[3:] for row in (header, *body)])


def kinds(cli, path):
    done = cli("qc", path, "--show", "samples")
    return {row["sample"]: row["type"] for row in done.rows if not row["sample"].startswith("s0")}


@pytest.mark.parametrize("mark", ["QC", "PBQC", "SQC", "LTR", "pool", "NIST", "Pooled QC", "NIST SRM 1950"])
def test_a_qc_is_known_by_its_label_its_type_or_its_name(cli, mark):
    assert kinds(cli, with_rows(("a", mark, ""), ("b", mark, ""))) == {"a": "QC", "b": "QC"}
    assert kinds(cli, with_rows(("a", "", mark), ("b", "", mark), types=True)) == {"a": "QC", "b": "QC"}
    names = (f"{mark}1", f"20240105_{mark}_02.mzML")
    assert kinds(cli, with_rows(*((name, "", "") for name in names))) == dict.fromkeys(names, "QC")


def test_a_patient_stays_one_whatever_the_name(cli):
    found = kinds(cli, with_rows(("QC12", "case", ""), ("Liverpool3", "", ""), ("QC_blank1", "", "")))
    assert found == {"QC12": "sample", "Liverpool3": "sample", "QC_blank1": "blank"}
    typed = with_rows(("pool7", "", "Sample"), ("a", "", "QC"), types=True)
    assert kinds(cli, typed) == {"pool7": "sample", "a": "QC"}


def test_materials_are_not_mixed(cli):
    names = ["LTR_1", "LTR_2", "LTR_3", "PBQC_1", "PBQC_2", "PBQC_cond_1"]
    for label in ("", "QC"):
        path = with_rows(*((name, label, "") for name in names))
        assert kinds(cli, path) == {"PBQC_1": "QC", "PBQC_2": "QC"}
        assert "the QCs are those marked PBQC, not LTR" in cli("qc", path).err
    levels = with_rows(*((name, f"QC Level {level}", "") for name, level in zip("abcde", "11222", strict=True)))
    assert list(kinds(cli, levels)) == ["c", "d", "e"]
    assert list(kinds(cli, with_rows(*((name, f"QC{number}", "") for number, name in enumerate("abc"))))) == list("abc")


def test_predict_finds_qcs_under_a_label_of_any_name(cli, tmp_path):
    cli("panel", run().write(), "--correct", "drift", "--repeats", 1, "-o", "out")
    later = run(1, ["Z"])
    later.write("new.csv")
    (tmp_path / "new.csv").write_text((tmp_path / "new.csv").read_text().replace("group", "histology"))
    assert cli("predict", "out/model.json", "new.csv").column("sample") == later.names[later.patients].tolist()
