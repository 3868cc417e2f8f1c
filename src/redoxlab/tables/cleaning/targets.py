"""Reads or computes the target columns, and checks them against what the study declares."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import impossible
from redoxlab.errors import StudyError, WrongKind
from redoxlab.findings import Finding, about_columns, about_rows
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.targets import declared_limits
from redoxlab.schema.names import find_column
from redoxlab.study import Target
from redoxlab.tables.audit.fractions import check_for_fractions
from redoxlab.tables.cells.censored import censored_rows, read_results
from redoxlab.tables.cells.numbers import NumberReader


def result_columns(cells: pd.DataFrame, targets: dict[str, Target]) -> list[str]:
    """Returns the targets' own columns, and those that any target is computed from."""
    return [
        find_column(column, cells.columns, "targets")
        for name, target in targets.items()
        for column in target.product or target.quotient or [name]
    ]


def read_targets(
    cells: pd.DataFrame, targets: dict[str, Target], inputs: pd.DataFrame, reader: NumberReader
) -> tuple[pd.DataFrame, list[Finding]]:
    """Reads the targets in the rows that have a result.

    `inputs` help to tell what an unclear cell means.
    """
    columns, findings = {}, []
    for name, target in targets.items():
        if target.product or target.quotient:
            a, b = result_columns(cells, {name: target})
            first, second = reader.read(cells[a])[0], reader.read(cells[b])[0]
            values = first * second if target.product else first / second.replace(0, np.nan)
            formula = f"'{a}' {'×' if target.product else '÷'} '{b}'"
            message = f"'{name}' is computed as {formula}."
            findings.append(about_columns("computed_target", message, name, a, b))
        else:
            header = read_header(name, reader.units.get(name))
            is_removal = target.kind == "removal" or header.quantity == "removal"
            values, unread = read_results(cells[name], is_removal, inputs, reader)
            findings += unread
            if (is_removal or header.dimension == "percent") and not target.range:
                exact = values.dropna().drop(censored_rows(unread, name))
                findings += check_for_fractions(exact, inputs)
        check_values(name, target, values.dropna().to_numpy())
        columns[name] = values
    frame = pd.DataFrame(columns)
    none = frame.isna().all(axis=1)
    findings += about_rows("no_target", "Rows with no result were dropped.", frame.index[none])
    for name in frame:
        message = f"Rows with no '{name}' serve the other targets only."
        findings += about_rows("no_target", message, frame.index[frame[name].isna() & ~none], name)
    return frame[~none], findings


def check_results_differ(targets: pd.DataFrame) -> None:
    for name, y in targets.items():
        if y.nunique() == 1:
            raise StudyError(f"targets: '{name}' is {y.max():g} in every row: nothing to predict.")


def check_values(name: str, target: Target, values: np.ndarray) -> None:
    if values.size == 0:
        raise StudyError(
            f"targets: '{name}' holds no numbers. A target must be numeric. "
            "If it holds formulas, open the workbook and save it, so that their values are stored."
        )
    low, high = declared_limits(target)
    if impossible(values, (low, high)).mean() > 0.25:
        setting = "range" if target.range else "kind"
        why = (
            f"it allows {low:g} to {high:g}, but the column runs from {values.min():g} to "
            f"{values.max():g}. Correct the {setting} or leave it out."
        )
        raise StudyError(f"targets.{name}.range{why[2:]}") if target.range else WrongKind(name, why)
    if target.kind == "removal" and not target.range and 0 < values.max() <= 1.05:
        raise WrongKind(
            name,
            f"removal means 0-100 %, but the largest value is {values.max():g}. If these are "
            "fractions, multiply them by 100 or add range: [0, 1] (range: [0, 100] if removal "
            "really was this low).",
        )
