"""What a batch needs of its workers, wherever they are."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from diagcli.errors import DiagError


class PoolLostError(DiagError):
    """No more work can be done."""


class Pool(NamedTuple):
    executor: Executor
    size: int
    result_of: Callable[[Future[Any]], Any] = Future.result
