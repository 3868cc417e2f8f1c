"""Draws the small figures that stand beside the report's first answers."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from redoxlab.report.figures.charts import Chart, panels
from redoxlab.report.figures.style import BLUE, GREY, MANY_DOTS, ORANGE, wrapped
from redoxlab.report.text.wording import number_text

_MOST_DRIVERS = 6


def winner_charts(
    measured: pd.Series, in_folds: pd.Series, in_the_test: pd.Series, level: str, splits_runs: bool
) -> list[Chart]:
    """Draws the predictions behind the headline against the measured values.

    None is of a row that the model had seen.
    """
    figure, (ax,) = panels(1, 1, 3.2, 2.9)
    everything = pd.concat([measured, in_folds, in_the_test])
    margin = 0.04 * (everything.max() - everything.min())
    limits = (everything.min() - margin, everything.max() + margin)
    ax.plot(limits, limits, color=GREY, lw=0.8, zorder=0)
    size, alpha = (5, 0.45) if len(measured) > 200 else (18, 0.8)
    for predicted, label, colour, marker in [
        (in_folds, "Folds", BLUE, "o"),
        (in_the_test, "Test rows", ORANGE, "^"),
    ]:
        dots = ax.scatter(
            measured[predicted.index], predicted, size, colour, marker=marker, alpha=alpha, lw=0
        )
        dots.set(label=label, rasterized=len(measured) > MANY_DOTS)
    ax.set(xlim=limits, ylim=limits, aspect="equal", ylabel="Predicted")
    ax.set_xlabel(wrapped(f"Measured {measured.name}", 40, 2))
    ax.locator_params(nbins=5)
    if len(in_the_test):
        figure.legend(loc="outside upper center", ncols=2, handletextpad=0, markerscale=1.5)
    caption = f"Each dot was predicted with its {level.removesuffix('s')} held out"
    caption += ", but not its run, which flatters." if splits_runs else "."
    return [Chart(f"Chosen model: {measured.name}", caption, figure)]


def driver_charts(target: str, importance: pd.Series) -> list[Chart]:
    leading = importance.head(_MOST_DRIVERS)
    figure = Figure(figsize=(3.2, 0.5 + 0.36 * len(leading)))
    ax, places = figure.add_subplot(), np.arange(len(leading))
    bars = ax.barh(places, leading, color=BLUE, height=0.32)
    ax.bar_label(bars, [number_text(size) for size in leading], padding=3, fontsize=8)
    for place, name in zip(places, leading.index, strict=True):
        ax.annotate(wrapped(name, 44, 1), (0, place - 0.24), fontsize=8, annotation_clip=False)
    ax.set(ylim=(len(leading) - 0.6, -0.75), xlim=(0, 1.2 * leading.max() or 1), yticks=[])
    ax.set_xlabel("Mean absolute SHAP value")
    ax.spines["left"].set_visible(False)
    caption = "How far each moves a prediction, on average."
    return [Chart(f"Leading inputs: {target}", caption, figure)]
