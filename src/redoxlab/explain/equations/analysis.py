"""The analysis that suits a table: that of its design, or else a quadratic that can be read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.errors import Unsupported
from redoxlab.explain.equations.contours import Contour, contours_of
from redoxlab.explain.equations.diagnostics import BoxCox, box_cox, outlier_limit, run_diagnostics
from redoxlab.explain.equations.reduction import orders_in_turn, reduced_surface
from redoxlab.explain.equations.response_surface import ResponseSurface, defined, inflation
from redoxlab.explain.equations.screening import effects_of, level_means, steepest_path
from redoxlab.models.equations.design_fit import FEWEST_FOR_AN_ERROR, DesignFit, fit_design
from redoxlab.models.equations.run_values import run_values, shared_points
from redoxlab.models.equations.terms import CURVATURE
from redoxlab.models.estimators.quadratic import MOST_TERMS, full_quadratic
from redoxlab.models.fitted import TargetModel
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.recipe import Recipe
from redoxlab.models.uncertainty.held_out import COVERAGE
from redoxlab.models.zoo import QUADRATIC
from redoxlab.schema.designs import TWO_LEVELS

_MOST_TERMS, _MOST_INFLATION = 45, 100  # of an equation that only describes


@dataclass(frozen=True)
class DesignAnalysis:
    """A table has no rows where it does not suit the design."""

    fit: DesignFit
    sampled_at: tuple[str, float] | None
    effects: pd.DataFrame
    curvature_p: float | None
    path: pd.DataFrame  # of steepest ascent, or descent
    ascends: bool
    means: dict[str, pd.Series]
    orders: pd.DataFrame
    reduced: ResponseSurface | None
    diagnostics: pd.DataFrame
    outlier_limit: float
    box_cox: BoxCox | None
    contours: list[Contour]
    confirmation: pd.DataFrame


def analyse_equations(
    model: TargetModel, quadratic: Recipe | None
) -> tuple[ResponseSurface | None, DesignAnalysis | None]:
    """Of a table that is no design, only if the `quadratic` competed."""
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
    rows, y = run_values(table, rows, y)
    if table.design and (fit := fit_design(table.design, rows, y, table.block)):
        full = ResponseSurface.of(fit.equation) if fit.is_whole else None
        return full and replace(full, sampled_at=sampled_at), _analysed(
            model, fit, rows, y, sampled_at
        )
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
    is_sound = y.nunique() > 1 and (is_the_model or inflation(equation).max() <= _MOST_INFLATION)
    return ResponseSurface.of(equation) if is_sound else None


def _analysed(
    model: TargetModel,
    fit: DesignFit,
    rows: pd.DataFrame,
    y: pd.Series,
    sampled_at: tuple[str, float] | None,
) -> DesignAnalysis:
    table, equation, kind, none = model.table, fit.equation, fit.design.kind, pd.DataFrame()
    shifts = 0.0 if table.block is None else fit.shifts(rows, table.block)
    has_an_error = equation.residual.df >= FEWEST_FOR_AN_ERROR and equation.residual.total > 0
    # Residuals of replicates alone say nothing of the equation.
    has_residuals = has_an_error and equation.residual.df > equation.pure_error.df
    is_a_surface = kind not in (*TWO_LEVELS, "one_at_a_time") and fit.is_significant
    screens = not fit.is_whole or kind in ("one_at_a_time", "definitive")
    direction = {"maximize": 1, "minimize": -1}.get(table.schema[model.name].goal or "")
    direction = direction and (-direction if model.training.transform.start else direction)
    has_a_path = direction and fit.is_significant and kind in TWO_LEVELS
    reduced = None
    if fit.is_whole:
        reduced = reduced_surface(equation)
    elif CURVATURE not in equation.terms and has_an_error and fit.is_significant:
        # Its terms were chosen on these very runs, so its own PRESS would flatter.
        reduced = replace(ResponseSurface.of(equation), predicted_r2=None)
    return DesignAnalysis(
        fit,
        sampled_at,
        effects_of(fit) if screens and not fit.is_untested else none,
        defined(fit.p_of(CURVATURE)) if CURVATURE in fit.tested.terms else None,
        steepest_path(fit, table.schema, direction or 1) if has_a_path else none,
        direction != -1,
        level_means(fit, rows, y - shifts) if screens else {},
        orders_in_turn(equation) if fit.is_whole else none,
        reduced,
        run_diagnostics(equation, pd.Index(table.origins.names(y.index)))
        if has_residuals
        else none,
        outlier_limit(equation),
        box_cox(equation) if has_residuals and fit.is_significant else None,
        contours_of(fit, rows, model.training.transform.modelled_limits) if is_a_surface else [],
        _confirmation(model, fit, rows, y),
    )


def _confirmation(
    model: TargetModel, fit: DesignFit, rows: pd.DataFrame, y: pd.Series
) -> pd.DataFrame:
    """The rows that were added to the design, against what its own runs predict for them."""
    table, run = model.table, model.table.runs.number
    later = fit.design.further
    is_later = (
        run[y.index].isin(run[run.index.isin(later)]) if table.runs.curves else y.index.isin(later)
    )
    if not (
        is_later.any()
        and (own := fit_design(fit.design, rows[~is_later], y[~is_later], table.block))
    ):
        return pd.DataFrame()
    new = rows[is_later] if table.block is None else rows[is_later].join(table.block)
    ends = own.equation.predict(new) + np.outer([0, -1, 1], own.half_widths(new, COVERAGE))
    predicted, low, high = np.clip(ends, *model.training.transform.modelled_limits)
    results = {"measured": y[is_later], "predicted": predicted, "low": low, "high": high}
    checked = pd.DataFrame(results).assign(confirmed=y[is_later].between(low, high))
    return checked.set_axis(table.origins.names(checked.index)).rename_axis("row").reset_index()
