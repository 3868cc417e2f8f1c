"""Tabulates polarisation, efficiencies and logs, for the page, the workbook and the summary."""

import math

import pandas as pd

from redoxlab.chemistry.polarisation import zigzags
from redoxlab.description.fuel_cell import FuelCell
from redoxlab.description.measured import Measured
from redoxlab.report.tables.scores import stacked
from redoxlab.schema.columns import conditions_text
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import NamedRun
from redoxlab.tables.quantities.histories import History


def run_text(run: NamedRun) -> str:
    name = f"Run {run.name}" if run.name[0].isdecimal() else run.name
    conditions = conditions_text(run.telling)
    return ": ".join(filter(None, [name, conditions * (conditions not in name)]))


def polarisation_table(cell: FuelCell | None) -> pd.DataFrame:
    if cell is None:
        return pd.DataFrame()
    units, lines = cell.units, []
    for curve in cell.curves:
        line = curve.ohmic
        notes = [
            "open circuit extrapolated" * curve.extrapolated,
            "the lowest currents allow no extrapolation to open circuit"
            * math.isnan(curve.open_circuit),
            "highest at an end of the sweep, so the peak may lie beyond" * curve.peak_is_at_an_end,
            "power overshoot: the current falls back at the lowest loads" * curve.overshoots,
            "no straight, falling stretch" * (line is None),
            "it zigzags: label replicates by columns.run"
            * zigzags(curve.rising["voltage"].dropna().to_numpy()),
        ]
        lines.append(
            run_cells(curve.run)
            | {
                f"open-circuit voltage ({units.voltage})": curve.open_circuit,
                f"peak power ({units.power})": curve.peak_power,
                f"at current ({units.current})": curve.peak_current,
                **({"at resistor (Ω)": curve.peak_load} if cell.is_by_load else {}),
                "peak reached": "no" if curve.peak_is_at_an_end else "yes",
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


def history_table(histories: list[History]) -> pd.DataFrame:
    return pd.DataFrame(
        run_cells(history.run)
        | {"first day": history.readings.index[0], "last day": history.readings.index[-1]}
        | {"start-up ended": history.started}
        | {"mean since": history.after_the_start.mean(), "SD": history.after_the_start.std()}
        for history in histories
    )


def efficiency_table(found: Measured, table: CleanTable) -> pd.DataFrame:
    """Returns each run's efficiencies: at a treatment's end, at the best load, or the median."""
    lines, runs = [], table.runs
    for number, efficiencies in found.efficiencies.groupby(runs.number, sort=False):
        if runs.time:
            times = table.inputs.loc[efficiencies.index, runs.time]
            efficiencies = efficiencies[times == times.max()]
        values = efficiencies.max() if runs.curves and not runs.time else efficiencies.median()
        lines.append(run_cells(found.runs[number]) | values.to_dict())
    return pd.DataFrame(lines)


def curve_sheets(found: Measured, table: CleanTable) -> dict[str, pd.DataFrame]:
    described = {
        "Conditions": found.conditions,
        "Comparisons": found.comparisons,
        "Scale-up": found.scale_up,
    }
    sheets = {
        name: sheet for name, sheet in described.items() if len(sheet) and found.opens_the_report
    }
    if len(efficiencies := found.efficiencies):
        sheets["Efficiencies"] = (
            table.origins.frame(efficiencies.index).join(efficiencies).reset_index()
        )
    if found.histories:
        sheets["Reactors"] = stacked(
            {n: history_table(histories) for n, histories in found.histories.items()}
        )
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


def run_cells(run: NamedRun) -> dict[str, object]:
    return {
        "run": run.name,
        "rows": run.place,
        "conditions": conditions_text(run.telling),
    }
