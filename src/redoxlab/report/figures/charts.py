"""Defines a figure with its title and caption, and the layouts that several share."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from redoxlab.models.preparation.scales import Scale
from redoxlab.report.figures.style import BLUE, DOTS_PER_INCH, wrapped
from redoxlab.report.text.wording import number_text

T = TypeVar("T")

_HALF_A_PAGE, _SMALLEST_SCALE = 420, 0.65  # in CSS pixels; of 9 pt text
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_PAGE_WIDTH = ContextVar[float | None]("page width", default=None)
_LEAST_PANEL = 0.68  # of the width that it asks for
_LEGEND_KEY, _LETTER = 0.55, 0.062  # in inches


@dataclass(frozen=True)
class Picture:
    """Holds a figure that has been rendered."""

    title: str
    caption: str
    screen_width: int  # in CSS pixels
    png: bytes
    svg: bytes
    page_png: bytes  # smaller, so that the report can be mailed

    @property
    def is_tall(self) -> bool:
        """Tells whether it is too tall to be read on half a printed page."""
        width, height = Image.open(io.BytesIO(self.page_png)).size
        return self.screen_width * height / width > _HALF_A_PAGE / _SMALLEST_SCALE

    def file_stem(self, number: int) -> str:
        return file_stem(self.title, number)


def file_stem(title: str, number: int) -> str:
    """Returns a figure's file name, without an ending.

    It keeps only the letters and digits of the title, which holds the user's headers.
    """
    return f"{number:02}_{'_'.join(re.findall('[a-z0-9]+', title.lower()))[:50]}"


@dataclass(frozen=True)
class Chart:
    """Holds a figure that has been drawn, and is yet to be rendered."""

    title: str
    caption: str
    figure: Figure

    def on_screen(self) -> Picture:
        """Renders the figure quickly, for a page alone."""
        png = io.BytesIO()
        with despite_missing_glyphs():
            self.figure.savefig(png, format="png", dpi=200, pil_kwargs={"compress_level": 1})
        width = round(120 * self.figure.get_figwidth())
        return Picture(self.title, self.caption, width, b"", b"", png.getvalue())

    def render(self) -> Picture:
        """Lays the figure out once, for all three of its files."""
        figure, png, small, svg = self.figure, io.BytesIO(), io.BytesIO(), io.BytesIO()
        figure.set_dpi(DOTS_PER_INCH)
        canvas = FigureCanvasAgg(figure)
        with despite_missing_glyphs():
            canvas.draw()
            size, pixels = canvas.get_width_height(), canvas.buffer_rgba()
            image = Image.frombytes("RGB", size, pixels, "raw", "RGBX")
            with matplotlib.rc_context({"figure.constrained_layout.use": False}):
                figure.set_layout_engine(None)
                figure.savefig(svg, format="svg", metadata={"Date": None})
        image.save(png, "png", compress_level=1, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
        image.reduce(2).save(small, "png", compress_level=3)
        return Picture(
            self.title,
            self.caption,
            round(100 * self.figure.get_figwidth()),
            png.getvalue(),
            NOT_IN_XML.sub(b" ", svg.getvalue()),
            small.getvalue(),
        )


@contextmanager
def despite_missing_glyphs() -> Iterator[None]:
    """Silences the warning for each character that no font has. It shows as a box anyway."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@contextmanager
def on_a_page_of(inches: float | None) -> Iterator[None]:
    """Has grids and legends take only as many columns as fit on that width."""
    token = _PAGE_WIDTH.set(inches)
    try:
        yield
    finally:
        _PAGE_WIDTH.reset(token)


def columns_that_fit(columns: int, inches: float) -> int:
    """Returns how many of these columns, each so wide, fit on the page."""
    page = _PAGE_WIDTH.get()
    return columns if page is None else int(np.clip(page // inches, 1, columns))


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Returns a grid of `count` panels, each of the given size in inches."""
    columns = columns_that_fit(min(columns, count), _LEAST_PANEL * min(width, 3.3))
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows))
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def pages(items: Sequence[T], title: str, most: int = 12) -> Iterator[tuple[str, Sequence[T]]]:
    """Splits panels over several figures where one would be unreadable."""
    starts = range(0, len(items), most)
    for number, start in enumerate(starts, 1):
        suffix = f" ({number} of {len(starts)})" if len(starts) > 1 else ""
        yield title + suffix, items[start : start + most]


def label_axis(axis: Axis, scale: Scale, name: str, width: int = 34) -> None:
    """Labels an axis on which `scale.warp` of the values was plotted."""
    if scale.knee is None:
        axis.set_label_text(wrapped(name, width))
        return
    decades = 10.0 ** np.arange(np.ceil(np.log10(scale.knee)), np.floor(np.log10(scale.high)) + 1)
    if len(decades) < 3:
        finer = np.outer([decades[0] / 10, *decades], [1, 3]).ravel()
        decades = finer[(finer >= scale.knee) & (finer <= scale.high)]
    else:
        decades = decades[:: -(-len(decades) // 5)]
    ticks = [0.0, *decades] if scale.low == 0 else list(decades)
    axis.set_ticks(scale.warp(ticks), [f"{tick:g}" for tick in ticks])
    axis.set_label_text(wrapped(f"{name}, log scale", width))


def shared_legend(figure: Figure, axes: Sequence[Axes], columns: int = 4) -> None:
    entries = {
        label: handle
        for ax in axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    columns = columns_that_fit(columns, _LEGEND_KEY + _LETTER * max(map(len, entries), default=0))
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def label_sides(figure: Figure, across: str | None, up: str) -> None:
    """Writes one label for each side of a grid of panels."""
    width, height = figure.get_size_inches()
    if across:
        figure.supxlabel(wrapped(across, int(12 * width)), fontsize=10)
    figure.supylabel(wrapped(up, int(11 * height)), fontsize=10)


def bar_panels(
    bars: Sequence[pd.Series], titles: Sequence[str], unit: str, label_width: int = 48
) -> Figure:
    """Draws horizontal bars of one thickness, in a stack with a panel for each series."""
    heights = [len(values) + 2 for values in bars]
    figure = Figure(figsize=(7.5, 0.2 * sum(heights) + 0.7))
    axes = figure.subplots(
        len(bars), squeeze=False, sharex=True, height_ratios=[len(b) + 0.4 for b in bars]
    )
    for ax, values, title in zip(axes[:, 0], bars, titles, strict=True):
        drawn = ax.barh(range(len(values)), values, color=BLUE, height=0.7)
        ax.bar_label(drawn, [number_text(value) for value in values], padding=3, fontsize=8)
        ax.set_yticks(
            range(len(values)), [wrapped(label, label_width, 1) for label in values.index]
        )
        ax.set_ylim(len(values) - 0.3, -0.7)
        ax.margins(x=0.08)
        ax.set_title(wrapped(title, 60, 1), loc="left", fontweight="bold")
    axes[-1, 0].set_xlabel(wrapped(unit, 70))
    return figure
