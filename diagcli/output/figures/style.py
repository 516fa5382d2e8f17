"""One look for every figure, and the marks that several of them make."""

import io
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from diagcli.core.arrays import Floats
from diagcli.table import Table, numbers, where

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness. Shapes and dashes repeat it.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
SHAPES = "o^sDvPX"
DASHES = ("-", "--", ":")
GREY = "#777777"
WIDTH = 7.0  # inches: a journal's two columns
MOST_VECTOR_POINTS = 2000
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "diagcli",  # for the same bytes on a rerun
    "savefig.dpi": 200,
}
_DRAWING = threading.Lock()  # Matplotlib's settings are global, and a Dask worker has threads


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    figure: Figure

    def rendered(self) -> tuple[bytes, bytes]:
        """As SVG and as PNG."""
        svg, png = io.BytesIO(), io.BytesIO()
        self.figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        self.figure.set_layout_engine("none")  # it has just been laid out
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return svg.getvalue(), png.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    with _DRAWING, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG, and so the page, uses the reader's fonts
        yield


def panels(count: int = 1, height: float = 3.6, columns: int = 2, width: float = WIDTH) -> tuple[Figure, list[Axes]]:
    """`height` is of one row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure((width, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def name(text: object, width: int = 36, lines: int = 2) -> str:
    """Wrapped; if it is too long even so, the middle goes, since names often differ only at the end."""
    text = "".join(char if char.isprintable() else " " for char in str(text))
    if len(text) > width * lines:
        keep = (width * lines - 1) // 2
        text = f"{text[:keep]}\u2026{text[-keep:]}"
    # Break after punctuation if that fits, since chemical names have few spaces.
    wrapped = [
        each.strip()
        for each in re.findall(rf".{{1,{width}}}$|.{{{width // 2},{width - 1}}}[ ._|/,)-]|.{{{width}}}", text)
    ]
    return "\n".join(wrapped if len(wrapped) <= lines else [text[at : at + width] for at in range(0, len(text), width)])


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def line_style(number: int) -> dict[str, Any]:
    return {"color": colour(number), "linestyle": DASHES[number // len(COLOURS) % len(DASHES)]}


def legend(
    figure: Figure, handles: Iterable[Any], labels: Iterable[str], *, beside: bool = False, columns: int = 3
) -> None:
    # Labels are passed outright, as Matplotlib would skip a name that begins with an underscore.
    texts = list(labels)
    drawn = figure.legend(
        list(handles),
        texts,
        loc="outside right center" if beside else "outside lower center",
        ncols=1 if beside else min(len(texts), columns),
    )
    for handle in drawn.legend_handles:
        if isinstance(handle, PathCollection):  # however small and faint the points themselves are
            handle.set(sizes=[25], alpha=1)


def dots(axes: Axes, x: Floats, y: Floats, number: int, total: int, **style: Any) -> Any:
    """Smaller and fainter as there are more."""
    look = {
        "s": np.clip(4000 / total, 7, 22),
        "alpha": 0.8 if total < 500 else 0.6,
        "linewidths": 0,
        "color": colour(number),
    }
    return axes.scatter(
        x, y, marker=SHAPES[number % len(SHAPES)], rasterized=total > MOST_VECTOR_POINTS, **look | style
    )


def by_class(axes: Axes, table: Table, column: str, classes: Sequence[str], width: int = 14) -> None:
    """Each class as a strip of points under a box of its quartiles."""
    values, labels = numbers(table, column), np.array(table["label"], dtype=object)
    for number, label in enumerate(classes):
        own = values[(labels == label) & np.isfinite(values)]
        dots(axes, number + 0.5 * (np.arange(len(own)) * 0.618034 % 1 - 0.5), own, number, len(values))
        if len(own):
            low, middle, high = np.quantile(own, [0.25, 0.5, 0.75])
            axes.bar(number, high - low, 0.62, low, fill=False, linewidth=0.7, edgecolor="black")
            axes.hlines(middle, number - 0.31, number + 0.31, color="black", linewidth=1.4)
    axes.use_sticky_edges = False
    axes.set_xticks(range(len(classes)), [name(each, width) for each in classes])


def scatter_by_class(
    axes: Axes, table: Table, x: str, y: str, classes: Sequence[str], *, ellipses: bool = True
) -> list[Any]:
    handles = []
    for number, label in enumerate(classes):
        own = where(table, label=label)
        points = np.nan_to_num([numbers(own, x), numbers(own, y)])
        handles.append(dots(axes, points[0], points[1], number, len(table["label"])))
        if ellipses and points.shape[1] > 2:
            variances, vectors = np.linalg.eigh(np.cov(points))
            size = 2 * np.sqrt(np.maximum(variances, 0) * -2 * np.log(0.05))  # chi-squared on 2 degrees of freedom
            angle = np.degrees(np.arctan2(vectors[1, 0], vectors[0, 0]))
            axes.add_patch(
                Ellipse(
                    tuple(points.mean(axis=1)),
                    size[0],
                    size[1],
                    angle=angle,
                    fill=False,
                    color=colour(number),
                    linewidth=1,
                )
            )
    axes.autoscale_view()
    return handles


def rows_figure(names: Sequence[object], columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A row for each name, the first on top."""
    texts = [name(each) for each in names]
    figure, found = panels(columns, 1 + len(texts) * (0.31 if any("\n" in text for text in texts) else 0.22), columns)
    for number, axes in enumerate(found):
        axes.set_yticks(range(len(texts)), [""] * len(texts) if number else texts)
        axes.set_ylim(len(texts) - 0.4, -0.6)
    return figure, found


def intervals(axes: Axes, table: Table, column: str, chance: float) -> None:
    value, low, high = (numbers(table, column + end) for end in ("", "_low", "_high"))
    axes.hlines(range(len(value)), low, high, color=colour(0))
    axes.plot(value, range(len(value)), "o", color=colour(0), markersize=4, clip_on=False)
    axes.axvline(chance, color=GREY, linestyle=":", linewidth=1)
    axes.set_xlim(right=min(axes.get_xlim()[1], 1.005))


def roc_axes() -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, 4.0)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    axes.set(xlabel="1 \u2212 specificity", ylabel="Sensitivity", xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure, axes


def roc_band(axes: Axes, curve: Table, number: int) -> None:
    low, high = (numbers(curve, f"sensitivity_{end}") for end in ("low", "high"))
    axes.fill_between(
        1 - numbers(curve, "specificity"), low, high, step="pre", color=colour(number), alpha=0.15, linewidth=0
    )
