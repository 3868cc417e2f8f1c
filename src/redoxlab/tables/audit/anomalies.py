"""Finds what looks wrong inside a table. The findings are reported, and change nothing."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import ROLE_UNITS, convert
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, about_rows
from redoxlab.schema.columns import Schema
from redoxlab.schema.groups import numbered, typical_values
from redoxlab.schema.runs import Runs
from redoxlab.tables.cells.numbers import NumberReader

_COLLAPSE = 0.2  # of complete removal
_VERY_DIFFERENT = 0.2  # of the target's range
_FEWEST_REPEATS = 3
_FEWEST_SOURCES = 3
_MOSTLY = 0.8
Reading = tuple[pd.Series, float | None]  # the values, and their factor to SI units if it is known

_MISMATCH = 1.1  # as a ratio


def drifts(inputs: pd.DataFrame, runs: Runs) -> list[Finding]:
    if not runs.curves or inputs.shape[1] < 2:
        return []
    conditions = inputs.drop(columns=runs.axis)
    conditions = conditions.loc[:, (conditions.groupby(runs.number).nunique() > 1).any()]
    usual = typical_values(conditions, runs.number)
    findings = []
    for name, column in conditions.items():
        rows = column.index[column.notna() & (column != runs.number.map(usual[name]))]
        count = runs.number[rows].nunique()
        message = (
            f"'{name}' drifts within {count} of {runs.number.nunique()} runs: these rows differ "
            "from the rest of theirs."
        )
        findings += about_rows("drift", message, rows, name)
    return findings


def collapses(
    inputs: pd.DataFrame, y: pd.Series, runs: Runs, complete: float, is_implied: bool = False
) -> list[Finding]:
    """Reports removal that falls far below what its run had reached at an earlier time."""
    if not (runs.curves and runs.time):
        return []
    points = pd.DataFrame({"run": runs.number, "time": inputs[runs.time], "y": y}).dropna()
    means = points.groupby(["run", "time"])["y"].mean()
    earlier = means.groupby("run").cummax().groupby("run").shift().rename("earlier")
    points = points.join(earlier, on=["run", "time"])
    falls = (points["earlier"] - points["y"]).loc[lambda fall: fall > _COLLAPSE * complete]
    message = (
        f"{'The removal behind ' * is_implied}'{y.name}' collapses within a run, by up to "
        f"{falls.max():.3g}. A value may be mistyped, or two runs may stand as one."
    )
    return about_rows("collapse", message, falls.index, y.name)


def scatter_of_repeats(
    inputs: pd.DataFrame, y: pd.Series, time: str | None
) -> tuple[float | None, list[Finding]]:
    """Returns the noise floor, and findings on how far rows with equal inputs differ.

    The noise floor is the pooled standard deviation of those rows.
    """
    if time:
        y = y[inputs.loc[y.index, time] != 0]  # every curve starts alike
    repeats = y.groupby(numbered(inputs.loc[y.index]))
    spans = repeats.transform("max") - repeats.transform("min")
    apart = spans[spans > _VERY_DIFFERENT * (y.quantile(0.99) - y.quantile(0.01))]
    message = (
        f"Rows with equal inputs differ in '{y.name}' by up to {apart.max():.3g}. "
        "A condition that matters may be missing from the table."
    )
    findings = about_rows("conflicting_repeats", message, apart.index, y.name)
    freedom, squares = len(y) - repeats.ngroups, ((y - repeats.transform("mean")) ** 2).sum()
    if freedom < _FEWEST_REPEATS or not (spans > 0).any():
        return None, findings
    floor = float(np.sqrt(squares / freedom))
    message = (
        f"Repeats of the same inputs scatter by {floor:.3g} in '{y.name}' (pooled standard "
        f"deviation of {(repeats.size() > 1).sum()} settings). That is a noise floor: no model's "
        "true RMSE can be much lower."
    )
    return floor, [*findings, about_columns("noise_floor", message, y.name)]


def source_proxies(inputs: pd.DataFrame, source: pd.Series | None) -> list[str]:
    """Returns the inputs that hardly vary within a source, or whose labels each come from one."""
    if source is None or source.nunique() < _FEWEST_SOURCES:
        return []
    proxies = []
    for name, column in inputs.items():
        counts = column.groupby([source, column]).size()
        by_value = counts.groupby(level=1)
        # Goodman and Kruskal's λ: the share of wrong guesses at the value that the source spares.
        wrong_without = counts.sum() - by_value.sum().max()
        wrong_with = counts.sum() - counts.groupby(level=0).max().sum()
        is_label = not pd.api.types.is_float_dtype(column)
        lone = is_label and by_value.ngroups > 2 and (by_value.size() == 1).mean() >= _MOSTLY
        if wrong_without > 0 and (lone or wrong_with <= (1 - _MOSTLY) * wrong_without):
            proxies.append(str(name))
    return proxies


def check_currents(cells: pd.DataFrame, schema: Schema, reader: NumberReader) -> list[Finding]:
    """Reports rows whose current, current density and area disagree.

    Of several areas, the one that agrees best is compared.
    """

    def readings(name: str) -> list[Reading]:
        meter, like = schema.meters.get(name), ROLE_UNITS[name][0]
        if meter and meter.value and meter.unit:
            value = pd.Series(meter.value, cells.index, name=name)
            return [(value, convert(1.0, meter.unit, like))]
        return [
            (reader.read(cells[column.name])[0], convert(1.0, column.unit or "", like))
            for column in schema.columns.values()
            if column.quantity == name
            and column.name in cells
            and (meter is None or meter.column == column.name)
        ]

    try:
        currents, densities = readings("current"), readings("current_density")
        areas = readings("area") if len(currents) == len(densities) == 1 else []
    except StudyError:
        return []  # an unreadable column is named in its turn, if it is used
    options = [_mismatches(currents[0], densities[0], area) for area in areas]
    return min(options, key=lambda found: sum(len(f.rows) for f in found), default=[])


def _mismatches(*readings: Reading) -> list[Finding]:
    (current, density, area), (amperes, per_area, metres) = zip(*readings, strict=True)
    ratios = (current / density / area).abs()
    ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
    if ratios.empty:
        return []
    # Without units, the table's most common power of ten stands in for them.
    usual = 10 ** np.log10(ratios).round().mode().iloc[0]
    expected = per_area * metres / amperes if amperes and per_area and metres else usual
    off = np.abs(np.log(ratios / expected)).loc[lambda logs: logs > np.log(_MISMATCH)]
    message = (
        f"'{current.name}' disagrees with '{density.name}' × '{area.name}', by a factor of up to "
        f"{np.exp(off.max()):.3g}. Check the units, and which area is meant."
    )
    names = [reading.name for reading in (current, density, area) if reading.name not in ROLE_UNITS]
    return about_rows("current_mismatch", message, off.index, *names)
