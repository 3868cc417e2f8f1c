"""Draws figures of the table itself."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from redoxlab.models.preparation.scales import Scale
from redoxlab.report.figures.charts import Chart, bar_panels, label_axis, pages, panels
from redoxlab.report.figures.style import BLUE, wrapped

_MOST_LABELS = 30
_MOST_ANNOTATED = 20


def category_charts(frame: pd.DataFrame, note: str) -> list[Chart]:
    names = list(frame.select_dtypes(exclude="number"))
    caption = f"Rows for each label, for up to the {_MOST_LABELS} most common labels of a column."
    charts = []
    for title, shown in pages(names, "Categories"):
        counts = [frame[name].value_counts().head(_MOST_LABELS) for name in shown]
        charts.append(Chart(title, caption + note, bar_panels(counts, shown, "Rows")))
    return charts


def violin_charts(frame: pd.DataFrame, note: str) -> list[Chart]:
    caption = (
        "Values as entered, outliers included. The bar spans the middle half of the values; "
        "the white dot is the median."
    )
    charts = []
    for title, shown in pages(list(frame.select_dtypes("number")), "Distributions"):
        figure, axes = panels(len(shown), 4, 2.4, 2.6)
        for ax, name in zip(axes, shown, strict=True):
            scale = Scale.of(frame[name])
            values = scale.warp(frame[name].dropna())
            if scale.low < scale.high:
                ax.violinplot(values, showextrema=False, facecolor=(BLUE, 0.45))
            if values.size:
                first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
                ax.vlines([1, 1], [values.min(), first], [values.max(), third], "black", lw=[1, 5])
                ax.scatter(1, median, s=14, color="white", edgecolor="black", lw=0.5, zorder=3)
            ax.set_xticks([])
            label_axis(ax.yaxis, scale, name, 28)
        charts.append(Chart(title, caption + note, figure))
    return charts


def correlation_charts(matrix: pd.DataFrame, method: str, note: str) -> list[Chart]:
    caption = (
        "Over the rows where both values are known. Labels are numbered in alphabetical order, "
        "so a coefficient of a column of labels depends on their names and means little."
    )
    return [Chart(f"{method} correlation", caption + note, _heat_map(matrix, method))]


def _heat_map(matrix: pd.DataFrame, method: str) -> Figure:
    count = len(matrix)
    side = 3.6 + 0.36 * min(count, _MOST_ANNOTATED)
    figure = Figure(figsize=(side + 0.8, side - 0.5), layout="compressed")
    ax = figure.add_subplot()
    image = ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1)
    names = [wrapped(name, 40, 1) for name in matrix.columns]
    ax.set_xticks(range(count), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(count), names)
    ax.spines[:].set_visible(False)
    if count <= _MOST_ANNOTATED:
        for (row, column), value in np.ndenumerate(matrix.to_numpy()):
            if not np.isnan(value):
                colour = "white" if abs(value) > 0.6 else "black"
                text = f"{round(value, 2) + 0:.2f}"
                cell = ax.text(column, row, text, ha="center", va="center", size=7, color=colour)
                cell.set_in_layout(False)
    figure.colorbar(image, ax=ax, shrink=0.7, label=f"{method} coefficient")
    return figure
