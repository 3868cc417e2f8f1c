"""Turns a potentiostat's sweeps of a fuel cell into polarisation curves."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from redoxlab.chemistry.units import convert
from redoxlab.description.cell_points import cell_units
from redoxlab.description.fuel_cell import FuelCell, curve_of
from redoxlab.errors import StudyError
from redoxlab.study import Role
from redoxlab.tables.cleaning.run_names import NamedRun

_AT_REST = 0.005  # of the highest current
_REVERSED = 0.3  # of the highest voltage. Only one electrode's potential goes further past zero
_POINTS = 40  # to which a sweep is averaged, since single readings of a current are noisy


def describe_sweeps(sweeps: dict[str, pd.DataFrame], area: Role | None) -> FuelCell:
    """Returns a polarisation curve for each pass, whatever the signs of current and voltage."""
    square_metres = area and area.value and convert(area.value, area.unit or "", "m²")
    units = cell_units("mA/m²" if square_metres else "mA", "V", None)
    assert units
    cell = FuelCell("current", False, None, None, units, [], 1.0)
    for file, sweep in sweeps.items():
        volts = sweep["V"] * np.sign(sweep["V"].mean())
        amperes = sweep["A"] * -np.sign(np.corrcoef(volts, sweep["A"])[0, 1])
        if amperes.median() <= 0 or volts.min() < -_REVERSED * volts.max():
            raise StudyError(
                f"{file} is no discharge of a fuel cell, whose voltage falls towards zero as its "
                "current grows. redoxlab does not analyse voltammograms."
            )
        points = pd.DataFrame({"current": 1000 * amperes / (square_metres or 1), "voltage": volts})
        turns = (find_peaks(side * volts, prominence=np.ptp(volts) / 2)[0] for side in (1, -1))
        passes = list(pairwise(sorted({0, *np.concatenate(list(turns)), len(volts) - 1})))
        for number, (first, last) in enumerate(passes, 1):
            pass_points = points.iloc[first : last + 1]
            # A median passes over the surge that follows each step of the voltage.
            mean = pass_points.groupby(
                pd.cut(-pass_points["voltage"], _POINTS), observed=True
            ).median()
            mean = mean[(mean >= 0).all(axis=1)].set_index("current")
            mean["power"] = units.power_per_product * mean.index * mean["voltage"]
            is_open = mean.index[0] < _AT_REST * mean.index.max()
            at_rest = float(pass_points["voltage"].max()) if is_open else None
            name = file + f", pass {number}" * (len(passes) > 1)
            cell.curves.append(curve_of(cell, NamedRun(name, (), "", {}, {}), mean, at_rest))
    return cell
