"""Read or compute the target columns, and check them against what the study declares."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import declared_limits, impossible
from redoxlab.errors import StudyError
from redoxlab.study import Target
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.names import find_column
from redoxlab.tables.numbers import NumberReader


def read_targets(
    cells: pd.DataFrame, targets: dict[str, Target], reader: NumberReader
) -> tuple[pd.DataFrame, list[Finding]]:
    columns, findings = {}, []
    for name, target in targets.items():
        if operands := target.product or target.quotient:
            a, b = (find_column(operand, cells.columns, "targets") for operand in operands)
            first, second = reader.read(cells[a])[0], reader.read(cells[b])[0]
            values = first * second if target.product else first / second.replace(0, np.nan)
            formula = f"'{a}' {'×' if target.product else '÷'} '{b}'"
            findings.append(Finding("computed_target", f"'{name}' is computed as {formula}."))
        else:
            values, unread = reader.read(cells[name])
            findings += unread
        _check(name, target, values.dropna().to_numpy())
        columns[name] = values
    frame = pd.DataFrame(columns)
    none = frame.isna().all(axis=1)
    findings += about_rows("no_target", "Rows with no result were dropped.", frame.index[none])
    for name in frame:
        message = f"Rows with no '{name}' serve the other targets only."
        findings += about_rows("no_target", message, frame.index[frame[name].isna() & ~none])
    return frame[~none], findings


def _check(name: str, target: Target, values: np.ndarray) -> None:
    if values.size == 0:
        raise StudyError(
            f"targets: '{name}' holds no numbers. A target must be numeric. "
            "If it holds formulas, open the workbook and save it, so that their values are stored."
        )
    if np.ptp(values) == 0:
        raise StudyError(f"targets: '{name}' is {values[0]:g} in every row: nothing to predict.")
    setting = "range" if target.range else "kind"
    low, high = declared_limits(target)
    if impossible(values, (low, high)).mean() > 0.25:
        raise StudyError(
            f"targets.{name}.{setting} allows {low:g} to {high:g}, but the column runs from "
            f"{values.min():g} to {values.max():g}. Correct the {setting} or leave it out."
        )
    if target.kind == "removal" and not target.range and values.max() <= 1.05:
        raise StudyError(
            f"targets.{name}.kind: removal means 0-100 %, but the largest value is "
            f"{values.max():g}. If these are fractions, multiply them by 100 "
            "or add range: [0, 1] (range: [0, 100] if removal really was this low)."
        )
