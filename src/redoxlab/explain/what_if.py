"""Computes the model's answers when one input moves, beforehand, for the report's panel."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.explain.explanation import movable
from redoxlab.explain.sampling import LEADING_INPUTS, MOST_LABELS, evenly_spaced, in_halves
from redoxlab.models.fitted import FittedModel
from redoxlab.models.preparation.scales import Scale
from redoxlab.schema.columns import Column

_STEPS = 10
_MOST_POINTS, _MOST_RUNS = 16_000, 300  # which keep it quick, and the page small enough to mail


@dataclass(frozen=True)
class Start:
    """Holds conditions, and the model's answer when each input alone moves over its grid."""

    number: int  # a measured one's row in the spreadsheet, or an optimum's position
    settings: dict[str, object]
    moves: dict[str, dict[str, list[Any]]]  # by input: `value`, and the prediction columns


@dataclass(frozen=True)
class WhatIf:
    """Holds the curves that the report's panel moves along."""

    inputs: list[str]  # those that can be moved
    optima: list[Start]
    measured: list[Start]
    runs: int  # of which `measured` may be a sample


def what_if(model: FittedModel, ranked: list[str], optima: pd.DataFrame) -> WhatIf:
    """Moves each leading input alone, from every optimum and from a sample of the runs.

    `ranked` has the inputs, the most important first.
    """
    values = _grids(model, movable(model.table.schema, ranked)[:LEADING_INPUTS])
    runs, count = _measured_starts(model, sum(len(grid) + 1 for grid in values.values()))
    halves = [*in_halves(runs), *in_halves(model.conditions_in(optima))]
    swept = run_tasks([partial(_sweep, model, half, values) for half in halves], "What if")
    return WhatIf(list(values), swept[2] + swept[3], swept[0] + swept[1], count)


def _grids(model: FittedModel, names: list[str]) -> dict[str, list[Any]]:
    """Returns round steps over each measured range, and one beyond each end if that is possible."""
    known = model.table.inputs.loc[model.trained_on]
    return {
        name: known[name].value_counts().index[:MOST_LABELS].sort_values().tolist()
        if name in model.table.labels
        else _numbers(
            model.table.schema[name], known[name].dropna().to_numpy(), name == model.table.time
        )
        for name in names
    }


def _measured_starts(model: FittedModel, points_each: int) -> tuple[pd.DataFrame, int]:
    """Returns a row for each sampled run (its last, or mid-sweep), and the number of all runs."""
    table = model.table
    runs, rows = table.runs, table.inputs.loc[model.trained_on]
    if runs.curves or runs.day:
        rows = rows.sort_values(runs.axis or runs.day, kind="stable", na_position="first")
    members = rows.groupby(runs.number).groups.values()
    chosen = sorted(
        run_rows[-1 if runs.time or runs.day else len(run_rows) // 2] for run_rows in members
    )
    count = min(len(chosen), _MOST_RUNS, max(1, _MOST_POINTS // points_each))
    return rows.loc[evenly_spaced(chosen, count)], len(chosen)


def _sweep(model: FittedModel, rows: pd.DataFrame, values: dict[str, list[Any]]) -> list[Start]:
    starts = [
        Start(int(number), settings, {}) for number, settings in rows.to_dict("index").items()
    ]
    tried, moved = [], []
    for name, grid in values.items() if starts else []:
        steps_by_row = [sorted({*grid, *([now] if pd.notna(now) else [])}) for now in rows[name]]
        tried += [(start, name, steps) for start, steps in zip(starts, steps_by_row, strict=True)]
        repeated = rows.iloc[np.repeat(np.arange(len(rows)), list(map(len, steps_by_row)))]
        repeated = repeated.assign(**{name: list(chain(*steps_by_row))}).reset_index(drop=True)
        moved.append(model.table.schema.with_properties(repeated, name))
    answers = model.predict(pd.concat(moved, ignore_index=True)).to_dict("list") if moved else {}
    columns = {key: iter(column) for key, column in answers.items()}
    for start, name, steps in tried:
        start.moves[name] = {k: list(islice(c, len(steps))) for k, c in columns.items()}
        start.moves[name]["value"] = steps
    return starts


def _numbers(column: Column, known: np.ndarray, is_time: bool) -> list[Any]:
    scale = Scale.of(known)
    span = scale.high - scale.low
    if span == 0:
        return [scale.low]
    inner = scale.from_unit(np.linspace(0, 1, _STEPS * (1 + is_time) + 1))
    beyond = 2 * inner[[0, -1]] - inner[[1, -2]]
    low, high = column.limits
    low = max(low, 0 if scale.low >= 0 else -math.inf)
    steps = set()
    for value in [*inner[1:-1], *beyond]:
        size = span if scale.knee is None else max(abs(value), scale.knee)
        decimals = 1 - math.floor(math.log10(size))
        steps.add(
            round(float(value), min(decimals, 0) if column.quantity == "count" else decimals) + 0.0
        )
    return sorted({scale.low, scale.high, *(step for step in steps if low <= step <= high)})
