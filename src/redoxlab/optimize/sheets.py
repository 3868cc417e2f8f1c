"""Recommendations as the tables that a user opens."""

from collections.abc import Collection
from itertools import islice

import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.batch import Batch
from redoxlab.optimize.evidence import outcomes
from redoxlab.optimize.front import Front
from redoxlab.optimize.optima import Optima
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.columns import BLANK
from redoxlab.tables.cleaning.run_names import new_run_labels
from redoxlab.tables.layout.added_columns import NEAREST_ROWS, OBJECTIVE, apart_from

EXPLORATION = "exploration"
NEW_SOURCE = "New experiments"


class Sheets:
    def __init__(self, plan: Plan, model: FittedModel) -> None:
        self._plan, self._model = plan, model

    def optima(self, optima: Collection[Optima]) -> pd.DataFrame:
        tables = [self._table([o.objective], o.settings, o.outcomes, o.evidence) for o in optima]
        return pd.concat(tables, ignore_index=True) if tables else self._empty()

    def front(self, front: Front | None) -> pd.DataFrame:
        if front is None:
            return self._empty()
        marks = pd.DataFrame({"compromise": front.compromise})
        return self._table(front.objectives, front.settings, front.outcomes, marks)

    def batch(self, batch: Batch | None) -> pd.DataFrame:
        """The user's own columns come first, in their order, so that the rows can be appended."""
        if batch is None:
            return self._empty()
        rows = pd.DataFrame({NEAREST_ROWS: batch.nearest_rows})
        ours = self._table(batch.objectives, batch.settings[[]], batch.outcomes, rows)
        return pd.concat([self._to_fill_in(batch.settings), ours], axis=1)

    def _to_fill_in(self, settings: pd.DataFrame) -> pd.DataFrame:
        """Left blank, a run or a source would continue the one above, and a label would be new."""
        table, schema, columns = self._plan.table, self._plan.schema, {}
        for name in table.headers:
            if name in table.inputs:
                columns[name] = settings[name].replace(BLANK, "")
            elif schema[name].role == "run":
                columns[name] = list(islice(new_run_labels(table, name), len(settings)))
            elif schema[name].role == "source":
                columns[name] = NEW_SOURCE
            elif schema[name].role == "split":
                columns[name] = "train"
            elif name in settings and schema[name].quantity in ("area", "volume"):
                columns[name] = settings[name]
            else:
                columns[name] = "" if schema[name].quantity == "date" else table.constant(name)
        return pd.DataFrame(columns, settings.index)

    def _table(
        self,
        objectives: list[Objective],
        settings: pd.DataFrame,
        predicted: pd.DataFrame,
        evidence: pd.DataFrame,
    ) -> pd.DataFrame:
        users = self._plan.table.headers
        name = " and ".join(objective.name for objective in objectives) or EXPLORATION
        objective = pd.Series(name, settings.index, name=apart_from(OBJECTIVE, users))
        evidence = evidence.rename(columns=lambda column: apart_from(column, users))
        return pd.concat([objective, settings, predicted, evidence], axis=1)

    def _empty(self) -> pd.DataFrame:
        none = self._plan.conditions.iloc[:0]
        return self._table([], none, outcomes(self._model, self._plan, none), pd.DataFrame())
