"""Shows what the stored model predicts as the user moves its inputs."""

from typing import Any

import pandas as pd
from starlette.responses import Response

from redoxlab.app.figures import on_screen
from redoxlab.app.typed_text import number_in
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.explain.explanation import movable
from redoxlab.explain.slices import measured_on, nearest_runs, slice_through
from redoxlab.models.fitted import FittedModel
from redoxlab.project.open_table import if_possible
from redoxlab.project.stored_run import StoredRun
from redoxlab.report.figures.rendering import Job
from redoxlab.report.figures.slices import slice_charts
from redoxlab.report.text.best_conditions import best_conditions
from redoxlab.tables.cleaning.apparatus import SIZES


def show(visit: Visit) -> Response:
    opened = visit.opened
    if (stored := opened.stored) is None:
        return visit.show("untrained", opened=opened)
    view = _View(visit, stored)
    starts, start = _starts(stored, visit.text("start"))
    there = {name: _as_typed(value) for name, value in view.completed(starts[start]).items()}
    typed = {name: visit.given.get(f"value:{name}", there[name]) for name in view.inputs}
    shown = view.at(typed)
    return visit.show(
        "explore",
        opened=opened,
        is_outdated=not opened.has_current("modelling"),
        starts=starts,
        start=start,
        there=there,
        typed=typed,
        pictures=[] if "problem" in shown else on_screen(view.jobs(typed)),
        **shown,
    )


def prediction(visit: Visit) -> Response:
    """Returns the numbers, which follow each move."""
    view = _view_of(visit)
    return visit.show("prediction", **view.at(view.typed))


def slices(visit: Visit) -> Response:
    """Returns the figures, which take longer and so wait for a pause."""
    view = _view_of(visit)
    pictures = if_possible(lambda: on_screen(view.jobs(view.typed)))
    return visit.show("slices", view=view, typed=view.typed, pictures=pictures or [])


def figures(visit: Visit) -> list[Job]:
    view = _view_of(visit)
    return view.jobs(view.typed)


def _view_of(visit: Visit) -> "_View":
    if (stored := visit.opened.stored) is None:
        raise StudyError("This study has no model any more. Run it again.")
    return _View(visit, stored)


def _starts(stored: StoredRun, asked: str) -> tuple[dict[str, pd.Series], str]:
    """Returns the advice for each case and any row or point that is asked for, and the start."""
    model, starts, usual = stored.load("model"), dict[str, pd.Series](), list[str]()
    for advice in best_conditions(model, stored.advice) if stored.advice else []:
        for case in advice.cases:
            name = ": ".join(filter(None, [case.name, advice.title]))
            starts[name] = case.settings
            usual += [name] * (case is advice.usual)
    front = stored.advice.front.settings if stored.advice and stored.advice.front else None
    others = (
        {f"Point {n + 1} of the trade-off": front.iloc[n] for n in range(len(front))}
        if front is not None
        else {}
    )
    rows = {f"Row {model.table.origins.name(row)}": row for row in model.trained_on}
    start = asked if asked in {*starts, *rows, *others} else [*usual, *reversed(rows)][0]
    others |= {start: model.table.inputs.loc[rows[start]]} if start in rows else {}
    return starts | ({start: others[start]} if start in others else {}), start


def _as_typed(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


class _View:
    """Holds the inputs that can be moved, and those along which the figure is drawn."""

    def __init__(self, visit: Visit, stored: StoredRun) -> None:
        self.model: FittedModel = stored.load("model")
        self.table, guide = self.model.table, next(iter(self.model.targets.values()))
        self.scales, self.labels = guide.scales, self.table.labels
        moved = movable(self.table.schema, stored.ranked_inputs)
        apparatus = self.table.apparatus
        # A size that never varied is no input of the model, and yet the laws carry it to another.
        sizes = [name for name in apparatus.holding(*SIZES) if name in apparatus.constants]
        self.rig = {name: apparatus.constants[name] for name in sizes}
        self.inputs, self._columns = (
            [*moved, *self.rig],
            self.table.schema.columns | apparatus.columns,
        )
        self.lacks_a_size = bool(apparatus.drive) and not all(map(apparatus.holding, SIZES))
        self.axes = [name for name in moved if guide.inputs[name].nunique() > 1]
        self.numeric = [name for name in self.axes if name in self.scales]
        across, up = (visit.given.get(name, "") for name in ("across", "up"))
        self.across = across if across in self.axes else (self.numeric or self.axes)[0]
        is_a_contour = up != self.across and {self.across, up} <= set(self.numeric)
        self.up = up if is_a_contour else ""
        self.typed = {name: visit.given.get(f"value:{name}", "") for name in self.inputs}

    def completed(self, start: pd.Series) -> dict[str, float | str]:
        """Returns a value for every field: the usual one, where the start has none."""
        usual = self.table.inputs.median(numeric_only=True).to_dict() | self.rig
        return {n: usual[n] if pd.isna(start.get(n)) else start[n] for n in self.inputs}

    def at(self, typed: dict[str, str]) -> dict[str, Any]:
        """Returns what the template needs to show the model's answer there."""
        try:
            point = self._point(typed)
        except StudyError as error:
            return {"view": self, "problem": str(error)}
        nearest = nearest_runs(self.model, point[self.model.inputs])
        return {"view": self, "here": self._predicted(point), "nearest": nearest}

    def jobs(self, typed: dict[str, str]) -> list[Job]:
        model, table, point = self.model, self.table, self._point(typed)
        moved = [name for name in (self.across, self.up) if name]
        grid, measured = slice_through(model, point, moved), measured_on(model, point, moved)
        titles = {name: table.with_unit(name) for name in table.frame}
        given = grid, self._predicted(point), measured, self.scales, titles
        return [("slice", slice_charts, list(model.targets), *given)]

    def _point(self, typed: dict[str, str]) -> pd.DataFrame:
        point = pd.DataFrame([{name: self._read(name, text) for name, text in typed.items()}])
        return self.table.schema.with_properties(point, *self.labels)[
            [*self.model.inputs, *self.rig]
        ]

    def _predicted(self, point: pd.DataFrame) -> pd.Series:
        return pd.concat([point.iloc[0], self.model.predict(point).iloc[0]])

    def _read(self, name: str, text: str) -> float | str:
        if name in self.labels:
            return text
        value, (low, high) = number_in(text, name), self._columns[name].limits
        if value is None:
            raise StudyError(f"Type a value for {name}.")
        if not low <= value <= high:
            raise StudyError(f"{name}: {value:g} is beyond the possible {low:g} to {high:g}.")
        return value
