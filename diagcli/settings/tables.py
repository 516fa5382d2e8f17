"""Every table that a command can make, and how it is shown."""

from typing import NamedTuple

VALIDATION = "validation, which --folds 0 skips"
TWO_CLASSES = "two classes, and validation or --test"


class TableKind(NamedTuple):
    row: str  # what it has a row for
    needs: str = ""  # the options without which a command does not make it
    terminal_rows: int = 25
    page_rows: int = 25  # 0 for coordinates, which nobody reads as a table
    headline: bool = True  # whether its first row sums up an analysis, in a batch's summary


# Every diagnosis and every method matters, so those tables are cut only where no one would scroll through them.
TABLES = {
    "table": TableKind("Sample", page_rows=0, headline=False),
    "findings": TableKind("Finding about the study, worst first, with what to do", terminal_rows=100, page_rows=100),
    "markers": TableKind("Marker: its missing share, its precision in the QCs, and whether the filters keep it"),
    "samples": TableKind("Sample, QC or blank: its principal components, and whether it is an outlier", page_rows=0),
    "ranking": TableKind("Marker, best first"),
    "marker_pairs": TableKind("Pair among the `--top` markers"),
    "curves": TableKind("Point of a top marker's ROC curve", page_rows=0),
    "surface": TableKind("Point of a top marker's ROC surface", page_rows=0),
    "class_pairs": TableKind("Pair of classes, within a top marker or a method", "more than two classes"),
    "rates": TableKind("Top marker, true class and assigned class"),
    "covariates": TableKind("Top marker", "--covariate"),
    "performance": TableKind("Method and estimate", terminal_rows=100, page_rows=100),
    "confusion": TableKind("Method, estimate, true class and call", terminal_rows=200),
    "predictions": TableKind("Held-out call in each split", VALIDATION, page_rows=0),
    "splits": TableKind("Method and split", VALIDATION, page_rows=0),
    "stability": TableKind("Marker that some fold selected", "validation, and a method that selects markers"),
    "roc": TableKind("Point of a model's ROC curve, with its band", TWO_CLASSES, page_rows=0),
    "calibration": TableKind("Method and estimate", TWO_CLASSES),
    "decision_curve": TableKind("Method, estimate and risk threshold", TWO_CLASSES, page_rows=0),
    "added_value": TableKind("Method and estimate", "--covariate, and validation or --test"),
    "subgroups": TableKind("Level of each `--by` column", "--by, and validation or --test", 100, 100),
    "flow": TableKind("Step from the rows that were read to the samples that were analysed"),
    "baseline": TableKind("Sample variable, or level of one: a paper's Table 1", terminal_rows=60, page_rows=60),
    "calls": TableKind("New sample. A higher `score` is more like the last class", "--test", 1000, 200, headline=False),
    "shift": TableKind("Marker of the model: its median in the new samples beside its training range", "--test"),
    "values": TableKind("New sample and marker: the value that the equation takes", "a model from `panel`", 200),
    "coefficients": TableKind("Term of a panel's equation", terminal_rows=200, page_rows=200),
    "sizes": TableKind("Size of panel; in `sample-size`, measure", VALIDATION, 100, 100),
    "settings": TableKind("Threshold tried", terminal_rows=100),
    "scores": TableKind("Training sample", page_rows=0),
    "members": TableKind("Method and training sample", page_rows=0),
    "structure": TableKind("Training sample", page_rows=0),
    "loadings": TableKind("Marker in the model; weights apply to scaled values", "a linear winner"),
    "eigenvalues": TableKind("Component"),
    "components": TableKind("Count of components", terminal_rows=100, page_rows=45),
    "comparison": TableKind("Method"),
    "differences": TableKind("Method but the winner", VALIDATION),
    "study": TableKind("Simulated setting and method", "--study", 200, 200),
}
