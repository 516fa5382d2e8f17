"""Giving freed memory back to the system."""

import ctypes
import sys

# For a smaller table there is too little to give back to repay asking for it again.
LARGE_TABLE = 1 << 19


def release_freed(cells: int) -> None:
    """After a stage of work on a table of so many cells. glibc keeps what a thread has freed for that thread alone."""
    if cells >= LARGE_TABLE and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
