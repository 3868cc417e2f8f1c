"""Measured curves beside their fits and predictions: removal over time, and polarisation."""

import numpy as np
from matplotlib.axes import Axes

from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.explain.curves.fuel_cell import CellCurve, FuelCell
from redoxlab.explain.curves.run_kinetics import Kinetics, RunKinetics
from redoxlab.explain.sampling import evenly_spaced
from redoxlab.report.figures.charts import Chart, label_sides, pages, panels, shared_legend
from redoxlab.report.figures.style import BLUE, GREY, ORANGE, SERIES, wrapped
from redoxlab.report.tables.curves import rate_unit, run_text
from redoxlab.report.text.wording import number_text, r2_text

_MOST_RUNS = 16
_MOST_CURVES = 24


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


def polarisation_charts(cell: FuelCell, current: str) -> list[Chart]:
    curves, note = cell.curves, ""
    if len(curves) > _MOST_CURVES:
        ranked = sorted(curves, key=lambda curve: -curve.peak_power)
        note = f" Of {len(curves)} curves, {_MOST_CURVES} are shown, from the highest peak down."
        curves = evenly_spaced(ranked, _MOST_CURVES)
    voltage = f"Voltage ({cell.units.voltage})"
    power = f"Power{' density' * ('/' in cell.units.power)} ({cell.units.power})"
    charts = []
    for title, shown in pages(curves, "Polarisation and power curves", len(SERIES)):
        figure, (left, right) = panels(2, 2, 4.6, 4)
        for curve, (colour, marker) in zip(shown, SERIES, strict=False):
            _draw_measured(left, right, curve, colour, marker)
        for ax, label in [(left, voltage), (right, power)]:
            ax.set(xlabel=wrapped(current, 50), ylabel=label, ylim=(min(0, ax.get_ylim()[0]), None))
        shared_legend(figure, [left], 3)
        caption = (
            "Measured points. A broad line marks the ohmic range, whose slope is the internal "
            "resistance; a star the peak power; and an open symbol at zero current an "
            "extrapolated open-circuit voltage."
        )
        charts.append(Chart(title, caption + note, figure))
    for title, shown in pages(curves, "Measured and predicted power"):
        figure, axes = panels(len(shown), 3, 3.1, 2.5)
        figure.set_size_inches(np.maximum(figure.get_size_inches(), (6.5, 3.2)))
        for ax, curve in zip(axes, shown, strict=True):
            _draw_predicted(ax, curve)
        label_sides(figure, current, power)
        shared_legend(figure, axes)
        caption = "The final models were fitted to these points, so a close fit here is no test."
        if cell.voltage and cell.power:
            caption += " The two lines would coincide if the models obeyed P = j·V."
        charts.append(Chart(title, caption + note, figure))
    return charts


def _draw_measured(left: Axes, right: Axes, curve: CellCurve, colour: str, marker: str) -> None:
    style = {"color": colour, "marker": marker, "ms": 4, "lw": 0.8}
    left.plot(curve.points["voltage"].dropna(), label=wrapped(run_text(curve.run), 36, 1), **style)  # type: ignore[arg-type]
    right.plot(curve.points["power"], **style)  # type: ignore[arg-type]
    right.plot(curve.peak_current, curve.peak_power, "*", color=colour, ms=13, mec="white", mew=0.5)
    if line := curve.ohmic:
        ends = np.array([line.low, line.high])
        left.plot(ends, line.intercept - line.resistance * ends, color=colour, lw=5, alpha=0.3)
    if curve.extrapolated:
        left.plot(0, curve.open_circuit, marker, color=colour, mfc="none", ms=5)


def _draw_predicted(ax: Axes, curve: CellCurve) -> None:
    predicted = curve.predicted
    ax.plot(curve.points["power"], "o", color="black", ms=3.5, label="Measured", zorder=3)
    if "power" in predicted:
        ax.plot(predicted["power"], color=BLUE, label="Predicted power")
    if "j·V" in predicted:
        ax.plot(predicted["j·V"], "--", color=ORANGE, label="j × predicted voltage")
    if {"power", "j·V"} <= set(predicted):
        ax.fill_between(
            predicted.index, predicted["power"], predicted["j·V"], color=ORANGE, alpha=0.2, lw=0
        )
    ax.locator_params(nbins=4)
    ax.set_title(wrapped(run_text(curve.run), 40, 1), fontsize=8.5, y=1)
