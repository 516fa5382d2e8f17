"""A Dask cluster as a batch's workers, and the ways in which one fails."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import diagcli
from diagcli.cli.pool import Pool, PoolLostError
from diagcli.errors import DiagError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 30  # long enough for a worker that died to be started again
POLL_SECONDS = 1


def installed_version() -> str:
    return diagcli.__version__


def wrong_version(place: str, found: str, wanted: str) -> str:
    return f"{place} has {found}, and this machine diagcli {wanted}; install the same version there"


def at_version(wanted: str, task: Callable[..., Any], *arguments: Any) -> Any:
    """Runs on the worker, since one of another version can join at any time."""
    if (found := installed_version()) != wanted:
        raise PoolLostError(wrong_version("a Dask worker", f"diagcli {found}", wanted))
    return task(*arguments)


class SameVersionExecutor(Executor):
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        try:
            return self._executor.submit(at_version, installed_version(), task, *arguments)
        except (OSError, RuntimeError):  # the scheduler is gone, which waiting for this will report
            failed: Future[Any] = Future()
            failed.set_exception(CancelledError())
            return failed


def check_versions(client: Any) -> None:
    wanted = installed_version()
    for place, run in (("the Dask scheduler", client.run_on_scheduler), ("a Dask worker", client.run)):
        try:
            found = run(installed_version)
        except (ImportError, AttributeError):
            raise DiagError(wrong_version(place, "no diagcli, or an older one", wanted)) from None
        for version in found.values() if isinstance(found, dict) else [found]:
            if version != wanted:
                raise DiagError(wrong_version(place, f"diagcli {version}", wanted))


def result_of(client: Any, address: str, future: Future[Any]) -> Any:
    """Dask itself would wait for ever for a worker."""
    last_seen = time.monotonic()
    try:
        while not wait([future], POLL_SECONDS).done:
            if client.status != "running":
                raise CancelledError
            if client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
                raise PoolLostError(f"the scheduler at {address} has no workers left")
        return future.result()
    except (CancelledError, OSError):
        raise PoolLostError(f"the connection to the scheduler at {address} was lost") from None


@contextmanager
def quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for each failure, which we report in a line."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        import distributed
    except ImportError:
        raise DiagError("--scheduler needs Dask; install diagcli with its `dask` extra") from None
    connect: Any = distributed.Client
    with quiet_logs():
        try:
            client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DiagError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from error
        try:
            try:
                client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            except TimeoutError:
                raise DiagError(
                    f"the scheduler at {address} has no workers; start some with `dask worker {address}`"
                ) from None
            check_versions(client)
            executor = SameVersionExecutor(client.get_executor(pure=False))
            yield Pool(executor, sum(client.nthreads().values()), partial(result_of, client, address))
        except distributed.KilledWorker as error:  # Dask has tried again, and blames every task that the worker held
            raise BrokenExecutor from error
        finally:
            with suppress(OSError):
                client.close()
