import csv
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, ROOT, cohort, write

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def make(*arguments, status=0):
    """The commands of diagcli that it ran."""
    words = ["make", "-f", ROOT / "examples" / "Makefile", f"DIAGCLI={shlex.join(COMMAND)}", *arguments]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"MAKEFLAGS": ""})
    assert done.returncode == status, done.stderr
    return sorted(re.findall(r"-m diagcli (\S+ \S+)", done.stdout))


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_it_analyses_each_cohort_and_redoes_only_what_changed(cli):
    assert make(status=2) == []
    Path("cohorts").mkdir()
    Path("new").mkdir()
    for seed, path in enumerate(("cohorts/north.csv", "cohorts/south.csv", "new/south.csv")):
        write(path, cohort(shift=1, seed=seed))
    make("-j", "2")
    alone = cli("panel", "cohorts/south.csv", "--max-size", 5, "-o", "alone").row(estimate="cross-validated")
    assert [row["cohort"] for row in rows("out/performance.csv")] == ["north", "south"]
    assert rows("out/performance.csv")[1] == {"cohort": "south"} | alone
    assert rows("out/south/calls/calls.csv") == cli("predict", "alone/model.json", "new/south.csv").rows
    assert make() == []
    write("cohorts/north.csv", cohort(seed=7))
    assert make() == ["panel cohorts/north.csv", "qc cohorts/north.csv", "roc-rank cohorts/north.csv"]
    os.remove("cohorts/north.csv")
    assert make() == []
    assert [row["cohort"] for row in rows("out/performance.csv")] == ["south"]
