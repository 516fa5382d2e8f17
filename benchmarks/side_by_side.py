"""Each job beside its peer, in the same run: python -m benchmarks.side_by_side [WORD...]

Words choose the jobs whose titles hold them. R's rows need Rscript on PATH with r-proc, r-catools, r-data.table,
r-cluster, r-glmnet, r-pls and r-plsgenomics from conda-forge, and are skipped without.
"""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.qc_tables import drifting_table
from benchmarks.tables import table
from benchmarks.timing import DIAGCLI, heading, measure, row

PEERS = Path(__file__).parent / "peers"
PACKAGES = ("pROC", "caTools", "data.table", "cluster", "glmnet", "pls", "plsgenomics")


def r(script, *arguments):
    return ["Rscript", str(PEERS / f"{script}.R"), *arguments]


def python(script, *arguments):
    return [sys.executable, "-m", f"benchmarks.peers.{script}", *arguments]


def jobs():
    """Title, our arguments, the peer's title and command, and the ratio that we aim for."""
    small, wide, drawn = table(90, 70), table(160, 18_000), table(150, 60)
    yield "`roc-rank`, 90 x 70", ["roc-rank", small], "pROC, DeLong intervals", r("proc", "delong", small), 1.6
    yield "`roc-rank`, 160 x 18,000", ["roc-rank", wide], "pROC with `fread`", r("proc", "delong", wide), 16
    yield (
        "`roc-rank`, 160 x 18,000",
        ["roc-rank", wide],
        "`fread` and `caTools::colAUC`: the AUC alone",
        r("col_auc", wide),
        2,
    )
    yield (
        "`roc-rank --ci bootstrap`, 150 x 60",
        ["roc-rank", drawn, "--ci", "bootstrap"],
        "pROC",
        r("proc", "bootstrap", drawn),
        50,
    )
    many = [table(70, 80, name=f"site{number}") for number in range(400)]
    yield (
        "`roc-rank`, 400 files of 70 x 80",
        ["roc-rank", *many],
        "one R loop over pROC",
        r("proc", "delong", *many),
        20,
    )
    path = table(80, 120)
    yield (
        "`pca-dbm build --permutations 200`, 80 x 120",
        ["pca-dbm", "build", path, "--permutations", "200"],
        "scikit-learn's `permutation_test_score`, all cores",
        python("sklearn_pca", path),
        10,
    )
    both = table(90, 7), table(1500, 7, name="unknown")
    yield (
        "`cluster-dbm classify --method all`, 1,500 unknowns, 90 x 7",
        ["cluster-dbm", "classify", *both, "--method", "all"],
        "R's kmeans, pam, hclust and fanny for each unknown",
        r("cluster", *both),
        8,
    )
    path, guide = table(100, 2500), table(100, 300, name="guide")
    yield (
        "`osc-pls --repeats 1`, 100 x 2,500 with a guide",
        ["osc-pls", path, "--guide", guide, "--repeats", "1"],
        "the same nested procedure on R's pls",
        r("osc_pls", path, guide),
        5,
    )
    path = table(180, 250, 3)
    yield (
        "`vus --ci bootstrap`, 180 x 250",
        ["vus", path, "--ci", "bootstrap"],
        "`scipy.stats.bootstrap` on a sort-based VUS",
        python("scipy_vus", path),
        25,
    )
    path = table(110, 11_000)
    title, ours = "`bga-compare --no-nested`, 110 x 11,000", ["bga-compare", path, "--no-nested"]
    yield title, ours, "ikpls with scikit-learn's PCA and LDA", python("ikpls_bga", path), 8
    yield title, ours, "`plsgenomics::pls.lda.cv`: PLS+DA alone", r("pls_lda", path), 30
    ours = ["simulate", "--study", "--dist", "3", "--angle", "45", "--datasets", "20"]
    yield (
        "`simulate --study`, one cell of 20 data sets",
        ours,
        "ikpls with scikit-learn's PCA and LDA",
        python("ikpls_bga"),
        10,
    )
    path = table(100, 200)
    ours = ["compare", path, "--method", "logistic,best-marker,bga,pls-da,pca-da"]
    yield (
        "`compare` of five methods, 100 x 200",
        ours,
        "nested `GridSearchCV` in scikit-learn, all cores",
        python("sklearn_compare", path),
        10,
    )
    path = table(20_000, 50)
    yield (
        "`compare --method logistic`, 20,000 x 50",
        ["compare", path, "--method", "logistic"],
        "5 x 5 folds of scikit-learn's `LogisticRegressionCV`, all cores",
        python("sklearn_logistic", path),
        2,
    )
    path, peer = table(150, 400), "5 x 5 folds around `cv.glmnet`"
    yield "`panel`, 150 x 400", ["panel", path], peer, r("glmnet", path), 4
    yield "`compare --method blend`, 150 x 400", ["compare", path, "--method", "blend"], peer, r("glmnet", path), 4
    path = drifting_table(360, 3000)
    ours = ["prepare", path, "--correct", "drift"]
    yield "`prepare --correct drift`, 360 x 3,000", ours, "R's `loess` for each marker and batch", r("loess", path), 10


def costs():
    """Title, our arguments, a lesser job's title and arguments, and the most times as long that we aim for."""
    for command, most in (("osc-pls", 30), ("cluster-dbm build", 15)):
        plain = [*command.split(), table(100, 200)]
        title = f"`{command} --permutations 200`, 100 x 200"
        yield title, [*plain, "--permutations", "200"], "no permutations", plain, most
    every = ["compare", table(150, 400)]
    yield "`compare` with its defaults, 150 x 400", every, "`--method logistic`", [*every, "--method", "logistic"], 6


@cache
def has(package):
    check = ["Rscript", "-e", f"library({package})"]
    return bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode


def can_run(command):
    if command[0] != "Rscript":
        return True
    script = Path(command[1]).read_text()
    return all(has(package) for package in PACKAGES if f"library({package})" in script or f"{package}::" in script)


@cache
def seconds(*command):
    """A job that serves two rows runs for the first."""
    return measure(list(command))[0]


def chosen(rows, words):
    return [each for each in rows if all(word in each[0] for word in words)]


def main(words):
    if rows := chosen(jobs(), words):
        heading("Job", "diagcli", "Peer", "Its time", "Ratio", "Goal")
    for title, ours, peer, theirs, goal in rows:
        own = seconds(DIAGCLI, *ours)
        if can_run(theirs):
            other = seconds(*theirs)
            row(title, f"{own:.2f} s", peer, f"{other:.2f} s", f"{other / own:.1f}x", f"{goal}x")
        else:
            row(title, f"{own:.2f} s", peer, "skipped: R or its packages are absent", "", f"{goal}x")
    if rows := chosen(costs(), words):
        heading("Job", "Time", "Beside", "Its time", "Times as long", "Goal: at most")
    for title, ours, lesser, theirs, most in rows:
        own, other = seconds(DIAGCLI, *ours), seconds(DIAGCLI, *theirs)
        row(title, f"{own:.2f} s", lesser, f"{other:.2f} s", f"{own / other:.1f}", str(most))


if __name__ == "__main__":
    main(sys.argv[1:])
