"""Recommendations as the tables that a user opens."""

from collections.abc import Collection, Iterator
from itertools import count, islice

import pandas as pd

from redoxlab.optimize.batch import Batch
from redoxlab.optimize.front import Front
from redoxlab.optimize.goals import Aim
from redoxlab.optimize.optima import Optima
from redoxlab.optimize.plan import Plan
from redoxlab.schema.columns import BLANK
from redoxlab.tables.added_columns import NEAREST_ROWS, OBJECTIVE, apart_from
from redoxlab.tables.grids import Cell
from redoxlab.tables.labels import label_texts

EXPLORATION = "exploration"
NEW_SOURCE = "New experiments"


class Sheets:
    def __init__(self, plan: Plan, no_outcomes: pd.DataFrame) -> None:
        self._plan, self._no_outcomes = plan, no_outcomes

    def optima(self, optima: Collection[Optima]) -> pd.DataFrame:
        tables = [self._table([o.aim], o.settings, o.outcomes, o.evidence) for o in optima]
        return pd.concat(tables, ignore_index=True) if tables else self._empty()

    def front(self, front: Front | None) -> pd.DataFrame:
        if front is None:
            return self._empty()
        marks = pd.DataFrame({"compromise": front.compromise})
        return self._table(front.aims, front.settings, front.outcomes, marks)

    def batch(self, batch: Batch | None, aims: list[Aim]) -> pd.DataFrame:
        """The user's own columns come first, in their order, so that the rows can be appended."""
        if batch is None:
            return self._empty()
        rows = pd.DataFrame({NEAREST_ROWS: batch.nearest_rows})
        ours = self._table([] if batch.explores else aims, batch.settings[[]], batch.outcomes, rows)
        return pd.concat([self._to_fill_in(batch.settings), ours], axis=1)

    def _to_fill_in(self, settings: pd.DataFrame) -> pd.DataFrame:
        """Left blank, a run or a source would continue the one above, and a label would be new."""
        table, schema, columns = self._plan.table, self._plan.schema, {}
        for name, cells in table.cells.items():
            if name in table.inputs:
                columns[name] = settings[name].replace(BLANK, "")
            elif schema[name].role == "run":
                columns[name] = list(islice(_new_runs(cells), len(settings)))
            elif schema[name].role == "source":
                columns[name] = NEW_SOURCE
            elif schema[name].role == "split":
                columns[name] = "train"
            elif name in settings and schema[name].quantity in ("area", "volume"):
                columns[name] = settings[name]
            else:
                columns[name] = "" if schema[name].quantity == "date" else _constant(cells)
        return pd.DataFrame(columns, settings.index)

    def _table(
        self,
        aims: list[Aim],
        settings: pd.DataFrame,
        outcomes: pd.DataFrame,
        evidence: pd.DataFrame,
    ) -> pd.DataFrame:
        users = self._plan.table.cells.columns
        name = " and ".join(aim.name for aim in aims) or EXPLORATION
        objective = pd.Series(name, settings.index, name=apart_from(OBJECTIVE, users))
        evidence = evidence.rename(columns=lambda column: apart_from(column, users))
        return pd.concat([objective, settings, outcomes, evidence], axis=1)

    def _empty(self) -> pd.DataFrame:
        return self._table([], self._plan.conditions.iloc[:0], self._no_outcomes, pd.DataFrame())


def _constant(cells: pd.Series) -> Cell:
    values = set(cells) - {""}
    return values.pop() if len(values) == 1 else ""


def _new_runs(cells: pd.Series) -> Iterator[int | str]:
    used = set(label_texts(cells)) - {BLANK}
    if all(label.isdecimal() for label in used):
        return count(1 + max(map(int, used)))
    return (label for number in count(1) if (label := f"New {number}") not in used)
