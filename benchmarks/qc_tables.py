"""A simulated run to time the correction on: batches with QCs, in which each marker drifts in its own way."""

import numpy as np

from benchmarks.tables import FOLDER


def drifting_table(injections, markers, batches=4):
    """The path of such a table, written on first use. Every fifth injection is a QC, and so is each batch's last."""
    path = FOLDER / f"drifting-{injections}x{markers}-{batches}.csv"
    if path.exists():
        return str(path)
    rng, size = np.random.default_rng(0), injections // batches
    FOLDER.mkdir(parents=True, exist_ok=True)
    cells = ",".join(["%.6g"] * markers)
    with open(path.with_suffix(".part"), "w") as file:
        print("sample,group,type,batch,order", *(f"m{column}" for column in range(markers)), sep=",", file=file)
        for batch in range(batches):
            level, slope, wobble = rng.normal(0, 0.3, (3, markers))
            for order in range(size):
                is_qc, time = order % 5 == 0 or order == size - 1, order / size
                logs = 10 + level + slope * time + wobble * np.sin(4 * time) + rng.normal(0, 0.08, markers)
                logs += 0 if is_qc else rng.normal(0, 0.4, markers)
                kind = ("", "QC") if is_qc else (("control", "case")[order % 2], "sample")
                print(f"s{batch}-{order}", *kind, batch + 1, order + 1, cells % tuple(np.exp(logs)), sep=",", file=file)
    return str(path.with_suffix(".part").rename(path))
