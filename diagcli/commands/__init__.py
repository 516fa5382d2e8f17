"""A declaration for each command, which the command line, the Python API and the manual all follow.

They import the numerical code only when they run.
"""

from importlib import import_module

from diagcli.commands.declare import STEPS_OF_A_STUDY, Command

MODULES = {word: word.replace("-", "_") for words in STEPS_OF_A_STUDY.values() for word in words}


def commands_under(word: str) -> tuple[Command, ...]:
    commands: tuple[Command, ...] = import_module(f"diagcli.commands.{MODULES[word]}").COMMANDS
    return commands


def every_command() -> list[Command]:
    return [command for word in MODULES for command in commands_under(word)]
