"""Finds the best result of each round of a campaign."""

import pandas as pd

from redoxlab.models.preparation.outliers import sound_rows
from redoxlab.optimize.space.objectives import Objective
from redoxlab.schema.columns import conditions_text
from redoxlab.schema.overrides import goal_sought
from redoxlab.study import Study
from redoxlab.tables.cleaning.clean_table import CleanTable


def best_by_round(table: CleanTable, study: Study, rounds: pd.Series) -> pd.DataFrame:
    """Returns the best of each target with a goal, without the slips. `rounds` has each row's.

    Pollutants differ in ease, so each that a later round tried is followed alone.
    """
    rows = sound_rows(table, study.cleaning)
    rounds = rounds[rows]
    given = [name for name in table.schema.named("context") if name in table.labels]
    contexts = table.inputs.loc[rows, given].to_dict("index")
    case = pd.Series({row: conditions_text(contexts.get(row, {})) for row in rows})
    followed = case.isin(case[rounds > 1]) | (rounds.max() == 1)
    lines = []
    for name in table.targets:
        goals = goal_sought(table.schema[name], study.optimization), table.schema[name].goal
        if (goal := next((g for g in goals if g not in (None, "none")), None)) is None:
            continue
        y, merit = table.targets.loc[rows[followed], name].dropna(), Objective.of(name, goal).merit
        experiment = _experiments(table, rounds)[y.index]
        if table.runs.time:  # a curve is judged at its end, since each spends nothing at its start
            times = table.inputs.loc[y.index, table.runs.time]
            y = y[times == times.groupby(experiment).transform("max")]
        for (label, number), results in y.groupby([case, rounds]):
            row, runs = merit(results).idxmax(), experiment[results.index].nunique()
            so_far = y[(case == label) & (rounds <= number)]
            best = results[row], table.origins.name(row), so_far[merit(so_far).idxmax()]
            lines.append((name, label, int(number), runs, *best))
    return pd.DataFrame(
        lines, columns=["target", "case", "round", "runs", "best", "row", "best so far"]
    )


def _experiments(table: CleanTable, rounds: pd.Series) -> pd.Series:
    """Numbers what was run at the bench. Unlike in a split, a repeat counts as one more."""
    runs, rows = table.runs, rounds.index
    if not (runs.curves or runs.day):
        return rows.to_series()
    keys = pd.DataFrame({"run": runs.number[rows], "round": rounds})
    if runs.curves:  # a repeat has the same samples once more
        keys["repeat"] = keys.groupby(["run", "round", table.inputs[runs.axis]]).cumcount()
    return keys.groupby(list(keys), dropna=False).ngroup()
