"""What can be wrong with a study's measurements."""

from collections.abc import Iterator

import numpy as np

from diagcli.analysis.baseline import one_row_each
from diagcli.analysis.design_checks import Problem
from diagcli.analysis.inspection import Inspection, by_markers
from diagcli.analysis.strata import places_in_run
from diagcli.core.arrays import Floats, Mask, median, one_hot, safe_divide
from diagcli.core.association import fisher_p
from diagcli.core.normal import benjamini_hochberg, chi_squared_p
from diagcli.core.outliers import bulk, skewness
from diagcli.core.roc.ranks import ranks_below
from diagcli.errors import DiagError, counted, listing
from diagcli.preprocess.precision import USUAL_MAX_RSD, Precision, measured, rsd
from diagcli.preprocess.run import HOW_QCS_ARE_KNOWN, batch_column, names_of
from diagcli.preprocess.steps.drop_sparse import MAX_MISSING
from diagcli.preprocess.steps.qc_filter import criteria

FALSE_ALARM = 0.005  # for one check, over all markers
USUAL_BLANK_RATIO = 3
FEWEST_FOR_TRIAL = 6  # QCs
WORTH_CORRECTING = 0.85  # the corrected RSD as a share of the raw one
MANY = 0.1  # of the markers


def worst(look: Inspection, chosen: Mask, badness: Floats) -> str:
    columns = np.flatnonzero(chosen)
    return listing((look.data.markers[each] for each in columns[np.argsort(-badness[columns], kind="stable")]), 3)


def share_of_markers(chosen: Mask, among: Mask | None = None) -> str:
    return f"{chosen.sum():,} of {counted(len(chosen) if among is None else int(among.sum()), 'marker')}"


def outliers(look: Inspection) -> Iterator[Problem]:
    data, found = look.data, look.distances
    if len(rows := np.flatnonzero(look.outliers[: look.count])):
        rows = rows[np.argsort(-np.maximum(found.t2 / found.t2_limit, found.q / found.q_limit)[rows], kind="stable")]
        dilution = "; if it is dilution, --normalize pqn" if look.settings.normalize == "none" else ""
        yield Problem(
            "check",
            "outliers",
            f"Far from the other samples: {names_of(data, rows)}.",
            f"Look for a technical cause, and only then leave them out with --where{dilution}",
        )
    if look.wild.any():
        widths = by_markers(lambda own: np.subtract(*bulk(own)[::-1]), look.symmetric[: look.count])
        cells = np.nonzero(look.wild)
        wildest = np.nan_to_num(safe_divide(np.abs(look.residuals[cells]), widths[cells[1]])).argmax()
        row, column = (each[wildest] for each in cells)
        yield Problem(
            "check",
            "outliers",
            f"{counted(int(look.wild.sum()), 'wild cell')} in {share_of_markers(look.wild.sum(axis=0) > 0)}, such as "
            f"{data.markers[column]} in {data.samples[row]}: {data.values[row, column]:.4g}, where the median is "
            f"{median(measured(data.values[:, column]), 0):.4g}.",
            "Correct any slip of units or typing; --transform auto reins in the rest",
        )
    if data.qcs and len(failed := np.flatnonzero(look.precision.failed)):
        message = f"{counted(len(failed), 'QC injection')} failed: {names_of(data.qcs, failed)}."
        yield Problem("info", "outliers", message, "Nothing: the RSDs and --correct leave out a failed QC")


