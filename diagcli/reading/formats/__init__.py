"""The exports of instruments, laboratories and repositories. Each module's `read` gives an Export, or None."""

from importlib import import_module

from diagcli.reading.export import Export
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

TOP_ROWS = 80
# A module is imported, to look closer, only if one of its words is near the top left of the file.
SIGNATURES = {
    "repositories": ("!series", "!sample", "#metabolomicsworkbench", "mztabversion", "\n#12", "\n#13"),
    "somascan": ("^header", "^tablebegin"),
    "olink": ("olinkid", "npx"),
    "metabolon": ("biochemical", "parentsamplename"),
    "kits": ("sampleidentification", "success%", "profileddatatype", "%sd", "sd\0"),
    "long_reports": ("replicate", "pgmaxlfq"),
    "grouped": ("alignmentid", "rawabundance", "normalisedabundance", "normalizedabundance"),
    "feature_tables": (
        "proteinids", "proteingroup", "\ngenes\0", "geneid", "rowid", "datafile:", "mzmed", "pepmass", "bucketlabel",
        "metaboliteidentification", "precursormz",
    ),
}  # fmt: skip


def recognise(opened: Opened, reading: Reading) -> Export | None:
    """None for a plain table, and where the user's options describe another layout than the format's."""
    texts = opened.grid.texts[:TOP_ROWS]
    top = "".join(f"\n{text[: 4000 if row < 3 else 400]}" for row, text in enumerate(texts))
    top = top.encode(errors="ignore").translate(None, b" ._-").lower().decode()
    for module, signs in SIGNATURES.items():
        if any(sign in top for sign in signs):
            export: Export | None = import_module(f"{__name__}.{module}").read(opened, reading)
            if export is not None and (export.frame.cell_lines is not None or not reading.long):
                return export if reading.samples_in in (None, "columns" if export.frame.turned else "rows") else None
    return None
