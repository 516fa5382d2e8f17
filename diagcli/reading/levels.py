"""--levels: ordered text, such as a dipstick's, as the numbers 0, 1, 2 and so on."""

from dataclasses import replace

from diagcli.errors import DiagError, listing, shorten
from diagcli.reading.cells import ABOVE, MISSING, NUMBER
from diagcli.reading.frame import Frame
from diagcli.reading.grid import JOINT
from diagcli.reading.words import normalise
from diagcli.settings.reading import Reading


def with_levels(frame: Frame, reading: Reading, *, required: bool) -> Frame:
    for name, levels in reading.ordered.items():
        if required or frame.find(name) is not None:
            frame = numbered(frame, frame.need(name, "--levels"), levels)
    return frame


def numbered(frame: Frame, variable: int, levels: tuple[str, ...]) -> Frame:
    grid, at = frame.grid, int(frame.variables[variable])
    place = {normalise(level): number for number, level in enumerate(levels)}
    numbers, kinds, rows = grid.numbers.copy(), grid.kinds.copy(), dict[int, list[str]]()
    for sample, (own, text) in enumerate(zip(frame.samples.tolist(), frame.text(variable), strict=True)):
        row, column = (at, own) if frame.turned else (own, at)
        if (number := place.get(normalise(text))) is not None:
            rows[row] = rows.get(row) or grid.raw_row(row)
            rows[row][column], numbers[row, column], kinds[row, column] = str(number), number, NUMBER
        elif kinds[row, column] < MISSING and (frame.kinds[sample] <= ABOVE).any():  # not a row of units
            raise DiagError(
                f"{frame.place(sample, variable)}: {shorten(text)!r} is none of the levels {listing(levels)}; "
                "correct it, or add it to --levels"
            )
    texts = [JOINT.join(rows[row]) if row in rows else text for row, text in enumerate(grid.texts)]
    return replace(frame, grid=replace(grid, texts=texts, numbers=numbers, kinds=kinds))
