"""stdout and stderr. Rich is imported only when someone is there to see it."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from diagcli.errors import FileError

Item = TypeVar("Item")
PATIENCE = 0.5  # seconds before a progress bar appears
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A name in a table must not be able to move the cursor or recolour the screen."""
    return _CONTROL.sub(" ", text)


def tell(text: str, tag: str = "", colour: str = "") -> None:
    if tag and sys.stderr.isatty() and "NO_COLOR" not in os.environ:
        tag = f"\x1b[1;{colour}m{tag}\x1b[0m"
    with suppress(OSError):
        print(f"{tag}: " * bool(tag) + printable(text), file=sys.stderr)


def warn(text: str) -> None:
    tell(text, "warning", "33")


def complain(text: str) -> None:
    tell(text, "error", "31")


def emit(text: str) -> None:
    """As UTF-8, whatever the locale. A reader that has seen enough (`| head`) is no error."""
    try:
        sys.stdout.flush()
        unwritten = memoryview(text.encode(errors="surrogateescape"))
        while unwritten:  # without a buffer (PYTHONUNBUFFERED), a write may take only a part
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) or 0 :]
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again on the way out
        if not isinstance(error, BrokenPipeError):
            raise FileError("stdout", error.strerror or str(error)) from error


def with_progress(items: Iterable[Item], total: int, caption: str) -> Iterator[Item]:
    """Shows a bar on a terminal, once the work has proved long."""
    started, items = time.monotonic(), iter(items)
    for done, item in enumerate(items, start=1):
        yield item
        if done < total and time.monotonic() - started > PATIENCE and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
                task = bar.add_task(caption, total=total, completed=done)
                for later in items:
                    yield later
                    bar.advance(task)
