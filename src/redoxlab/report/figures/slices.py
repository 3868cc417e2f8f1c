"""Draws one target of the model along one input or two, and the best result of each round."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from redoxlab.models.preparation.scales import Scale
from redoxlab.report.figures.charts import Chart, label_axis, panels, shared_legend
from redoxlab.report.figures.style import BLUE, ORANGE, SERIES, wrapped
from redoxlab.tables.layout.added_columns import IN_DOMAIN

_SIZE = (4.4, 3.3)  # in inches, which a telephone shows at nearly its full size


def slice_charts(targets: list[str], *given: Any) -> list[Chart]:
    return [_slice_chart(target, *given) for target in targets]


def _slice_chart(
    target: str,
    grid: pd.DataFrame,
    point: pd.Series,
    measured: pd.DataFrame,
    scales: Mapping[str, Scale],
    labels: Mapping[str, str],
) -> Chart:
    """Draws one target along the one or two inputs that were moved.

    `grid` begins with the moved inputs, and `point` has its prediction too.
    """
    across, *up = [name for name in grid if name in measured]
    figure, (ax,) = panels(1, 1, *_SIZE)
    result = wrapped(labels[target], 34, 2)
    if up:
        x, y = (scales[name] for name in (across, up[0]))
        z, inside = (
            grid.pivot(index=up[0], columns=across, values=header)
            for header in (f"{target} predicted", IN_DOMAIN)
        )
        sides = x.warp(z.columns), y.warp(z.index)
        figure.colorbar(ax.contourf(*sides, z, 12, cmap="viridis"), ax=ax, label=result)
        ax.contourf(*sides, inside.astype(float), [-1, 0.5], colors="white", alpha=0.55)
        ax.plot(x.warp(measured[across]), y.warp(measured[up[0]]), "kx", ms=5, clip_on=False)
        _mark(ax, x.warp(point[across]), y.warp(point[up[0]]))
        label_axis(ax.xaxis, x, labels[across])
        label_axis(ax.yaxis, y, labels[up[0]])
        caption = "Pale areas lie outside the data."
    elif across in scales:
        places = scales[across].warp(grid[across])
        predicted, low, high = (grid[f"{target} {part}"] for part in ("predicted", "low", "high"))
        ax.fill_between(places, low, high, color=BLUE, alpha=0.15, lw=0)
        ax.plot(places, predicted, ":", places, predicted.where(grid[IN_DOMAIN]), "-", color=BLUE)
        ax.plot(scales[across].warp(measured[across]), measured[target], "kx", ms=5)
        _mark(ax, scales[across].warp(point[across]), point[f"{target} predicted"])
        label_axis(ax.xaxis, scales[across], labels[across])
        ax.set_ylabel(result)
        caption = "The band is the 90 % interval. The line is dotted outside the data."
    else:
        figure.set_figheight(1 + 0.24 * len(grid))
        names, places = pd.Index(grid[across]), np.arange(len(grid))
        ax.hlines(places, grid[f"{target} low"], grid[f"{target} high"], BLUE, lw=6, alpha=0.2)
        fills = np.where(grid[IN_DOMAIN], BLUE, "white")
        ax.scatter(grid[f"{target} predicted"], places, 20, fills, edgecolors=BLUE)
        shown = measured[measured[across].isin(names)]
        ax.plot(shown[target], names.get_indexer(shown[across]), "kx", ms=5)
        _mark(ax, point[f"{target} predicted"], names.get_loc(point[across]))
        ax.set_yticks(places, [wrapped(name, 22, 1) for name in names])
        ax.set(xlabel=result, ylabel=wrapped(labels[across]), ylim=(len(grid) - 0.5, -0.5))
        caption = "Bars are 90 % intervals. Open circles lie outside the data."
    caption += " The orange dot is your setting."
    caption += " Crosses were measured under these same conditions." * bool(len(measured))
    return Chart(f"Predicted {labels[target]}, by {' and '.join([across, *up])}", caption, figure)


def _mark(ax: Axes, x: ArrayLike, y: ArrayLike) -> None:
    ax.plot(x, y, "o", color=ORANGE, mec="white", ms=9, clip_on=False, zorder=4)


def rounds_charts(lines: pd.DataFrame, labels: Mapping[str, str]) -> list[Chart]:
    """Draws each target that was measured in more than one round."""
    by_target = lines.groupby("target", sort=False)
    return [_rounds_chart(labels[n], rows) for n, rows in by_target if rows["round"].nunique() > 1]


def _rounds_chart(target: str, lines: pd.DataFrame) -> Chart:
    figure, (ax,) = panels(1, 1, *_SIZE)
    cases = lines.groupby("case")
    for (case, rounds), (colour, marker) in zip(cases, SERIES, strict=False):
        ax.plot(rounds["round"], rounds["best so far"], color=colour, lw=1.2)
        ax.plot(rounds["round"], rounds["best"], marker, color=colour, label=wrapped(case, 24, 1))
    ax.set(xlabel="Round", ylabel=wrapped(target, 34, 2), xticks=lines["round"].unique())
    if (lines["case"] != "").any():
        shared_legend(figure, [ax], 2)
    caption = "Dots are the best of each round, and the line the best so far."
    caption += f" The first {len(SERIES)} cases are drawn." * (len(cases) > len(SERIES))
    return Chart(f"Best {target}, by round", caption, figure)
