"""Reports with a row for each sample and feature. Each is a row of data."""

from diagcli.reading.export import INTENSITIES, Export, Format
from diagcli.reading.formats.blocks import find_block
from diagcli.reading.long import Long, pivot
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

# A transition that Skyline did not look for has no row, and one that it could not integrate is #N/A.
SKYLINE = Long(
    Format("Skyline", INTENSITIES._replace(below_limit=("0",)), technical="filename|acquiredtime|sampletype"),
    sample="replicate|replicatename",
    marker="peptide|peptidemodifiedsequence|peptidesequence|molecule|moleculename",
    value="totalarea",
    qualifiers=("protein", "proteinname", "moleculelistname", "isotopelabeltype", "precursormz", "precursorcharge"),
    about_markers="protein.*|precursor.*|product.*|fragmention|.*retentiontime|.*background|peakrank|.*area.*",
    repeats=True,
)
REPORTS = (
    SKYLINE,
    SKYLINE._replace(value="area", qualifiers=(*SKYLINE.qualifiers, "productmz", "fragmention"), repeats=False),
    Long(
        Format("DIA-NN report", INTENSITIES),
        sample="run",
        marker="proteingroup",
        value="pgmaxlfq",
        readable="genes",
        about_markers=".*",
        repeats=True,
        absent="",
    ),
)


def read(opened: Opened, reading: Reading) -> Export | None:
    for report in REPORTS:
        if block := find_block(opened.grid, reading, report.sample, report.marker, report.value):
            return pivot(block.whole().headed(), report, reading)
    return None
