"""Simulated tables to time on: log-normal markers with shared variation, a few of which follow the class."""

import zlib
from pathlib import Path

import numpy as np

FOLDER = Path("out/bench")


def table(samples, markers, classes=2, *, name="table", messy=False, extra=False, plates=False):
    """The path of such a table, written on first use.

    `messy` rounds to two digits, which makes ties, and blanks 5% of cells. `extra` adds `patient` and `age`. `plates`
    adds `plate` and `injection_order`, along which the signal drifts, and makes every seventh row a pooled QC.
    """
    path = FOLDER / f"{name}-{samples}x{markers}-{classes}{'-messy' * messy}{'-extra' * extra}{'-plates' * plates}.csv"
    if path.exists():
        return str(path)
    rng = np.random.default_rng(zlib.crc32(path.name.encode()))
    names = ["control", "case"] if classes == 2 else [f"stage{number + 1}" for number in range(classes)]
    labels = np.arange(samples) // 2 % classes
    effect = np.zeros(markers)
    related = min(markers, max(6, markers // 50))
    effect[:related] = np.linspace(1.5, 0.5, related)
    loadings = np.random.default_rng(markers).normal(0, 0.3, (3, markers))
    noise = rng.normal(size=(samples, markers)) + rng.normal(size=(samples, 3)) @ loadings
    values = np.exp(3 + 0.4 * (noise + np.outer(labels, effect)))
    names, order = [*names, "QC"], np.arange(samples)
    if plates:
        pooled = order % 7 == 0
        labels[pooled], values[pooled] = classes, np.exp(3 + rng.normal(0, 0.1, (pooled.sum(), markers)))
        values *= np.exp(np.outer(2 * order / samples % 1, rng.normal(0, 0.2, markers)))
    if messy:
        values[rng.random(values.shape) < 0.05] = np.nan
    FOLDER.mkdir(parents=True, exist_ok=True)
    cells = ",".join(["%.2g" if messy else "%.6g"] * markers)
    with open(path.with_suffix(".part"), "w") as file:
        print(
            "sample",
            "group",
            *(["patient", "age"] * extra),
            *(["plate", "injection_order"] * plates),
            *(f"m{column}" for column in range(markers)),
            sep=",",
            file=file,
        )
        for row, label in enumerate(labels):
            more = [f"p{row // 2}", round(rng.normal(55 + 3 * label, 9))] * extra
            more += [f"plate{2 * row // samples}", row + 1] * plates
            print(f"s{row}", names[label], *more, (cells % tuple(values[row])).replace("nan", ""), sep=",", file=file)
    return str(path.with_suffix(".part").rename(path))


def long_table(wide):
    """The same values with a row for each sample and marker."""
    path = Path(wide).with_suffix(".long.csv")
    if not path.exists():
        with open(wide) as rows, open(path.with_suffix(".part"), "w") as file:
            markers = next(rows).rstrip().split(",")[2:]
            print("sample,group,marker,value", file=file)
            for row in rows:
                sample, group, *values = row.rstrip().split(",")
                file.writelines(
                    f"{sample},{group},{name},{value}\n" for name, value in zip(markers, values, strict=True)
                )
        path.with_suffix(".part").rename(path)
    return str(path)
