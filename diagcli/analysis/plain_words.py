"""Results in the words that one would say them in."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from diagcli.dataset import Dataset
from diagcli.errors import counted
from diagcli.findings import Finding, note
from diagcli.table import Row

if TYPE_CHECKING:
    from diagcli.analysis.assessment import Assessed


def percent(share: float) -> str:
    """A setting, which must not be rounded: 0.999 is 99.9%."""
    return f"{100 * share:.10g}%"


def figure(row: Row, name: str, form: str = ".0%") -> str:
    """An estimate, with its interval in brackets."""
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    if math.isnan(value):
        return "unknown"
    return f"{value:{form}}" + ("" if math.isnan(low) else f" ({low:{form}} to {high:{form}})")


def how_good(row: Row, classes: tuple[str, ...]) -> str:
    """Follows the name of a model."""
    if len(classes) == 2:
        measures = (("finds", "sensitivity", classes[1]), ("clears", "specificity", classes[0]))
        rates = " and ".join(
            f"{verb} {figure(row, name)} of the {group} group"
            for verb, name, group in measures
            if not math.isnan(row[name])
        )
    else:
        rates = f"is right for {figure(row, 'accuracy')} of samples"
    return f"{rates}; AUC {figure(row, 'auc', '.2f')}."


def particulars(each: Assessed, naive: Row | None) -> Iterator[str]:
    """What the headline figures leave out."""
    from diagcli.analysis.assessment import added_value, class_pair_rows

    found, data = each.predictions, each.predictions.data
    if len(data.classes) > 2:
        pairs = sorted(class_pair_rows(found), key=lambda row: row["auc"] if row["auc"] == row["auc"] else 2)
        told = [f"{row['class_a']} against {row['class_b']} {figure(row, 'auc', '.2f')}" for row in pairs[:6]]
        yield (
            f"That AUC is a mean over pairs of classes. {'The weakest are' if len(pairs) > 6 else 'They are'}: "
            f"{'; '.join(told)}."
        )
    if naive:
        yield (
            f"The classes are spread unevenly, so these figures compare like with like, within each {data.stratum}. "
            f"Without that it {how_good(naive, data.classes)}"
        )
    if refused := float(np.isnan(found.class_scores[:, 0]).mean()):
        yield f"It could not judge {refused:.1%} of the samples, and those count as wrong."
    if each.covariates_alone is not None and not math.isnan((row := added_value(each))["auc"]):
        verdict = "" if row["difference_low"] > 0 else ", which may be nothing"
        yield (
            f"A model of {' and '.join(data.roles.covariates)} alone has an AUC of "
            f"{row['auc_covariates']:.2f}. The markers add {figure(row, 'difference', '.2f')}{verdict}."
        )


def where_it_turns(each: Assessed, points: tuple[float, float] | None) -> Iterator[str]:
    from diagcli.validation.rates import share_by_class

    if points is None:
        return
    found, (lower, upper), (control, case) = each.predictions, points, each.predictions.data.classes
    if lower == upper:
        yield f"It calls {case} above a probability of {upper:.1%}."
        return
    false_positive, false_negative = share_by_class(found, found.prediction == 1 - found.labels)
    yield (
        f"It calls {control} up to a probability of {lower:.1%} and {case} above {upper:.1%}. That leaves "
        f"{(found.prediction < 0).mean():.0%} of samples in the grey zone; it misses {false_negative:.0%} of "
        f"the {case} group and wrongly calls {false_positive:.0%} of the {control} group."
    )


def subjects_sentence(data: Dataset) -> Iterator[str]:
    if data.subjects and len(set(data.subjects)) < len(data.samples):
        told_by = f" (told by {data.subjects_from})" if data.subjects_from else ""
        yield (
            f"The {len(data.samples):,} samples come from {counted(len(set(data.subjects)), 'subject')}{told_by}. "
            "Each subject's samples were kept together, and count as one."
        )


def prevalence_note(data: Dataset, prevalence: tuple[float, ...]) -> list[Finding]:
    from diagcli.model.saved import class_shares

    if len(data.classes) == len(prevalence) == 2 and len(class_shares(prevalence, data.classes)) == 1:
        return [note(f"--prevalence adds up to 1, so it is read as the shares of {' and '.join(data.classes)}")]
    if prevalence or len(data.classes) != 2:
        return []
    share = data.class_sizes[1] / data.class_sizes.sum()
    return [note(f"ppv and npv assume this table's prevalence, {share:.1%}; give --prevalence for your population's")]
