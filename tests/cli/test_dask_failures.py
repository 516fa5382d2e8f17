"""A cluster on this machine that fails under a batch."""

import re
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster

from diagcli.cli import dask_pool
from diagcli.cli.workers import in_order
from diagcli.source import Source
from tests.helpers import cohort, write

pytestmark = pytest.mark.xdist_group("dask")


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as found:
        yield found


def slow_unless_first(source):
    time.sleep(0 if source.name == "t0.csv" else 20)
    return source.name


def pretend_version():
    import diagcli

    diagcli.__version__ = "9.9"


def test_a_worker_of_another_version_is_refused(refused, cluster):
    with Client(cluster, set_as_default=False) as client:
        client.run(pretend_version)
    error = refused("roc-rank", write("t.csv", cohort()), "--scheduler", cluster.scheduler_address)
    assert "a Dask worker has diagcli 9.9" in error


def forget_this_module():
    sys.modules["diagcli.cli.dask_pool"] = None


def test_a_worker_with_older_code_is_refused(refused, cluster):
    with Client(cluster, set_as_default=False) as client:
        client.run(forget_this_module)
    error = refused("roc-rank", write("t.csv", cohort()), "--scheduler", cluster.scheduler_address)
    assert "a Dask worker has no diagcli, or an older one" in error


def test_a_batch_ends_when_no_worker_is_left_and_keeps_what_finished_out_of_turn(cluster, monkeypatch):
    monkeypatch.setattr(dask_pool, "WORKERLESS_SECONDS", 1)
    with dask_pool.dask_pool(cluster.scheduler_address) as pool:
        finished = pool.executor.submit(slow_unless_first, Source("t0.csv", b""))
        finished.result()
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        stranded = pool.executor.submit(slow_unless_first, Source("t1.csv", b""))
        assert re.match("t1.csv: was not analysed: .* no workers left", str(pool.result_of(stranded)))
        assert pool.result_of(finished) == "t0.csv"


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "silent"])
def test_losing_the_scheduler_keeps_what_has_finished(cli, caplog, monkeypatch, sent):
    start = (
        "import time, distributed; c = distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, "
        "protocol='tcp', host='127.0.0.1', dashboard_address=None); print(c.scheduler_address, flush=True); "
        "time.sleep(100)"
    )
    paths = [write(f"t{number}.csv", cohort()) for number in range(6)]
    environment = {"PYTHONPATH": ":".join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", start], stdout=subprocess.PIPE, text=True, env=environment) as host:
        try:
            results = in_order(slow_unless_first, paths, 1, host.stdout.readline().strip())
            assert next(results) == "t0.csv"
            monkeypatch.setattr(dask_pool, "ANSWER_SECONDS", 1)
            monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 1)
            host.send_signal(sent)
            assert ["was lost" in str(error) for error in results] == [True] * 5
        finally:
            host.kill()
    assert not caplog.records
