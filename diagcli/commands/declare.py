"""How a command is declared, and the options that it was given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, fields
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from diagcli.settings.declare import Option, Settings
from diagcli.settings.output import Output
from diagcli.settings.preprocessing import Preprocessing
from diagcli.settings.reading import Reading
from diagcli.settings.validation import OperatingPoint, Validation

if TYPE_CHECKING:
    from diagcli.jobs import Job
    from diagcli.model.saved import Model
    from diagcli.reading.read import Input
    from diagcli.report import Report

Kind = TypeVar("Kind", bound=Settings)
# The words after `diagcli`, under their headings in --help. Each has a module of its name, with one Command or one for
# each subcommand.
STEPS_OF_A_STUDY = {
    "1. Look at the study": (
        "qc",
        "prepare",
    ),
    "2. Rank the markers": ("roc-rank", "vus"),
    "3. Build a test": ("panel", "compare"),
    "4. Use it and check it": ("predict", "evaluate", "sample-size"),
    "The papers' models": ("pca-dbm", "cluster-dbm", "osc-pls", "bga-compare", "simulate"),
}


class Declared(NamedTuple):
    """An option as one command has it."""

    field: "Field[Any]"
    default: Any
    panel: str | None

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def option(self) -> Option:
        option: Option = self.field.metadata["option"]
        return option


class Group(NamedTuple):
    """The options of a Settings class that a command takes, and any defaults of its own."""

    kind: type[Settings]
    without: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = {}

    def declared(self) -> Iterator[Declared]:
        for each in fields(self.kind):
            if "option" in each.metadata and each.name not in self.without and each.name in (self.only or [each.name]):
                yield Declared(each, self.defaults.get(each.name, each.default), self.kind.panel)


class Command(NamedTuple):
    name: str  # with its subcommand, if any
    help: str
    example: str
    options: tuple[Group, ...]
    tables: tuple[str, ...]  # the first is the one that it prints
    # A command that reads tables makes a Job for them. One that reads none makes its Report at once.
    make: "Callable[[Given], Job | Report]"
    reads: Literal["tables", "table", "nothing"] = "tables"
    model: str = ""  # the help of its MODEL argument, if it has one; optional if it reads nothing

    @property
    def section(self) -> str:
        """Its heading in --help."""
        return next(heading for heading, words in STEPS_OF_A_STUDY.items() if self.name.split()[0] in words)

    @property
    def words(self) -> str:
        """As run.json and the report name it."""
        return self.name.removesuffix(" build")

    def declared(self) -> list[Declared]:
        return [each for group in self.options for each in group.declared()]


class Given:
    """The values that the user gave, by the options' names; and the files that they name, under those names too."""

    def __init__(
        self, command: Command, values: Mapping[str, Any], files: "Mapping[str, Input]", model: "Model | None" = None
    ) -> None:
        self.command, self.values, self.files, self._model = command, values, files, model

    def __getitem__(self, kind: type[Kind]) -> Kind:
        chosen: dict[str, Any] = {}
        for group in (group for group in self.command.options if group.kind is kind):
            chosen |= group.defaults
            chosen |= {each.name: self.values[each.name] for each in group.declared() if each.name in self.values}
        return kind(**chosen)

    def check(self) -> None:
        """Bad usage is refused before any table is read."""
        for group in self.command.options:
            self[group.kind]

    def saved_model(self) -> "Model":
        from diagcli.persistence.model_file import load_model
        from diagcli.source import Source

        if self._model is None:
            source = self.files["model"]
            assert isinstance(source, Source)
            self._model = load_model(source)
        return self._model

    @property
    def has_model(self) -> bool:
        return self._model is not None or "model" in self.files


SAVED_MODEL = "A model.json from a build."
RANKING_READING = Group(Reading, without=("by",))
RANKING_PREPROCESSING = Group(Preprocessing, without=("max_missing", "impute", "scale"))
VALIDATION = Group(Validation, without=("runs",))
OUTPUT = Group(Output)
MODEL_OPTIONS = (Group(OperatingPoint), Group(Reading), Group(Preprocessing), VALIDATION, OUTPUT)
ASSESSMENT_TABLES = (
    "roc",
    "calibration",
    "decision_curve",
    "class_pairs",
    "added_value",
    "subgroups",
    "calls",
    "shift",
    "flow",
    "baseline",
)
MODEL_TABLES = ("performance", "confusion", "predictions", "splits", "stability", *ASSESSMENT_TABLES)
