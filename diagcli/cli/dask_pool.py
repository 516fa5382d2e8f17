"""A Dask cluster as a batch's workers, and the ways in which one fails."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

import diagcli
from diagcli.cli.pool import Pool, PoolLostError
from diagcli.errors import DiagError, FileError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 30  # long enough for a worker that died to be started again
ANSWER_SECONDS = 30  # a machine that has lost power or its network closes no connection
POLL_SECONDS = 1


def wrong_version(place: str, found: str, wanted: str) -> str:
    return f"{place} has {found}, and this machine diagcli {wanted}; install the same version there"


def at_version(wanted: str, task: Callable[..., Any], *arguments: Any) -> Any:
    """Runs on the worker, since one of another version can join at any time."""
    if diagcli.__version__ != wanted:
        raise PoolLostError(wrong_version("a Dask worker", f"diagcli {diagcli.__version__}", wanted))
    return task(*arguments)


def check_versions(client: Any) -> None:
    """Asks through the standard library, which can be unpickled where diagcli is old or absent."""
    wanted = diagcli.__version__
    for place, run in (("the Dask scheduler", client.run_on_scheduler), ("a Dask worker", client.run)):
        try:
            found = run(resolve_name, f"{__name__}:diagcli.__version__", callback_timeout=ANSWER_SECONDS)
        except (ImportError, AttributeError):
            raise DiagError(wrong_version(place, "no diagcli, or an older one", wanted)) from None
        except OSError:
            raise DiagError(f"{place} does not answer; start it again") from None
        for version in found.values() if isinstance(found, dict) else [found]:
            if version != wanted:
                raise DiagError(wrong_version(place, f"diagcli {version}", wanted))


class Cluster(Executor):
    """Runs a task on a file. Once the cluster is lost each unfinished file fails, and the finished ones still count."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._executor = client, address, client.get_executor(pure=False)
        self._files: dict[Future[Any], str] = {}
        self._lost = ""

    def threads(self) -> int:
        return sum(self._client.nthreads(callback_timeout=ANSWER_SECONDS).values())

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        (source,) = arguments
        future: Future[Any] = Future()
        future.set_exception(CancelledError())
        if not self._lost:
            with suppress(OSError, RuntimeError):  # the scheduler is gone, which `result_of` will report
                future = self._executor.submit(at_version, diagcli.__version__, task, source)
        self._files[future] = source.name
        return future

    def result_of(self, future: Future[Any]) -> Any:
        file = self._files.pop(future)
        try:
            if not self._lost:
                self._wait_for(future)
            return future.result(timeout=0)
        except PoolLostError as error:
            self._lost = self._lost or str(error)
        except (CancelledError, OSError):
            self._lost = self._lost or f"the connection to the scheduler at {self._address} was lost"
        return FileError(file, f"was not analysed: {self._lost}")

    def _wait_for(self, future: Future[Any]) -> None:
        """Dask itself would wait for ever for a worker."""
        last_seen = time.monotonic()
        while not wait([future], POLL_SECONDS).done:
            if self._client.status != "running":
                raise CancelledError
            if self.threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
                raise PoolLostError(
                    f"the scheduler at {self._address} has no workers left; see their logs, and that they have diagcli "
                    f"{diagcli.__version__}"
                )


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
            cluster = Cluster(client, address)
            yield Pool(cluster, max(cluster.threads(), 1), cluster.result_of)
        except distributed.KilledWorker as error:  # Dask has tried again, and blames every task that the worker held
            raise BrokenExecutor from error
        finally:
            with suppress(OSError):
                client.close(timeout=CONNECT_SECONDS)
