"""Draws a fuel cell's polarisation curves, and each reactor's history."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from redoxlab.description.fuel_cell import CellCurve, FuelCell
from redoxlab.explain.sampling import evenly_spaced
from redoxlab.report.figures.charts import Chart, label_sides, pages, panels, shared_legend
from redoxlab.report.figures.style import BLUE, GREY, ORANGE, SERIES, wrapped
from redoxlab.report.tables.curves import run_text
from redoxlab.tables.quantities.histories import History

_MOST_CURVES = 24


def polarisation_charts(cell: FuelCell, current: str, conditions: list[int]) -> list[Chart]:
    """Draws the measured polarisation and power curves, and any predicted ones.

    Curves that have the same number among the `conditions` get one colour.
    """
    curves, note = cell.curves, ""
    kinds = dict(zip(map(id, curves), conditions, strict=True))
    if len(curves) > _MOST_CURVES:
        ranked = sorted(curves, key=lambda curve: -curve.peak_power)
        note = f" Of {len(curves)} curves, {_MOST_CURVES} are shown, from the highest peak down."
        curves = evenly_spaced(ranked, _MOST_CURVES)
    voltage = f"Voltage ({cell.units.voltage})"
    power = f"Power{' density' * ('/' in cell.units.power)} ({cell.units.power})"
    charts = []
    for title, shown in pages(curves, "Polarisation and power curves", len(SERIES)):
        figure, (left, right) = panels(2, 2, 4.6, 4)
        numbers = pd.factorize(pd.Series([kinds[id(curve)] for curve in shown]))[0]
        for curve, number, (_, marker) in zip(shown, numbers, SERIES, strict=False):
            _draw_measured(left, right, curve, SERIES[number][0], marker)
        for ax, label in [(left, voltage), (right, power)]:
            ax.set(xlabel=wrapped(current, 50), ylabel=label, ylim=(min(0, ax.get_ylim()[0]), None))
        shared_legend(figure, [left], 3)
        caption = (
            "Measured points. A broad line marks the ohmic range, whose slope is the internal "
            "resistance; a star the peak power, open if the sweep ended before it; and an open "
            "symbol at zero current an extrapolated open-circuit voltage."
        )
        charts.append(Chart(title, caption + note, figure))
    modelled = [curve for curve in curves if not curve.predicted.empty]
    for title, shown in pages(modelled, "Measured and predicted power"):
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
    star = (
        {"mfc": "white", "mec": colour}
        if curve.peak_is_at_an_end
        else {"mfc": colour, "mec": "white"}
    )
    right.plot(curve.peak_current, curve.peak_power, "*", ms=13, **star)  # type: ignore[arg-type]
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


def history_charts(histories: list[History], target: str, day: str) -> list[Chart]:
    caption = (
        "The shading is the start-up, and a dotted line a day from which a setting was changed."
    )
    charts = []
    for title, shown in pages(histories[:_MOST_CURVES], f"History: {target}", 6):
        figure, axes = panels(len(shown), 1, 7.5, 1.6 if shown[1:] else 3)
        figure.set_size_inches(np.maximum(figure.get_size_inches(), (6.5, 3.2)))
        for ax, history in zip(axes, shown, strict=True):
            ax.plot(history.readings, "o-", color=BLUE, ms=2.5, lw=0.8)
            if history.started == history.started:
                ax.axvspan(
                    history.readings.index[0], history.started, color=ORANGE, alpha=0.15, lw=0
                )
            for change in history.changes:
                ax.axvline(change, color=GREY, ls=":", lw=1)
            ax.set_title(wrapped(run_text(history.run), 80, 1), loc="left", fontsize=8.5)
            if ax is not axes[0]:
                ax.sharex(axes[0])
                ax.sharey(axes[0])
        axes[0].autoscale()
        label_sides(figure, day, target)
        charts.append(Chart(title, caption, figure))
    return charts
