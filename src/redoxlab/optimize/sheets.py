"""Lays out recommendations as the tables that a user opens."""

from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.evidence import outcomes
from redoxlab.optimize.experiments.batch import Batch
from redoxlab.optimize.front import Front
from redoxlab.optimize.optima import Optima
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.columns import BLANK, setting_text
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import new_run_labels, reactors_for
from redoxlab.tables.layout.added_columns import (
    CANDIDATE_ROW,
    DESIRABILITY,
    EXPLORATION,
    NEAREST_ROWS,
    OBJECTIVE,
    SAFETY_NOTE,
    unclashing_header,
)

NEW_SOURCE = "New experiments"


class Sheets:
    """Builds the tables of optima, of the front and of the next experiments."""

    def __init__(self, plan: Plan, model: FittedModel) -> None:
        self._plan, self._model = plan, model

    def optima(self, optima: Collection[Optima]) -> pd.DataFrame:
        tables = [
            _table(self._plan, [o.objective], o.settings, o.outcomes, o.evidence) for o in optima
        ]
        return (
            _with_hazards(self._plan, pd.concat(tables, ignore_index=True))
            if tables
            else self._empty()
        )

    def front(self, front: Front | None) -> pd.DataFrame:
        if front is None:
            return self._empty()
        marks = pd.DataFrame({"compromise": front.compromise, DESIRABILITY: front.desirability})
        table = _table(self._plan, front.objectives, front.settings, front.outcomes, marks)
        return _with_hazards(self._plan, table)

    def batch(self, batch: Batch | None) -> pd.DataFrame:
        return self._empty() if batch is None else batch_sheet(self._plan, batch)

    def _empty(self) -> pd.DataFrame:
        plan, none = self._plan, self._plan.conditions.iloc[:0]
        return _table(plan, [], none, outcomes(self._model, plan, none), pd.DataFrame())


def batch_sheet(plan: Plan, batch: Batch) -> pd.DataFrame:
    """Returns the batch with the user's columns first and in order, so that it can be appended."""
    rows = pd.DataFrame({NEAREST_ROWS: batch.nearest_rows})
    user_columns = to_fill_in(plan, batch.settings)
    if plan.candidates and batch.candidate_rows is not None:
        rows[CANDIDATE_ROW] = batch.candidate_rows
        listed = plan.candidates.listed.cells.loc[batch.candidate_rows].set_axis(user_columns.index)
        # Such as the candidate's name, but no result.
        user_columns = user_columns.assign(
            **{n: listed[n] for n in plan.schema.named("unused") if n in listed}
        )
    if wide := plan.table.reshaping.sheet_headers:
        user_columns = pd.DataFrame(
            {name: user_columns.get(name, "") for name in wide}, user_columns.index
        )
    given = dict.fromkeys([*plan.table.inputs, *plan.choices.fixed])
    unplaced = batch.settings[[n for n in given if n not in user_columns]]
    # Nobody must read 500 under "Current (A)", where the study says that those are mA.
    user_columns = user_columns.rename(
        columns=lambda n: plan.table.with_unit(n) if "(" in n or "[" in n else n
    )
    added_columns = _table(plan, batch.objectives, unplaced, batch.outcomes, rows)
    added_columns.iloc[np.flatnonzero(batch.explores), 0] = EXPLORATION
    return _with_hazards(plan, pd.concat([user_columns, added_columns], axis=1))


def run_names(sheet: pd.DataFrame, table: CleanTable) -> list[str]:
    """Returns what the sheet calls each of its runs, or their numbers if it has no such column."""
    column = None if table.runs.day else table.schema.first("run")
    return list(map(setting_text, sheet[column] if column in sheet else range(1, len(sheet) + 1)))


def _with_hazards(plan: Plan, sheet: pd.DataFrame) -> pd.DataFrame:
    notes = plan.chloride.notes(sheet)
    return sheet.assign(**{SAFETY_NOTE: notes}) if (notes != "").any() else sheet


def to_fill_in(plan: Plan, settings: pd.DataFrame) -> pd.DataFrame:
    """Returns the settings under the table's headers, with the results left to fill in.

    Runs, sources and labels are written out. Left blank, a run or a source would continue the one
    above, and a label would be new.
    """
    table, schema, columns = plan.table, plan.schema, dict[str, object]()
    for name in table.headers:
        if name == table.runs.day:
            columns[name] = ""
        elif name in table.inputs:
            columns[name] = settings[name].replace(BLANK, "")
        elif schema[name].role == "run" and table.runs.day:
            columns[name] = reactors_for(table, name, settings)
        elif schema[name].role == "run":
            columns[name] = list(islice(new_run_labels(table, name), len(settings)))
        elif schema[name].role == "block":
            columns[name] = next(new_run_labels(table, name))
        elif schema[name].role == "source":
            columns[name] = NEW_SOURCE
        elif schema[name].role == "split":
            columns[name] = "train"
        elif name in settings and schema[name].role in ("unused", "rig"):
            columns[name] = settings[name]
        elif schema[name].role in ("target", "result") or schema[name].quantity == "date":
            columns[name] = ""
        else:  # neither one run nor a few cells show what stays the same
            is_filled = table.cells.loc[table.inputs.index, name] != ""
            is_shown = (
                table.runs.number.nunique() > 1 and is_filled.groupby(table.runs.number).any().all()
            )
            columns[name] = table.constant(name) if is_shown else ""
    return pd.DataFrame(columns, settings.index)


def _table(
    plan: Plan,
    objectives: list[Objective],
    settings: pd.DataFrame,
    predicted: pd.DataFrame,
    evidence: pd.DataFrame,
) -> pd.DataFrame:
    user_headers = plan.table.headers
    name = " and ".join(objective.name for objective in objectives) or EXPLORATION
    objective = pd.Series(name, settings.index, name=unclashing_header(OBJECTIVE, user_headers))
    evidence = evidence.rename(columns=lambda column: unclashing_header(column, user_headers))
    return pd.concat([objective, settings, predicted, evidence], axis=1)
