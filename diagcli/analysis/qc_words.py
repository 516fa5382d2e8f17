"""What a model's plain words say of its markers' precision."""

from collections.abc import Iterator, Sequence

from diagcli.dataset import Dataset
from diagcli.errors import listing
from diagcli.preprocess.pipeline import Pipeline
from diagcli.preprocess.precision import USUAL_MAX_RSD, precision_of
from diagcli.preprocess.steps.qc_filter import QcFilter
from diagcli.settings.preprocessing import Preprocessing


def precision_sentence(data: Dataset, settings: Preprocessing, used: Sequence[str]) -> Iterator[str]:
    if data.qcs is None or settings.filters_by_precision:
        return
    precision = precision_of(data, settings)
    rsd = dict(zip(precision.markers, precision.rsd.tolist(), strict=True))
    if poor := sorted((name for name in used if rsd[name] > USUAL_MAX_RSD), key=lambda name: -rsd[name]):
        after = " even after correction" if precision.correction else ""
        yield (
            f"The QCs vary by over {USUAL_MAX_RSD:.0%}{after} in {len(poor):,} of its markers: "
            f"{listing((f'{name} ({rsd[name]:.0%})' for name in poor), 5)}. --max-rsd {USUAL_MAX_RSD} leaves out such "
            "markers."
        )


def filtered_markers(pipeline: Pipeline) -> set[str]:
    steps = zip(pipeline.steps, pipeline.names[:-1], strict=True)
    return {name for step, markers in steps if isinstance(step, QcFilter) for name in step.names(markers, dropped=True)}
