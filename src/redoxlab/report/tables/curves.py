"""Kinetics and polarisation as tables, the same in the page, the workbook and the summary."""

import math

import pandas as pd

from redoxlab.chemistry.polarisation import zigzags
from redoxlab.explain.curves.electrochemistry import Electrochemistry
from redoxlab.explain.curves.fuel_cell import FuelCell
from redoxlab.explain.curves.run_kinetics import Kinetics
from redoxlab.findings import rows_text
from redoxlab.report.tables.scores import stacked
from redoxlab.schema.columns import conditions_text
from redoxlab.tables.cleaning.run_names import NamedRun


def run_text(run: NamedRun) -> str:
    name = f"Run {run.name}" if run.name[0].isdecimal() else run.name
    return ": ".join(filter(None, [name, conditions_text(run.telling)]))


def rate_unit(kinetics: Kinetics) -> str:
    return f"/{kinetics.time_unit}" if kinetics.time_unit else "per unit of time"


def kinetics_table(kinetics: Kinetics) -> pd.DataFrame:
    rate, time = rate_unit(kinetics), kinetics.time_unit or "in the table's unit"
    return pd.DataFrame(
        _named(own.run)
        | {
            "points": int(own.points["fitted to"].sum()),
            f"k ({rate})": own.fit.k,
            f"standard error ({rate})": own.fit.standard_error,
            f"half-life ({time})": own.fit.half_life,
            "R²": own.fit.r2,
            "RMSE": own.fit.rmse * kinetics.complete,
            "note": _with_reach(own.fit.note, own.fit.half_life > own.points["time"].max()),
        }
        for own in kinetics.runs
    )


def _with_reach(note: str, is_beyond: bool) -> str:
    return "; ".join(filter(None, [note, "half-life beyond the last sample" * bool(is_beyond)]))


def polarisation_table(cell: FuelCell) -> pd.DataFrame:
    units, lines = cell.units, []
    for curve in cell.curves:
        line = curve.ohmic
        notes = [
            "open circuit extrapolated" * curve.extrapolated,
            "the lowest currents allow no extrapolation to open circuit"
            * math.isnan(curve.open_circuit),
            "highest at an end of the sweep, so the peak may lie beyond" * curve.peak_is_at_an_end,
            "no straight, falling stretch" * (line is None),
            "it zigzags: label replicates by columns.run"
            * zigzags(curve.points["voltage"].dropna().to_numpy()),
        ]
        lines.append(
            _named(curve.run)
            | {
                f"open-circuit voltage ({units.voltage})": curve.open_circuit,
                f"peak power ({units.power})": curve.peak_power,
                f"at current ({units.current})": curve.peak_current,
                f"highest measured ({units.power})": curve.points["power"].max(),
                f"internal resistance ({units.resistance})": (
                    line and line.resistance * units.ohms_per_slope
                ),
                f"ohmic from ({units.current})": line and line.low,
                f"ohmic to ({units.current})": line and line.high,
                "ohmic points": line and line.points,
                "ohmic R²": line and line.r2,
                "note": "; ".join(filter(None, notes)),
            }
        )
    table = pd.DataFrame(lines)
    if (mismatch := cell.mismatch) is not None:
        table.insert(table.shape[1] - 1, f"largest |P − j·V| ({units.power})", mismatch["gap"])
    return table


def curve_sheets(found: Electrochemistry, fits: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    sheets: dict[str, pd.DataFrame] = {}
    if found.kinetics:
        points = {
            name: pd.concat(
                own.points.reset_index(names="row").assign(run=own.run.name) for own in k.runs
            )
            for name, k in found.kinetics.items()
        }
        sheets |= {"Kinetics": stacked(fits), "Removal curves": stacked(points)}
    if cell := found.cell:
        sheets["Polarisation"] = polarisation_table(cell)
        for title, part in [
            ("Measured cell curves", "points"),
            ("Predicted cell curves", "predicted"),
        ]:
            units = cell.units
            headers = {
                "current": f"current ({units.current})",
                "voltage": f"voltage ({units.voltage})",
            } | {name: f"{name} ({units.power})" for name in ("power", "j·V")}
            sheets[title] = pd.concat(
                getattr(curve, part).reset_index(names="current").assign(run=curve.run.name)
                for curve in cell.curves
            ).rename(columns=headers)
    return sheets


def _named(run: NamedRun) -> dict[str, object]:
    return {
        "run": run.name,
        "rows": rows_text(run.rows),
        "conditions": conditions_text(run.telling),
    }
