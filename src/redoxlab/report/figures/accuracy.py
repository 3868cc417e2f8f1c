"""Draws how well the models predict: parity plots, residuals, and the course of each search."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from redoxlab.explain.residuals import by_source
from redoxlab.models.search.comparison import Contender
from redoxlab.models.search.tuning import Histories
from redoxlab.report.figures.charts import (
    Chart,
    columns_that_fit,
    label_sides,
    panels,
    shared_legend,
)
from redoxlab.report.figures.style import BLUE, GREEN, GREY, MANY_DOTS, ORANGE, wrapped
from redoxlab.report.text.models import title
from redoxlab.report.text.wording import r2_text

_MOST_SOURCES = 40
_LINES = {
    "race": (GREEN, "-."),
    "grid": (GREY, ":"),
    "random": (ORANGE, "--"),
    "bayesian": (BLUE, "-"),
}


def parity_charts(measured: pd.Series, contenders: dict[str, Contender]) -> list[Chart]:
    working = {name: c for name, c in contenders.items() if c.recipe}
    has_test = not next(iter(working.values())).predictions["test"].empty
    held_out, held_out_name = ("test", "Test") if has_test else ("cv", "Held out")
    everything = pd.concat(
        [measured, *(c.predictions[part] for c in working.values() for part in ("train", held_out))]
    )
    margin = 0.04 * (everything.max() - everything.min())
    limits = (everything.min() - margin, everything.max() + margin)
    size = 6 if len(measured) > 200 else 16
    figure, axes = panels(len(working), 4 if len(working) > 9 else 3, 2.5, 2.7)
    for ax, (name, contender) in zip(axes, working.items(), strict=True):
        ax.plot(limits, limits, color=GREY, lw=0.8, zorder=0)
        for part, label, colour, marker in [
            ("train", "Train", BLUE, "o"),
            (held_out, held_out_name, ORANGE, "^"),
        ]:
            predicted = contender.predictions[part]
            label = f"{label} R² {r2_text(contender.scores[part].r2)}"
            alpha = 0.4 if part == "train" else 0.8
            x = measured[predicted.index]
            dots = ax.scatter(x, predicted, size, colour, marker=marker, alpha=alpha, lw=0)
            dots.set(label=label, rasterized=len(everything) > MANY_DOTS)
        ax.set(xlim=limits, ylim=limits, aspect="equal")
        ax.locator_params(nbins=4)
        across = columns_that_fit(2, 2.0)  # on a narrow page, one score stands over the other
        ax.set_title(title(name), fontweight="bold", fontsize=9, pad=5 + 20 / across, y=1)
        ax.legend(
            loc="lower center",
            bbox_to_anchor=(0.5, 0.98),
            ncols=across,
            fontsize=7,
            handlelength=1.2,
            handletextpad=0,
            columnspacing=0.6,
            borderaxespad=0,
        )
    label_sides(figure, f"Measured {measured.name}", f"Predicted {measured.name}")
    caption = "Each model at its best: the chosen one, then the rest by cross-validated error."
    if not has_test:
        caption += " There are no test rows: held-out points come from cross-validation."
    return [Chart(f"Predicted against measured: {measured.name}", caption, figure)]


def residual_charts(target: str, rows: pd.DataFrame, level: str) -> list[Chart]:
    label = f"Measured − predicted {target}"
    basis = f"Each row was predicted by a model that had not seen it, with whole {level} held out."
    if level == "rows":
        basis = "Each row was predicted by a model that had not seen it."
    figure, (ax,) = panels(1, 1, 6.5, 3.4)
    ax.axhline(0, color=GREY, lw=0.8)
    dots = ax.scatter(rows["predicted"], rows["residual"], 8 if len(rows) > 200 else 18, BLUE)
    dots.set(alpha=0.5, linewidth=0, rasterized=len(rows) > MANY_DOTS)
    ax.set(xlabel=wrapped(f"Predicted {target}", 70), ylabel=wrapped(label))
    charts = [Chart(f"Residuals: {target}", basis, figure)]
    if "source" not in rows:
        return charts

    sources = by_source(rows)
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


def search_charts(target: str, histories: Histories) -> list[Chart]:
    models = list(dict.fromkeys(model for model, _ in histories))
    figure, axes = panels(len(models), 3, 3.3, 2.7)
    for (model, strategy), errors in histories.items():
        ax, (colour, style) = axes[models.index(model)], _LINES[strategy]
        best = np.log1p(np.minimum.accumulate(errors))
        evaluations = np.arange(1, len(best) + 1)
        ax.step(evaluations, best, where="post", color=colour, ls=style, label=strategy.title())
        ax.plot(evaluations[-1], best[-1], "o", color=colour, ms=3)
        ax.set_title(title(model), fontweight="bold")
        ax.locator_params("x", integer=True)
    axes[0].legend()
    figure.supxlabel("Evaluations", fontsize=10)
    figure.supylabel("Lowest log(1 + MSE) so far", fontsize=10)
    caption = "The cross-validated error of the best candidate so far, on the same folds."
    return [Chart(f"Search strategies: {target}", caption, figure)]
