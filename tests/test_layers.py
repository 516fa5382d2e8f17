import ast
import subprocess
import sys

import pytest

from diagcli.commands import MODULES, every_command
from diagcli.settings.tables import TABLES
from tests.helpers import ROOT

# From the bottom up.
LAYERS = [
    {"errors", "parallel", "__version__", "__init__"},
    {"limits"},
    {"settings", "findings", "source", "strict_json"},
    {"core"},
    {"table", "variables"},
    {"dataset"},
    {"preprocess"},
    {"methods"},
    {"model"},
    {"validation", "report"},
    {"persistence"},
    {"reading"},
    {"analysis"},
    {"workflows"},
    {"output", "jobs"},
    {"commands"},
    {"cli", "api"},
    {"__main__", "estimators"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_layer_imports_only_from_below():
    for path in (ROOT / "diagcli").rglob("*.py"):
        own = path.relative_to(ROOT / "diagcli").parts[0].removesuffix(".py")
        for package, layer, *_ in (f"{name}.".split(".") for name in imports(path)):
            assert package != "diagcli" or not layer or layer == own or HEIGHT[layer] < HEIGHT[own], (
                f"{path} imports {layer}"
            )
            assert package not in ("typer", "rich") or own == "cli", f"{path} imports {package}"
            assert own not in ("workflows", "analysis") or layer not in ("reading", "persistence"), (
                f"{path} touches files"
            )


def test_every_table_of_a_command_is_declared():
    assert {name for command in every_command() for name in command.tables} == set(TABLES)


@pytest.mark.parametrize("words", sorted({"", *MODULES, *(command.name for command in every_command())}))
def test_help_has_an_example_and_loads_nothing_heavy(words):
    check = "import sys; from diagcli.cli.main import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", check, *words.split(), "--help"], capture_output=True, text=True, check=True
    )
    assert "Example: diagcli" in done.stdout
    assert not {"numpy", "scipy", "pandas", "matplotlib"} & set(done.stderr.split())
