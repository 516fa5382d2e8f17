"""The output folder. Files appear whole or not at all, and only diagcli's own are ever replaced or removed.

`run.json` lists each file with its hash. A file is ours if it is listed there and still has that hash. New files are
first written to a hidden staging folder, and `run.json` moves in last; so if the run is killed while they move, the
staged `run.json` still vouches for those that have arrived.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from itertools import count
from pathlib import Path
from typing import Any

from diagcli.errors import FileError
from diagcli.parallel import uninterrupted
from diagcli.source import blaming
from diagcli.strict_json import plain

MANIFEST = "run.json"
STAGING = ".diagcli-staging-"
EARLIER = "earlier"
FORMAT = "diagcli-run"
Identity = tuple[int, int]
Run = dict[str, Any]


def identities(paths: Iterable[str]) -> frozenset[Identity]:
    """What makes files the same under any name or link."""
    found = set()
    for path in paths:
        with suppress(OSError):
            status = os.fstat(0) if path == "-" else os.stat(path)
            found.add((status.st_dev, status.st_ino))
    return frozenset(found)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_runs(path: Path) -> list[Run]:
    """The runs that a manifest records: the latest, then those of other commands whose results are still there."""
    with suppress(OSError, ValueError, RecursionError):
        latest = json.loads(path.read_bytes())
        if isinstance(latest, dict) and latest.get("format") == FORMAT:
            earlier = latest.pop("earlier", [])
            runs = [latest, *(earlier if isinstance(earlier, list) else [])]
            return [run for run in runs if isinstance(run, dict) and isinstance(run.get("outputs"), dict)]
    return []


def inside(folder: Path, name: object) -> Path | None:
    """The path that a manifest's entry stands for, unless it leaves the folder or goes through a link."""
    with suppress(OSError, ValueError, RuntimeError):
        if isinstance(name, str) and name:
            path = folder.resolve() / name
            if path.resolve() == path and path != folder.resolve() and path.is_relative_to(folder.resolve()):
                return path
    return None


def files_of(folder: Path, run: Run) -> set[Path]:
    listed = ((inside(folder, name), sha256) for name, sha256 in run["outputs"].items())
    return {path for path, sha256 in listed if path and path.is_file() and digest(path.read_bytes()) == sha256}


def own_files(folder: Path) -> set[Path]:
    latest = read_runs(folder / MANIFEST)
    staged = [run for path in folder.glob(f"{STAGING}*/{MANIFEST}") for run in read_runs(path)]
    own = {path for run in (*latest, *staged) for path in files_of(folder, run)}
    return own | ({folder.resolve() / MANIFEST} if latest else set())


def main_input(run: Mapping[str, Any]) -> str | None:
    """The table that a run analysed. A batch has none: each of its folders has its own."""
    inputs = run.get("inputs")
    return next(iter(inputs), None) if isinstance(inputs, dict) else None


def same_input(run: Mapping[str, Any], name: str | None) -> bool:
    own = main_input(run)
    return own == name or (own is not None and name is not None and os.path.realpath(own) == os.path.realpath(name))


def holds_another_input(folder: Path, name: str) -> bool:
    return any(main_input(run) and not same_input(run, name) for run in read_runs(folder / MANIFEST))


def sort_earlier_runs(folder: Path, new: Mapping[str, Any], names: Collection[str]) -> tuple[list[Run], list[Run]]:
    """The runs whose results stay where they are, and those of other tables whose results must make room.

    The rest are replaced. Only a model may take the place of a model.
    """

    def has_model(files: Iterable[str]) -> bool:
        return any(fnmatch(name, "model*.json") for name in files)

    kept, displaced = [], []
    for run in read_runs(folder / MANIFEST):
        shared = sorted(set(run["outputs"]) & set(names))
        same_command = run.get("command") == new.get("command")
        if shared and not same_command and has_model(run["outputs"]) and not has_model(names):
            raise FileError(
                str(folder / shared[0]),
                "belongs with the model in that folder, and would be replaced; choose another -o",
            )
        own = same_input(run, main_input(new))
        if not shared and not (same_command and own):
            kept.append(run)
        elif not own and main_input(run) is not None:
            displaced.append(run)
    return sorted(kept, key=lambda run: str(run.get("command"))), displaced


