"""Computes each removal run's rate, time to 90 %, charge, energy and mineralisation."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.chemistry.energy import charge_per_volume, energy_per_volume
from redoxlab.chemistry.mineralisation import mineralisation_efficiency
from redoxlab.chemistry.rate_laws import FIRST_ORDER, GOOD_FIT, NO_REMOVAL
from redoxlab.chemistry.units import convert, without_substance
from redoxlab.description.conditions import Replicates, without_reactors
from redoxlab.description.kinetics import Kinetics, Replicate, RunKinetics
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.schema.columns import Schema
from redoxlab.schema.presence import is_organic_carbon
from redoxlab.study import Description
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.controls import Controls
from redoxlab.tables.quantities.electricity import supply_of

FINAL, CHARGE, PER_ORDER = "final removal (%)", "charge (Ah/L)", "energy per order (kWh/m³)"
LATE, T90 = "t90 beyond the last sample", "t90 (min)"
_SUPPLIED = {
    "minutes": "the unit of the time",
    "A": "the current (or its density and the anode's area)",
    "V": "the cell voltage",
    "L": "the volume",
    "cm²": "the anode's area",
}
_HOW_TO_SUPPLY = "Give each a column with its unit, or a value under columns.roles."


@dataclass(frozen=True)
class Treatment:
    """Holds the rate, charge and energy of every replicate of a removal study."""

    replicates: Replicates
    curves: list[Replicate]  # one for each of those
    rate: str  # the header of k
    has_a_logarithm: pd.Series
    supply: pd.DataFrame  # for each replicate: its run; A, V, L and cm², as far as they are known
    target: str  # the one that k is of

    def lacks(self, *units: str) -> list[str]:
        """Names those of these columns of `supply` that no replicate has."""
        return [_SUPPLIED[unit] for unit in units if self.supply[unit].isna().all()]

    @property
    def table(self) -> pd.DataFrame:
        """Returns the means, and marks those that the samples do not bear out."""
        means, condition = self.replicates.means.copy(), self.replicates.condition
        fits = pd.Series([curve.fits[FIRST_ORDER].r2 for curve in self.curves]).where(
            self.has_a_logarithm
        )
        if T90 in means:
            means.insert(
                means.columns.get_loc(T90) + 2,
                LATE,
                means[T90] > self.supply["minutes"].groupby(condition).max(),
            )
        notes = {
            "control or scavenger test": self.replicates.is_a_test.groupby(condition).any(),
            "no clear removal": ~self.has_a_logarithm.groupby(condition).all()
            & means[self.rate].notna(),
            "no k": means[self.rate].isna(),
            "first order fits poorly": fits.groupby(condition).mean() < GOOD_FIT,
        }
        return means.assign(
            note=["; ".join(n for n, holds in notes.items() if holds[at]) for at in means.index]
        )


def treatment_of(
    table: CleanTable,
    schema: Schema,
    found: dict[str, Kinetics],
    controls: Controls,
    asked: Description,
) -> Treatment | None:
    """Describes the first target that is no TOC. The others add their final removal."""
    name = min(found, key=is_organic_carbon)
    kinetics = found[name]
    # A curve that is listed twice counts once.
    distinct = {
        (repr(run.run.conditions), curve.removed.tobytes()): (run, curve)
        for run in kinetics.runs
        for curve in run.replicates
        if len(curve.times)
    }
    if not distinct:
        return None
    runs, curves = map(list, zip(*distinct.values(), strict=True))
    settings = pd.DataFrame(
        [run.run.conditions for run in runs], range(len(runs)), kinetics.factors
    )
    if table.source is not None:
        settings.insert(0, "source", [table.source[run.run.rows[0]] for run in runs])
    by_row, minutes = supply_of(table, schema), convert(1.0, kinetics.time_unit or "", "min")
    numbers = pd.Index([table.runs.number[run.run.rows[0]] for run in runs], name="run")
    supply = by_row.groupby(table.runs.number).mean().reindex(numbers).reset_index()
    supply["minutes"] = [curve.times.max() * (minutes or np.nan) for curve in curves]
    fits = [curve.fits[FIRST_ORDER] for curve in curves]
    k = pd.Series([0.0 if fit.note == NO_REMOVAL else fit.k for fit in fits]) / (minutes or 1)
    drive = table.apparatus.drive
    is_idle = settings[drive] == 0 if drive in settings else pd.Series(False, k.index)
    is_clear = pd.Series([fit.k > 2 * fit.standard_error for fit in fits])
    is_a_test = controls.among(settings) | is_idle
    # A control's slow loss is real, and yet too uncertain to pool with the rest.
    is_clear &= ~(is_a_test & (k * supply["minutes"] < 0.2))
    rate, t90 = (
        "k (/min)" if minutes else "k (per unit of time)",
        math.log(10) / k.where(is_clear) * (1 if minutes else np.nan),
    )
    per_order = energy_per_volume(
        charge_per_volume(supply["A"], t90 / 60, supply["L"]), supply["V"]
    )
    values = {
        rate: k,
        "k·V/A (cm/min)": (k * 1000 * supply["L"] / supply["cm²"]).where(
            bool(minutes) & (supply["cm²"] > 0)
        ),
        T90: t90,
        FINAL: [100 * _final(curve) for curve in curves],
        CHARGE: charge_per_volume(supply["A"], supply["minutes"] / 60, supply["L"]),
        PER_ORDER: pd.Series(per_order).where(~is_idle),
    }
    values["cost per order (/m³)"] = values[PER_ORDER] * (asked.price or np.nan)
    for other, other_kinetics in found.items():
        values |= _at_the_end(other, other_kinetics, runs, curves, supply, asked, other != name)
    if asked.formula and not any(map(is_organic_carbon, found)):
        raise StudyError("description.formula: mineralisation needs the TOC among the targets.")
    names = pd.DataFrame(
        {
            "run names": [
                " ".join(filter(None, [r.run.name, c.name and f"({c.name})"]))
                for r, c in zip(runs, curves, strict=True)
            ],
            "cells": [run.run.place for run in runs],
        }
    )
    frame = pd.DataFrame(values)
    frame = frame.loc[:, frame.notna().any() | (frame.columns == rate)]
    replicates = Replicates(without_reactors(settings), frame, names, is_a_test)
    return Treatment(replicates, curves, rate, is_clear, supply, name)


def _final(curve: Replicate) -> float:
    return float(curve.removed[curve.times == curve.times.max()].mean())


def _at_the_end(
    name: str,
    kinetics: Kinetics,
    runs: list[RunKinetics],
    curves: list[Replicate],
    supply: pd.DataFrame,
    asked: Description,
    is_another: bool,
) -> dict[str, object]:
    """Returns a target's removal at its last sample and, for the TOC, what that cost."""
    ends_by_curve = {
        (run.run.rows, curve.name): (_final(curve), curve.times.max(), run.concentration)
        for run in kinetics.runs
        for curve in run.replicates
        if np.any(curve.times > 0)
    }
    ends = [
        ends_by_curve.get((run.run.rows, curve.name), (np.nan,) * 3)
        for run, curve in zip(runs, curves, strict=True)
    ]
    removed, time, start = np.transpose(ends)
    values: dict[str, object] = {f"removal of {name} (%)": 100 * removed} if is_another else {}
    if not is_organic_carbon(name):
        return values
    unit = without_substance(kinetics.concentration_unit or "").replace("ppm", "mg/L")
    toc = removed * start * (convert(1.0, unit, "mg/L") or np.nan)
    hours = time * (convert(1.0, kinetics.time_unit or "", "h") or np.nan)
    charge = charge_per_volume(supply["A"], hours, supply["L"])
    # One kWh/m³ over one mg/L is one kWh/g.
    values["energy per TOC (kWh/g)"] = energy_per_volume(charge, supply["V"]) / np.where(
        (toc > 0) & (charge > 0), toc, np.nan
    )
    try:
        if asked.formula:
            values["MCE (%)"] = mineralisation_efficiency(
                toc, charge, asked.formula, asked.nitrogen
            )
    except ValueError as error:
        raise StudyError(f"description.formula: {error} (given: '{asked.formula}').") from None
    return values


