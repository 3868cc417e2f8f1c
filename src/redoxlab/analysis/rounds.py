"""The best result of each round of a campaign."""

import pandas as pd

from redoxlab.models.preparation.outliers import sound_rows
from redoxlab.schema.columns import conditions_text
from redoxlab.schema.overrides import goal_sought
from redoxlab.study import Study
from redoxlab.tables.cleaning.clean_table import CleanTable

_SIGNS = {"maximize": 1, "minimize": -1}


def best_by_round(table: CleanTable, study: Study, rounds: pd.Series) -> pd.DataFrame:
    """Of each target with a goal, without the slips. `rounds` has each row's.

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
        sign = next((_SIGNS[goal] for goal in goals if goal in _SIGNS), None)
        y = table.targets.loc[rows[followed], name].dropna()
        for (label, number), own in y.groupby([case, rounds]) if sign else []:
            row, runs = (sign * own).idxmax(), table.runs.number[own.index].nunique()
            lines.append((name, label, int(number), runs, own[row], table.origins.name(row), sign))
    found = pd.DataFrame(lines, columns=["target", "case", "round", "runs", "best", "row", "sign"])
    sign = found.pop("sign")
    so_far = (sign * found["best"]).astype(float).groupby([found["target"], found["case"]]).cummax()
    return found.assign(**{"best so far": sign * so_far})
