"""Move any inputs, and ask the stored model."""

from typing import Any

import numpy as np
import pandas as pd
from starlette.responses import Response

from redoxlab.app.visit import Visit, number_in
from redoxlab.errors import StudyError
from redoxlab.explain.explanation import movable
from redoxlab.explain.slices import measured_on, nearest_runs, slice_through
from redoxlab.models.fitted import FittedModel
from redoxlab.project.stored_run import StoredRun
from redoxlab.report.figures.slices import slice_chart
from redoxlab.report.figures.style import styled
from redoxlab.report.text.best_conditions import best_conditions


def show(visit: Visit) -> Response:
    opened = visit.opened
    if (stored := opened.stored) is None:
        return visit.show("untrained", opened=opened)
    view = _View(visit, stored)
    starts, start = _starts(stored, visit.text("start"))
    typed = {
        name: visit.given.get(f"value:{name}", _as_typed(starts[start][name]))
        for name in view.inputs
    }
    return visit.show(
        "explore",
        opened=opened,
        is_outdated=not opened.has_current("modelling"),
        starts=starts,
        start=start,
        typed=typed,
        **view.at(typed),
    )


def prediction(visit: Visit) -> Response:
    """The part of the page that changes with each move."""
    if (stored := visit.opened.stored) is None:
        return visit.show("prediction", problem="This study has no model any more. Run it again.")
    view = _View(visit, stored)
    typed = {name: visit.given.get(f"value:{name}", "") for name in view.inputs}
    return visit.show("prediction", **view.at(typed))


def _starts(stored: StoredRun, asked: str) -> tuple[dict[str, pd.Series], str]:
    """The advice for each case, and any row that is asked for. Also the one to start from."""
    model, starts, usual = stored.load("model"), dict[str, pd.Series](), list[str]()
    for advice in best_conditions(model, stored.advice) if stored.advice else []:
        for case in advice.cases:
            name = ": ".join(filter(None, [case.name, advice.title]))
            starts[name] = case.settings
            usual += [name] * (case is advice.usual)
    rows = {f"Row {model.table.origins.name(row)}": row for row in model.trained_on}
    start = asked if asked in starts or asked in rows else [*usual, *reversed(rows)][0]
    return starts | ({start: model.table.inputs.loc[rows[start]]} if start in rows else {}), start


def _as_typed(value: float | str) -> str:
    return value if isinstance(value, str) else "" if np.isnan(value) else f"{value:.12g}"


class _View:
    """The inputs that can be moved, and those along which the figure is drawn."""

    def __init__(self, visit: Visit, stored: StoredRun) -> None:
        self.model: FittedModel = stored.load("model")
        self.table, guide = self.model.table, next(iter(self.model.targets.values()))
        self.scales, self.labels = guide.scales, self.table.labels
        self.inputs = movable(self.table.schema, stored.ranked_inputs)
        self.axes = [name for name in self.inputs if guide.inputs[name].nunique() > 1]
        self.numeric = [name for name in self.axes if name in self.scales]
        across, up = (visit.given.get(name, "") for name in ("across", "up"))
        self.across = across if across in self.axes else (self.numeric or self.axes)[0]
        is_a_contour = up != self.across and {self.across, up} <= set(self.numeric)
        self.up = up if is_a_contour else ""

    def at(self, typed: dict[str, str]) -> dict[str, Any]:
        """What the template needs to show the model's answer there."""
        model, table = self.model, self.table
        try:
            point = pd.DataFrame([{name: self._read(name, own) for name, own in typed.items()}])
        except StudyError as error:
            return {"view": self, "problem": str(error)}
        point = table.schema.with_properties(point, *self.labels)[model.inputs]
        here = pd.concat([point.iloc[0], model.predict(point).iloc[0]])
        moved = [name for name in (self.across, self.up) if name]
        grid, measured = slice_through(model, point, moved), measured_on(model, point, moved)
        titles = {name: table.with_unit(name) for name in table.frame}
        with styled():
            pictures = [
                slice_chart(name, grid, here, measured, self.scales, titles).on_screen()
                for name in model.targets
            ]
        nearest = nearest_runs(model, point)
        return {"view": self, "here": here, "pictures": pictures, "nearest": nearest}

    def _read(self, name: str, text: str) -> float | str:
        if name in self.labels:
            return text
        value, (low, high) = number_in(text, name), self.table.schema[name].limits
        if value is not None and not low <= value <= high:
            raise StudyError(f"{name}: {value:g} is beyond the possible {low:g} to {high:g}.")
        return np.nan if value is None else value
