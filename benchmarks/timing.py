"""The wall time and peak memory of a whole process."""

import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

DIAGCLI = str(Path(sys.executable).with_name("diagcli"))
ENOUGH_SECONDS = 2
MOST_RUNS = 9


def once(command):
    started = time.perf_counter()
    with open("out/bench/stderr.txt", "w+") as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command[:8])} failed:\n{errors.read()}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(command, enough=ENOUGH_SECONDS):
    """The median seconds of as many runs as fit in `enough`, and the most megabytes."""
    runs = [once(command)]
    while len(runs) < MOST_RUNS and sum(seconds for seconds, _ in runs) < enough:
        runs.append(once(command))
    return statistics.median(seconds for seconds, _ in runs), max(megabytes for _, megabytes in runs)


def heading(*columns):
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
