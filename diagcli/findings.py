"""What a run has to tell its user besides its tables, as records."""

from typing import Literal, NamedTuple

from diagcli.errors import counted, listing


class Finding(NamedTuple):
    level: Literal["note", "warning"]  # --quiet hides notes
    message: str
    topic: str = ""

    def about(self, source: str) -> "Finding":
        return self._replace(message=f"{source}: {self.message}")


def note(message: str) -> Finding:
    return Finding("note", message)


def warning(message: str) -> Finding:
    return Finding("warning", message)


class Exclusion(NamedTuple):
    """Samples or columns that were left out."""

    count: int  # type: ignore[assignment]
    unit: str  # "sample", "text column" and the like
    reason: str = ""  # follows the count: "with no label"
    names: tuple[str, ...] = ()
    surprising: bool = False  # if so it gets a warning; else it is a matter of course

    @property
    def counted(self) -> str:
        return f"{counted(self.count, self.unit)} {self.reason}".strip()

    def __str__(self) -> str:
        if not self.names:
            return self.counted
        return (
            f"{self.counted}: {listing(self.names, 5)}"
            if self.surprising
            else f"{self.counted} ({listing(self.names)})"
        )
