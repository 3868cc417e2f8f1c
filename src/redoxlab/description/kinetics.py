"""Fits each removal run's rate constants."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.chemistry.rate_laws import (
    FEWEST_POINTS,
    FIRST_ORDER,
    GOOD_FIT,
    RateFit,
    fit_laws,
    since_time_zero,
)
from redoxlab.chemistry.units import converts
from redoxlab.models.validation.starts import NOISE
from redoxlab.schema.columns import Initial, Schema
from redoxlab.schema.groups import numbered
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import NamedRun

_UNSET = ("observed", "property")


@dataclass(frozen=True)
class Replicate:
    """Holds one removal curve as it was sampled, and the rate laws fitted to it."""

    name: str
    times: np.ndarray
    removed: np.ndarray  # as a fraction of what was there at time zero
    before: float  # the fraction that was gone by then
    fits: dict[str, RateFit]  # by law


@dataclass(frozen=True)
class RunKinetics:
    """Holds the points of one run, and the fits of each of its replicates."""

    run: NamedRun
    points: pd.DataFrame  # by row, in order of time: time, measured, held out, fitted to
    replicates: list[Replicate]
    whole: float  # the target at the start if it is what remains, and else at complete removal
    concentration: float  # at time zero, or NaN
    is_dark_first: bool

    @property
    def is_a_curve(self) -> bool:
        return self.points["time"].nunique() >= FEWEST_POINTS

    @property
    def held_out_rmse(self) -> float:
        """Returns the held-out RMSE as a share of the whole, or NaN for a run never held out."""
        errors = (self.points["measured"] - self.points["held out"])[self.points["fitted to"]]
        return float(np.sqrt((errors**2).mean())) / self.whole

    @property
    def before(self) -> float:
        return float(np.mean([replicate.before for replicate in self.replicates]))

    def rate_constants(self, law: str = FIRST_ORDER) -> pd.Series:
        return pd.Series([replicate.fits[law].k for replicate in self.replicates]).dropna()

    def mean_fit(self, law: str = FIRST_ORDER) -> RateFit:
        """Returns the mean fit of those replicates that gave a k. Their AICc add up."""
        fits = [replicate.fits[law] for replicate in self.replicates]
        found = [fit for fit in fits if fit.k > 0]
        if len(fits) == 1 or not found:
            return fits[0]
        parameters = [(fit.k, fit.plateau, fit.r2, fit.rmse, fit.start) for fit in found]
        k, plateau, r2, rmse, start = np.mean(parameters, axis=0)
        error = self.rate_constants(law).sem() if found[1:] else found[0].standard_error
        note = "" if r2 >= GOOD_FIT else "poor fit"
        aicc, freedom = sum(fit.aicc for fit in fits), len(found) - 1 or found[0].freedom
        return RateFit(law, k, plateau, error, r2, rmse, aicc, note, start, freedom)

    @cached_property
    def fit(self) -> RateFit:
        return self.mean_fit()

    @cached_property
    def best(self) -> RateFit | None:
        """Returns the fit with the lowest AICc, or None if there are too few points to tell."""
        fits = map(self.mean_fit, self.replicates[0].fits)
        return min((f for f in fits if not math.isnan(f.aicc)), key=lambda f: f.aicc, default=None)


@dataclass(frozen=True)
class Kinetics:
    """Holds the rate constants of all the runs of one target."""

    time: str
    time_unit: str | None
    concentration_unit: str | None
    is_what_remains: bool
    runs: list[RunKinetics]
    factors: list[str]  # the conditions that differ between the runs

    @cached_property
    def by_conditions(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Returns each set of conditions, and the `mean`, `std` and `count` of its curves' k."""
        rates = [(run, k) for run in self.runs for k in run.rate_constants()]
        conditions = pd.DataFrame([run.run.conditions for run, _ in rates], columns=self.factors)
        same = numbered(conditions.assign(**{"": 0}))
        k = (
            pd.Series([k for _, k in rates], dtype=float)
            .groupby(same)
            .agg(["mean", "std", "count"])
        )
        return conditions[~same.duplicated()].reset_index(drop=True), k


