"""Draws the SHAP bars and beeswarm."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from redoxlab.explain.shap_values import Attribution
from redoxlab.report.figures.charts import Chart, shared_legend
from redoxlab.report.figures.style import BLUE, GREY, MANY_DOTS, wrapped
from redoxlab.report.text.wording import SOURCE_PROXY

_MOST_INPUTS = 25
_COLOURS = "viridis"


def shap_charts(
    target: str, attribution: Attribution, by_fold: pd.DataFrame, source_proxies: list[str]
) -> list[Chart]:
    importance = attribution.importance.head(_MOST_INPUTS)
    basis = f"By permutation SHAP on {len(attribution.rows)} rows."
    if len(attribution.importance) > _MOST_INPUTS:
        basis += f" The {_MOST_INPUTS} leading inputs are shown."
    labels = {name: name + " †" * (name in source_proxies) for name in importance.index}
    if set(labels) & set(source_proxies):
        basis += f" † {SOURCE_PROXY}"
    return [
        Chart(
            f"Importance: {target}",
            "Bars: how far each input moves the final model's prediction, on average. Dots: the "
            "same for the model refitted without each fold, on a sample of its rows. Inputs whose "
            f"dots overlap cannot be ranked. {basis}",
            _bars(target, importance, by_fold.loc[importance.index], labels),
        ),
        Chart(
            f"SHAP beeswarm: {target}",
            "Each dot is a row. To the right of zero, the input raised its prediction. Colour is "
            f"the rank of the input's value; labels are grey. {basis}",
            _beeswarm(target, attribution, labels),
        ),
    ]


def _bars(
    target: str, importance: pd.Series, by_fold: pd.DataFrame, names: dict[str, str]
) -> Figure:
    figure = Figure(figsize=(7.5, 1.2 + 0.26 * len(names)))
    ax, positions = figure.add_subplot(), np.arange(len(names))
    ax.barh(positions, importance, color=BLUE, alpha=0.55, height=0.7, label="Final model")
    if not by_fold.empty:
        ax.hlines(positions, by_fold.min(axis=1), by_fold.max(axis=1), "black", lw=0.7)
        across = np.repeat(positions, by_fold.shape[1])
        ax.plot(by_fold.to_numpy().ravel(), across, "o", color="black", ms=2.5, label="Folds")
    ax.set_yticks(positions, [wrapped(label, 48, 1) for label in names.values()])
    ax.set(ylim=(len(names) - 0.4, -0.6), xlim=(0, None))
    ax.set_xlabel(wrapped(f"Mean absolute SHAP value, in units of {target}", 70))
    shared_legend(figure, [ax])
    return figure


def _beeswarm(target: str, attribution: Attribution, names: dict[str, str]) -> Figure:
    figure = Figure(figsize=(7.5, 1.4 + 0.34 * len(names)))
    ax = figure.add_subplot()
    ax.axvline(0, color=GREY, lw=0.8)
    many = len(names) * len(attribution.rows) > MANY_DOTS
    bin_width = np.ptp(attribution.values.to_numpy()) / 100 or 1.0
    for position, name in enumerate(names):
        values, column = attribution.values[name], attribution.rows[name]
        y = position + _offsets(values, bin_width)
        if pd.api.types.is_float_dtype(column):
            ranks = (column.rank() - 1) / (len(column) - 1)
            ax.scatter(values, y, 9, ranks, cmap=_COLOURS, vmin=0, vmax=1, lw=0, rasterized=many)
        else:
            ax.scatter(values, y, 9, GREY, alpha=0.7, lw=0, rasterized=many)
    ax.set_yticks(range(len(names)), [wrapped(label, 48, 1) for label in names.values()])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlabel(wrapped(f"SHAP value, in units of {target}", 60))
    bar = figure.colorbar(ScalarMappable(cmap=_COLOURS), ax=ax, aspect=3 * len(names) + 6)
    bar.set_ticks([0, 1], labels=["Low", "High"])
    bar.set_label("Value of the input", labelpad=-14)
    return figure


def _offsets(values: pd.Series, bin_width: float) -> np.ndarray:
    """Returns offsets that stack overlapping dots alternately above and below the line."""
    place = values.groupby((values / bin_width).round()).cumcount().to_numpy()
    layer = (place + 1) // 2 * np.where(place % 2, 1, -1)
    return layer * 0.4 / max(4, np.abs(layer).max())
