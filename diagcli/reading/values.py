"""What the numbers themselves show: bookkeeping, logarithms, and cells that cannot be right."""

from collections.abc import Sequence

import numpy as np

from diagcli.core.arrays import Floats, Ints, column_quantiles
from diagcli.errors import counted, listing
from diagcli.findings import Finding, warning
from diagcli.reading.frame import Frame

FEWEST_ROWS = 10
MOST_WHOLE_COLUMNS = 30  # more are counts or rounded intensities, and some would look like anything
LARGEST_LOG = 40  # 2 ** 40 is past any intensity
WILD = 100  # times a marker's 90th percentile
EXCEL_2000, EXCEL_2040 = 36526, 51136


def bookkeeping(frame: Frame, markers: Ints) -> dict[int, str]:
    """Those of the markers whose whole numbers are plainly something else, and what they are."""
    if frame.turned or len(frame.samples) < FEWEST_ROWS:
        return {}
    glance = frame.keep(np.arange(FEWEST_ROWS)).plain(markers)
    whole = markers[~(np.floor(glance) < glance).any(axis=0)]
    if len(whole) > MOST_WHOLE_COLUMNS:
        return {}
    found = {marker: what_they_are(own) for marker, own in zip(whole.tolist(), frame.plain(whole).T, strict=True)}
    found = {marker: what for marker, what in found.items() if what}
    return found if 2 * len(found) <= len(markers) else {}


def what_they_are(column: Floats) -> str:
    values = column[np.isfinite(column)]
    if len(values) < FEWEST_ROWS or (np.floor(values) < values).any() or (spread := np.ptp(values)) == 0:
        return ""
    least, most, month, day = values.min(), values.max(), values // 100 % 100, values % 100
    if len(values) == len(column) and least in (0, 1) and (np.diff(values) == 1).all():
        return "row numbers"
    if least > 19000000 and most < 21000000 and ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all():
        return "dates"
    if least >= EXCEL_2000 and most < EXCEL_2040 and spread < 5 * 365:
        return "a spreadsheet's dates"
    return (
        "record numbers"
        if least >= 100_000 and spread < least / 100 and len(set(values.tolist())) == len(values)
        else ""
    )


def looks_logged(values: Floats) -> bool:
    """Small numbers that go well below zero, or whose spread does not grow with their level as an amount's does."""
    own = values[:: max(1, len(values) // 200), :: max(1, values.shape[1] // 300)]
    own = np.where(np.isfinite(own), own, np.nan)
    if own.shape[1] < 10 or len(own) < 4 or (np.abs(own) > LARGEST_LOG).any():
        return False
    low, level, high = (each.ravel() for each in column_quantiles(own[None], [0.25, 0.5, 0.75]))
    level, spread = level[high > low], (high - low)[high > low]
    if len(level) < 10:
        return False
    if (level < -spread).mean() > 0.05:
        return True
    lowest, _, highest = np.array_split(np.argsort(level), 3)
    (small, narrow), (large, wide) = (
        (np.median(level[third]), np.median(spread[third])) for third in (lowest, highest)
    )
    if large < 2 or not large > 1.15 * small > 0:
        return False
    # An array's faint probes vary less than its bright ones even as logs; but hundreds of amounts are never so steady.
    return bool(wide / narrow < (large / small) ** 0.6 or (len(level) >= 100 and wide < 0.15 * large))


def wild_cells(values: Floats, samples: Sequence[str], markers: Sequence[str]) -> list[Finding]:
    """One such cell is enough to undo a model that scales its markers."""
    if len(values) < FEWEST_ROWS:
        return []
    # A glance at a few rows rules out nearly every marker.
    usual = np.sort(np.abs(values[:: len(values) // 5][:5]), axis=0)[2]
    largest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    columns = np.flatnonzero(~(largest <= WILD / 2 * usual))
    own = np.abs(values[:, columns])
    own[np.isinf(own) | (own == 0)] = np.nan
    count = (own == own).sum(axis=0)
    ninetieth = np.take_along_axis(np.sort(own, axis=0), np.maximum(count * 9 // 10 - 1, 0)[None], axis=0)
    cells = np.argwhere((own > WILD * ninetieth) & (count >= FEWEST_ROWS)).tolist()
    named = [f"{markers[columns[at]]} of {samples[row]} ({values[row, columns[at]]:.3g})" for row, at in cells]
    message = (
        f"{counted(len(named), 'cell')} over {WILD} times nearly all other values of the marker: {listing(named, 4)}; "
        "check them (--transform auto limits their sway over a model)"
    )
    return [warning(message)] if named else []
