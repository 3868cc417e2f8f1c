"""The errors on held-out rows."""

import numpy as np
from matplotlib.figure import Figure

from redoxlab.explain.residuals import Residuals
from redoxlab.report.charts import (
    BLUE,
    GREY,
    MANY_DOTS,
    ORANGE,
    Chart,
    panels,
    shared_legend,
    styled,
    wrapped,
)

_MOST_SOURCES = 40


@styled()
def residual_charts(target: str, residuals: Residuals, level: str) -> list[Chart]:
    rows, label = residuals.rows, f"Measured − predicted {target}"
    basis = f"Each row was predicted by a model that had not seen it, with whole {level} held out."
    if level == "rows":
        basis = "Each row was predicted by a model that had not seen it."
    figure, (ax,) = panels(1, 1, 6.5, 3.4)
    ax.axhline(0, color=GREY, lw=0.8)
    dots = ax.scatter(rows["predicted"], rows["residual"], 8 if len(rows) > 200 else 18, BLUE)
    dots.set(alpha=0.5, linewidth=0, rasterized=len(rows) > MANY_DOTS)
    ax.set(xlabel=wrapped(f"Predicted {target}", 70), ylabel=wrapped(label))
    charts = [Chart(f"Residuals: {target}", basis, figure)]
    if (sources := residuals.by_source) is None:
        return charts

    caption = (
        f"{basis} A source whose mean lies far from zero differs in a way that no input holds."
    )
    if level != "sources":
        caption += " The model knew other rows of each source, so a new source may lie further off."
    if len(sources) > _MOST_SOURCES:
        sources = sources[sources.index.isin(sources["rows"].nlargest(_MOST_SOURCES).index)]
        caption += f" The {_MOST_SOURCES} sources with the most rows are shown."
    figure = Figure(figsize=(7.5, 1.3 + 0.26 * len(sources)))
    ax, places = figure.add_subplot(), np.arange(len(sources))
    shown = rows[rows["source"].isin(sources.index)]
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(shown))
    ax.axvline(0, color=GREY, lw=0.8)
    dots = ax.scatter(
        shown["residual"], sources.index.get_indexer(shown["source"]) + jitter, 8, BLUE
    )
    dots.set(alpha=0.5, linewidth=0, label="Rows", rasterized=len(shown) > MANY_DOTS)
    ax.plot(sources["mean residual"], places, "D", color=ORANGE, ms=5, label="Mean")
    ax.set_yticks(places, [f"{wrapped(n, 40, 1)} (n = {c})" for n, c in sources["rows"].items()])
    ax.set(ylim=(len(sources) - 0.4, -0.6), xlabel=wrapped(label, 70), ylabel="Source")
    shared_legend(figure, [ax])
    return [*charts, Chart(f"Residuals by source: {target}", caption, figure)]
