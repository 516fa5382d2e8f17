import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from tests.helpers import STAGES, cohort, write

HOSTILE = (
    "=1+1",
    "<script>document.title='run'</script>",
    "_hidden",
    r"$\frac{a$",
    "\u8c37\u6c28\u9178\x01",
    "N-(" + "very-long-" * 20 + "amine)",
)
MODEL = {"roc", "scores", "calibration", "decision_curve"}


def hostile(sizes):
    data = cohort(sizes, len(HOSTILE))
    return replace(data, markers=HOSTILE, classes=(*data.classes[:-1], "<b>$x$"))


def page(folder="out"):
    return BeautifulSoup(Path(folder, "report.html").read_text("utf-8"), "html.parser")


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        ("roc-rank two.csv", {"auc", "roc_curves", "values"}),
        ("vus three.csv --top 1", {"vus", "surface_1", "values"}),
        (
            "pca-dbm build two.csv --permutations 9 --repeats 1",
            MODEL | {"permutations", "stability", "pc1_pc2", "loadings", "ladder"},
        ),
        ("pca-dbm build two.csv --folds 0 --markers _hidden", {"scores", "pc1_pc2", "loadings", "ladder"}),
        (
            "cluster-dbm build three.csv --repeats 1 --method fuzzy,pam",
            {"scores", "confusion", "stability", "marker_pairs", "silhouettes", "dendrogram"},
        ),
        ("osc-pls spectrum.csv --guide two.csv --repeats 1 --rule knn", MODEL | {"lv1_lv2", "weights", "press"}),
        (
            "bga-compare two.csv --runs 1 --test new.csv",
            MODEL | {"structure", "components", *(f"{name}_external" for name in MODEL)},
        ),
        ("compare two.csv --repeats 1 --method logistic,bga", MODEL | {"methods", "calibration"}),
        ("simulate --study --datasets 1 --runs 2 --dist 2", {"study"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_report_has_its_figures_and_keeps_names_as_text(cli, words, figures):
    two = hostile({"control": 12, "case": 12})
    write("two.csv", two)
    write("new.csv", replace(two, values=two.values + 0.1))
    write("three.csv", hostile(STAGES))
    write("spectrum.csv", replace(two, markers=tuple(f"1.{n}" for n in range(6))))
    cli(*words.split(), "-o", "out", "--report")
    assert {path.name for path in Path("out/figures").glob("*.??g")} == {
        f"{name}.{kind}" for name in figures for kind in ("svg", "png")
    }
    for path in Path("out/figures").glob("*.svg"):
        assert not [each for each in ElementTree.parse(path).iter() if each.tag.endswith(("script", "}b"))]
    found = page()
    assert not found.select("script, link, td b, p b")
    assert [image["src"][:10] for image in found.select("img")] == ["data:image"] * len(figures)
    assert [section["id"] for section in found.select("section") if section["id"] != "warnings"] == [
        "answer",
        "figures",
        "tables",
        "methods",
    ]
    cited = set(re.findall(r"\[(\w+)\]", found.select_one("#methods p").text))
    assert cited == {str(number + 1) for number in range(len(found.select("#methods li")))} != set()


def test_the_methods_paragraph_says_what_was_done_and_a_rerun_repeats_it(cli):
    data = cohort({"control": 17, "case": 13, "QC": 2}, shift=9)
    data.values[0, :4] = float("nan")
    options = (
        "pca-dbm",
        "build",
        write("t.csv", data),
        "--transform",
        "log2",
        "--folds",
        4,
        "--seed",
        7,
        "--report",
        "-o",
    )
    cli(*options, "out")
    said = page().select_one("#methods p").text
    wanted = (
        "30 samples (17 control, 13 case)",
        "left out 2 samples marked QC",
        "4 values (1.7%) were missing",
        "log2",
        "4-fold",
        "numbered 1 (cross-validated)",
        "with seed 7",
    )
    assert [words for words in wanted if words not in said] == []
    cli(*options, "again")
    assert all(path.read_bytes() == Path("again", *path.parts[1:]).read_bytes() for path in Path("out").rglob("*.*"))
    cli("evaluate", "out/model.json", write("new.csv", cohort(seed=1)), "--report", "-o", "external")
    assert "applied unchanged" in page("external").text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_shows_and_prints_in_chromium(cli):
    cli("roc-rank", write("t.csv", hostile({"control": 12, "case": 12})), "-o", "out", "--report")
    # The page forbids scripts, so a second one looks at it from outside.
    Path("probe.html").write_text(
        "<iframe src='out/report.html' width=680 onload=\"const page = this.contentDocument; document.title = "
        "JSON.stringify(["
        'page.title, [...page.images].map(image => image.naturalWidth > 0), page.body.scrollWidth <= 680])"></iframe>'
    )
    browser = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    browser += [f"--user-data-dir={Path('profile').resolve()}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]

    def chromium(*options):
        return subprocess.run([*browser, *options], capture_output=True, text=True, check=True, timeout=120).stdout

    seen = chromium("--allow-file-access-from-files", "--dump-dom", Path("probe.html").resolve().as_uri())
    assert '<title>["roc-rank: t.csv",[true,true,true],true]</title>' in seen
    chromium("--print-to-pdf=report.pdf", Path("out/report.html").resolve().as_uri())
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", Path("report.pdf").read_bytes())) <= 8
