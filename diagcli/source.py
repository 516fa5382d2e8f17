"""The bytes of an input. They travel with the job, so a worker needs no access to the user's disk."""

import hashlib
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from diagcli import limits
from diagcli.errors import DiagError, FileError, UsageError

STDIN = "-"
CHUNK = 1 << 22


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except (FileError, UsageError):
        raise
    except DiagError as error:
        raise FileError(name, str(error)) from error
    except OSError as error:
        raise FileError(name, error.strerror or str(error)) from error
    except MemoryError:
        raise FileError(name, "not enough memory; use fewer --jobs, or choose columns with --markers") from None


def name_of(path: str) -> str:
    return "stdin" if path == STDIN else path


def load(path: str) -> Source:
    with blaming(name_of(path)):
        if path == STDIN:
            return Source("stdin", b"".join(within_limit(sys.stdin.buffer, limits.FILE_BYTES)))
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            limits.at_most(status.st_size, limits.FILE_BYTES, "bytes", "split the table")
            # A pipe has no size to go by.
            return Source(
                path, file.read() if stat.S_ISREG(status.st_mode) else b"".join(within_limit(file, limits.FILE_BYTES))
            )


def within_limit(stream: IO[bytes] | io.BufferedIOBase, limit: int) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(CHUNK):
        size += len(chunk)
        if size > limit:
            raise DiagError(f"holds over {limit:,} bytes, which is past the limit for it; unpack or split the table")
        yield chunk


def unpack_limit(packed: bytes) -> int:
    return min(limits.FILE_BYTES, max(limits.UNPACK_ALLOWANCE, limits.UNPACK_RATIO * len(packed)))


def unzipped(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    import gzip
    import zlib

    def chunks() -> Iterator[bytes]:
        return within_limit(gzip.GzipFile(fileobj=io.BytesIO(content)), unpack_limit(content))

    try:
        kept, rest = [], chunks()
        for chunk in rest:
            kept.append(chunk)
            if len(kept) * CHUNK > limits.UNPACK_ALLOWANCE:  # measure the rest before holding any more of it
                for _ in rest:
                    pass
                return b"".join(chunks())
        return b"".join(kept)
    except (EOFError, OSError, zlib.error):
        raise DiagError("the gzip file is damaged or cut short; copy or download it again") from None
