"""A task on each of many files, on local processes or a Dask cluster. Both are Executors, so there is one loop."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

from diagcli.cli.pool import Pool, PoolLostError
from diagcli.errors import DiagError, FileError
from diagcli.parallel import uninterrupted
from diagcli.source import Source, load

Result = TypeVar("Result")
AHEAD = 3  # files in hand for each worker: enough to keep it busy, and memory stays flat
DIED = "its worker died, most likely for lack of memory; run it alone, or with fewer --jobs"


def follow_parent() -> None:
    """The parent alone answers Ctrl-C, and a worker does not outlive it, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def local_pool(size: int) -> Iterator[Pool]:
    # A fork starts with NumPy and the workflow already imported. It is not safe on macOS.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(size, context, follow_parent)
    try:
        with uninterrupted():  # Python drops an interrupt that comes during a fork, and the first task makes them
            executor.submit(int)
        yield Pool(executor, size)
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def in_order(
    task: Callable[[Source], Result], paths: Sequence[str], workers: int, scheduler: str | None
) -> Generator[Result | DiagError, None, None]:
    """The result for each path, or why there is none. Only this process touches files."""
    start: Callable[[], AbstractContextManager[Pool]] = partial(local_pool, workers)
    if scheduler:
        from diagcli.cli.dask_pool import dask_pool

        start = partial(dask_pool, scheduler)
    waiting = deque(paths)
    alone = False
    while waiting:
        try:
            with start() as pool:
                for result in results(pool, task, list(islice(waiting, 1 if alone else None))):
                    waiting.popleft()
                    yield result
            alone = False
        except BrokenExecutor:
            # A death takes other files' work with it. Running the next file alone shows whether it was the cause.
            if alone:
                yield FileError(waiting.popleft(), DIED)
            alone = not alone
        except DiagError as error:
            if len(waiting) == len(paths) and not isinstance(error, PoolLostError):
                raise
            while waiting:  # what has finished is still shown and saved
                yield FileError(waiting.popleft(), f"was not analysed: {error}")


def results(pool: Pool, task: Callable[[Source], Result], paths: Sequence[str]) -> Iterator[Result | DiagError]:
    def submit(path: str) -> Future[Result] | DiagError:
        try:
            return pool.executor.submit(task, load(path))
        except DiagError as error:
            return error

    submitted = map(submit, paths)
    in_hand = deque(islice(submitted, AHEAD * pool.size))
    while in_hand:
        future = in_hand.popleft()
        yield future if isinstance(future, DiagError) else pool.result_of(future)
        in_hand.extend(islice(submitted, 1))
