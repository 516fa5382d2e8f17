"""SomaScan's ADAT: the analytes are described above their columns, and the samples to the left of their rows."""

from dataclasses import replace

from diagcli.errors import counted, listing
from diagcli.findings import warning
from diagcli.reading.cells import EMPTY
from diagcli.reading.export import AS_WRITTEN, Export, Format, key
from diagcli.reading.formats.blocks import (
    block_at,
    columns_of,
    cut_short,
    in_rows,
    leaving_out,
    row_starting,
    with_numbered_controls,
)
from diagcli.reading.text import Opened
from diagcli.settings.reading import Reading

ADAT = Format(
    "SomaScan ADAT",
    AS_WRITTEN,
    technical="plate.*|scannerid|slideid|subarray|sample(id|type|matrix|notes|uniqueid)|percentdilution|barcode.*|"
    "aliquotingnotes|assaynotes|extidentifier|ssfextid|.*normscale.*|anml.*|rowcheck|cli|rma|tubeuniqueid|subject(id)?",
)
NO_ANALYTES = ("hybridizationcontrolelution", "nonbiotin", "noncleavable", "spuriomer")


def read(opened: Opened, reading: Reading) -> Export | None:
    grid = opened.grid
    if row_starting(grid, r"\^(HEADER|TABLE_BEGIN)") is None or reading.header_row is not None:
        return None
    begin = row_starting(grid, r"\^TABLE_BEGIN") or len(grid.texts)
    header = next((row for row in range(begin + 1, len(grid.texts)) if grid.kinds[row, 0] != EMPTY), None)
    if header is None or header == begin + 1:
        raise cut_short(ADAT, "table of samples")
    corner = int((grid.kinds[begin + 1] != EMPTY).argmax())
    about = {key(row[corner]): row for row in map(grid.row, range(begin + 1, header))}
    if "seqid" not in about:
        raise cut_short(ADAT, "row of SeqId")
    analytes = {column: name for column, name in enumerate(about["seqid"]) if column > corner and name}
    block = block_at(grid, header).whole(max(analytes, default=0) + 1)
    controls = [column for column in analytes if "type" in about and key(about["type"][column]) in NO_ANALYTES]
    variables = columns_of(block, range(corner))
    types = ["Blank" if kind == "Buffer" else kind for kind in block.text("sampletype")]
    variables |= {name: types for name in variables if key(name) == "sampletype"}
    offered = [
        with_numbered_controls(block.text(each), types) for each in ("sampleid", "sampleuniqueid", "extidentifier")
    ]
    names = next((each for each in offered if len(set(each) - {""}) == len(each)), offered[0])
    markers = {column: name for column, name in analytes.items() if column not in controls}
    export = in_rows(ADAT, block, reading, markers, names, variables, readable=about.get("target", ()))
    if flagged := [name for name, check in zip(names, block.text("rowcheck"), strict=True) if check == "FLAG"]:
        message = (
            f"RowCheck flags {counted(len(flagged), 'sample')} ({listing(flagged, 3)}); --where RowCheck=PASS drops "
            "those"
        )
        export = replace(export, findings=[] if "rowcheck" in key("".join(reading.where)) else [warning(message)])
    return leaving_out(export, [analytes[column] for column in controls], "that control the assay")
