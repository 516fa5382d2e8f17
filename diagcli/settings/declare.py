"""How an option is declared."""

from collections.abc import Callable
from dataclasses import Field, field, fields
from types import UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Union, get_args, get_origin

from diagcli import limits
from diagcli.errors import UsageError

SEED = 2027


class Option(NamedTuple):
    help: str
    metavar: str | None
    parse: Callable[[str, str], Any] | None  # from the text that was typed, and the option's name
    repeatable: bool
    file: bool  # names a further table, which is loaded once for all the tables of a call
    short: str | None


def option(
    default: Any,
    help: str,
    metavar: str | None = None,
    *,
    parse: Callable[[str, str], Any] | None = None,
    repeatable: bool = False,
    file: bool = False,
    short: str | None = None,
) -> Any:
    """A field of a Settings class that users can set. `max_missing` becomes `--max-missing`."""
    return field(default=default, metadata={"option": Option(help, metavar, parse, repeatable, file, short)})


def seed_option() -> Any:
    return option(SEED, "Seed for everything random.", "N")


def flag_of(declared: "Field[Any]") -> str:
    """A switch that is on by default is turned off by `--no-NAME`."""
    return ("--no-" if declared.default is True else "--") + declared.name.replace("_", "-")


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, without None."""
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return tuple(member for member in members if member is not type(None))


def choices_of(annotation: Any) -> tuple[str, ...]:
    """The words that a value must be one of; none if it can be anything else."""
    first, *others = alternatives(annotation)
    return get_args(first) if get_origin(first) is Literal and not others else ()


class Settings:
    """The base of frozen dataclasses whose fields are options."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    panel: ClassVar[str | None] = None  # the heading in --help of a group that commands share

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = vars(self)[declared.name]
            if (
                value is not None
                and value != declared.default
                and (allowed := choices_of(declared.type))
                and value not in allowed
            ):
                raise UsageError(f"{flag_of(declared)} is {value!r}; choose from {', '.join(allowed)}")
            require(declared.name != "seed" or value >= 0, "--seed must not be negative")
        self.check()

    def check(self) -> None:
        """Refuse values that make no sense, whatever the data."""


def require(holds: bool, message: str) -> None:
    if not holds:
        raise UsageError(message)


def require_resamples(flag: str, count: int, least: int) -> None:
    require(count >= least, f"{flag} is {count}; it must be at least {least}")
    limits.at_most(count, limits.RESAMPLES, f"resamples ({flag})", "ask for fewer")
