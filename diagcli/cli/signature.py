"""A declared command as the function that Typer wants."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from diagcli.commands.declare import Command, Declared
from diagcli.settings.declare import alternatives, flag_of

FORMATS = "CSV, TSV (also gzipped), .xlsx, an instrument's export, or - for stdin."


def default_text(declared: Declared) -> str:
    """As it would be typed; nothing if it goes without saying."""
    default = declared.default
    if default is None or isinstance(default, bool):
        return ""
    return ",".join(map(str, default)) if isinstance(default, tuple) else str(default)


def option_help(declared: Declared) -> str:
    default = default_text(declared)
    return (
        declared.option.help
        + (" Repeatable." if declared.option.repeatable else "")
        + (f" Default: {default}." if default else "")
    )


def option_parameter(declared: Declared) -> Parameter:
    """Its default is None, or False for a switch, so that it is known what the user gave."""
    option, switch = declared.option, isinstance(declared.default, bool)
    kind: Any = list[str] if option.repeatable else str if option.parse else alternatives(declared.field.type)[0]
    names = (flag_of(declared.field), *([option.short] if option.short else []))
    info = typer.Option(
        *names, help=option_help(declared), metavar=option.metavar, rich_help_panel=declared.panel, show_default=False
    )
    return Parameter(
        declared.name, Parameter.KEYWORD_ONLY, default=False if switch else None, annotation=Annotated[kind, info]
    )


def argument_parameters(command: Command) -> list[Parameter]:
    def argument(name: str, kind: Any, metavar: str, text: str, default: Any = Parameter.empty) -> Parameter:
        info = typer.Argument(metavar=metavar, help=text, show_default=False)
        return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info])

    if command.reads == "nothing":
        return [argument("model", str, "[MODEL]", command.model, None)] if command.model else []
    model = [argument("model", str, "MODEL", command.model)] if command.model else []
    if command.reads == "table":
        return [*model, argument("paths", str, "TABLE", FORMATS)]
    return [*model, argument("paths", list[str], "TABLE...", f"{FORMATS} Several run in parallel.")]


def value_of(declared: Declared, typed: Any) -> Any:
    option, flag = declared.option, flag_of(declared.field)
    if isinstance(declared.default, bool):
        return not declared.default
    if option.repeatable:
        return tuple(option.parse(text, flag) if option.parse else text for text in typed)
    return option.parse(typed, flag) if option.parse else typed


def help_text(command: Command) -> str:
    tables = f"Tables: {', '.join(command.tables)}.\n\n" if len(command.tables) > 1 else ""
    return f"{command.help}\n\n{tables}Example: {command.example}"


def as_function(command: Command) -> Callable[..., None]:
    options = command.declared()

    def function(**typed: Any) -> None:
        from diagcli.cli.runner import run_command

        given = (each for each in options if typed[each.name] is not None and typed[each.name] is not False)
        values = {each.name: value_of(each, typed[each.name]) for each in given}
        paths = typed.get("paths", [])
        run_command(command, values, typed.get("model"), [paths] if isinstance(paths, str) else paths)

    parameters = [*argument_parameters(command), *map(option_parameter, options)]
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {each.name: each.annotation for each in parameters}
    function.__doc__ = help_text(command)
    return function
