"""Draws removal curves beside their fits and predictions, and their rate constants."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS
from redoxlab.chemistry.rate_laws import FIRST_ORDER, RateFit
from redoxlab.description.kinetics import Kinetics, RunKinetics
from redoxlab.explain.sampling import evenly_spaced
from redoxlab.report.figures.charts import (
    Chart,
    columns_that_fit,
    label_sides,
    pages,
    panels,
    shared_legend,
)
from redoxlab.report.figures.style import BLUE, GREEN, GREY, ORANGE, SERIES, wrapped
from redoxlab.report.tables.curves import run_text
from redoxlab.report.tables.kinetics import rate_unit
from redoxlab.report.text.wording import number_text, r2_text
from redoxlab.schema.groups import numbered

_MOST_RUNS, _MOST_LINES = 16, 24
_MOST_FACTORS, _MOST_LABELS = 9, 12
_DECADES = 50  # as a ratio, beyond which an axis is logarithmic


def kinetics_charts(kinetics: Kinetics, target: str, time: str, level: str | None) -> list[Chart]:
    runs = [run for run in kinetics.runs if run.is_a_curve]
    if not runs:
        return []
    unseen = "that point, though it had seen others of the run" if level == "rows" else "this run"
    caption = f"Each prediction is by a model that had not seen {unseen}."
    caption = caption if level else "Each run's samples, and its fit."
    if len(runs) > _MOST_RUNS:
        ranked = sorted(runs, key=lambda r: np.nan_to_num(r.held_out_rmse if level else -r.fit.k))
        order = "best predicted to the worst" if level else "fastest to the slowest"
        caption += f" Of {len(runs)} curves, these {_MOST_RUNS} are evenly spaced from the {order}."
        runs = evenly_spaced(ranked, _MOST_RUNS)
    charts, columns = [], columns_that_fit(4 if len(runs) > 9 else 3, 2.45)  # as wide as its title
    for title, shown in pages(runs, f"Removal curves: {target}", 4 * columns):
        figure, axes = panels(len(shown), columns, 2.45, 2.25)
        figure.set_size_inches(np.maximum(figure.get_size_inches(), (6.5, 3.2)))
        for ax, run in zip(axes, shown, strict=True):
            _draw(ax, run, kinetics)
        label_sides(figure, time, target)
        shared_legend(figure, axes)
        charts.append(Chart(title, caption, figure))
    return charts


def _draw(ax: Axes, run: RunKinetics, kinetics: Kinetics) -> None:
    points, fit = run.points, run.fit
    used, unused = points[points["fitted to"]], points[~points["fitted to"]]
    ax.plot(used["time"], used["measured"], "o", color="black", ms=3.5, label="Measured", zorder=3)
    if len(unused):
        ax.plot(unused["time"], unused["measured"], "x", color=GREY, label="Not fitted")
    result = f"No k: {fit.note}"
    times = np.linspace(0, used["time"].max(), 100)
    if fit.k > 0:
        ax.plot(
            times, _fitted(fit, times, run, kinetics), color=BLUE, lw=1.3, label="First-order fit"
        )
        result = f"k = {number_text(fit.k)} {rate_unit(kinetics)}, R² {r2_text(fit.r2)}"
    if run.best and run.best.law != FIRST_ORDER:
        ax.plot(
            times, _fitted(run.best, times, run, kinetics), color=GREEN, lw=1.3, label="Best law"
        )
    predicted = used.groupby("time")["held out"].mean()
    if predicted.notna().any():
        ax.plot(predicted, "^--", color=ORANGE, ms=3, lw=1, label="Predicted")
    low, high = ax.get_ylim()
    ax.set_ylim(min(-0.04 * run.whole, low), max(1.08 * run.whole, high))
    ax.locator_params(nbins=4)
    ax.set_title(f"{wrapped(run_text(run.run), 38, 2)}\n{result}", fontsize=7.5, y=1)


def _fitted(fit: RateFit, times: np.ndarray, run: RunKinetics, kinetics: Kinetics) -> np.ndarray:
    left = (1 - run.before) * (1 - fit.removed(times))
    return run.whole * (left if kinetics.is_what_remains else 1 - left)


def log_charts(kinetics: Kinetics, target: str, time: str) -> list[Chart]:
    runs = [run for run in kinetics.runs if run.fit.k > 0]
    if not runs:
        return []
    caption = (
        "Under first-order decay the points lie on a line, whose slope is k. Each line is the fit "
        "to the removal itself, so late points may stray from it. Bars are the SD of replicates."
    )
    if len(runs) > _MOST_LINES:
        caption += f" Of {len(runs)} runs, these {_MOST_LINES} span the rate constants."
        runs = evenly_spaced(sorted(runs, key=lambda run: -run.fit.k), _MOST_LINES)
    starts = range(0, len(runs), len(SERIES))
    figure, axes = panels(len(starts), 2, 5 if starts[1:] else 6.5, 4.4)
    for ax, start in zip(axes, starts, strict=True):
        for run, (colour, marker) in zip(runs[start:], SERIES, strict=False):
            left = pd.concat(
                pd.Series(1 - replicate.removed, replicate.times) for replicate in run.replicates
            )
            logs = (-np.log(left[left > SHORT_OF_THE_ENDS])).groupby(level=0).agg(["mean", "std"])
            name = wrapped(run_text(run.run), 80, 1)
            ax.errorbar(
                logs.index,
                logs["mean"],
                logs["std"].fillna(0),
                fmt=marker,
                color=colour,
                ms=4,
                label=name,
            )
            ends = np.array([0, logs.index.max()])
            ax.plot(ends, run.fit.k * ends, color=colour, lw=1)
        ax.set(xlabel=wrapped(time, 50), ylabel="ln(C₀/C)")
        ax.legend(fontsize=6.5, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.2)
    return [Chart(f"First-order plot: {target}", caption, figure)]


def factor_charts(kinetics: Kinetics, target: str, labels: dict[str, str]) -> list[Chart]:
    conditions, k = kinetics.by_conditions
    names = [name for name in conditions if conditions[name].nunique() > 1]
    others = {name: numbered(conditions.drop(columns=name).assign(**{"": 0})) for name in names}
    names.sort(key=lambda name: -others[name].duplicated().sum())
    if not names:
        return []
    figure, axes = panels(len(names[:_MOST_FACTORS]), 3 if len(names) != 4 else 2, 3.3, 2.7)
    figure.set_size_inches(np.maximum(figure.get_size_inches(), (5.5, 3.4)))
    for ax, name in zip(axes, names, strict=False):
        x = conditions[name]
        if not pd.api.types.is_float_dtype(x):
            shown = list(x.value_counts(sort=False).nlargest(_MOST_LABELS).index)
            x = x.map({label: position for position, label in enumerate(shown)})
            ax.set_xticks(
                range(len(shown)),
                [wrapped(label, 16, 1) for label in shown],
                rotation=35,
                ha="right",
                fontsize=7.5,
            )
            ax.set_xlim(-0.5, len(shown) - 0.5)
        elif x.min() > 0 and x.max() > _DECADES * x.min():
            ax.set_xscale("log")
        for _, series in k["mean"].groupby(others[name]):
            if len(series) > 1:
                ax.plot(series.set_axis(x[series.index]).sort_index(), color=GREY, lw=0.7)
        ax.errorbar(x, k["mean"], k["std"].fillna(0), fmt="o", color=BLUE, ms=3.5, lw=1)
        if k["mean"].max() > _DECADES * k["mean"].min():
            ax.set_yscale("log")
        else:
            ax.set_ylim(bottom=0)
        ax.set_xlabel(wrapped(labels[name], 40))
        _plain_log_ticks(ax)
    label_sides(figure, None, f"First-order k ({rate_unit(kinetics)})")
    caption = (
        "Each point is the mean k of one set of conditions, with the SD of its curves. A line "
        "joins runs that differ in that factor alone; elsewhere, other factors differ too."
    )
    return [Chart(f"Rate constant by factor: {target}", caption, figure)]


def _plain_log_ticks(ax: Axes) -> None:
    """Labels logarithmic axes with plain numbers, since Matplotlib's mathtext is switched off."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
