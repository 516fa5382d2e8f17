import csv
import gc
import os
import tracemalloc
from functools import partial
from pathlib import Path

import pytest
from distributed import LocalCluster

from diagcli.cli import batch
from diagcli.cli.workers import in_order
from tests.helpers import cohort, write


def tables(count, markers=4):
    return [write(f"t{number}.csv", cohort(markers=markers, seed=number)) for number in range(count)]


def test_results_come_in_input_order_and_equal_single_runs(cli):
    paths = tables(9)[::-1]
    found = cli("pca-dbm", "build", *paths[:4], write("empty.csv", []), "absent.csv", *paths[4:], "-o", "out", status=1)
    assert found.column("file")[::2] == paths
    assert "error: empty.csv: is empty" in found.err
    assert "9 of 11 tables done, 2 failed" in found.err
    with open("out/summary.csv") as file:
        summary = list(csv.DictReader(file))
    assert [row["status"] for row in summary] == ["ok"] * 4 + ["error"] * 2 + ["ok"] * 5
    assert summary[0]["auc"] == found.rows[0]["auc"]
    cli("pca-dbm", "build", "t3.csv", "-o", "alone")
    assert all(path.read_bytes() == Path("out/t3", path.name).read_bytes() for path in Path("alone").iterdir())
    assert cli("pca-dbm", "build", *paths, "--jobs", 1).out == found.out


def test_batch_lays_one_table_out_like_several(cli):
    assert cli("roc-rank", *tables(1), "--batch", "-o", "out").column("file")[0] == "t0.csv"
    assert sorted(os.listdir("out")) == ["run.json", "summary.csv", "t0"]


def contents(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_no_run_removes_the_results_of_a_table_that_it_was_not_given(cli):
    cli("pca-dbm", "build", *tables(3), "-o", "out")
    first = contents()
    cli("pca-dbm", "build", "site*.csv", "--batch", "-o", "out", status=1)
    assert contents() == first
    Path("other").mkdir()
    cli("pca-dbm", "build", "t1.csv", write("other/t0.csv", cohort(seed=9)), "-o", "out")
    cli("pca-dbm", "build", "t2.csv", "-o", "out")
    cli("roc-rank", "t1.csv", "--batch", "-o", "out")
    assert all(path.read_bytes() == content for path, content in first.items() if path.name == "model.json")
    assert len(list(Path("out").rglob("model.json"))) == 5
    with open("out/summary.csv") as file:
        assert sorted(row["folder"] for row in csv.DictReader(file)) == ["t0", "t0-2", "t1", "t2"]


def test_another_tables_results_are_moved_aside_and_not_replaced(cli):
    first, second = tables(2)
    cli("pca-dbm", "build", first, "-o", "out")
    model = Path("out/model.json").read_bytes()
    assert "they are now in out/earlier/t0" in cli("pca-dbm", "build", second, "-o", "out").err
    assert Path("out/earlier/t0/model.json").read_bytes() == model != Path("out/model.json").read_bytes()
    cli("pca-dbm", "build", f"./{second}", "-o", "out")
    assert os.listdir("out/earlier") == ["t0"]


def test_files_of_one_name_get_folders_of_their_own():
    paths = ["a/x.csv", "b/x.csv.gz", "b/X.tsv", "y.csv", "y.csv", "summary.csv.csv", "...csv", "-"]
    assert batch.folder_names(paths) == ["a-x", "b-x", "b-X-2", "y", "y-2", "summary.csv-2", "table", "stdin"]


def test_memory_does_not_grow_with_the_files(cli):
    path, peaks = write("t.csv", cohort({"control": 400, "case": 400}, 20)), []
    for count in (2, 10, 60):
        gc.collect()
        tracemalloc.start()
        cli("roc-rank", *[path] * count, "--jobs", 2)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 10 * os.path.getsize(path)


def name_or_die(flag, source):
    """Kills its worker on t1.csv: always, or only while `flag` has yet to be made."""
    if source.name == "t1.csv" and not (flag and flag.exists()):
        if flag:
            flag.touch()
        os._exit(1)
    return source.name


def check_deaths(scheduler):
    paths = tables(8)
    assert list(in_order(partial(name_or_die, Path("died").resolve()), paths, 2, scheduler)) == paths
    assert Path("died").exists()
    found = list(in_order(partial(name_or_die, None), paths, 2, scheduler))
    assert "t1.csv: its worker died" in str(found.pop(1))
    assert found == [paths[0], *paths[2:]]


def test_a_local_worker_that_dies_costs_at_most_its_own_file(cli):
    check_deaths(None)


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 1},
    ) as cluster:
        yield cluster.scheduler_address


@pytest.mark.xdist_group("dask")
def test_dask_gives_the_same_bytes_without_seeing_the_files(cli, scheduler):
    options = ("pca-dbm", "build", *tables(5), write("empty.csv", []), "--test", "t0.csv", "-o")
    assert cli(*options, "far", "--scheduler", scheduler, status=1).out == cli(*options, "near", status=1).out
    assert all(path.read_bytes() == Path("far", *path.parts[1:]).read_bytes() for path in Path("near").rglob("*.*"))


@pytest.mark.xdist_group("dask")
def test_a_dask_worker_that_dies_costs_at_most_its_own_file(cli, scheduler):
    check_deaths(scheduler)
