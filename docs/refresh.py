"""Bring the generated parts of the manual up to date: `make docs`. A test fails if they are stale.

They are commands.md, the output in every `console` block, and the tutorial's figure.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from diagcli.cli.signature import argument_parameters, option_help
from diagcli.commands import every_command
from diagcli.settings.declare import choices_of, flag_of
from diagcli.settings.tables import TABLES

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "README.md", ROOT / "docs" / "tutorial.md")
CONSOLE = re.compile(r"(?<=```console\n).*?(?=```)", re.S)
LONG_TABLE = re.compile(r"(\u2500\n(?:.+\n){6})(?:(?!Not shown).+\n){2,}")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def option_table(options):
    def usage(each):
        flags = ", ".join(filter(None, [flag_of(each.field), each.option.short]))
        return f"`{' '.join(filter(None, [flags, each.option.metavar or '|'.join(choices_of(each.field.type))]))}`"

    return table(["Option", "Meaning"], [[usage(each), option_help(each)] for each in options])


def shared_options(command, panels):
    for panel, options in panels.items():
        own = {each.name: each for each in command.declared() if each.panel == panel}
        taken = [f"`{flag_of(each.field)}`" for each in own.values()]
        others = [f"`{flag_of(each.field)}`" for each in options.values() if each.name not in own]
        remarks = [f"only {', '.join(taken)}" if len(taken) < len(others) else f"except {', '.join(others)}"] * bool(
            others
        )
        remarks += [
            f"`{flag_of(each.field)}` is {each.default}" for each in own.values() if each.default != each.field.default
        ]
        if taken:
            yield f"[{panel}](#{panel.lower().replace(' ', '-')})" + (f" ({'; '.join(remarks)})" if remarks else "")


def command_reference():
    """From the declarations behind `--help`. Options that commands share are given once."""
    panels = {}
    for each in (each for command in every_command() for each in command.declared() if each.panel):
        panels.setdefault(each.panel, {})[each.name] = each._replace(default=each.field.default)
    blocks = ["# Commands", "Generated from the declarations behind `--help` by `make docs`."]
    for command in every_command():
        arguments = [each.annotation.__metadata__[0].metavar for each in argument_parameters(command)]
        blocks += [
            f"## {command.name}",
            f"`{' '.join(['diagcli', command.name, *arguments, '[OPTIONS]'])}`",
            command.help,
        ]
        blocks += [f"```sh\n{command.example}\n```", f"[Tables](#tables): {', '.join(command.tables)}."]
        if own := [each for each in command.declared() if not each.panel]:
            blocks.append(option_table(own))
        blocks.append(f"Shared options: {'; '.join(shared_options(command, panels))}.")
    for panel, options in panels.items():
        blocks += [f"## {panel}", option_table(options.values())]
    rows = [[f"`{name}`", kind.row, kind.needs] for name, kind in TABLES.items()]
    blocks += ["## Tables", table(["Table", "A row for each", "Needs"], rows)]
    return "\n\n".join(blocks) + "\n"


def transcript(block, folder):
    """The block's commands again, each followed by what it shows on a terminal, with long tables cut."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "COLUMNS": "110"}
    lines = []
    for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", block, re.M):
        as_on_a_terminal = command + " --format table" * (
            command.startswith("diagcli") and not re.search(r" [|>] ", command)
        )
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", as_on_a_terminal],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command}\n{done.stdout}")
        shown = done.stdout if command.startswith("diagcli qc") else LONG_TABLE.sub(r"\1...\n", done.stdout)
        lines += [f"$ {command}", *(line.rstrip() for line in shown.splitlines())]
    return "\n".join(lines) + "\n"


def with_fresh_output(page, folder):
    (folder / "sample_data").symlink_to(ROOT / "sample_data")
    return CONSOLE.sub(lambda block: transcript(block[0], folder), page.read_text("utf-8"))


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(command_reference(), "utf-8")
    for page in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(with_fresh_output(page, Path(scratch)), "utf-8")
            for figure in Path(scratch).glob("out/compare/figures/methods.png"):
                shutil.copy(figure, ROOT / "docs")
