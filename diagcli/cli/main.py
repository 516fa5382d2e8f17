"""The entry point: the app, and how each kind of failure ends."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from diagcli import __version__
from diagcli.cli.console import complain
from diagcli.cli.signature import as_function
from diagcli.commands import MODULES, commands_under
from diagcli.errors import DiagError, unexpected

BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
INTERRUPTED = 130


def show_version(asked: bool) -> None:
    if asked:
        print(f"diagcli {__version__}")
        raise typer.Exit


def root(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, is_eager=True, help="Print the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")] = False,
) -> None:
    """Rank biomarkers, build a diagnostic model, learn how good it really is, and diagnose the next patient.

    Example: diagcli compare cohort.csv -o out && diagcli predict out/model.json new.csv
    """


def build_app(words: Iterable[str] = MODULES) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(root)
    for word in words:
        first, *others = commands_under(word)
        if not others:
            app.command(word, rich_help_panel=first.section or None)(as_function(first))
            continue
        group = typer.Typer(help=f"{first.help.splitlines()[0]}\n\nExample: {first.example}")
        for command in (first, *others):
            group.command(command.name.split()[1])(as_function(command))
        app.add_typer(group, name=word, no_args_is_help=True, rich_help_panel=first.section or None)
    return app


def run(arguments: Sequence[str]) -> int:
    # Declaring a command's options takes milliseconds, so only the one that is asked for is declared.
    app = build_app([arguments[0]] if arguments and arguments[0] in MODULES else MODULES)
    try:
        status = typer.main.get_command(app).main(list(arguments), "diagcli", standalone_mode=False)
    except typer.TyperException as error:
        if message := error.format_message():
            context = getattr(error, "ctx", None)
            complain(f"{message} See `{context.command_path if context else 'diagcli'} --help`.")
        return 2
    except Exception as error:
        if "--debug" in arguments:
            raise
        complain(str(error) if isinstance(error, DiagError) else unexpected(error))
        return error.status if isinstance(error, DiagError) else 1
    return status or 0


def main() -> None:
    # Our matrices are small and many. We spread them over the cores ourselves, and BLAS's threads would only compete.
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    # Imports make many objects and no garbage; at the default threshold, looking for some costs a tenth of start-up.
    gc.set_threshold(100_000)
    # Once it has freed a block this large, glibc keeps the memory of smaller arrays for the next ones. Asking the
    # system for it again each time costs up to a fifth of a run.
    bytes(8 << 20)
    # Beautiful Soup only decodes text for us, and its optional CSS selectors take an eighth of start-up to import.
    sys.modules.setdefault("soupsieve", None)  # type: ignore[arg-type]
    warnings.filterwarnings("ignore", "The soupsieve package is not installed")
    for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream) is None:  # the caller closed it
            setattr(sys, stream, open(os.devnull, mode))  # noqa: SIM115
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status == INTERRUPTED:
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(status)  # without waiting for threads to finish work that nobody wants
    gc.freeze()  # nor is there any point in looking for garbage on the way out
    sys.exit(status)
