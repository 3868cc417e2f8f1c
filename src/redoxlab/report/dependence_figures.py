"""Partial dependence curves and response surfaces."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from redoxlab.explain.dependence import Surface
from redoxlab.models.fitted import TargetModel
from redoxlab.report.charts import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    bar_panels,
    label_axis,
    pages,
    panels,
    styled,
    wrapped,
)

_METHOD = "The mean prediction when this input is set alike in a sample of the measured rows."


@styled()
def dependence_charts(model: TargetModel, curves: dict[str, pd.Series]) -> list[Chart]:
    scales = model.domain.scales
    numeric = [name for name in curves if name in scales]
    unit = f"Mean predicted {model.name}"
    charts = []
    for title, shown in pages(numeric, f"Partial dependence: {model.name}"):
        figure, axes = panels(len(shown), 3, 3.2, 2.6)
        for ax, name in zip(axes, shown, strict=True):
            if ax is not axes[0]:
                ax.sharey(axes[0])
            scale, curve = scales[name], curves[name]
            ax.plot(scale.warp(curve.index), curve, color=BLUE, lw=1.8)
            measured = scale.warp(model.training.inputs[name].unique())
            ax.vlines(measured, 0, 0.04, GREY, lw=0.6, transform=ax.get_xaxis_transform())
            label_axis(ax.xaxis, scale, name)
        figure.supylabel(wrapped(unit, 30 * -(-len(shown) // 3)), fontsize=10)
        caption = f"{_METHOD} All panels share one scale. Ticks mark the values in the table."
        charts.append(Chart(title, caption, figure))
    labelled = [name for name in curves if name not in scales]
    for title, shown in pages(labelled, f"Partial dependence on labels: {model.name}"):
        bars = [curves[name].sort_values(ascending=False) for name in shown]
        caption = f"{_METHOD} Many of these combinations may never have been measured."
        charts.append(Chart(title, caption, bar_panels(bars, shown, unit)))
    return charts


@styled()
def surface_chart(model: TargetModel, surface: Surface) -> Chart:
    first, second = str(surface.x.name), str(surface.y.name)
    x_scale, y_scale = model.domain.scales[first], model.domain.scales[second]
    figure = Figure(figsize=(7.5, 5.6))
    figure.set_layout_engine("none")  # the layout engine misjudges 3-D axes and clips their labels
    ax: Any = figure.add_axes((0, 0.05, 0.95, 0.97), projection="3d", computed_zorder=False)
    x, y = np.meshgrid(x_scale.warp(surface.x), y_scale.warp(surface.y))
    ax.plot_surface(x, y, surface.z, cmap="viridis", alpha=0.85, lw=0.2, edgecolor="white")
    rows, measured = model.training.inputs, model.training.y
    size = 4 if len(rows) > 200 else 16
    points = x_scale.warp(rows[first]), y_scale.warp(rows[second]), measured
    ax.scatter(*points, s=size, color=ORANGE, lw=0, alpha=0.7, depthshade=False)
    label_axis(ax.xaxis, x_scale, first, 44)
    label_axis(ax.yaxis, y_scale, second, 44)
    ax.set_zlabel(wrapped(model.name, 40))
    ax.view_init(24, _facing_uphill(surface.z))
    caption = (
        "The surface is the mean prediction over the other inputs; dots are measured rows, which "
        "also differ in those. Where there are no dots, the surface is a guess."
    )
    return Chart(f"Response surface: {model.name} over {first} and {second}", caption, figure)


def _facing_uphill(z: np.ndarray) -> float:
    """The azimuth that puts the lowest corner in front, so that the surface hides nothing."""
    corners = {-130.0: z[0, 0], -50.0: z[0, -1], 130.0: z[-1, 0], 50.0: z[-1, -1]}
    return min(corners, key=corners.__getitem__)
