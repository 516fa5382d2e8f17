"""Optional and slow libraries are imported only by what needs them."""

import json
import subprocess
import sys

from tests.helpers import cohort, write

WATCHED = ("sklearn", "skfuzzy", "pandas", "distributed")
EVERY_MODULE = """
import importlib, pkgutil, diagcli
for module in pkgutil.walk_packages(diagcli.__path__, "diagcli."):
    if module.name not in ("diagcli.estimators", "diagcli.__main__"):
        importlib.import_module(module.name)
"""


def imported_by(code):
    check = f"{code}\nimport json, sys; print(json.dumps([name for name in {WATCHED} if name in sys.modules]))"
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def running(*commands):
    return f"from diagcli.cli.main import run\nfor words in {commands}: assert run(words.split()) == 0"


def test_no_module_but_the_estimators_imports_either_scikit():
    assert imported_by(EVERY_MODULE) == ["pandas"]
    assert imported_by("import diagcli.estimators") == ["sklearn", "pandas"]


def test_commands_import_scikit_fuzzy_for_cmeans_alone(cli):
    write("t.csv", cohort())
    quick = "t.csv --folds 2 --repeats 1"
    others = running(
        "roc-rank t.csv",
        f"compare {quick} --method blend,panel,logistic,bga,osc-pls,pca-dbm -o out",
        f"cluster-dbm build {quick} --method all -o clusters",
        "predict out/model.json t.csv",
        "evaluate clusters/model.json t.csv --report -o checked",
    )
    assert imported_by(others) == []
    assert imported_by(running(f"cluster-dbm build {quick} --method cmeans")) == ["skfuzzy"]
