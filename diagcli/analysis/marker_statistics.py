"""The columns of `roc-rank`'s ranking, for a block of markers."""

import numpy as np

from diagcli.analysis.fold_change import fold_change
from diagcli.analysis.ranking import Columns, Markers
from diagcli.core.arrays import Floats, Mask, median, one_hot, safe_divide
from diagcli.core.association import fisher_p
from diagcli.core.intervals import Interval
from diagcli.core.normal import two_sided_p
from diagcli.core.resampling.bootstrap import bootstrap_shares, percentiles
from diagcli.core.roc import curve
from diagcli.core.roc.adjusted import adjusted_roc
from diagcli.core.roc.auc import Roc, binormal_auc, empirical_roc, mann_whitney_p, stratified_roc
from diagcli.core.roc.delong import placement_se
from diagcli.core.roc.rank_sum import clustered_rank_sum_p
from diagcli.core.roc.ranks import rank
from diagcli.settings.ranking import RocOptions
from diagcli.variables import encode


def block_statistics(markers: Markers, block: slice, options: RocOptions) -> Columns:
    data, values = markers.data, markers.ranks(block)
    labels, ranked = data.labels, rank(values)
    naive = empirical_roc(ranked, labels)
    roc = naive if data.strata is None else stratified_roc(values, labels, data.strata)
    se = placement_se(roc.placements, labels, markers.subjects)
    low, high = interval(markers, values, roc, se)
    independent = data.subjects is None and data.strata is None
    p = (
        mann_whitney_p(ranked, roc)
        if independent
        else clustered_rank_sum_p(values, labels, data.subject_codes, data.strata)
    )
    points = curve.roc_curve(ranked, labels, roc.higher, markers.weights)
    cutoff, sensitivity, specificity = curve.operating_point(points, options.min_sensitivity, options.min_specificity)
    control, case = (one_hot(labels, 2) * (1 if markers.weights is None else markers.weights))[:, None]
    negative, positive = (median(markers.table.untransformed[labels == label, block], axis=0) for label in (0, 1))
    undefined = np.isnan(roc.auc)
    found = {
        "auc": roc.auc,
        "auc_low": low,
        "auc_high": high,
        "se": se,
        "direction": np.where(undefined, None, np.where(roc.higher, "higher", "lower")),  # type: ignore[call-overload]
        "p": np.where(undefined, np.nan, p),
        "q": p,  # keeps its place until every p is known
        "auc_binormal": binormal_auc(data.values[:, block], control, case)[0],
        "cutoff": np.where(undefined, np.nan, cutoff),
        "sensitivity": np.where(undefined, np.nan, sensitivity),
        "specificity": np.where(undefined, np.nan, specificity),
        "fold_change": fold_change(positive, negative, data),
        "n_positive": roc.cases.astype(np.intp),
        "n_negative": roc.controls.astype(np.intp),
    }
    if (floor := options.min_specificity) is not None:
        area, chance = curve.partial_auc(points, floor), (1 - floor) ** 2 / 2
        found |= {
            "partial_auc": area,
            "partial_auc_standardized": (1 + safe_divide(area - chance, 1 - floor - chance)) / 2,
        }
    found |= {"median_positive": positive, "median_negative": negative, **detection(markers, block, values)}
    if data.strata is not None:
        found["auc_unadjusted"] = np.where(naive.higher == roc.higher, naive.auc, 1 - naive.auc)
    if data.covariates:
        found |= adjusted(markers, block, roc.higher)
    return found | {"sparse": markers.sparse(values)}


def interval(markers: Markers, values: Floats, roc: Roc, se: Floats) -> Interval:
    data, settings = markers.data, markers.settings
    if markers.interval_kind != "bootstrap":
        return markers.auc_interval(roc.auc, se, roc.placements, data.labels, markers.subjects)
    orders = np.where(roc.higher[:, None], [0, 1], [1, 0])
    shares = bootstrap_shares(values, data.labels, data.subject_codes, orders, settings.bootstrap, settings.seed)
    low, high = percentiles(shares, settings.level)
    return np.where(np.isnan(se), np.nan, low), np.where(np.isnan(se), np.nan, high)


def detection(markers: Markers, block: slice, values: Floats) -> Columns:
    """A value is detected unless it is missing or below a limit."""
    data, beyond = markers.data, markers.table.undetected
    detected = values == values if beyond is None else (values == values) & (beyond[:, block].T >= 0)
    controls, cases = data.class_sizes.tolist()
    in_cases = np.count_nonzero(detected & (data.labels == 1), axis=1)
    in_controls = np.count_nonzero(detected, axis=1) - in_cases
    if (data.subjects is None and data.strata is None) or detected.all():
        p = fisher_p(in_cases, cases, in_controls, controls)
    else:  # Fisher's test would count replicates, and take a batch for the class
        p = clustered_rank_sum_p(1.0 * detected, data.labels, data.subject_codes, data.strata)
    return {"detected_positive": in_cases / cases, "detected_negative": in_controls / controls, "p_detection": p}


def adjusted(markers: Markers, block: slice, higher: Mask) -> Columns:
    """In the marker's own direction, so it can be under 0.5."""
    data = markers.data
    values = np.where(higher, data.values[:, block], -data.values[:, block]).T
    roc = adjusted_roc(values, data.labels, encode(data.covariates, data.variables, len(data.samples)), data.strata)
    se = placement_se(roc.placements, data.labels, markers.subjects)
    low, high = markers.auc_interval(roc.auc, se, roc.placements, data.labels, markers.subjects)
    p = two_sided_p(safe_divide(roc.auc - 0.5, np.sqrt(np.maximum(se**2, roc.null_variance))))
    return {
        "auc_adjusted": roc.auc,
        "auc_adjusted_low": low,
        "auc_adjusted_high": high,
        "p_adjusted": p,
        "q_adjusted": p,
    }
