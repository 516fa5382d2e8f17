"""`prepare`: the table as it is understood."""

from dataclasses import asdict

from diagcli.analysis.sample_table import as_table
from diagcli.dataset import Dataset
from diagcli.preprocess.whole_table import as_asked
from diagcli.report import Report
from diagcli.settings.preprocessing import Preprocessing


def prepare(data: Dataset, preprocessing: Preprocessing) -> Report:
    prepared = as_asked(data, preprocessing)
    return Report(
        data=prepared,
        makers={"table": lambda: as_table(prepared)},
        checks=[lambda: prepared.findings],
        settings={"preprocessing": asdict(preprocessing)},
    )
