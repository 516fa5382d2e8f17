"""`compare`: which model should I use, and how good will it be?"""

from dataclasses import replace

from diagcli import limits
from diagcli.analysis import study_words
from diagcli.analysis.comparison import AUTO, Comparison
from diagcli.analysis.study import StudySettings
from diagcli.analysis.study_report import linear_weights, study_report
from diagcli.dataset import Dataset
from diagcli.errors import UsageError, listing, suggestion
from diagcli.findings import Finding, warning
from diagcli.methods.protocol import Method
from diagcli.methods.registry import METHODS, method_named
from diagcli.report import Makers, Report
from diagcli.settings.methods import CompareOptions
from diagcli.table import Table

# Clustering again for every held-out sample takes time as the cube of the samples, so past this it has to be asked for.
CLUSTERED_BY_DEFAULT = 500


def chosen_methods(
    names: tuple[str, ...], data: Dataset, settings: StudySettings
) -> tuple[list[Method], list[Finding]]:
    """And a warning about each kind that was left out."""
    for name in set(names) - {*METHODS, AUTO, "all"}:
        raise UsageError(f"--method {name} is unknown; {suggestion(name, list(METHODS))}")
    named = [name for name in METHODS if name in names]
    methods = [
        method_named(name, scale=settings.preprocessing.scale)
        for name in (METHODS if "all" in names else named or METHODS)
    ]
    unnamed, findings = [each for each in methods if each.name not in named], []
    too_many = "all" not in names and len(data.samples) > CLUSTERED_BY_DEFAULT
    unfit = {
        "which take two classes": [each for each in unnamed if each.two_classes_only and len(data.classes) > 2],
        "which take no operating point": [
            each for each in unnamed if not each.calls_by_cut and settings.operating_point.asked
        ],
        f"which are slow past {CLUSTERED_BY_DEFAULT} samples; --method all includes them": [
            each for each in unnamed if each.holds_samples and too_many
        ],
    }
    for reason, left_out in unfit.items():
        if left_out := [each for each in left_out if each in methods]:
            findings.append(warning(f"left out {listing(each.name for each in left_out)}, {reason}"))
            methods = [each for each in methods if each not in left_out]
    if any(each.holds_samples for each in methods):
        limits.at_most(
            len(data.samples), limits.REFERENCE_ROWS, "reference rows to cluster", "choose other methods with --method"
        )
    return methods, findings


def compare(data: Dataset, settings: StudySettings, options: CompareOptions) -> Report:
    methods, findings = chosen_methods(options.method, data, settings)
    # A file with patients in it is written only for someone who asked for that method.
    unsaved = [each for each in methods if each.holds_samples and each.name not in options.method]
    study = Comparison(data, [each for each in methods if each not in unsaved], settings, unsaved=unsaved)

    def loadings() -> Table:
        if study.methods[study.main].holds_samples:
            return {"method": [], "class": [], "marker": [], "weight": []}
        return linear_weights(study, study.main)

    own: Makers = {"differences": study.differences} if study.splits else {}
    report = study_report(study, own | {"loadings": loadings})
    return replace(
        report,
        answer=lambda: [*study_words.answer(study), *study.about_the_choice()],
        checks=[lambda: findings, *report.checks],
    )