def about_missing_energies(treatment: Treatment, table: CleanTable) -> list[Finding]:
    """Says what an electrolysis lacks for its energy per order."""
    if not (table.apparatus.drive and (lacking := treatment.lacks("minutes", "A", "V", "L"))):
        return []
    message = f"For energies and costs, the study needs {'; '.join(lacking)}. {_HOW_TO_SUPPLY}"
    return [Finding("no_energy", message)]


def scaled_up(treatment: Treatment, table: CleanTable, asked: Description) -> pd.DataFrame:
    """Sizes a batch at each set of conditions, whose rate goes with its area over its volume."""
    if (wanted := asked.scale_up) is None:
        return pd.DataFrame()
    replicates = treatment.replicates
    supply = treatment.supply.groupby(replicates.condition).mean()
    means = replicates.means
    if lacking := treatment.lacks("minutes", "A", "L", "cm²"):
        raise StudyError(f"description.scale_up needs {'; '.join(lacking)}. {_HOW_TO_SUPPLY}")
    if T90 not in means or not table.apparatus.is_a_batch:
        raise StudyError("description.scale_up needs batch curves that show a clear removal.")
    minutes = -math.log(1 - wanted.removal / 100) / means[treatment.rate].where(means[T90].notna())
    factor = wanted.volume / supply["L"] * minutes / wanted.time
    amperes = supply["A"].abs() * factor
    energy = energy_per_volume(
        charge_per_volume(amperes, wanted.time / 60, wanted.volume), supply["V"]
    )
    sizes = {
        "area (m²)": supply["cm²"] * factor / 1e4,
        "current (A)": amperes,
        "power (kW)": amperes * supply["V"].abs() / 1000,
        "energy (kWh/m³)": energy,
        "cost (/m³)": energy * (asked.price or np.nan),
    }
    # A removal that no run reached is the rate law's word alone.
    is_reached = means[FINAL] >= wanted.removal
    sized = (
        replicates.conditions.assign(**sizes)
        .dropna(axis=1, how="all")
        .assign(**{"removal was reached": is_reached})
    )
    other_agents = table.apparatus.agents.in_rows(table.inputs).groupby(table.runs.number).any()
    first_rows = replicates.condition.drop_duplicates().index
    is_lawful = ~(
        replicates.is_a_test[first_rows].to_numpy()
        | other_agents[treatment.supply.loc[first_rows, "run"]].to_numpy()
    )
    return sized[is_lawful & minutes.notna()]
