"""A command's options as the keywords of a Python function."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature, signature
from numbers import Integral, Real
from textwrap import fill
from typing import Any, TypeVar, get_args, get_origin

from diagcli.api.frame_grid import name_text
from diagcli.api.frames import COLUMN_OPTIONS, as_input
from diagcli.commands.declare import Command, Declared, Given
from diagcli.errors import UsageError
from diagcli.model.saved import Model
from diagcli.settings.declare import alternatives, choices_of
from diagcli.settings.output import Output

Function = TypeVar("Function", bound=Callable[..., Any])
TABLE = "table : DataFrame, array or path\n    The samples and their markers. A dict or a Series is one sample."


def keywords_of(command: Command) -> dict[str, Declared]:
    """A function returns its results, so of the options for output it has only `jobs`."""
    return {each.name: each for each in command.declared() if each.panel != Output.panel or each.name == "jobs"}


def converted(value: Any, annotation: Any) -> Any:
    """Lists become tuples, and one value may stand for a list of one. Classes are text, even 0 and 1."""
    kind = alternatives(annotation)[0]
    if get_origin(kind) is tuple:
        member = get_args(kind)[0]
        items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        if get_origin(member) is tuple and items and isinstance(items[0], Real):  # one range for a list of them
            items = [items]
        return tuple(converted(item, member) for item in items)
    if kind is str:
        return name_text(value)
    return (
        int(value)
        if kind is int and isinstance(value, Integral)
        else float(value)
        if kind is float and isinstance(value, Real)
        else value
    )


def given_to(command: Command, options: Mapping[str, Any], model: Model | None = None) -> Given:
    keywords = keywords_of(command)
    for name in sorted(set(options) - set(keywords)):
        if name in ("folds", "repeats") and "runs" in keywords:
            raise UsageError("bga_compare takes `runs`, not `folds` or `repeats`")
        raise TypeError(f"unexpected keyword argument {name!r}")
    given = {name: value for name, value in options.items() if value is not None}
    files = {name: as_input(value, name) for name, value in given.items() if keywords[name].option.file}
    values = {
        name: files[name].name if name in files else converted(value, keywords[name].field.type)
        for name, value in given.items()
    }
    found = Given(command, values, files, model)
    found.check()
    return found


def parameter_text(declared: Declared) -> str:
    kind = " | ".join(map(repr, choices_of(declared.field.type)))
    if declared.option.file or declared.name in COLUMN_OPTIONS:
        kind = "DataFrame or path" if declared.option.file else "column name, array or Series"
    meaning = declared.option.help if declared.default is not True else f"If False: {declared.option.help}"
    heading = f"{declared.name} : {kind}" if kind else declared.name
    return heading + "\n" + fill(meaning, 100, initial_indent="    ", subsequent_indent="    ")


def takes_options_of(command: Command) -> Callable[[Function], Function]:
    """Shows the keywords behind `**options` in the function's signature and its docstring."""

    def document(function: Function) -> Function:
        keywords = keywords_of(command).values()
        own = [each for each in signature(function).parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
        more = [Parameter(each.name, Parameter.KEYWORD_ONLY, default=each.default) for each in keywords]
        function.__signature__ = Signature([*own, *more], return_annotation=signature(function).return_annotation)  # type: ignore[attr-defined]
        table = [TABLE] if command.reads != "nothing" else []
        function.__doc__ = "\n".join(
            [function.__doc__ or command.help, "", "Parameters", "----------", *table, *map(parameter_text, keywords)]
        )
        return function

    return document
