"""Which column is what, and which samples count."""

import pytest

from tests.helpers import cohort, grid, write

DATA = cohort({"control": 6, "case": 6}, 3)


def markers(found):
    return list(found.rows[0])[2:]


@pytest.mark.parametrize(
    ("control", "case"),
    [
        ("WT", "R6/2"),
        ("Healthy Control", "Cancer"),
        ("0", "1"),
        ("no", "yes"),
        ("NEG", "POS"),
        ("benign", "ADC"),
        ("Normal", "Abnormal"),
        ("healthy", "not healthy"),
        ("Age-matched controls", "Tumour"),
        ("HIV negative", "HIV positive"),
        ("non-cancer", "Cancer"),
    ],
)
def test_the_class_without_a_control_word_is_positive(cli, control, case):
    found = cli("roc-rank", write("t.csv", cohort({case: 5, control: 7})))
    assert f"positive: {case}" in found.err
    assert found.rows[0]["n_positive"] == "5"


@pytest.mark.parametrize(
    "classes",
    [
        ("HC", "CRC"),
        ("1", "2"),
        ("normal", "benign"),
        ("0.5", "1"),
        ("non-cancer", "triple negative"),
        ("HC", "normal tension glaucoma"),
        ("triple-negative", "luminal"),
        ("culture-negative sepsis", "SIRS"),
        ("Poor control", "Remission"),
        ("No response", "Response"),
    ],
)
def test_the_positive_class_is_never_guessed(cli, refused, classes):
    path = write("t.csv", cohort(dict.fromkeys(classes, 6)))
    assert "name it with --positive" in refused("roc-rank", path, "--label", "group")
    for options in (("--positive", classes[0].lower()), ("--classes", ",".join(classes[::-1]))):
        assert f"positive: {classes[0]}" in cli("roc-rank", path, "--label", "group", *options).err


def test_several_possible_labels_are_listed(cli, refused):
    rows = grid(DATA, diet=["fat", "lean"] * 6, status=[0, 0, 1] * 4, sepsis=[0, 1, 1] * 4)
    assert "group: control 6, case 6" in cli("roc-rank", write("t.csv", rows)).err
    rows[0][1] = "arm"
    assert "any of arm, diet, status, sepsis" in refused("roc-rank", write("t.csv", rows))
    assert "arm: control 6, case 6" in cli("roc-rank", "t.csv", "--positive", "case").err


def test_covariates_and_indices_are_left_out_unless_named(cli):
    path = write(
        "t.csv",
        grid(DATA, Idx=range(12), **{"Age (years)": range(30, 42), "run_order": range(12), "note": "abcdefghijkl"}),
    )
    found = cli("prepare", path, "--markers", "*")
    assert markers(found) == ["m000", "m001", "m002"]
    assert "left out Idx, Age (years):" in found.err
    assert "1 text column (note)" in found.err
    assert markers(cli("prepare", path, "--markers", "age (years),m00[01]", "--ignore", "m001")) == [
        "Age (years)",
        "m000",
    ]


def test_a_name_with_commas_or_brackets_is_neither_split_nor_globbed(cli, refused):
    path = write("t.csv", grid(DATA, **{"1,6-anhydro[D]": [0.5] * 12}))
    assert markers(cli("prepare", path, "--markers", "1,6-anhydro[D]", "--markers", "m002")) == [
        "1,6-anhydro[D]",
        "m002",
    ]
    assert "no column m01 for --ignore" in refused("prepare", path, "--ignore", "m01")


def test_a_code_that_determines_the_label_is_an_error_until_named(cli, refused):
    path = write("t.csv", grid(DATA, grade=[1, 2] * 3 + [4, 5] * 3, score=[1, 2] * 6))
    assert "grade is a code that determines the label" in refused("roc-rank", path)
    assert "score" in cli("roc-rank", path, "--ignore", "grade").column("marker")
    assert cli("roc-rank", path, "--markers", "grade").numbers("auc") == [1]


def test_quality_controls_and_unlabelled_rows_are_left_out(cli):
    path = write("t.csv", cohort({"control": 6, "case": 5, "QC": 2, "Pooled QC 2": 1, "blank": 1, "NA": 2}))
    found = cli("roc-rank", path)
    assert (found.rows[0]["n_negative"], found.rows[0]["n_positive"]) == ("6", "5")
    assert "left out: 4 samples marked" in found.err
    assert "2 samples with no label" in found.err
    assert cli("prepare", path).column("label")[-2:] == ["", ""]
    assert cli("roc-rank", path, "--classes", "NA,qc").rows[0]["n_positive"] == "2"


def test_where_and_samples_choose_rows(cli, refused):
    path = write("t.csv", grid(DATA, site=["A", "B", "C"] * 4, weeks=[8.0, 12.0] * 6))
    chosen = cli("prepare", path, "--label", "group", "--where", "site=a", "--where", "site=B", "--where", "weeks=8")
    assert chosen.column("sample") == ["s000", "s004", "s006", "s010"]
    assert cli("prepare", path, "--label", "group", "--samples", "s01*").column("sample") == ["s010", "s011"]
    assert "no sample has site=D" in refused("prepare", path, "--where", "site=D")


def test_names_come_from_a_column_of_samples_wherever_it_is(cli):
    last = [[*row[1:], row[0]] for row in grid(DATA)]
    wanted = cli("prepare", write("t.csv", DATA)).out
    for rows in (last, [[number or "", *row] for number, row in enumerate(last)]):
        assert cli("prepare", write("t.csv", rows)).out == cli("prepare", "t.csv", "--id", "sample").out == wanted
    assert cli("prepare", write("t.csv", [row[:-1] for row in last])).column("sample")[:2] == ["1", "2"]


