"""Move any inputs, and ask the stored model."""

from typing import Any

import numpy as np
import pandas as pd
from starlette.responses import Response

from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.explain.explanation import movable, ranked_inputs
from redoxlab.explain.slices import measured_on, nearest_runs, slice_through
from redoxlab.models.fitted import FittedModel
from redoxlab.project.stored_run import StoredRun
from redoxlab.report.figures.slices import slice_chart
from redoxlab.report.figures.style import styled
from redoxlab.report.text.best_conditions import best_conditions


def show(visit: Visit) -> Response:
    stored = visit.opened.stored
    if stored is None:
        return visit.show("untrained", opened=visit.opened)
    view = _View(visit, stored)
    try:
        answer = view.answer()
    except StudyError as error:
        answer = {"problem": str(error)}
    return visit.show(
        "explore",
        opened=visit.opened,
        is_outdated=not visit.opened.has_current("modelling"),
        view=view,
        **answer,
    )


def prediction(visit: Visit) -> Response:
    """The part of the page that changes with each move."""
    try:
        if (stored := visit.opened.stored) is None:
            raise StudyError("This study has no model any more. Run it again.")
        view = _View(visit, stored)
        return visit.show("prediction", view=view, **view.answer())
    except StudyError as error:
        return visit.show("prediction", problem=str(error))


class _View:
    def __init__(self, visit: Visit, stored: StoredRun) -> None:
        self._visit, self._stored = visit, stored
        self.model: FittedModel = stored.load("model")
        self.table, guide = self.model.table, next(iter(self.model.targets.values()))
        self.scales, self.labels = guide.scales, self.table.labels
        is_ranked = stored.has("explanations")
        ranked = ranked_inputs(stored.load("explanations")) if is_ranked else self.model.inputs
        self.inputs = movable(self.table.schema, ranked)
        self.axes = [name for name in self.inputs if guide.inputs[name].nunique() > 1]
        self.numeric = [name for name in self.axes if name in self.scales]
        across, up = (visit.given.get(name) for name in ("across", "up"))
        self.across = across if across in self.axes else (self.numeric or self.axes)[0]
        self.up = up if up in self.numeric and up != self.across else None
        self.up = self.up if self.across in self.numeric else None
        # Most requests give every value, and need no start.
        is_given = all(f"value:{name}" in visit.given for name in self.inputs)
        self.starts, self.start = (
            ({}, "") if is_given and visit.page != "explore" else self._starts()
        )

    def _starts(self) -> tuple[dict[str, pd.Series], str]:
        """Each by its name, and the one that is asked for."""
        stored, starts, usual = self._stored, dict[str, pd.Series](), []
        is_advised = stored.has("recommendations")
        for own in (
            best_conditions(self.model, stored.load("recommendations")) if is_advised else []
        ):
            names = {id(c): ": ".join(filter(None, [c.name, own.title])) for c in own.cases}
            starts |= {names[id(case)]: case.settings for case in own.cases}
            usual.append(names[id(own.usual)])
        rows, asked = self.model.trained_on, self._visit.text("start")
        row = next((row for row in rows if asked == f"Row {self.table.origins.name(row)}"), None)
        if row is not None or not starts:
            row = rows[len(rows) // 2] if row is None else row
            asked = f"Row {self.table.origins.name(row)}"
            starts[asked] = self.table.inputs.loc[row]
        return starts, asked if asked in starts else usual[0]

    def value(self, name: str) -> Any:
        """As it is shown in its field."""
        if f"value:{name}" in self._visit.given:
            return self._visit.given[f"value:{name}"]
        own = self.starts[self.start][name]
        return own if name in self.labels else "" if pd.isna(own) else f"{own:.12g}"

    def answer(self) -> dict[str, Any]:
        model, table = self.model, self.table
        point = pd.DataFrame([{name: self._typed(name) for name in self.inputs}])
        point = table.schema.with_properties(point, *self.labels)[model.inputs]
        outcome, moved = model.predict(point).iloc[0], [self.across, *filter(None, [self.up])]
        grid, measured = slice_through(model, point, moved), measured_on(model, point, moved)
        here, names = (
            pd.concat([point.iloc[0], outcome]),
            {n: table.with_unit(n) for n in table.frame},
        )
        with styled():
            pictures = {
                name: slice_chart(name, grid, here, measured, self.scales, names).on_screen()
                for name in model.targets
            }
        return {"here": here, "pictures": pictures, "nearest": nearest_runs(model, point)}

    def _typed(self, name: str) -> float | str:
        if name in self.labels:
            return str(self.value(name))
        field = f"value:{name}"
        given = (
            self._visit.number(field)
            if field in self._visit.given
            else self.starts[self.start][name]
        )
        low, high = self.table.schema[name].limits
        if given is not None and (given < low or given > high):
            raise StudyError(f"{name}: {given:g} is beyond the possible {low:g} to {high:g}.")
        return np.nan if given is None else float(given)
