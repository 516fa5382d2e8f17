"""Which variables are markers, and the traps that real tables set."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from diagcli.core.arrays import Ints, Mask
from diagcli.errors import DiagError, counted, listing, suggestion
from diagcli.findings import Exclusion, warning
from diagcli.reading import words
from diagcli.reading.cells import MISSING, SPELLED
from diagcli.reading.cohort import NITRIC_OXIDE, Cohort, Purpose
from diagcli.reading.frame import Frame, expand, holds_integers, is_counter, matches, rises
from diagcli.reading.header import mostly_numbers
from diagcli.reading.labels import coded_variables
from diagcli.reading.orient import Remarks
from diagcli.reading.values import bookkeeping
from diagcli.settings.reading import Reading


def choose_markers(cohort: Cohort, reading: Reading, roles: set[int], labels: Ints, purpose: Purpose) -> Ints:
    """`roles` are the variables that are already the label, the names, the subject or a covariate."""
    frame, remarks = cohort.frames[0], cohort.remarks
    names = frame.names
    free = np.ones(len(names), dtype=bool)
    free[list(roles)] = False
    free[:1] &= frame.turned or not names or bool(names[0]) or not is_counter(frame, 0)
    for name, found in expand(reading.ignore, names).items():
        elsewhere = [*frame.headings, *(own for other in cohort.frames[1:] for own in other.names)]
        if not found and not expand([name], elsewhere)[name]:
            raise DiagError(f"has no {frame.noun} {name} for --ignore; {suggestion(name, names)}")
        free[found] = False
    named = np.zeros(len(names), dtype=bool)
    if reading.markers:
        wanted = named.copy()
        for name, found in expand(reading.markers, names).items():
            if not found:
                raise DiagError(f"has no {frame.noun} {name} for --markers; {suggestion(name, names)}")
            wanted[found] = True
            named[found] |= bool(matches(name, [names[found[0]]], globs=False))
        free &= wanted
    named[[frame.need(name, "--levels") for name in reading.ordered]] = True
    free[: frame.aside] &= named[: frame.aside] & (not frame.turned)
    markers = np.flatnonzero(free) if cohort.format else measurements(frame, free, named, remarks)
    if not len(markers):
        raise DiagError(
            f"has no numeric {frame.noun} left to use as a marker; check the separator, --markers and --ignore"
        )
    check_names(frame, markers)
    if cohort.format:
        return markers
    if markers[0] == 0 and not named[0] and (doubt := like_sample_numbers(frame)):
        remarks.findings.append(warning(f"{names[0]} {doubt}, and is used as a marker; give it as --id if it is one"))
    for name in disguised_labels(frame, markers[~named[markers]], labels):
        message = f"{name} is a code that determines the label; drop it with --ignore {name}, or keep it with --markers"
        if purpose.label != "any":
            raise DiagError(message)
        remarks.findings.append(warning(message))
    return markers


def measurements(frame: Frame, free: Mask, named: Mask, remarks: Remarks) -> Ints:
    """Of the `free` variables, those that the user `named`, and numbers that nothing shows to be anything else."""
    names, numeric = frame.names, mostly_numbers(frame.kinds)
    explain_others(frame, np.flatnonzero(free & ~numeric & ~named), remarks)
    markers = np.flatnonzero(free & (numeric | named))
    unasked = [marker for marker in words.suspects(names) if free[marker] and numeric[marker] and not named[marker]]
    if errors := [names[marker] for marker in unasked if words.FIT_ERROR.fullmatch(names[marker])]:
        raise DiagError(
            f"{listing(errors, 3)} look like errors of a fit, not markers; drop them with a glob such as "
            f"--ignore '*{'CRLB' if errors[0].endswith('CRLB') else 'SD'}', or name the markers with --markers"
        )
    if covariates := [
        marker
        for marker in unasked
        if words.is_like(words.COVARIATE, names[marker]) or words.is_like(words.ANNOTATION, names[marker])
    ]:
        remarks.findings.append(
            warning(
                f"left out {listing(names[each] for each in covariates)}: named like an index or a covariate "
                "(--markers keeps one)"
            )
        )
        markers = np.delete(markers, np.searchsorted(markers, covariates))
    if others := bookkeeping(frame, markers[~named[markers]]):
        told = listing(f"{names[marker]} ({what})" for marker, what in others.items())
        remarks.findings.append(warning(f"left out {told}: no measurements by their values (--markers keeps one)"))
        remarks.variables += [names[marker] for marker in others]
        markers = np.delete(markers, np.searchsorted(markers, list(others)))
    return markers


def like_sample_numbers(frame: Frame) -> str:
    """Why the first column might number the samples, if it might."""
    if frame.turned or len(frame.samples) < 4 or not holds_integers(frame, 0):
        return ""
    if rises(frame, 0):
        return "rises row by row, like a sample's number"
    return "could be a sample's number" if frame.names[0] == NITRIC_OXIDE else ""


def explain_others(frame: Frame, others: Ints, remarks: Remarks) -> None:
    kinds = frame.kinds[:, others]
    empty, mixed = (kinds >= MISSING).all(axis=0), (kinds <= SPELLED).any(axis=0)
    for which, what in ((empty, "empty"), (~empty & ~mixed, "text")):
        if names := [frame.names[each] for each in others[which].tolist() if frame.names[each]]:
            remarks.exclusions.append(Exclusion(len(names), f"{what} {frame.noun}", names=tuple(names)))
    if mixed.any():
        remarks.findings.append(
            warning(
                f"left out {listing(frame.names[each] for each in others[mixed].tolist())}: mostly text, with some "
                "numbers"
            )
        )


def check_names(frame: Frame, markers: Ints) -> None:
    names = [frame.names[marker] for marker in markers.tolist()]
    fix = "name the markers by other columns with --marker-names" if frame.turned else "correct the header"

    def place(number: int) -> str:
        at = frame.variables[markers[number]]
        return f"line {frame.grid.lines[at]}" if frame.turned else f"column {at + 1}"

    if len(names) > 1 and all(words.UNIT.fullmatch(name) for name in names):
        raise DiagError(
            f"the header has units ({listing(names, 3)}) for names; give each marker's name in the header's own row"
        )
    if "" in names:
        raise DiagError(f"{place(names.index(''))} holds numbers and has no name; {fix}")
    if len(set(names)) < len(names):
        name = next(name for name, count in Counter(names).items() if count > 1)
        first = names.index(name)
        raise DiagError(f"marker {name} is in both {place(first)} and {place(names.index(name, first + 1))}; {fix}")


def disguised_labels(frame: Frame, markers: Ints, labels: Ints) -> Iterator[str]:
    labelled = labels >= 0
    if len(set(labels[labelled].tolist())) < 2:
        return
    frame, labels = frame.keep(labelled), labels[labelled]
    coded = np.array(coded_variables(frame, markers, 3), dtype=np.intp)
    for marker, values in zip(coded.tolist(), frame.plain(coded).T, strict=True):
        known = ~np.isnan(values)
        pairs = set(zip(values[known].tolist(), labels[known].tolist(), strict=True))
        if 2 * known.sum() > len(known) and len(pairs) == len(dict(pairs)) and len(set(dict(pairs).values())) > 1:
            yield frame.names[marker]


def model_markers(frame: Frame, wanted: Sequence[str]) -> Ints:
    """By name and, if that leaves no doubt, in another letter case."""
    position = {name: number for number, name in enumerate(frame.names)}
    exact = set(wanted)
    others = [] if exact <= set(position) else [name for name in frame.names if name not in exact]
    folded = Counter(words.normalise(name) for name in others)
    loose = {words.normalise(name): position[name] for name in others if folded[words.normalise(name)] == 1}
    found = [position[name] if name in position else loose.pop(words.normalise(name), -1) for name in wanted]
    if absent := [name for name, number in zip(wanted, found, strict=True) if number < 0]:
        raise DiagError(f"lacks {counted(len(absent), 'marker')} that the model needs: {listing(absent, 20)}")
    check_names(frame, np.flatnonzero([name in exact for name in frame.names]))
    return np.array(found)
