"""The rank-sum test with the subject as its unit, and within batches."""

import numpy as np

from diagcli.core.arrays import Floats, Ints, safe_divide
from diagcli.core.normal import two_sided_p
from diagcli.core.roc.ranks import ranks_below
from diagcli.core.roc.stratified import group_sums, of_group


def centred_ranks(values: Floats, strata: Ints) -> Floats:
    """Markers x samples: ranks within each stratum, with mean 0 and a range of about 1 (van Elteren); 0 if missing."""
    present, ranks = values == values, ranks_below(values)
    if strata.any():
        ranks = ranks_below(ranks + strata * values.shape[1])
    sizes = of_group(group_sums(present, strata), strata)
    means = safe_divide(of_group(group_sums(ranks * present, strata), strata), sizes, 0)
    return np.where(present, (ranks - means) / (sizes + 1), 0)


def clustered_rank_sum_p(values: Floats, labels: Ints, subjects: Ints, strata: Ints | None = None) -> Floats:
    """Two-sided, by the statistic's variance if the classes do not differ.

    Subjects with one label could have had that of another in their stratum; each subject with both labels could have
    differed the other way. With a sample each and one stratum, this is Mann and Whitney's test.
    """
    strata = np.zeros_like(labels) if strata is None else strata
    present, ranks = values == values, centred_ranks(values, strata)
    size, total = group_sums(present, subjects), group_sums(ranks, subjects)
    cases, case_total = group_sums(present & (labels == 1), subjects), group_sums(ranks * labels, subjects)
    home = np.zeros(size.shape[1], dtype=np.intp)
    home[subjects] = strata
    one_label = (size > 0) & ((cases == 0) | (cases == size))
    count = group_sums(one_label, home)
    case_share = safe_divide(group_sums(one_label & (cases > 0), home), count, 0)
    between = (total - of_group(safe_divide(group_sums(total * one_label, home), count, 0), home)) * one_label
    within = (case_total - total * safe_divide(cases, size, 0)) * ~one_label
    spread = case_share * (1 - case_share) * safe_divide(count, count - 1, 0) * group_sums(np.square(between), home)
    variance = spread.sum(axis=1) + np.vecdot(within, within)
    statistic = (between * (cases > 0) + within).sum(axis=1)
    return two_sided_p(safe_divide(statistic, np.sqrt(variance) * (variance > 1e-24), otherwise=0))
