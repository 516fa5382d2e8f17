"""A small imitation of each export. In all of them, `|` stands for a tab.

Each holds the samples a to d, and two markers that run 1.5 to 4.5 and 5 to 8. Where it has classes, they are ctl, ctl,
hd and hd. Whatever else it holds must not be taken for a sample or a marker.
"""

from typing import NamedTuple

FIRST, SECOND = "1.5|2.5|3.5|4.5", "5|6|7|8"
SAMPLES = list(zip("abcd", ["ctl", "ctl", "hd", "hd"], FIRST.split("|"), SECOND.split("|"), strict=True))


class Imitation(NamedTuple):
    format: str
    text: str
    markers: str = "x|y"
    labelled: bool = False
    samples: str = "a|b|c|d"
    zero_is_undetected: bool = False

    @property
    def content(self):
        return self.text.replace("|", "\t").replace("\u00a6", "|")


def each(template):
    return "".join(template.format(s=s, g=g, x=x, y=y, n=n) + "\n" for n, (s, g, x, y) in enumerate(SAMPLES, start=1))


def across(template):
    return "|".join(template.format(name) for name in "abcd")


EXPORTS = {
    "olink long": Imitation(
        "Olink NPX",
        "SampleID|Index|OlinkID|UniProt|Assay|MissingFreq|Panel|PlateID|QC_Warning|LOD|NPX|Group\n"
        + each("{s}|{n}|OID1|P1|IL6|0%|INF|p1|Pass|0.1|{x}|{g}")
        + each("{s}|{n}|OID2|P1|IL6|0%|ONC|p2|Pass|0.2|{y}|{g}")
        + "CONTROL_SAMPLE_AS 1|5|OID1|P1|IL6|0%|INF|p1|Pass|0.1|9|\n"
        + "CONTROL_SAMPLE_AS 1|5|OID1|P1|IL6|0%|INF|p3|Pass|0.1|9|\n",
        "IL6 INF|IL6 ONC",
        labelled=True,
    ),
    "olink explore": Imitation(
        "Olink NPX",
        "SampleID|SampleType|PlateID|OlinkID|Assay|AssayType|Count|ExtNPX|NPX|SampleQC\n"
        + each("{s}|SAMPLE|p1|OID1|x|assay|31{n}|0.{n}|{x}|PASS\n{s}|SAMPLE|p1|OID2|y|assay|9{n}|1.{n}|{y}|PASS")
        + each("{s}|SAMPLE|p1|OID3|Extension control 1|ext_ctrl|900|0|0|PASS")
        + "NC1|NEGATIVE_CONTROL|p1|OID1|x|assay|2|-4|-4|PASS\nPC1|PLATE_CONTROL|p1|OID1|x|assay|2|0|0|PASS\n",
    ),
    "olink wide": Imitation(
        "Olink NPX",
        "Study|Olink NPX Manager|||||\nNPX data||||||\nPanel|INF|INF|INF|INF|INF|INF\n"
        "Assay|x|y|Plate ID|QC Warning|QC Deviation from median|QC Deviation from median\n"
        "Uniprot ID|P1|P2|||Inc Ctrl|Det Ctrl\nOlinkID|OID1|OID2||||\n\n"
        + each("{s}|{x}|{y}|p1|Pass|0.0{n}|0.1{n}")
        + "\nLOD|0.1|0.2||||\nMissing Data freq.|0%|0%||||\nNormalization|Intensity|Intensity||||\n",
    ),
    "adat": Imitation(
        "SomaScan ADAT",
        "^HEADER\n!Version|1.2\n^COL_DATA\n!Name|SeqId|Target|Type\n^ROW_DATA\n!Name|PlateId|SampleId\n^TABLE_BEGIN\n"
        "||||||SeqId|10-1|20-2|30-3\n||||||Target|CRP|IL6|HCE\n||||||Type|Protein|Protein|Hybridization Control "
        "Elution\nPlateId|SampleId|SampleType|Group|NormScale_20|RowCheck\n"
        + each("p1|{s}|Sample|{g}|1.0{n}|PASS||{x}|{y}|70{n}")
        + "p1|170|Calibrator||1|PASS||9|9|9\n" * 2
        + "p1|180|Buffer||1|PASS||1|1|1\n",
        "10-1|20-2",
        labelled=True,
    ),
    "skyline": Imitation(
        "Skyline",
        "Peptide|Protein|Replicate|Precursor Mz|Product Mz|Retention Time|Area|Background\n"
        + each("PEP|P1|{s}|500.2|600.3|6.{n}|{x}|{n}")
        + each("PEP|P1|{s}|500.2|700.4|6.{n}|{y}|{n}"),
        "PEP 600.3|PEP 700.4",
        zero_is_undetected=True,
    ),
    "skyline totals": Imitation(
        "Skyline",
        "Peptide|Replicate Name|Isotope Label Type|Product Mz|Area|Total Area\n"
        + each("PEP|{s}|light|600|1|{x}\nPEP|{s}|light|700|2|{x}\nPEP|{s}|heavy|608|3|{y}"),
        "PEP light|PEP heavy",
    ),
    "skyline pivoted": Imitation(
        "Skyline",
        f"Peptide|Precursor Mz|{across('{} Area')}|a Background\nx|500|{FIRST}|3\ny|600|{SECOND}|4\n",
        "x 500|y 600",
    ),
    "maxquant": Imitation(
        "MaxQuant",
        f"Protein IDs|Majority protein IDs|Gene names|Intensity|{across('Intensity {}')}|{across('LFQ intensity {}')}|"
        f"Reverse|Potential contaminant|id\nx|x|X|9|9|9|9|9|{FIRST}|||0\nREV__z|z||9|9|9|9|9|9|9|9|9|+||1\n"
        f"y|y|Y|9|9|9|9|9|{SECOND}|||2\nP0|P0|KRT1|9|9|9|9|9|9|9|9|9||+|3\n",
        zero_is_undetected=True,
    ),
    "dia-nn": Imitation(
        "DIA-NN",
        "Protein.Group|Protein.Names|Genes|First.Protein.Description|N.Sequences|N.Proteotypic.Sequences|"
        f"{across('D:/runs/{}.raw')}\nx|X_HUMAN|X|An x|3|2|{FIRST}\ny|Y_HUMAN|Y|A y|5|5|{SECOND}\n",
        samples=across("D:/runs/{}.raw"),
        zero_is_undetected=True,
    ),
    "dia-nn report": Imitation(
        "DIA-NN report",
        "File.Name|Run|Protein.Group|Protein.Ids|Genes|PG.MaxLFQ|Precursor.Id|Precursor.Quantity\n"
        + each("{s}.raw|{s}|x|x|X|{x}|AA2|1{n}\n{s}.raw|{s}|x|x|X|{x}|CC2|2{n}\n{s}.raw|{s}|y|y|Y|{y}|DD2|3{n}"),
        zero_is_undetected=True,
    ),
    "metabolon": Imitation(
        "Metabolon",
        "|||SAMPLE_NAME|W1|W2|W3|W4\n|||CLIENT_IDENTIFIER|a|b|c|d\n|||RUN_DAY|1|1|1|1\n"
        f"BIOCHEMICAL|COMP_ID|MASS|Group   HMDB|ctl|ctl|hd|hd\nx|11|90.1|H1|{FIRST}\ny|12|120.2|H2|{SECOND}\n",
        labelled=True,
    ),
    "nightingale": Imitation(
        "Nightingale",
        "|Nightingale||\nHas remarks||Total x|Total y\n|Sample id|x|y\n|Unit|mmol/l|%\n|Success %|0.9|1\n"
        "|Group|Lipids|\n|Subgroup||Ratios\n" + each("x|{s}|{x}|{y}") + "x|e|TAG|NA\n",
    ),
    "metaboscape": Imitation(
        "MetaboScape",
        f"FEATURE_ID|RT|PEPMASS|CCS|ADDUCT|MaxIntensity|a|b|c|d\n7|15.5|376.1|184.6|ION=[M+H]+|4.5|{FIRST}\n"
        f"9|49.1|576.2|241.7|ION=[M+Na]+|8|{SECOND}\n",
        "7|9",
        zero_is_undetected=True,
    ),
    "progenesis": Imitation(
        "Progenesis QI, normalised abundance",
        "||Normalised abundance||||Raw abundance||||\n||ctl||hd||ctl||hd||\n"
        f"Compound|m/z|a|b|c|d|a|b|c|d|Score\nx|419.1|{FIRST}|9|9|9|9|40\ny|210.1|{SECOND}|9|9|9|9|41\n",
        labelled=True,
        zero_is_undetected=True,
    ),
    "mztab-m": Imitation(
        "mzTab-M",
        "MTD|mzTab-version|2.0.0-M\n"
        + each("MTD|assay[{n}]|{s}")
        + "MTD|study_variable[1]|ctl\nMTD|study_variable[1]-assay_refs|assay[1] \u00a6 assay[2]\n"
        "MTD|study_variable[2]|hd\nMTD|study_variable[2]-assay_refs|assay[3] \u00a6 assay[4]\n\n"
        "SMH|SML_ID|chemical_name|abundance_assay[1]|abundance_assay[2]|abundance_assay[3]|abundance_assay[4]|"
        f"abundance_study_variable[1]\nSML|1|x|{FIRST}|2\nSML|2|null|{SECOND}|5.5\n\nSFH|SMF_ID|charge\nSMF|1|1\n",
        "x|SML 2",
        labelled=True,
    ),
    "mwtab": Imitation(
        "mwTab",
        '#METABOLOMICS WORKBENCH STUDY_ID:ST1\nVERSION  |1\nST:SUMMARY  |"A study, with a quote\n'
        + each("SUBJECT_SAMPLE_FACTORS   |-|{s}|Status:{g} \u00a6 Tissue:serum|RAW_FILE_NAME={s}.raw; Age=4{n}")
        + "MS_METABOLITE_DATA_START\nSamples|a|b|c|d\nFactors|Status:ctl|Status:ctl|Status:hd|Status:hd\n"
        f"x|{FIRST}\nx|{SECOND}\nMS_METABOLITE_DATA_END\nMETABOLITES_START\nmetabolite_name|ri\nx|95\n#END\n",
        "x|x #2",
        labelled=True,
    ),
    "featurecounts": Imitation(
        "featureCounts",
        '# Program:featureCounts v2.0.0; Command:"featureCounts"\n'
        f"Geneid|Chr|Start|End|Strand|Length|{across('bam/{}.bam')}\n"
        f"x|1;1;1|1100;1200;1300|1150;1250;1350|+;+;+|150|{FIRST}\ny|2|500|600|-|100|{SECOND}\n",
        samples=across("bam/{}.bam"),
    ),
    "gct 1.2": Imitation("GCT 1.2", f"#1.2\n2|4\nName|Description|a|b|c|d\nx|one|{FIRST}\ny|two|{SECOND}\n"),
    "gct 1.3": Imitation(
        "GCT 1.3",
        "#1.3\n2|4|1|2\nid|gene_id|a|b|c|d\ndose|-666|0.1|0.2|0.3|0.4\narm|-666|ctl|ctl|hd|hd\n"
        f"x|1859|{FIRST}\ny|6197|{SECOND}\n",
        labelled=True,
    ),
    "geo": Imitation(
        "GEO series matrix",
        '!Series_title|"A study"\n\n!Sample_title|"w"|"x"|"y"|"z"\n!Sample_taxid_ch1|"9606"|"9606"|"9606"|"9606"\n'
        '!Sample_characteristics_ch1|"age: 40"|"age: 51"|"age: 62"|"strain: hd"\n'
        '!Sample_characteristics_ch1|"strain: ctl"|"strain: ctl"|"strain: hd"|""\n'
        f'!series_matrix_table_begin\n"ID_REF"|"a"|"b"|"c"|"d"\n20|{FIRST}\n21|{SECOND}\n!series_matrix_table_end\n',
        "20|21",
        labelled=True,
    ),
    "metabolights nmr": Imitation(
        "MetaboLights",
        "database_identifier|metabolite_identification|chemical_shift|multiplicity|taxid|smallmolecule_abundance_sub|"
        f"a|b|c|d\nCHEBI:1|acetate|1.9|s|9606||{FIRST}\nCHEBI:1|acetate|2.0||9606||{SECOND}\n",
        "acetate 1.9 s|acetate 2.0",
    ),
    "metabolights ms": Imitation(
        "MetaboLights",
        "database_identifier|metabolite_identification|mass_to_charge|charge|retention_time|taxid|reliability|"
        f"a|b|c|d\nCHEBI:1|x|90.1|1|2.2|9606|2|{FIRST}\n||120.2|1|3.3|9606|4|{SECOND}\n",
        "x 90.1 2.2|120.2 3.3",
    ),
    "mzmine 2": Imitation(
        "MZmine",
        f"row ID|row m/z|row retention time|{across('{} Peak area')}|{across('{} Peak height')}|\n"
        f"1|108.5|10.2|{FIRST}|9|9|9|9|\n2|184.9|3.1|{SECOND}|9|9|9|9|\n",
        "1|2",
        zero_is_undetected=True,
    ),
    "mzmine 3": Imitation(
        "MZmine",
        f"id|mz|area|rt|{across('datafile:{}:mz')}|{across('datafile:{}:area')}\n1|108.5|9|10.2|9|9|9|9|{FIRST}\n"
        f"2|184.9|9|3.1|9|9|9|9|{SECOND}\n",
        "1|2",
        zero_is_undetected=True,
    ),
    "xcms": Imitation(
        "XCMS",
        f"mzmed|rtmed|npeaks|ctl|hd|ms_level|a|b|c|d|pcgroup\nx|84.9|768.7|4|2|2|1|{FIRST}|1\n"
        f"y|88.1|632.3|3|1|2|1|{SECOND}|2\n",
        zero_is_undetected=True,
    ),
    "ms-dial": Imitation(
        "MS-DIAL",
        "|||Class|Blank|ctl|ctl|hd|hd|NA|NA\n|||File type|Blank|Sample|Sample|Sample|Sample|NA|NA\n"
        "|||Injection order|1|2|3|4|5|NA|NA\n|||Batch ID|1|1|1|1|1|Average|Stdev\n"
        "Alignment ID|Average Mz|Metabolite name|MS/MS spectrum|w|a|b|c|d|ctl|ctl\n"
        f"1|165.1|Unknown|1:2|0|{FIRST}|2|0.7\n2|170.2|Unknown|3:4|0|{SECOND}|5.5|0.7\n",
        "1|2",
        labelled=True,
        zero_is_undetected=True,
    ),
    "biocrates": Imitation(
        "Biocrates",
        "MetIDQ export|||||||\nSample Type|Sample Identification|Group|OP|Well Position|Measurement Time|x|y\n"
        "|||||Class|Amines|Amines\n|||||LOD|0.1|0.2\nBlank|||k1|9|2021.07.07 11:00|< LOD|< LOD\n"
        + "QC Level 2|QC2||k2|8|2021.07.07 11:30|3|3\n" * 2
        + each("Sample|{s}|{g}|k1|{n}|2021.07.07 12:0{n}|{x}|{y}"),
        labelled=True,
    ),
    "chenomx": Imitation(
        "Chenomx",
        "Profiled Data Type|Concentrations ( mM )|||||\nExport Date|Thu Apr "
        f"15|||||\n|Formula|Weight|{across('{}.cnx')}\nMagnet "
        f"Frequency|||800.3|800.3|800.3|800.3\nComments||||||\nx|C3|89.1|{FIRST}\nDSS-d6 (Chemical Shape "
        f"Indicator)|C6|202.4|0.5|0.5|0.5|0.5\ny|C5|117.1|{SECOND}\n",
        samples=across("{}.cnx"),
    ),
    "lcmodel": Imitation(
        "LCModel",
        "Row| Col| x| x %SD| x/Cr+PCr| y| y %SD| y/Cr+PCr\n" + each(" 1| 1| {x}| 999| 0.7| {y}| 3| 1.{n}"),
        samples="1|2|3|4",
    ),
    "lcmodel in r": Imitation(
        "LCModel",
        "scan|group|x|x.SD|x.Cr|y|y.SD|y.Cr|motion\n" + each("{s}|{g}|{x}|999|0.7|{y}|3|1.{n}|0.{n}"),
        labelled=True,
    ),
}
