"""Exports of instrument software and repositories, in small imitations, read with the lines in docs/input.md."""

import shlex
from pathlib import Path

import pytest

# Each holds the samples a to d, of the classes ctl, ctl, hd, hd, and two markers that run 1.5 to 4.5 and 5 to 8.
FIRST, SECOND = "1.5|2.5|3.5|4.5", "5|6|7|8"
LAYOUTS = {
    "MetaboAnalyst": ("", f"Samples|a|b|c|d\nClass|ctl|ctl|hd|hd\nx|{FIRST}\ny|{SECOND}"),
    "W4M": ("--metadata sheet.txt", f"dataMatrix|a|b|c|d\nx|{FIRST}\ny|{SECOND}"),
    "write.table": ("--metadata sheet.txt", f'"a"|"b"|"c"|"d"\n"101"|{FIRST}\n"102"|{SECOND}'),
    "MZmine": (
        "--samples-in columns --samples '*area'",
        f"row ID|row m/z|row retention time|a area|b area|c area|d area|\n1|108.5|10.2|{FIRST}|\n2|184.9|3.1|{SECOND}|",
    ),
    "XCMS": (
        "--samples-in columns --ignore 'mz*,rt*,npeaks'",
        f"Row.names|mzmed|rtmed|npeaks|a|b|c|d\nFT1|84.9|768.7|4|{FIRST}\nFT2|88.1|632.3|3|{SECOND}",
    ),
    "MS-DIAL": (
        "--samples-in columns --samples '?' --label Class",
        "|||Class|ctl|ctl|hd|hd\n|||Injection order|1|2|3|4\nAlignment ID|Average Mz|Metabolite "
        f"name|Spectrum|a|b|c|d\n1|165.1|Unknown|1:2|{FIRST}\n2|170.2|Unknown|3:4|{SECOND}",
    ),
    "MetaboLights": (
        "--metadata sheet.txt --marker-names name,chemical_shift",
        f"database|name|chemical_shift|taxid|a|b|c|d\nCHEBI:1|acetate|1.9|9606|{FIRST}\nCHEBI:1|acetate|2.0|9606|{SECOND}",
    ),
    "LCModel": (
        "--ignore '*%SD,*/Cr'",
        "Row| Col| x| x %SD| x/Cr| y\n" + "\n".join(f" 1| 1| {n + 0.5}| 999| 0.7| {n + 4}" for n in range(1, 5)),
    ),
    "Biocrates": (
        "--id 'Sample Identification' --where 'Sample Type=Sample' --label Group",
        "MetIDQ export||||||\nSample Type|Sample Identification|Group|OP|Time|x|y\n||||Class|Amines|Amines\n"
        "||||LOD|0.1|0.2\nBlank|PBS||k1|t|< LOD|< LOD\n"
        + "\n".join(
            f"Sample|{name}|{'ctl' if n < 3 else 'hd'}|k{n % 2}|t|{n + 0.5}|{n + 4}" for n, name in enumerate("abcd", 1)
        ),
    ),
    "GCT": ("--samples-in columns", f"#1.2\n2|4\nName|Description|a|b|c|d\nx|one|{FIRST}\ny|two|{SECOND}"),
    "GEO": (
        "--label strain",
        '!Series_title|"A study"\n\n!Sample_title|"w"|"x"|"y"|"z"\n!Sample_taxid|"9606"|"9606"|"9606"|"9606"\n'
        '!Sample_characteristics|"strain: ctl"|"strain: ctl"|"strain: hd"|"strain: '
        'hd"\n!Sample_characteristics|"sex: f"|"sex: m"|"sex: f"|"sex: m"\n'
        f'!series_matrix_table_begin\n"ID_REF"|"a"|"b"|"c"|"d"\n20|{FIRST}\n21|{SECOND}\n!series_matrix_table_end',
    ),
}


def assert_read_rightly(found):
    assert [[float(cell) for cell in list(row.values())[-2:]] for row in found.rows] == [
        [1.5, 5],
        [2.5, 6],
        [3.5, 7],
        [4.5, 8],
    ]
    assert len(found.rows[0]) == 3 + ("label" in found.rows[0])
    assert "label" not in found.rows[0] or found.column("label") == ["ctl", "ctl", "hd", "hd"]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_with_its_options_and_never_misread_without(cli, refused, name):
    options, content = LAYOUTS[name]
    Path("t.txt").write_text(content.replace("|", "\t"))
    Path("sheet.txt").write_text(
        "Term\tTerm\tSample Name\tGroup\nx\ty\ta\tctl\nx\ty\tb\tctl\nx\ty\tc\thd\nx\ty\td\thd\n"
    )
    assert_read_rightly(cli("prepare", "t.txt", *shlex.split(options)))
    if options and name != "Biocrates":
        assert " --" in refused("prepare", "t.txt")


def test_mass_and_retention_time_are_never_taken_for_samples(refused):
    Path("t.txt").write_text(LAYOUTS["MZmine"][1].replace("|", ","))
    assert "row m/z, row retention time look like notes" in refused("prepare", "t.txt", "--samples-in", "columns")
