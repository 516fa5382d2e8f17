"""The exports of instruments, laboratories and repositories. Each module's `read` gives an Export, or None."""

from importlib import import_module

import numpy as np

from diagcli.reading.cells import ABOVE, TEXT
from diagcli.reading.export import Export
from diagcli.reading.grid import Grid
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

TOP_ROWS = 80
# A module is imported, to look closer, only if one of its words is near the top left of the file.
SIGNATURES = {
    "repositories": ("!series", "!sample", "#metabolomicsworkbench", "mztabversion", "\n#12", "\n#13"),
    "somascan": ("^header", "^tablebegin"),
    "olink": ("olinkid", "npx"),
    "metabolon": ("biochemical", "parentsamplename"),
    "kits": ("sampleidentification", "nightingale", "unit\0mmol/l", "profileddatatype", "%sd", "sd\0"),
    "long_reports": ("replicate", "pgmaxlfq"),
    "grouped": ("alignmentid", "rawabundance", "normalisedabundance", "normalizedabundance"),
    "feature_tables": (
        "proteinids", "proteingroup", "\ngenes\0", "geneid", "rowid", "datafile:", "mzmed", "pepmass", "bucketlabel",
        "metaboliteidentification", "precursormz",
    ),
}  # fmt: skip


def worded_rows(grid: Grid) -> list[int]:
    """Those near the top that could be a title or a header."""
    kinds = grid.kinds[:TOP_ROWS]
    worded = ((kinds == TEXT).sum(axis=1) > 2) | ~(kinds <= ABOVE).any(axis=1)
    return sorted({0, *np.flatnonzero(worded).tolist()})


def recognise(opened: Opened, reading: Reading) -> Export | None:
    """None for a plain table, and where the user's options describe another layout than the format's."""
    grid = opened.grid
    top = "".join(f"\n{grid.texts[row][: 4000 if row < 3 else 400]}" for row in worded_rows(grid))
    top = top.encode(errors="ignore").translate(None, b" ._-").lower().decode()
    for module, signs in SIGNATURES.items():
        if any(sign in top for sign in signs):
            export: Export | None = import_module(f"{__name__}.{module}").read(opened, reading)
            if export is not None and (export.frame.cell_lines is not None or not reading.long):
                return export if reading.samples_in in (None, "columns" if export.frame.turned else "rows") else None
    return None
