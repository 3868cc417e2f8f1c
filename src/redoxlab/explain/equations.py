"""Gives the analysis that suits a table: that of its design, or else a readable quadratic."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.designs.aliasing import MOST_INFLATION
from redoxlab.designs.analysis.analyse import DesignAnalysis, DesignRuns, analyse_design
from redoxlab.designs.analysis.response_surface import ResponseSurface, inflation
from redoxlab.designs.fitting import fit_design
from redoxlab.errors import Unsupported
from redoxlab.models.estimators.quadratic import MOST_TERMS, full_quadratic
from redoxlab.models.fitted import TargetModel
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.recipe import Recipe
from redoxlab.models.uncertainty.held_out import COVERAGE
from redoxlab.models.zoo import QUADRATIC
from redoxlab.tables.cleaning.run_values import run_values, shared_points

_MOST_TERMS = 45  # of an equation that only describes


def analyse_equations(
    model: TargetModel, quadratic: Recipe | None
) -> tuple[ResponseSurface | None, DesignAnalysis | None]:
    """Returns the response surface and the design's analysis, as far as the table has them.

    A table that is no design gets a quadratic only if that competed.
    """
    table, rows, sampled_at = model.table, model.inputs, None
    if table.runs.curves:
        axis, shared = str(table.runs.axis), shared_points(table)
        point = max(shared, default=-np.inf)
        if point <= rows[axis].min():
            return None, None
        if not table.runs.time:  # the end of a sweep tells little, and its peak most
            means = model.measured.groupby(rows[axis]).mean()
            point = float(means.reindex(shared).idxmax())
        rows, sampled_at = rows[rows[axis] == point].drop(columns=axis), (axis, point)
    y, shifts = table.targets.loc[rows.index, model.name], model.training.transform.shifts
    y = y if shifts is None or table.design else (y - shifts[y.index]).rename(y.name)
    y = table.as_removal(model.name, y).rename(y.name) if model.training.transform.start else y
    if table.design and (fit := fit_design(table.design, *run_values(table, rows, y), table.block)):
        full = ResponseSurface.of(fit.equation) if fit.is_whole else None
        analysis = analyse_design(fit, _measured(model, rows, y, sampled_at))
        return full and replace(full, sampled_at=sampled_at), analysis
    rows, y = run_values(table, rows, y)
    if quadratic is None:
        return None, None
    clock, holds_from = None if sampled_at else quadratic.clock, None
    if clock:
        rows = rows[needs_a_model(clock, rows)]
        holds_from = clock.time, float(rows[clock.time].min())
    is_the_model = model.choice.model == QUADRATIC and not sampled_at
    surface = _quadratic(rows, y[rows.index], is_the_model)
    return surface and replace(surface, holds_from=holds_from, sampled_at=sampled_at), None


def _quadratic(rows: pd.DataFrame, y: pd.Series, is_the_model: bool) -> ResponseSurface | None:
    try:
        equation = full_quadratic(
            rows, y.to_numpy(float), MOST_TERMS if is_the_model else _MOST_TERMS
        )
    except Unsupported:
        return None
    is_sound = y.nunique() > 1 and (is_the_model or inflation(equation).max() <= MOST_INFLATION)
    return ResponseSurface.of(equation) if is_sound else None


def _measured(
    model: TargetModel, rows: pd.DataFrame, y: pd.Series, sampled_at: tuple[str, float] | None
) -> DesignRuns:
    table, transform = model.table, model.training.transform
    runs, values = run_values(table, rows, y)
    goal = table.schema[model.name].goal
    direction = 0 if isinstance(goal, float) else {"maximize": 1, "minimize": -1}.get(str(goal))
    given = table.schema.named("context", "rig")
    return DesignRuns(
        runs,
        values,
        table.block,
        pd.Series(list(table.origins.names(runs.index)), runs.index),
        rows,
        y,
        transform.modelled_limits,
        direction and (-direction if transform.start else direction),
        {name: table.schema[name].limits for name in rows if name not in given},
        COVERAGE,
        sampled_at,
    )