def missing(look: Inspection) -> Iterator[Problem]:
    data, rows = look.data, one_row_each(look.data)
    gaps = np.isnan(data.values)
    members = [own for code in range(len(data.classes)) if len(own := rows[data.labels[rows] == code])]
    if len(members) > 1 and (tested := gaps[rows].any(axis=0) & look.kept).any():
        counts, total = np.array([gaps[own].sum(axis=0) for own in members]), gaps[rows].sum(axis=0)
        sizes = [len(own) for own in members]
        each = [fisher_p(own, size, total - own, len(rows) - size) for own, size in zip(counts, sizes, strict=True)]
        p = np.min(each, axis=0) * (1 if len(members) == 2 else len(members))
        if (uneven := tested & (p * tested.sum() < FALSE_ALARM)).any():
            first = int(np.where(uneven, p, 1).argmin())
            shares = counts[:, first] / sizes
            most, least = (data.classes[data.labels[members[place][0]]] for place in (shares.argmax(), shares.argmin()))
            yield Problem(
                "serious",
                "missing",
                f"Whether a value is missing follows the class for {worst(look, uneven, -p)}: "
                f"{data.markers[first]} is empty in {shares.max():.0%} of {most} and {shares.min():.0%} of {least}.",
                "Use --below-limit empty, if empty means not detected; else --ignore those markers",
            )
    if len(sparse := np.flatnonzero(gaps.mean(axis=1) > max(MAX_MISSING, 1.5 * float(np.median(gaps.mean(axis=1)))))):
        yield Problem(
            "check", "missing", f"Most markers are missing in {names_of(data, sparse)}.", "Leave them out with --where"
        )
    if gaps.any():
        thin = gaps.mean(axis=0) > MAX_MISSING
        dropped = f" A model drops the {share_of_markers(thin)} with over half missing." if thin.any() else ""
        yield Problem(
            "info",
            "missing",
            f"{gaps.mean():.2%} of cells are missing.{dropped}",
            "Models fill them in; see --impute and --max-missing",
        )


def precision(look: Inspection, *, correctable: bool) -> Iterator[Problem]:
    found, settings = look.precision.rsd, look.settings
    if not look.kept.all():
        yield Problem("info", "precision", f"Dropped for {criteria(settings)}: {share_of_markers(~look.kept)}.")
    if look.data.qcs is None:
        yield Problem("info", "precision", "There are no QC rows, so precision is unknown.", HOW_QCS_ARE_KNOWN)
        return
    if not (known := look.kept & (found == found)).any():
        if look.kept.any():
            yield Problem("info", "precision", "There are too few QCs to tell each marker's precision.")
        return
    if look.data.logged == "unknown":
        yield Problem("check", "precision", "The values look like logs, whose RSD says little.", "Say so with --logged")
    after = " after correction" if look.precision.correction else ""
    usual = f"median QC RSD{after} is {median(found[known], 0):.1%}"
    if settings.max_rsd is None and (poor := known & (found > USUAL_MAX_RSD)).any():
        yield Problem(
            "serious" if 2 * poor.sum() > known.sum() else "check",
            "precision",
            f"The QCs vary by over {USUAL_MAX_RSD:.0%} in {share_of_markers(poor, known)} "
            f"({worst(look, poor, found)}); the {usual}.",
            f"Use --max-rsd {USUAL_MAX_RSD}" + ", together with --correct, which will save some" * correctable,
        )
    else:
        yield Problem("info", "precision", f"The {usual}.")


def gain(precision: Precision) -> tuple[float, float, float]:
    """The median QC RSD before and after a correction, and the share of markers in which that at least halves it.

    One marker may do so by chance, and is not counted.
    """
    raw, corrected = rsd(precision.raw_qcs), precision.rsd
    both = np.isfinite(raw + corrected)
    before, after = (float(median(np.where(both, each, np.nan), 0)) for each in (raw, corrected))
    return before, after, float(safe_divide((2 * corrected < raw).sum() - 1, both.sum(), 0))


def drift(look: Inspection) -> Iterator[Problem]:
    data, correction = look.data, look.precision.correction
    trial = look.precision if correction else look.trial_correction()
    if isinstance(trial, DiagError):
        problem, _, fix = str(trial).partition("; ")
        yield Problem("check", "drift", f"The table cannot be corrected: {problem}.", fix[:1].upper() + fix[1:])
    elif trial and correction:
        before, after, _ = gain(trial)
        if np.isfinite(after):
            message = f"The correction takes the median QC RSD from {before:.1%} to {after:.1%}."
            yield Problem("info", "drift", message, "" if after < before else "Do without --correct")
        for message in (finding.message for finding in correction.shortfalls(data, data.markers)):
            yield Problem("check", "drift", f"{message[0].upper()}{message[1:]}.", "Run QCs first, last and often")
    elif trial and data.qcs and len(data.qcs.samples) >= FEWEST_FOR_TRIAL:
        before, after, halved = gain(trial)
        if after < WORTH_CORRECTING * before or halved > MANY:
            where = "along the run or between batches" if data.roles.order else "between batches"
            yield Problem(
                "serious" if 1.5 * after < before and before > USUAL_MAX_RSD / 2 else "check",
                "drift",
                f"The QCs drift {where}. Correcting that takes their median RSD from {before:.1%} to {after:.1%}.",
                f"Use --correct {trial.settings.correct}",
            )
            return
    yield from drift_in_samples(look)


