"""Draws partial dependence with individual curves, and accumulated local effects."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from redoxlab.explain.dependence import Dependence, LocalEffects
from redoxlab.models.preparation.scales import Scale
from redoxlab.report.figures.charts import (
    Chart,
    bar_panels,
    label_axis,
    label_sides,
    pages,
    panels,
    shared_legend,
)
from redoxlab.report.figures.style import BLUE, GREY, ORANGE, wrapped

_METHOD = "The mean prediction when this input is set alike in a sample of the measured rows."
_INDIVIDUALS, _RUG_TICKS = 30, 200


def dependence_charts(
    target: str, curves: dict[str, Dependence], rows: pd.DataFrame, scales: dict[str, Scale]
) -> list[Chart]:
    charts = []
    for title, shown in pages(list(curves), f"Partial dependence: {target}"):
        figure, axes = panels(len(shown), 3, 3.1, 2.5)
        for ax, name in zip(axes, shown, strict=True):
            curve, x = curves[name], scales[name].warp(curves[name].mean.index)
            lines = [np.column_stack([x, y]) for y in curve.individual.T[:_INDIVIDUALS]]
            style = {"color": GREY, "lw": 0.4, "alpha": 0.5, "label": "Single rows"}
            ax.add_collection(LineCollection(lines, **style))  # type: ignore[arg-type]
            ax.plot(x, curve.mean, color=BLUE, lw=2.2, label="Mean")
            _finish(ax, axes[0], scales[name], rows[name])
        label_sides(figure, None, f"Predicted {target}")
        shared_legend(figure, axes)
        caption = (
            f"{_METHOD} Where the single rows' lines are not parallel, the effect depends on other "
            "inputs. All panels share one scale. Ticks mark the values in the table."
        )
        charts.append(Chart(title, caption, figure))
    return charts


def label_dependence_charts(target: str, curves: dict[str, Dependence]) -> list[Chart]:
    charts = []
    caption = f"{_METHOD} Many of these combinations may never have been measured."
    for title, shown in pages(list(curves), f"Partial dependence on labels: {target}", 4):
        bars = [curves[name].mean.sort_values(ascending=False) for name in shown]
        charts.append(Chart(title, caption, bar_panels(bars, shown, f"Mean predicted {target}")))
    return charts


def local_effect_charts(
    target: str, effects: dict[str, LocalEffects], rows: pd.DataFrame, scales: dict[str, Scale]
) -> list[Chart]:
    charts = []
    for title, shown in pages(list(effects), f"Accumulated local effects: {target}"):
        figure, axes = panels(len(shown), 3, 3.1, 2.6)
        for ax, name in zip(axes, shown, strict=True):
            found = effects[name]
            ax.axhline(0, color=GREY, lw=0.6)
            ax.plot(scales[name].warp(found.curve.index), found.curve, "o-", color=ORANGE, ms=2.5)
            partner = f"Moves with {found.partner} ({found.correlation:.2f})"
            ax.set_title(wrapped(partner, 40, 2), fontsize=8, color=GREY, y=1)
            _finish(ax, axes[0], scales[name], rows[name])
        label_sides(figure, None, f"Effect on {target}")
        caption = (
            "For inputs that move with another, whose partial dependence rests on combinations "
            "that were never measured. Each row moves only to neighbouring values; zero is the "
            "average row. The steps of different rows add up, so a curve may span more than any "
            "one experiment does. In brackets is the rank correlation, or with labels its ratio."
        )
        charts.append(Chart(title, caption, figure))
    return charts


def _finish(ax: Axes, first: Axes, scale: Scale, measured: pd.Series) -> None:
    if ax is not first:
        ax.sharey(first)
    values = measured.dropna().drop_duplicates().sort_values()
    rug = scale.warp(values.iloc[:: 1 + len(values) // _RUG_TICKS])
    ax.vlines(rug, 0, 0.04, "black", lw=0.6, transform=ax.get_xaxis_transform())
    ax.margins(y=0.08)
    label_axis(ax.xaxis, scale, str(measured.name))
