"""Saves any figure at a journal's width, in its formats, with the numbers that it shows."""

import io
import string
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter

from redoxlab.chemistry.notation import typeset
from redoxlab.report.figures.charts import NOT_IN_XML, Chart, despite_missing_glyphs
from redoxlab.report.tables.csv_file import csv_bytes
from redoxlab.study import Journal

_SMALLEST, _LARGEST = 7, 8  # points
_DOTS_PER_INCH, _TALLEST = 600, 240 / 25.4
_LEAST_SHRINK = 0.85  # of the height, since the type hardly shrinks
_COLUMNS = ["panel", "series", "x axis", "x tick", "x", "y axis", "y tick", "y", "error", "value"]
_DASHES: tuple[Any, ...] = ("-", "--", "-.", ":")
_OPTIONS: dict[str, Any] = {
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


def journal_files(chart: Chart, journal: Journal) -> dict[str, bytes]:
    """Fits a chart to the journal's width, and returns the content of each file by its ending."""
    figure, width = chart.figure, journal.width / 25.4
    axes = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    shrink = np.clip(width / figure.get_figwidth(), _LEAST_SHRINK, 1.2)
    figure.set_size_inches(width, min(_TALLEST, shrink * figure.get_figheight()))
    numbers = pd.concat(_numbers_in(ax).assign(panel=letter) for letter, ax in _lettered(axes))
    files = {"csv": csv_bytes(numbers.reindex(columns=_COLUMNS).dropna(axis=1, how="all"))}
    for letter, ax in _lettered(axes):
        _tell_lines_apart(ax)
        ax.xaxis.label.set_wrap(True)
        if axes[1:]:
            _add_a_letter(ax, letter)
    _set_the_type(figure)
    with despite_missing_glyphs(), matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.draw_without_rendering()  # square panels settle only at a second layout
        for ending in journal.formats:
            content = io.BytesIO()
            figure.savefig(content, format=ending, dpi=_DOTS_PER_INCH, **_OPTIONS[ending])
            files[ending] = content.getvalue()
    return files | ({"svg": NOT_IN_XML.sub(b" ", files["svg"])} if "svg" in files else {})


def _lettered(axes: list[Axes]) -> list[tuple[str, Axes]]:
    return list(zip(cycle(string.ascii_lowercase), axes))


def _add_a_letter(ax: Axes, letter: str) -> None:
    """Puts a panel's letter before its title or, clear of any legend, over its ticks' labels."""
    if ax.get_title():  # which keeps its height
        ax.title.set(text=f"({letter}) {ax.get_title()}", x=0, ha="left")
    elif title := ax.get_title("left"):
        ax.set_title(f"({letter}) {title}", loc="left")
    else:
        ax.set_title(f"({letter})", loc="left", ha="right")


def _set_the_type(figure: Figure) -> None:
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        axis.set_tick_params(labelsize=_SMALLEST)
        # Ticks write their labels afresh at each drawing.
        if isinstance(axis.get_major_locator(), FixedLocator) or axis.units is not None:
            labels = {
                tick: typeset(label.get_text())
                for tick, label in zip(
                    axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True
                )
            }
            axis.set_major_formatter(
                FuncFormatter(lambda tick, _, labels=labels: labels.get(tick, ""))
            )
    for text in figure.findobj(Text):
        text.set_fontsize(float(np.clip(text.get_fontsize(), _SMALLEST, _LARGEST)))
        text.set_text(typeset(text.get_text()))


def _tell_lines_apart(ax: Axes) -> None:
    """Dashes named lines that differ in nothing but their colour, for a print in grey."""
    plain = [
        line for line in ax.lines if line.get_linestyle() == "-" and line.get_marker() == "None"
    ]
    named = [line for line in plain if not str(line.get_label()).startswith("_")]
    keys = [legend for legend in [ax.get_legend(), *ax.figure.legends] if legend]
    for line, dashes in zip(named, cycle(_DASHES)):
        handles = (
            h for legend in keys for h in legend.get_lines() if h.get_label() == line.get_label()
        )
        for artist in [line, *handles]:
            artist.set_linestyle(dashes)


def _numbers_in(ax: Axes) -> pd.DataFrame:
    """Reads the points, lines, bars and maps back from a panel, so that no chart lists its own."""
    found: list[tuple[object, dict[str, object]]] = []
    drawn = set()
    for group in ax.containers:
        if isinstance(group, BarContainer):
            is_upright = group.orientation == "vertical"
            middles = [bar.get_center()[int(not is_upright)] for bar in group]
            x, y = (middles, group.datavalues) if is_upright else (group.datavalues, middles)
            found.append((group.get_label(), {"x": x, "y": y, "error": _errors(group.errorbar)}))
        elif isinstance(group, ErrorbarContainer) and group.lines[0]:
            x, y = np.transpose(group.lines[0].get_xydata())
            found.append((group.get_label(), {"x": x, "y": y, "error": _errors(group)}))
        drawn |= set(group.get_children())
    for line in (line for line in ax.lines if line not in drawn):
        found.append(
            (
                line.get_gid() or line.get_label(),
                dict(zip("xy", np.transpose(line.get_xydata()), strict=True)),
            )
        )
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            found.append(
                (
                    collection.get_label(),
                    dict(zip("xy", np.transpose(collection.get_offsets()), strict=True)),
                )
            )
        elif isinstance(collection, ContourSet):
            for level, path in zip(collection.levels, collection.get_paths(), strict=False):
                found.append(
                    (
                        "contour",
                        dict(zip("xy", np.transpose(path.vertices), strict=True))
                        | {"value": level},
                    )
                )
    for image in [
        *ax.images,
        *(collection for collection in ax.collections if isinstance(collection, QuadMesh)),
    ]:
        values: np.ndarray = np.ma.asarray(image.get_array(), float).filled(np.nan)
        y, x = np.indices(values.shape[:2]).reshape(2, -1)
        found.append(("map", {"x": x, "y": y, "value": values.reshape(len(x), -1)[:, 0]}))
    frames = [
        pd.DataFrame(columns).assign(series="" if str(name).startswith("_") else name)
        for name, columns in found
    ]
    table = pd.concat(frames or [pd.DataFrame()]).reindex(columns=_COLUMNS)
    for side, axis in [("x", ax.xaxis), ("y", ax.yaxis)]:
        if (
            isinstance(axis.get_major_locator(), FixedLocator)
            and (ticks := axis.get_majorticklocs()).size
        ):
            names = np.array(
                [" ".join(label.get_text().split()) for label in axis.get_majorticklabels()], object
            )
            if not np.array_equal(pd.to_numeric(names, errors="coerce").round(9), ticks.round(9)):
                table[f"{side} tick"] = names[
                    np.abs(table[side].to_numpy(float)[:, None] - ticks).argmin(axis=1)
                ]
        table[f"{side} axis"] = " ".join(axis.get_label_text().split())
    return table


def _errors(bars: ErrorbarContainer | None) -> list[float] | float:
    if bars is None or not bars.has_yerr:
        return np.nan
    return [
        np.ptp(ends[:, 1]) / 2 if len(ends) else np.nan for ends in bars.lines[2][-1].get_segments()
    ]
