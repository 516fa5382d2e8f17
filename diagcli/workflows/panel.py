"""`panel`: a logistic model of a few markers, which a laboratory can run and a paper can print."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from diagcli.analysis import study_words
from diagcli.analysis.equation import coefficients, equation_sentences
from diagcli.analysis.study import Study, StudySettings
from diagcli.analysis.study_report import study_report
from diagcli.dataset import Dataset
from diagcli.errors import DiagError, counted, suggestion
from diagcli.methods.panel import Panel
from diagcli.report import Makers, Report
from diagcli.settings.methods import PanelOptions
from diagcli.settings.validation import OperatingPoint
from diagcli.table import Table, from_rows, numbers, with_interval
from diagcli.validation.auc_inference import auc_estimate
from diagcli.validation.cross_validation import CrossValidation


def as_spelled(name: str, markers: tuple[str, ...]) -> str:
    alike = [marker for marker in markers if marker.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def check_room(study: Study, method: Panel) -> None:
    markers = study.fit.pipeline.markers
    for name in method.keep:
        if name not in markers:
            raise DiagError(f"has no marker {name} for --keep; {suggestion(name, markers)}")
        if not study.fit.usable[markers.index(name)]:
            raise DiagError(
                f"{name} is constant or too sparse to be in a panel; drop --keep {name}, or raise --max-missing"
            )
    if (method.size or 0) > (usable := int(study.fit.usable.sum())):
        raise DiagError(f"has {counted(usable, 'usable marker')}, and --size is {method.size}; ask for fewer")


def panel(data: Dataset, settings: StudySettings, options: PanelOptions) -> Report:
    keep = tuple(dict.fromkeys(as_spelled(name, data.markers) for name in options.keep))
    method = Panel(size=None if options.size == "auto" else options.size, max_size=options.max_size, keep=keep)
    study = Study(replace(data, picked_by_hand=data.picked_by_hand or bool(keep)), [method], settings)
    check_room(study, method)

    @cache
    def equation() -> Table:
        return coefficients(study.models[method.name])

    def sizes() -> Table:
        assert study.splits is not None
        most = min(max(method.max_size, method.size or 0), int(study.fit.usable.sum()))
        each_size = tuple(replace(method, name=str(size), size=size) for size in range(max(len(keep), 1), most + 1))
        validation = CrossValidation(
            replace(study.recipe, methods=each_size, operating_point=OperatingPoint()), study.data, study.splits
        )
        chosen = len(study.fit.markers(method))
        estimates = (
            (each.size, auc_estimate(validation.predictions(validation.results[each.name], ()))) for each in each_size
        )
        return from_rows(
            [{"size": size, **with_interval("auc", auc), "chosen": size == chosen} for size, auc in estimates]
        )

    def stability() -> Iterator[str]:
        if study.splits:
            table = report.table("stability")
            shares = zip(table["marker"], numbers(table, "frequency"), table["in_model"], strict=True)
            told = ", ".join(f"{marker} {share:.0%}" for marker, share, kept in shares if kept and marker not in keep)
            yield from [f"How often each marker was chosen again in validation: {told}."] if told else []

    def answer() -> list[str]:
        first, *rest = study_words.answer(study)
        return [first, *equation_sentences(study.models[method.name], equation()), *rest, *stability()]

    own: Makers = {"coefficients": equation} | ({"sizes": sizes} if study.splits else {})
    report = study_report(study, own)
    return replace(report, answer=answer)