def set_aside(folder: Path, run: Run, inputs: frozenset[Identity]) -> Path:
    """Move a run's results to a new folder under `earlier`, named after its table."""
    stem = Path(main_input(run) or "").name.partition(".")[0] or "table"
    homes = (folder / EARLIER / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    home = next(path for path in homes if not os.path.lexists(path))
    if inside(folder, EARLIER) is None:
        raise FileError(str(folder / EARLIER), "is a link out of the output folder; move it, or choose another -o")
    home.mkdir(parents=True)
    (home / MANIFEST).write_text(json.dumps(run, indent=2) + "\n")
    for path in files_of(folder, run):
        if not identities([str(path)]) & inputs:
            os.renames(path, home / path.relative_to(folder.resolve()))
    return home


def check_writable(folder: Path) -> None:
    """Before the work, so that an hour of it is not lost to a typing mistake."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise FileError(str(nearest), "is not a folder; choose another -o")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise FileError(str(nearest), "is not writable; choose another -o")


def publish(
    folder: Path,
    files: Mapping[str, bytes],
    run: Mapping[str, Any],
    inputs: frozenset[Identity],
    private: Collection[str] = (),
) -> list[Path]:
    """Replace this table's earlier results with `files`, of which the `private` ones are for their owner alone.

    Returns the folders to which the results of other tables were moved, because they had the same names.
    """
    manifest = {"format": FORMAT, **run, "outputs": {name: digest(content) for name, content in files.items()}}
    with blaming(str(folder)):
        own = own_files(folder)
        kept, displaced = sort_earlier_runs(folder, run, files)
        manifest |= {"earlier": kept} if kept else {}
        files = {**files, MANIFEST: (json.dumps(plain(manifest), indent=2) + "\n").encode()}
        for name, content in files.items():
            check_replaceable(folder, name, content, own, inputs)
        staying = (*files, *(name for each in kept for name in each["outputs"]))
        stale = own - {folder.resolve() / name for name in staying}
        abandoned = list(folder.glob(f"{STAGING}*"))
        with staged(folder, files, private) as staging, uninterrupted():
            moved = [set_aside(folder, each, inputs) for each in displaced]
            remove([path for path in stale if not identities([str(path)]) & inputs], folder.resolve())
            for name in files:
                (folder / name).parent.mkdir(exist_ok=True)
                os.replace(staging / name, folder / name)
        for path in abandoned:
            shutil.rmtree(path, ignore_errors=True)  # which never follows a link
    return moved


def check_replaceable_names(
    folder: Path, files: Sequence[str], folders: Sequence[str], inputs: frozenset[Identity]
) -> None:
    """What a batch can know before it starts."""
    with blaming(str(folder)):
        own = own_files(folder)
        for name in files:
            check_replaceable(folder, name, None, own, inputs)
    if linked := [name for name in folders if inside(folder, name) is None]:
        raise FileError(str(folder / linked[0]), "is a link out of the output folder; move it, or choose another -o")


def check_replaceable(
    folder: Path, name: str, content: bytes | None, own: set[Path], inputs: frozenset[Identity]
) -> None:
    path = folder / name
    if identities([str(path)]) & inputs:
        raise FileError(str(path), "is an input, and a result would replace it; choose another -o")
    if inside(folder, name) is None or (path.parent.exists() and not path.parent.is_dir()):
        raise FileError(
            str(path), "is behind a link or a file that diagcli did not make; move it, or choose another -o"
        )
    if path.exists() and path.resolve() not in own and not (path.is_file() and path.read_bytes() == content):
        raise FileError(str(path), "was not written by diagcli, or was edited since; move it, or choose another -o")


@contextmanager
def staged(folder: Path, files: Mapping[str, bytes], private: Collection[str]) -> Iterator[Path]:
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=STAGING, dir=folder))
    try:
        for name, content in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).touch(0o600 if name in private else 0o666)
            (staging / name).write_bytes(content)
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                folder.rmdir()


def remove(paths: Iterable[Path], root: Path) -> None:
    """With the folders that this leaves empty. Manifests go last, as they vouch for the rest."""
    for path in sorted(paths, key=lambda path: path.name == MANIFEST):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in path.relative_to(root).parents[:-1]:
                (root / parent).rmdir()
