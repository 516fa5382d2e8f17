"""A declaration for each command, which the command line, the Python API and the manual all follow.

They import the numerical code only when they run.
"""

from importlib import import_module

from diagcli.commands.declare import Command

# Each word after `diagcli`, with its module. A module has one Command, or one for each subcommand.
MODULES = {
    "roc-rank": "roc_rank",
    "pca-dbm": "pca_dbm",
    "cluster-dbm": "cluster_dbm",
    "osc-pls": "osc_pls",
    "vus": "vus",
    "bga-compare": "bga_compare",
    "compare": "compare",
    "predict": "predict",
    "evaluate": "evaluate",
    "prepare": "prepare",
    "simulate": "simulate",
}


def commands_under(word: str) -> tuple[Command, ...]:
    commands: tuple[Command, ...] = import_module(f"diagcli.commands.{MODULES[word]}").COMMANDS
    return commands


def every_command() -> list[Command]:
    return [command for word in MODULES for command in commands_under(word)]
