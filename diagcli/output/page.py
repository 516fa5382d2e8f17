"""`--report`: the figures, and one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined

from diagcli import __version__
from diagcli.output.display import displayed
from diagcli.output.figures.catalogue import draw
from diagcli.output.methods_text import methods_paragraph
from diagcli.output.table_text import table_text
from diagcli.report import Report
from diagcli.settings.tables import TABLES
from diagcli.table import length


def report_files(report: Report) -> dict[str, bytes]:
    figures, answer = draw(report), report.answer()
    tables = [
        {
            "name": name,
            "columns": displayed(report.table(name), most),
            "rows": min(most, length(report.table(name))),
            "total": length(report.table(name)),
        }
        for name, most in ((name, TABLES[name].page_rows) for name in report.makers if TABLES[name].page_rows)
    ]
    paragraph, references = methods_paragraph(report)
    environment = Environment(
        loader=PackageLoader("diagcli.output", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        command=report.command,
        source=PurePath(report.data.source).name,
        version=__version__,
        answer=[without_folders(line, report) for line in answer],
        notes=[without_folders(note, report) for note in report.notes if note not in answer],
        warnings=[without_folders(warning, report) for warning in report.warnings],
        figures=[
            {"name": name, "caption": caption, "svg": b64encode(svg).decode()} for name, caption, svg, _ in figures
        ],
        tables=[table for table in tables if table["total"]],
        files_only=[name for name in report.makers if not TABLES[name].page_rows],
        paragraph=without_folders(paragraph, report),
        references=references,
    )
    files = {
        f"figures/{name}.{kind}": content
        for name, _, svg, png in figures
        for kind, content in (("svg", svg), ("png", png))
    }
    files |= {f"figures/{name}.csv": table_text(report.table(name)).encode() for name in report.figure_data}
    return files | {"report.html": page.encode(errors="replace")}


def without_folders(text: str, report: Report) -> str:
    """A page is passed on, and the paths of its inputs can name their owner."""
    for path in sorted(report.inputs, key=len, reverse=True):
        text = text.replace(path, PurePath(path).name)
    return text
