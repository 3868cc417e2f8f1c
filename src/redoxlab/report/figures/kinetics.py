"""Removal curves: measured, fitted by first-order decay, and predicted."""

import numpy as np
from matplotlib.axes import Axes

from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.explain.curves.run_kinetics import Kinetics, RunKinetics
from redoxlab.explain.sampling import evenly_spaced
from redoxlab.report.figures.charts import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    label_sides,
    panels,
    shared_legend,
    styled,
    wrapped,
)
from redoxlab.report.tables.curves import rate_unit, run_text
from redoxlab.report.text.wording import number_text, r2_text

_MOST_RUNS = 16


@styled()
def kinetics_charts(kinetics: Kinetics, target: str, time: str, level: str) -> list[Chart]:
    runs = [run for run in kinetics.runs if run.is_a_curve]
    if not runs:
        return []
    unseen = "that point, though it had seen others of the run" if level == "rows" else "this run"
    caption = f"Each prediction is by a model that had not seen {unseen}."
    if len(runs) > _MOST_RUNS:
        ranked = sorted(runs, key=lambda run: run.held_out_rmse)
        caption += (
            f" Of {len(runs)} curves, these {_MOST_RUNS} are evenly spaced from the best predicted "
            "to the worst; results.xlsx has the points of all."
        )
        runs = evenly_spaced(ranked, _MOST_RUNS)
    figure, axes = panels(len(runs), 4 if len(runs) > 9 else 3, 2.45, 2.25)
    figure.set_size_inches(np.maximum(figure.get_size_inches(), (6.5, 3.2)))
    for ax, run in zip(axes, runs, strict=True):
        _draw(ax, run, kinetics)
    label_sides(figure, time, target)
    shared_legend(figure, axes)
    return [Chart(f"Removal curves: {target}", caption, figure)]


def _draw(ax: Axes, run: RunKinetics, kinetics: Kinetics) -> None:
    points, fit = run.points, run.fit
    used, unused = points[points["fitted to"]], points[~points["fitted to"]]
    ax.plot(used["time"], used["measured"], "o", color="black", ms=3.5, label="Measured", zorder=3)
    if len(unused):
        ax.plot(unused["time"], unused["measured"], "x", color=GREY, label="Not fitted")
    result = f"No k: {fit.note}"
    if fit.k > 0:
        times = np.linspace(0, used["time"].max(), 100)
        fitted = first_order_removal(fit.k, times) * kinetics.complete / 100
        ax.plot(times, fitted, color=BLUE, lw=1.3, label="First-order fit")
        result = f"k = {number_text(fit.k)} {rate_unit(kinetics)}, R² {r2_text(fit.r2)}"
    ax.plot(used["time"], used["held out"], "^--", color=ORANGE, ms=3, lw=1, label="Predicted")
    ax.set_ylim(min(-0.04 * kinetics.complete, ax.get_ylim()[0]), 1.08 * kinetics.complete)
    ax.locator_params(nbins=4)
    ax.set_title(f"{wrapped(run_text(run.run), 36, 1)}\n{result}", fontsize=7.5, y=1)