def following(values: Floats, known: Floats, suspected: Floats) -> Mask:
    """Which columns' ranks follow the `suspected` terms, beyond the `known` ones. Terms are samples x terms."""
    bases = []
    for terms in (known, np.hstack([known, suspected])):
        vectors, sizes, _ = np.linalg.svd(terms, full_matrices=False)
        bases.append(vectors[:, sizes > 1e-9 * sizes[0]])

    def unexplained(own: Floats) -> Floats:
        ranks = ranks_below(np.where(own == own, own, np.nan_to_num(median(own, 0))).T).T
        return np.array([np.square(ranks - basis @ (basis.T @ ranks)).sum(axis=0) for basis in bases])

    before, after = by_markers(unexplained, values)
    explained = safe_divide(before - after, before * (before > 1e-6), 0)
    statistics, freedom = explained * (len(values) - bases[0].shape[1]), bases[1].shape[1] - bases[0].shape[1]
    return benjamini_hochberg(np.array([chi_squared_p(each, freedom) for each in statistics.tolist()])) < FALSE_ALARM


def drift_in_samples(look: Inspection) -> Iterator[Problem]:
    """What the QCs do not show, or what is left after correcting by them."""
    data, rows, column = look.data, one_row_each(look.data), batch_column(look.data)
    codes = data.variables[column].codes[rows] if column else np.zeros(len(rows), dtype=np.intp)
    classes, batches = one_hot(data.labels[rows] + 1, len(data.classes) + 1).T, one_hot(codes, codes.max() + 1).T
    trends = batches * np.nan_to_num(places_in_run(data.roles.order, data)[0][rows, None], nan=0.5)
    values, still = look.prepared[rows], "After correction, the" if look.precision.correction else "The"
    for found, what, fix in (
        (following(values, classes, batches), f"differ by {column}", "See what that costs a model with --folds batch"),
        (following(values, np.hstack([classes, batches]), trends), "follow the run order", "Keep the run order random"),
    ):
        if found.sum() > MANY * look.kept.sum():
            advice = fix if data.qcs else f"{fix}. With pooled QCs in the run, --correct can take it out"
            yield Problem("check", "drift", f"{still} samples {what} in {share_of_markers(found, look.kept)}.", advice)


def blanks(look: Inspection) -> Iterator[Problem]:
    ratio = look.precision.blank_ratio(look.corrected)
    if look.settings.min_blank_ratio is None and (dirty := look.kept & (ratio < USUAL_BLANK_RATIO)).any():
        yield Problem(
            "check",
            "blanks",
            f"The samples have under {USUAL_BLANK_RATIO} times as much as the blanks in "
            f"{share_of_markers(dirty, look.kept)}: {worst(look, dirty, -ratio)}.",
            f"Use --min-blank-ratio {USUAL_BLANK_RATIO}",
        )


def skew(look: Inspection) -> Iterator[Problem]:
    left_out = look.wild | look.outliers[: look.count, None]
    skews = by_markers(lambda own, out: skewness(np.where(out, np.nan, own)), look.prepared[: look.count], left_out)
    skewed, strongly = (look.logged & (skews > least) for least in (1, 2))
    if 4 * skewed.sum() > look.kept.sum():
        yield Problem(
            "check" if 2 * strongly.sum() > look.kept.sum() else "info",
            "skew",
            f"Values are skewed to the right in {share_of_markers(skewed, look.kept)}, so a few samples can rule a "
            "model.",
            "Use --transform auto, which panel and compare use unasked, or --transform log2",
        )


def measurement_problems(look: Inspection) -> Iterator[Problem]:
    yield from (drifting := list(drift(look)))
    yield from precision(look, correctable=any(problem.fix.startswith("Use --correct") for problem in drifting))
    for check in (missing, outliers, blanks, skew):
        yield from check(look)
