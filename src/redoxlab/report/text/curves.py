"""Writes what the page says about kinetics and polarisation."""

from collections import Counter

import numpy as np

from redoxlab.chemistry.rate_laws import GOOD_FIT
from redoxlab.description.fuel_cell import FuelCell
from redoxlab.description.kinetics import Kinetics
from redoxlab.report.tables.curves import run_text
from redoxlab.report.tables.kinetics import rate_unit
from redoxlab.report.text.wording import counted, joined_with_and, number_text, with_units


def kinetics_text(kinetics: Kinetics) -> str:
    fits = [run.fit for run in kinetics.runs if run.fit.k > 0]
    good = [fit.k for fit in fits if fit.r2 >= GOOD_FIT]
    runs = counted(len(kinetics.runs), "run")
    text = f"Of {runs}, {len(fits)} gave a k, {len(good)} with a good fit."
    if good:
        low, median, high = np.quantile(good, [0, 0.5, 1])
        half_life = with_units(number_text(np.log(2) / median), kinetics.time_unit or "")
        text += (
            f" Among those, k ranges from {number_text(low)} to {number_text(high)} "
            f"{rate_unit(kinetics)}. The median is {number_text(median)}, "
            f"a half-life of {half_life}."
        )
    if laws := Counter(run.best.law for run in kinetics.runs if run.best):
        tally = joined_with_and([f"{law} for {count}" for law, count in laws.most_common()])
        text += f" By AICc, the best law is {tally}."
    return text


def peak_text(cell: FuelCell) -> str:
    units, best = cell.units, max(cell.curves, key=lambda curve: curve.peak_power)
    load = f", with a resistor of about {number_text(best.peak_load, 2)} Ω" * cell.is_by_load
    which = f"highest peak of {len(cell.curves)} curves" if cell.curves[1:] else "peak power"
    text = (
        f"The {which} is "
        f"{number_text(best.peak_power)} {units.power}, at {number_text(best.peak_current)} "
        f"{units.current}{load} ({run_text(best.run)})."
    )
    if short := sum(curve.peak_is_at_an_end for curve in cell.curves):
        text += (
            f" In {counted(short, 'curve')}{', this one among them,' * best.peak_is_at_an_end} the "
            "power was highest at an end of the sweep, so the peak was not reached."
        )
    if doubling := [run_text(curve.run) for curve in cell.curves if curve.overshoots]:
        text += f" There is a power overshoot in {joined_with_and(doubling)}."
    return text


def cell_text(cell: FuelCell) -> str:
    units, text = cell.units, peak_text(cell)
    if cell.is_by_load:
        text += " Where the table lacks them, the current is U/R and the power U·I."
    elif not (cell.voltage and cell.power):
        text += f" The {'voltage is P/j' if cell.power else 'power is j·V'}."
    if cell.measured_ratio != 1:
        text += (
            f" The table's own power is {number_text(cell.measured_ratio)} times j·V. The peaks "
            "are on its scale, and the resistances on that of the current."
        )
    elif (mismatch := cell.mismatch) is not None:
        worst = int(mismatch["gap"].argmax())
        gap, current = mismatch.iloc[worst]
        text += (
            " Power and voltage have separate models, which need not obey P = j·V: they disagree "
            f"by up to {number_text(gap)} {units.power}, at {number_text(current)} {units.current} "
            f"({run_text(cell.curves[worst].run)})."
        )
    return text
