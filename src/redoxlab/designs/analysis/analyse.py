"""Carries out the analysis that suits a design."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.designs.analysis.contours import Contour, Ternary, contours_of, ternaries_of
from redoxlab.designs.analysis.diagnostics import BoxCox, box_cox, outlier_limit, run_diagnostics
from redoxlab.designs.analysis.levels import Levels, levels_of
from redoxlab.designs.analysis.reduction import orders_in_turn, reduced_surface
from redoxlab.designs.analysis.response_surface import ResponseSurface, defined
from redoxlab.designs.analysis.screening import effects_of, measured_means, steepest_path
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.fitting import fit_design
from redoxlab.designs.kinds import GRIDS, TWO_LEVELS
from redoxlab.designs.support import FEWEST_FOR_AN_ERROR
from redoxlab.designs.terms import CURVATURE, term_name


@dataclass(frozen=True)
class DesignRuns:
    """Holds the runs of a design, with what the study says of their result."""

    rows: pd.DataFrame  # one for each run
    y: pd.Series
    block: pd.Series | None
    row_names: pd.Series  # as the user's sheet has them
    every_row: pd.DataFrame  # with the repeated readings of a run
    readings: pd.Series
    limits: Limits
    direction: int | None  # 1 for the highest, -1 for the lowest, 0 for a value between
    settable: Mapping[str, Limits]
    coverage: float  # of the intervals that further runs are checked against
    sampled_at: tuple[str, float] | None


@dataclass(frozen=True)
class DesignAnalysis:
    """Holds the analysis of a design. A table has no rows where it does not suit the design."""

    fit: DesignFit
    sampled_at: tuple[str, float] | None
    effects: pd.DataFrame
    not_estimable: list[str]
    hidden: dict[str, float]  # the share of each term that the blocks hide
    curvature_p: float | None
    path: pd.DataFrame  # of steepest ascent, or descent
    ascends: bool
    means: dict[str, pd.Series]
    levels: Levels | None
    orders: pd.DataFrame
    reduced: ResponseSurface | None
    diagnostics: pd.DataFrame
    outlier_limit: float
    box_cox: BoxCox | None
    contours: list[Contour]
    ternaries: list[Ternary]
    confirmation: pd.DataFrame


def analyse_design(fit: DesignFit, runs: DesignRuns) -> DesignAnalysis:
    equation, support, kind, none = fit.equation, fit.support, fit.design.kind, pd.DataFrame()
    rows, limits, direction = runs.rows, runs.limits, runs.direction
    shifts = pd.Series(0.0, runs.every_row.index)
    shifts = shifts if runs.block is None else fit.shifts(runs.every_row, runs.block)
    has_an_error = equation.residual.df >= FEWEST_FOR_AN_ERROR and equation.residual.total > 0
    has_an_error &= not support.lost
    # Residuals of replicates alone say nothing of the equation.
    has_residuals = has_an_error and equation.residual.df > equation.pure_error.df
    has_a_shape = support.form != "additive" and (fit.is_whole or kind not in TWO_LEVELS)
    screens = (not fit.is_whole or kind == "definitive") and not support.lost
    has_a_path = fit.gives_advice and kind in TWO_LEVELS and not fit.is_whole
    tests_curvature = CURVATURE in fit.tested.terms and not fit.tested.plainly_lacks_fit
    lost = [term for term in support.inestimable if term not in fit.tested.terms]
    return DesignAnalysis(
        fit,
        runs.sampled_at,
        effects_of(fit) if screens else none,
        list(map(term_name, lost)),
        {term_name(term): share for term, share in support.hidden.items()},
        defined(fit.p_of(CURVATURE)) if tests_curvature else None,
        steepest_path(fit, runs.settable, direction) if has_a_path and direction else none,
        direction != -1,
        measured_means(fit, rows, runs.y - shifts[rows.index]) if screens else {},
        levels_of(fit, runs.every_row, runs.readings - shifts, direction, limits)
        if kind in GRIDS
        else None,
        orders_in_turn(equation.with_terms(support.terms)) if fit.is_whole else none,
        _reduced(fit, has_an_error),
        run_diagnostics(equation, pd.Index(runs.row_names)) if has_residuals else none,
        outlier_limit(equation),
        box_cox(equation) if has_residuals and fit.is_significant else None,
        contours_of(fit, rows, limits) if has_a_shape and fit.is_significant else [],
        ternaries_of(fit, rows, limits) if fit.gives_advice else [],
        _confirmation(fit, runs),
    )


def _reduced(fit: DesignFit, has_an_error: bool) -> ResponseSurface | None:
    if fit.is_whole:
        return None if fit.design.mixture else reduced_surface(fit.equation)
    if CURVATURE in fit.equation.terms or not (has_an_error and fit.is_significant):
        return None
    surface = ResponseSurface.of(fit.equation)
    # Terms that were chosen on these very runs would flatter their own PRESS.
    return surface if fit.support.form == "additive" else replace(surface, predicted_r2=None)


def _confirmation(fit: DesignFit, runs: DesignRuns) -> pd.DataFrame:
    """Sets the runs that were added to the design against what its own runs predict for them."""
    rows, y, is_planned = runs.rows, runs.y, fit.design.is_planned(runs.rows)
    if is_planned.all():
        return pd.DataFrame()
    if (alone := fit_design(fit.design, rows[is_planned], y[is_planned], runs.block)) is None:
        return pd.DataFrame()
    new, y = rows[~is_planned], y[~is_planned]
    new = new if runs.block is None else new.join(runs.block)
    ends = alone.predict(new) + np.outer([0, -1, 1], alone.half_widths(new, runs.coverage))
    predicted, low, high = np.clip(ends, *runs.limits)
    columns = {"measured": y, "predicted": predicted, "low": low, "high": high}
    checked = pd.DataFrame({"row": runs.row_names[y.index]} | columns)
    return checked.assign(confirmed=y.between(low, high)).reset_index(drop=True)
