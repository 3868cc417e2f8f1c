"""Which training rows not to learn from. No rule here takes a row out of a score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.findings import Finding, about_rows, listed
from redoxlab.models.lone_values import DECIMAL_SHIFTS, lone_values, stray_signs
from redoxlab.models.scales import Scale
from redoxlab.schema.runs import Runs
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.physical import NOT_TRAINED_ON, impossible_rows

_NEIGHBOURS = 5
_BOLD_STEP = 4.0  # times the highest other setting
_TARGET_LEAP = 5.0  # times what the most similar experiments gave


def find_outliers(
    table: CleanTable, y: pd.Series, limits: Limits, cleaning: Cleaning
) -> list[Finding]:
    """One finding for each column with outliers, judged on the rows of `y` alone."""
    inputs, runs, name = table.inputs.loc[y.index], table.runs, str(y.name)
    if cleaning.outliers == "none":
        return []
    impossible = impossible_rows(inputs, y, table.schema, runs, table.time, limits)
    findings = [
        replace(finding, message=finding.message + NOT_TRAINED_ON) for finding in impossible
    ]
    unsound = [row for finding in impossible for row in finding.rows]
    for column in [*(column for _, column in inputs.select_dtypes("number").items()), y]:
        if cleaning.outliers == "three_sigma":
            far = (column - column.mean()).abs() > cleaning.sigma * column.std()
            rows, reason = (
                column.index[far].difference(unsound),
                f"lies over {cleaning.sigma:g}σ from the mean",
            )
        elif column is y:
            readings = y.drop([*unsound, *table.censored(name)], errors="ignore")
            rows, reason = _target_slips(readings, inputs, cleaning.sigma), "looks mistyped"
        else:
            possible = column.drop(unsound).dropna()
            rows, reason = _input_slips(possible, y, runs, cleaning.sigma), "looks mistyped"
        shown = listed(f"{value:g}" for value in column[rows])
        findings += about_rows(
            "outlier", f"'{column.name}' = {shown} {reason}{NOT_TRAINED_ON}", rows, column.name
        )
    return findings


def _input_slips(column: pd.Series, y: pd.Series, runs: Runs, sigma: float) -> pd.Index:
    is_axis = column.name == runs.axis
    slips = lone_values(column, sigma, low_side=not is_axis)
    # A one-off setting, not too far out, that also gave the record result was meant.
    records = [row for row in (y.idxmax(), y.idxmin()) if (y == y[row]).sum() == 1]
    meant = column[slips.intersection(records)].abs() < _BOLD_STEP * column.drop(slips).abs().max()
    slips = slips.difference(meant.index[meant]).union(stray_signs(column, sigma))
    return (
        slips.union(_shifted_in_run(column, runs.number)) if runs.curves and not is_axis else slips
    )


def _target_slips(y: pd.Series, inputs: pd.DataFrame, sigma: float) -> pd.Index:
    """A record is approached by the experiments around it; a slip is not."""
    suspects = lone_values(y, sigma, low_side=True)
    numbers, labels = inputs.select_dtypes("number"), inputs.select_dtypes(exclude="number")
    slips = []
    for row in suspects:
        # Nothing vouches for the first trial of a new material, and nothing speaks against it.
        peers = y.index[(labels.loc[y.index] == labels.loc[row]).all(axis=1)].difference(suspects)
        distance = pd.Series(0.0, peers)
        for _, column in numbers.items():
            unit = pd.Series(Scale.of(column).to_unit(column), column.index)
            distance += ((unit[peers] - unit[row]) ** 2).fillna(0.0)
        around = y[distance.nsmallest(_NEIGHBOURS).index].abs()
        if abs(y[row]) > around.max() * _TARGET_LEAP or abs(y[row]) < around.min() / _TARGET_LEAP:
            slips.append(row)
    return pd.Index(slips, dtype=y.index.dtype)


def _shifted_in_run(column: pd.Series, run: pd.Series) -> pd.Index:
    """A cell that is ten (a hundred, ...) times off the value which the rest of its run holds."""
    run = run[column.index]
    usual = column.groupby(run).transform("median")
    odd = column != usual
    steady = (odd.groupby(run).transform("sum") == 1) & (run.map(run.value_counts()) >= 3)
    ratio = (column / usual.replace(0, np.nan)).to_numpy()
    return column.index[
        odd & steady & np.isclose(ratio[:, None], DECIMAL_SHIFTS, atol=0).any(axis=1)
    ]