def test_a_numeric_first_column_is_names_or_a_marker(cli):
    def first(name, values):
        return cli(
            "prepare", write("t.csv", [[cell, *row[1:]] for cell, row in zip([name, *values], grid(DATA), strict=True)])
        )

    assert first("MRN", range(700, 712)).column("sample")[0] == "700"
    assert markers(first("NO", [n + 0.5 for n in range(12)]))[0] == "NO"
    assert "K rises row by row" in first("K", range(700, 712)).err


def test_signs_are_classes_and_a_covariate_is_not_taken_for_the_label(cli, refused):
    assert "positive: +" in cli("roc-rank", write("t.csv", cohort({"-": 6, "+": 6}))).err
    rows = grid(cohort({"0": 6, "1": 6}), smoker=["yes", "no"] * 6)
    rows[0][1] = "cancer"
    assert "any of smoker, cancer" in refused("roc-rank", write("t.csv", rows))


def test_summary_rows_are_left_out_and_patients_are_not(cli, refused):
    cli("pca-dbm", "build", write("t.csv", DATA), "--unsupervised", "-o", "out")
    header, first = grid(DATA)[:2]
    assert len(cli("prepare", write("t.csv", [*grid(DATA), ["Mean", *first[1:]], ["SD", *first[1:]]])).rows) == 12
    assert cli("predict", "out/model.json", write("new.csv", [header, ["Max", *first[1:]]])).column("sample") == ["Max"]
    assert "'pending'" in refused(
        "predict", "out/model.json", write("new.csv", [header, ["P1", "", *["pending"] * 3], first])
    )


@pytest.mark.parametrize(("counter", "names"), [("", "abcd"), ("No", "1234"), ("run_order", "1234")])
def test_row_numbers_never_join_a_sheet(cli, refused, counter, names):
    table = [["sample", "m"], *([name, 1.5 + row] for row, name in enumerate(names))]
    sheet = [["sample", "group"], *zip(names[::-1], ["case", "case", "control", "control"], strict=True)]
    numbered = [[[number or counter, *row] for number, row in enumerate(rows)] for rows in (table, sheet)]
    write("sheet.csv", numbered[1])
    for rows in (table, numbered[0]):
        assert cli("prepare", write("t.csv", rows), "--metadata", "sheet.csv").column("label") == [
            "control",
            "control",
            "case",
            "case",
        ]


def test_a_doubtful_join_is_refused(refused):
    path = write("t.csv", [["sample", "m"], ["a", 1.5], ["b", 2.5]])
    assert "in several ways (by left, right)" in refused(
        "prepare", path, "--metadata", write("s.csv", [["left", "right"], "ab", "ba"])
    )
    flipped = [["sample", "group"], *([row[0], "case"] for row in grid(DATA)[1:])]
    assert "s000 is control here and case in the --metadata sheet" in refused(
        "roc-rank", write("t.csv", DATA), "--label", "group", "--metadata", write("s.csv", flipped)
    )
    counted = write("t.csv", [[number or "", *row[1:]] for number, row in enumerate(grid(DATA))])
    assert "no sample names to join" in refused("osc-pls", counted, "--guide", counted)


@pytest.mark.parametrize("turned", [False, True])
def test_a_sample_sheet_is_joined_by_name(cli, refused, turned):
    wanted = cli("prepare", write("whole.csv", DATA.rows(range(1, 12)))).out
    bare = [[row[0], *row[2:]] for row in grid(DATA)]
    path = write("t.csv", list(zip(*bare, strict=True)) if turned else bare)
    sheet = [
        ["", "dose", "File", "group"],
        *([number, number / 2, *row[:2]] for number, row in enumerate(grid(DATA)[:1:-1], start=1)),
    ]
    found = cli("prepare", path, "--metadata", write("sheet.csv", sheet))
    assert found.out == wanted
    assert "s000" in found.err
    assert "is in the --metadata sheet twice" in refused(
        "prepare", path, "--metadata", write("sheet.csv", [*sheet, sheet[1]])
    )
    assert "shares no sample name" in refused(
        "prepare", path, "--metadata", write("sheet.csv", [["id", "group"], ["x", "a"], ["y", "a"]])
    )


def test_new_samples_are_matched_by_marker_name(cli, refused):
    cli("pca-dbm", "build", write("t.csv", DATA), "--unsupervised", "-o", "out")
    wanted, rows = cli("predict", "out/model.json", "t.csv").out, grid(DATA)
    for other in (
        [[row[0], "x", *row[:1:-1]] for row in rows],
        list(zip(*rows, strict=True)),
        [[cell.upper() for cell in rows[0]], *rows[1:]],
    ):
        assert cli("predict", "out/model.json", write("new.csv", other)).out == wanted
    assert cli("predict", "out/model.json", write("new.csv", rows[:2])).column("sample") == ["s000"]
    assert cli("predict", "out/model.json", write("new.csv", [row[2:] for row in rows[:2]])).column("sample") == ["1"]
    assert cli("predict", "out/model.json", write("new.csv", [rows[0], ["empty", "", "", "", ""]])).column("flag") == [
        "too many missing markers"
    ]
    assert "lacks 1 marker that the model needs: m002" in refused(
        "predict", "out/model.json", write("new.csv", [row[:4] for row in rows])
    )
