"""Draws two inputs at a time: response surfaces and interactions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from redoxlab.explain.dependence import Surface
from redoxlab.explain.interactions import Interactions
from redoxlab.models.preparation.scales import Scale
from redoxlab.report.figures.charts import Chart, bar_panels, label_axis, label_sides, panels
from redoxlab.report.figures.style import MANY_DOTS, ORANGE, SERIES, wrapped
from redoxlab.report.text.wording import number_text

_MOST_PAIRS = 8


def surface_charts(
    surface: Surface, rows: pd.DataFrame, measured: pd.Series, scales: dict[str, Scale]
) -> list[Chart]:
    first, second = str(surface.x.name), str(surface.y.name)
    x_scale, y_scale = scales[first], scales[second]
    figure = Figure(figsize=(6.6, 5))
    figure.set_layout_engine("none")  # the layout engine misjudges 3-D axes and clips their labels
    ax: Any = figure.add_axes((0.15, 0.06, 0.7, 0.96), projection="3d", computed_zorder=False)
    x, y = np.meshgrid(x_scale.warp(surface.x), y_scale.warp(surface.y))
    ax.plot_surface(x, y, surface.z, cmap="viridis", alpha=0.85, lw=0.2, edgecolor="white")
    step = -(-len(rows) // MANY_DOTS) or 1  # Matplotlib cannot hold 3-D dots as an image
    shown = rows.iloc[::step]
    points = x_scale.warp(shown[first]), y_scale.warp(shown[second]), measured.iloc[::step]
    dots = ax.scatter(*points, s=4 if len(rows) > 200 else 16, color=ORANGE, depthshade=False)
    dots.set(linewidth=0, alpha=0.7)
    ax.locator_params(nbins=5)
    ax.tick_params(pad=0)
    label_axis(ax.xaxis, x_scale, first, 40)
    label_axis(ax.yaxis, y_scale, second, 40)
    ax.set_zlabel(wrapped(measured.name, 36))
    ax.view_init(24, _facing_uphill(surface.z))
    caption = (
        "The surface is the mean prediction over the other inputs; dots are measured rows, which "
        "also differ in those. Where there are no dots, the surface is a guess."
    )
    return [Chart(f"Response surface: {measured.name} over {first} and {second}", caption, figure)]


def _facing_uphill(z: np.ndarray) -> float:
    """Returns the azimuth that puts the lowest corner in front, so the surface hides nothing."""
    corners = {-130.0: z[0, 0], -50.0: z[0, -1], 130.0: z[-1, 0], 50.0: z[-1, -1]}
    return min(corners, key=corners.__getitem__)


def interaction_charts(target: str, found: Interactions, scales: dict[str, Scale]) -> list[Chart]:
    if found.strengths.empty:
        return []
    top = found.strengths.head(_MOST_PAIRS)
    pairs = [f"{wrapped(a, 32, 1)} × {wrapped(b, 32, 1)}" for a, b, _ in top.to_numpy()]
    unit = f"Interaction strength, in units of {target}"
    bars = bar_panels([top["strength"].set_axis(pairs)], [""], unit, label_width=70)
    figure, axes = panels(len(found.slices), 3, 3.2, 3.6)
    for ax, surface in zip(axes, found.slices, strict=True):
        along = str(surface.x.name)
        scale = scales.get(along)
        x = scale.warp(surface.x) if scale else np.arange(len(surface.x))
        for level, means, (colour, marker) in zip(surface.y, surface.z, SERIES, strict=False):
            label = wrapped(level if isinstance(level, str) else number_text(level), 30, 1)
            ax.plot(x, means, marker=marker, color=colour, ms=3, lw=1.3, label=label)
        if scale:
            label_axis(ax.xaxis, scale, along)
        else:
            ax.set_xticks(x, [wrapped(n, 18, 1) for n in surface.x], rotation=30, ha="right")
            ax.set_xlabel(wrapped(along))
        legend = {"title": wrapped(surface.y.name, 34, 2), "fontsize": 8, "title_fontsize": 8}
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), alignment="left", **legend)
    label_sides(figure, None, f"Mean predicted {target}")
    return [
        Chart(
            f"Strongest interactions: {target}",
            "The standard deviation of what each pair does beyond the sum of its two effects, "
            "among the leading inputs. A result that levels off, as a removal does near 100 %, "
            "shows here too.",
            bars,
        ),
        Chart(
            f"The strongest pairs: {target}",
            "The mean prediction along one input, at a few values of the other. Without an "
            "interaction the lines would be parallel.",
            figure,
        ),
    ]
