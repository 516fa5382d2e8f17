"""Formats with one header, a row for each feature and a column for each sample. Each is a row of data."""

import re
from typing import NamedTuple

import numpy as np

from diagcli.reading.cells import ABOVE, TEXT
from diagcli.reading.export import AS_WRITTEN, INTENSITIES, Export, Format
from diagcli.reading.formats.blocks import Block, find_block, in_columns, leaving_out
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading


class FeatureTable(NamedTuple):
    """Columns are given by their `key`; `a|b` is the first of them that is there."""

    format: Format
    signature: tuple[str, ...]
    naming: tuple[str, ...]  # joined
    readable: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()  # patterns of headings, around the sample's name; the first that fits any is used
    after: str = ""  # else the samples are the numeric columns past the last of these,
    notes: str = ""  # but for those that match this
    rejected: tuple[str, ...] = ()  # columns that mark a row with +


RUN_FILE = r"(.+\.(?:d|raw|mzml|wiff2?|dia))"
TABLES = (
    FeatureTable(
        Format("MaxQuant", INTENSITIES),
        ("proteinids", "majorityproteinids"),
        ("proteinids",),
        ("genenames",),
        samples=(r"LFQ.intensity.(.+)", r"Reporter.intensity.corrected.(\d+\D.*)",
                 r"Reporter.intensity.corrected.(\d+)", r"Intensity.(?![LMH]$)(.+)"),
        rejected=("reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite"),
    ),
    FeatureTable(
        Format("DIA-NN", INTENSITIES),
        ("proteingroup", "genes", "proteinnames|proteinids"),
        ("precursorid|proteingroup",),
        ("genes",),
        after="genes|firstproteindescription|precursorid",
        notes="nsequences|nproteotypicsequences",
    ),
    FeatureTable(Format("DIA-NN", INTENSITIES), ("genes",), ("genes",), samples=(RUN_FILE,)),
    FeatureTable(
        Format("featureCounts", AS_WRITTEN), ("geneid", "chr", "start", "end", "strand", "length"), ("geneid",),
        ("genename",), after="length",
    ),
    FeatureTable(
        Format("MZmine", INTENSITIES),
        ("rowid", "rowmz|rowretentiontime"),
        ("rowid",),
        ("rowidentitymainid", "rowmz", "rowretentiontime"),
        samples=(r"(.+?)(?:.filtered)?.Peak.area", r"(.+?)(?:.filtered)?.Peak.height"),
    ),
    FeatureTable(
        Format("MZmine", INTENSITIES), ("id", "mz"), ("id",), ("mz", "rt"),
        samples=(r"datafile:(.+):area", r"datafile:(.+):height"),
    ),
    FeatureTable(
        Format("XCMS", INTENSITIES._replace(below_limit=("0",))),
        ("mzmed", "rtmed"),
        ("rownames|name|featureid|",),
        ("mzmed", "rtmed"),
        after="mzmed|mzmin|mzmax|rtmed|rtmin|rtmax|npeaks",
        notes="mslevel|peakidx|isotopes|adduct|pcgroup|fold|tstat|pvalue|anova",
    ),
    FeatureTable(
        Format("MetaboScape", INTENSITIES),
        ("pepmass", "featureid", "rt"),
        ("featureid",),
        ("name|namemetaboscape", "pepmass", "rt"),
        after="featureid|rt|pepmass|ccs|sigmascore|adduct|kegg|cas|maxintensity",
        notes="mobility|.*meanintensity|.*maxintensity",
    ),
    FeatureTable(
        Format("MetaboScape", INTENSITIES), ("bucketlabel", "rt", "mz"), ("bucketlabel",), ("name",),
        after="rt|mz|ccs|name|formula",
    ),
    FeatureTable(
        Format("MetaboLights"),
        ("metaboliteidentification", "databaseidentifier"),
        ("metaboliteidentification", "chemicalshift|masstocharge", "multiplicity|retentiontime"),
        after="metaboliteidentification|chemicalshift|multiplicity|masstocharge|charge|retentiontime|taxid|"
        "databaseversion|reliability|searchenginescore|smallmoleculeabundancesub|smallmoleculeabundancestdevsub|"
        "smallmoleculeabundancestderrorsub",
    ),
    FeatureTable(
        Format("Skyline", INTENSITIES),
        ("precursormz", "peptide|peptidesequence|molecule|moleculename"),
        ("peptide|peptidesequence|molecule|moleculename", "precursormz", "productmz"),
        samples=(r"(.+) Total Area", r"(.+?)(?<!Total)(?<!Normalized) Area"),
    ),
)  # fmt: skip


def read(opened: Opened, reading: Reading) -> Export | None:
    for table in TABLES:
        block = find_block(opened.grid, reading, *table.signature)
        if block is not None and (samples := sample_columns(block, table)):
            return export_of(block.whole(), table, samples, reading)
    return None


def export_of(block: Block, table: FeatureTable, samples: dict[int, str], reading: Reading) -> Export:
    def columns(keys: tuple[str, ...]) -> list[int | None]:
        return [block.column(*each.split("|")) for each in keys]

    naming = [column for column in columns(table.naming) if column is not None] or [0]
    names, marks = block.joined(naming), block.joined(columns(table.rejected))
    rejected = [bool(table.rejected) and ("+" in mark or name.startswith(("REV__", "CON__")))
                for name, mark in zip(names, marks, strict=True)]  # fmt: skip
    kept = block.keep(not flag for flag in rejected).whole()
    readable = [re.sub(r"(?<=\.\d{4})\d+", "", name) for name in kept.joined(columns(table.readable))]
    export = in_columns(table.format, kept, reading, samples, kept.joined(naming), readable=readable)
    gone = [name for name, flag in zip(names, rejected, strict=True) if flag]
    return leaving_out(export, gone, "marked as decoy, contaminant or only identified by site")


def sample_columns(block: Block, table: FeatureTable) -> dict[int, str]:
    for pattern in table.samples:
        found = map(re.compile(pattern, re.I).fullmatch, block.headings)
        if samples := {column: match[1] for column, match in enumerate(found) if match}:
            return samples
    if table.samples or block.column("run", "filename") is not None:
        return {}
    last = max(column for column, name in enumerate(block.keys) if name in table.after.split("|"))
    kinds = block.grid.kinds[block.body]
    numbers, texts = (kinds <= ABOVE).sum(axis=0), (kinds == TEXT).sum(axis=0)
    return {
        column: block.headings[column]
        for column in range(past_class_counts(block, last), len(block.keys))
        if block.headings[column]
        and not (table.notes and re.fullmatch(table.notes, block.keys[column]))
        and 2 * texts[column] <= max(len(block.body), 2 * numbers[column])
    }


def past_class_counts(block: Block, last: int) -> int:
    """After `npeaks`, XCMS counts the samples of each class that have the peak."""
    column = last + 1
    if block.keys[last] == "npeaks":
        numbers = block.grid.numbers[block.body]
        numbers = numbers[np.isfinite(numbers[:, last])]
        while column < numbers.shape[1] and (numbers[:, column] % 1 == 0).all():
            if (numbers[:, last + 1 : column + 1].sum(axis=1) > numbers[:, last]).any():
                break
            column += 1
    return column
