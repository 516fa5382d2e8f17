"""The real process, under signals, limits and broken pipes."""

import gzip
import io
import os
import pty
import resource
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import psutil
import pytest

from diagcli.output import folder
from tests.helpers import COMMAND, cohort, write

BUILD = ("pca-dbm", "build", "t.csv", "-o", "out")
ENDLESS = ("--permutations", "100000", "--repeats", "100")


@pytest.fixture(autouse=True)
def earlier(cli):
    write("t.csv", cohort())
    cli(*BUILD)
    return contents()


def contents():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], **{"capture_output": True, "text": True, "timeout": 60} | options)


def alive(worker):
    with suppress(psutil.NoSuchProcess):
        return worker.status() != psutil.STATUS_ZOMBIE
    return False


def until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("others", [(), ("t.csv", "t.csv", "--jobs", "2")], ids=["one", "batch"])
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_signal_leaves_earlier_results_and_no_worker(earlier, others, sent, status):
    running = psutil.Popen(
        [*COMMAND, *BUILD, *ENDLESS, *others], stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    try:
        until(lambda: len(running.children()) == 2 if others else running.cpu_times().user > 0.7)
        workers = running.children()
        (os.killpg if sent == signal.SIGINT else os.kill)(running.pid, sent)  # Ctrl-C reaches the whole group
        assert "Traceback" not in running.communicate(timeout=30)[1]
        assert running.returncode == status
        until(lambda: not any(map(alive, workers)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(running.pid, signal.SIGKILL)
    assert contents() == earlier


def test_a_kill_while_files_move_in_is_mended_by_the_next_run(cli, earlier):
    dying = (
        "import os; from diagcli.cli.main import main; move, moved = os.replace, []\n"
        "os.replace = lambda *paths: os._exit(9) if len(moved) == 3 else moved.append(move(*paths)); main()"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", dying, *BUILD, "--seed", "5", "--compare"], capture_output=True
        ).returncode
        == 9
    )
    assert contents()[Path("out/performance.csv")] != earlier[Path("out/performance.csv")]
    cli(*BUILD)
    assert contents() == earlier


def test_a_full_disk_leaves_earlier_results(earlier):
    done = process(*BUILD, "--seed", "5", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
    assert (done.returncode, done.stderr) == (1, "error: out: File too large\n")
    assert contents() == earlier
    with open("/dev/full", "w") as full:
        done = process("roc-rank", "t.csv", "-q", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, "error: stdout: No space left on device\n")


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_output_that_a_full_disk_cuts_short_is_an_error(unbuffered):
    with open("ranking.csv", "w") as file:
        done = process(
            *("roc-rank", "t.csv", "-q"),
            capture_output=False,
            stdout=file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        )
    assert (done.returncode, done.stderr, os.path.getsize("ranking.csv")) == (1, "error: stdout: File too large\n", 500)


def test_an_unwritable_folder_is_refused_before_the_work(refused, monkeypatch):
    assert "t.csv: is not a folder" in refused("pca-dbm", "build", "t.csv", *ENDLESS, "-o", "t.csv/out")
    monkeypatch.setattr(folder.os, "access", lambda _, mode: not mode & os.W_OK)  # root may write anywhere
    assert "out: is not writable" in refused(*BUILD, *ENDLESS)


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = process(
        "roc-rank", "t.csv", "-q", "-o", "ranked", capture_output=False, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr, Path("ranked/ranking.csv").exists()) == (0, "", True)


def huge_gzip(path):
    path.write_bytes(gzip.compress(b"1," * 5_000_000) * 300)


def huge_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/worksheets/sheet1.xml", b" " * 100_000_000)


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "sample", 1
    book.save(path)


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(2_000_000_000)


def ragged(path):
    path.write_text("x," * 20_000 + "\n" + "a,1\n" * 20_000)


@pytest.mark.parametrize("make", [huge_gzip, huge_workbook, stray_cell, huge_file, ragged])
def test_input_past_a_limit_is_refused_within_a_memory_cap(make):
    make(Path("big"))
    done = process("roc-rank", "big", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400_000_000,) * 2))
    assert (done.returncode, "past the limit" in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    "options",
    [("roc-rank", "t.csv", "--bootstrap"), (*BUILD, "--permutations"), (*BUILD, "--repeats"), ("simulate", "--genes")],
)
def test_too_much_work_is_refused(refused, options):
    assert "past the limit" in refused(*options, 10**9)


def test_blas_gets_one_thread_whatever_the_environment_says():
    check = (
        "import atexit, threadpoolctl; from diagcli.cli.main import main\natexit.register(lambda: "
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", check, "roc-rank", "t.csv"],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "8"},
    )
    assert done.stdout.endswith("{1}\n")


def test_a_terminal_gets_a_table_and_long_work_a_progress_bar():
    ours, theirs = pty.openpty()
    impatient = "from diagcli.cli import console, main; console.PATIENCE = 0; main.main()"
    running = subprocess.Popen(
        [sys.executable, "-c", impatient, *BUILD], stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    seen = io.BytesIO()
    with pytest.raises(OSError, match="Input/output"):  # which is how a terminal ends
        seen.writelines(iter(lambda: os.read(ours, 4096), b""))
    assert running.wait() == 0
    assert all(words in seen.getvalue().decode() for words in ("Validating", "\u2500\u2500", "pca-dbm uses"))
