"""`predict`: a model's calls on new samples."""

from collections.abc import Sequence

from diagcli.analysis.new_samples import Diagnosed
from diagcli.dataset import Dataset
from diagcli.findings import Finding
from diagcli.model.saved import Model
from diagcli.report import Report
from diagcli.table import concatenate


def predict(
    data: Dataset, models: Sequence[Model], prevalence: tuple[float, ...] = (), about_models: Sequence[Finding] = ()
) -> Report:
    diagnosed = [Diagnosed.of(model, data, prevalence) for model in models]
    return Report(
        data=data,
        makers={
            "calls": lambda: concatenate(each.calls() for each in diagnosed),
            "shift": lambda: concatenate(each.shift() for each in diagnosed),
        }
        | ({"values": diagnosed[0].values} if models[0].method == "panel" else {}),
        answer=lambda: [each.tally() for each in diagnosed],
        checks=[lambda: about_models, *(each.findings for each in diagnosed)],
        settings={"method": [model.method for model in models], "prevalence": prevalence},
    )