def run_kinetics(
    table: CleanTable, sound: pd.DataFrame, name: str, schema: Schema, named: dict[int, NamedRun]
) -> Kinetics | None:
    """Fits the rate laws to each run of a target.

    It returns None unless the target is a removal, or what remains, sampled along time.
    """
    time, column = table.runs.time, schema[name]
    if not ((column.complete_removal or column.start) and time and table.runs.curves):
        return None
    columns = {"time": table.inputs[time], "measured": table.targets[name], "held out": np.nan}
    points = (
        pd.DataFrame(columns).dropna(subset=["time", "measured"]).sort_values("time", kind="stable")
    )
    is_sound = points.index.isin(sound[name].dropna().index)
    # A limit of detection, taken as a reading, would look like a plateau.
    is_a_limit = pd.Series(points.index.isin(table.censored(name)), points.index)
    is_later = is_a_limit.groupby([table.runs.number, _replicate_of(table, time)]).cumsum() > 1
    points["fitted to"] = is_sound & (points["time"] >= 0) & ~(is_a_limit & is_later)
    after_the_dark = set(table.runs.number[points.index[is_sound & (points["time"] < 0)]])
    wholes = pd.Series(column.complete_removal or 100 * table.per_point(name), table.inputs.index)
    removed = table.targets[name] / wholes
    removed = 1 - removed if column.start else removed
    replicate, amounts = _replicate_of(table, time), _amounts(column.concentration, table)
    amounts = amounts * table.strengths.get(name, 1.0)
    curves, runs = dict(iter(points.groupby(table.runs.number))), []
    for number, run in named.items():
        if (curve := curves.get(number)) is None:
            continue
        times, is_dark_first = curve.loc[curve["fitted to"], "time"], number in after_the_dark
        by_replicate = [
            (str(label), rows) for label, rows in times.groupby(replicate[times.index], sort=False)
        ]
        if len(by_replicate) < 2 or any(rows.nunique() < FEWEST_POINTS for _, rows in by_replicate):
            by_replicate = [("", times)]
        is_measured = is_dark_first or column.start is not None
        fitted = [
            _fitted(label, rows, removed[rows.index], is_measured) for label, rows in by_replicate
        ]
        found = RunKinetics(
            run, curve, fitted, wholes[curve.index].median(), math.nan, is_dark_first
        )
        runs.append(
            replace(found, concentration=amounts[curve.index].median() * (1 - found.before))
        )
    unit = schema[time].unit if converts(schema[time].unit, "h") else None
    steady = pd.DataFrame([kinetics.run.conditions for kinetics in runs])
    factors = [n for n in steady if steady[n].nunique() > 1 and schema[n].role not in _UNSET]
    amount = column.concentration.unit if column.concentration else None
    return Kinetics(time, unit, amount, column.start is not None, runs, factors)


def _amounts(initial: Initial | None, table: CleanTable) -> pd.Series:
    known = initial.of(table.inputs) if initial and initial.unit else math.nan
    return pd.Series(known, table.inputs.index)


def _replicate_of(table: CleanTable, time: str) -> pd.Series:
    """Returns each row's replicate.

    Unless the table labels them, one begins wherever a run's time starts again.
    """
    if table.replicate is not None:
        return table.replicate
    times = table.inputs[time].groupby(table.runs.number)
    counted = (times.diff() < 0).groupby(table.runs.number).cumsum() + 1
    is_repeated = times.transform("nunique") < times.transform("count")  # or it is only unsorted
    return counted.where(is_repeated, 1)


def _fitted(name: str, times: pd.Series, removed: pd.Series, start_is_measured: bool) -> Replicate:
    """Fits the rate laws to one replicate, from time zero on.

    A removal's own reading at time zero counts only where it is more than noise.
    """
    first = float(removed[times == 0].mean())
    before = first if first < 1 - NOISE and (start_is_measured or first > NOISE) else 0.0
    since = since_time_zero(removed.to_numpy(), before)
    return Replicate(name, times.to_numpy(), since, before, fit_laws(times.to_numpy(), since))
