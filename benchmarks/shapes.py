"""Every command on tables of several shapes, with peak memory: python -m benchmarks.shapes [WORD...]

The first table is followed by two that have ten times its samples and ten times its markers. Words choose
the commands whose titles hold them. The word `large` takes a very tall and a very wide table instead, in some minutes.
"""

import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.tables import FOLDER, long_table, table
from benchmarks.timing import DIAGCLI, heading, measure, once, row
from diagcli import limits

SHAPES = {
    "100 x 200": (100, 200, False),
    "1,000 x 200": (1000, 200, False),
    "100 x 2,000": (100, 2000, False),
    "100 x 200, ties and gaps": (100, 200, True),
}
LARGE = {"20,000 x 50": (20_000, 50, False), "200 x 50,000": (200, 50_000, False)}
LONGEST = 1_000_000  # rows of a long table; each takes about 500 bytes to read
API = "import sys, pandas; from diagcli import api; getattr(api, sys.argv[1])(pandas.read_pickle(sys.argv[2])).table"


def commands(make):
    yield "`prepare`", lambda: [DIAGCLI, "prepare", make()]
    yield "`prepare --long`", lambda: [DIAGCLI, "prepare", long_table(make()), "--long", "marker,value"]
    yield "`qc`", lambda: [DIAGCLI, "qc", make(plates=True)]
    yield "`qc --correct drift`", lambda: [DIAGCLI, "qc", make(plates=True), "--correct", "drift"]
    yield "`roc-rank`", lambda: [DIAGCLI, "roc-rank", make()]
    yield "`roc-rank --subject`", lambda: [DIAGCLI, "roc-rank", make(extra=True), "--subject", "patient"]
    yield "`roc-rank`, finding the subjects", lambda: [DIAGCLI, "roc-rank", make(extra=True)]
    yield "`roc-rank --covariate`", lambda: [DIAGCLI, "roc-rank", make(extra=True), "--covariate", "age"]
    yield "`panel`", lambda: [DIAGCLI, "panel", make()]
    yield "`panel --covariate`", lambda: [DIAGCLI, "panel", make(extra=True), "--covariate", "age"]
    yield "`panel --min-sensitivity`", lambda: [DIAGCLI, "panel", make(), "--min-sensitivity", "0.9"]
    yield "`api.panel`", lambda: [sys.executable, "-c", API, "panel", pickled(make())]
    yield "`vus`", lambda: [DIAGCLI, "vus", make(3)]
    yield (
        "`vus --covariate`",
        lambda: [DIAGCLI, "vus", make(3, extra=True), "--covariate", "age", "--show", "covariates"],
    )
    yield "`pca-dbm build`", lambda: [DIAGCLI, "pca-dbm", "build", make()]
    yield "`pca-dbm build --subject`", lambda: [DIAGCLI, "pca-dbm", "build", make(extra=True), "--subject", "patient"]
    yield (
        "`pca-dbm build --report`",
        lambda: [DIAGCLI, "pca-dbm", "build", make(), "-o", str(FOLDER / "report"), "--report"],
    )
    yield "`api.pca_dbm`", lambda: [sys.executable, "-c", API, "pca_dbm", pickled(make())]
    yield "`cluster-dbm build`", lambda: [DIAGCLI, "cluster-dbm", "build", make()]
    yield "`osc-pls`", lambda: [DIAGCLI, "osc-pls", make()]
    yield "`bga-compare`", lambda: [DIAGCLI, "bga-compare", make()]
    yield "`compare`", lambda: [DIAGCLI, "compare", make()]
    yield "`predict`", lambda: [DIAGCLI, "predict", model_of(make()), make()]
    yield "`evaluate`", lambda: [DIAGCLI, "evaluate", model_of(make()), make()]


def pickled(path):
    """Made in another process: a child starts with its parent's peak of memory."""
    script = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_pickle(sys.argv[2])"
    if not Path(f"{path}.pickle").exists():
        once([sys.executable, "-c", script, path, f"{path}.pickle"])
    return f"{path}.pickle"


@cache
def model_of(path):
    folder = FOLDER / f"model-{Path(path).stem}"
    once([DIAGCLI, "osc-pls", path, "--folds", "0", "-o", str(folder)])
    return str(folder / "model.json")


@cache
def written(samples, markers, classes=2, **options):
    """As `table`, likewise in another process."""
    once(
        [
            sys.executable,
            "-c",
            f"from benchmarks.tables import table; table({samples}, {markers}, {classes}, **{options})",
        ]
    )
    return table(samples, markers, classes, **options)


def main(words):
    FOLDER.mkdir(parents=True, exist_ok=True)
    shapes, words = LARGE if "large" in words else SHAPES, [word for word in words if word != "large"]
    heading("Seconds (MB)", *shapes)
    row("Memory allowed", *(f"({200 + 64 * samples * markers / 1e6:.0f})" for samples, markers, _ in shapes.values()))
    columns = (commands(partial(written, samples, markers, messy=messy)) for samples, markers, messy in shapes.values())
    for cells in zip(*columns, strict=True):
        if all(word in cells[0][0] for word in words):
            title, found = cells[0][0], []
            for (samples, markers, _), (_, command) in zip(shapes.values(), cells, strict=True):
                if "cluster" in title and samples > limits.REFERENCE_ROWS:
                    found.append("refused")
                elif "--long" in title and samples * markers > LONGEST:
                    found.append("not run")
                else:
                    found.append("{:.2f} ({:.0f})".format(*once(command())))
            row(title, *found)
    if shapes is SHAPES and words in ([], ["one"]):
        one_patient()


def one_patient():
    patient = FOLDER / "patient.csv"
    patient.write_text("".join(Path(table(100, 200)).read_text().splitlines(keepends=True)[:2]))
    ours = measure([DIAGCLI, "predict", model_of(table(100, 200)), str(patient)])[0]
    floor = measure([sys.executable, "-c", "import numpy, typer"])[0]
    print(f"\nOne patient, linear model: {ours:.3f} s, {ours / floor:.2f} times `import numpy, typer` ({floor:.3f} s)")


if __name__ == "__main__":
    main(sys.argv[1:])
