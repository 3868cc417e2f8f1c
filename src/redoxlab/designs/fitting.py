"""Leads from the terms that a design supports to the equation that its results bear out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from redoxlab.designs.aliasing import MOST_INFLATION, twins
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.designs.least_squares import Equation, SumOfSquares
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.designs.support import FEWEST_FOR_AN_ERROR, SupportedTerms, support_of
from redoxlab.designs.terms import CURVATURE, Term

Fitter = Callable[[RecognisedDesign, pd.DataFrame, pd.Series, pd.Series | None], DesignFit | None]

_CLEARLY_BETTER = 4  # as a sum of squares, in mean squares of the error


def fit_design(
    design: RecognisedDesign, rows: pd.DataFrame, y: pd.Series, block: pd.Series | None
) -> DesignFit | None:
    """Returns None if the runs that have a result are too few or too alike."""
    if y.nunique() < 2 or len(rows[design.factors].drop_duplicates()) < 3:
        return None
    support = support_of(design, rows, block)
    coding, runs = support.coding, rows if block is None else rows.join(block)
    main = Equation(coding, support.main, coding.coded(runs), y.to_numpy(float))
    if len(main.effects) < 2 - bool(main.residual.df):
        return None
    if support.lost:
        return DesignFit(design, support, main, main, SumOfSquares(0, 0))
    if support.form == "effects":
        strength = {name: main.lost_without((name,)).total for name in coding.factors}
        return _screened(design, support_of(design, rows, block, strength), main)
    widest = main.with_terms(support.terms)
    if support.form == "selected":
        chosen = forward(main)
        # What no term at all could explain is an error that the choice has not flattered.
        is_fair = widest.residual.df >= FEWEST_FOR_AN_ERROR and widest.residual.total
        error = widest.residual if is_fair else chosen.residual
        return DesignFit(design, support, _without_idle_curvature(chosen, error), chosen, error)
    is_untested = support.is_saturated and widest.residual.df < FEWEST_FOR_AN_ERROR
    if is_untested:
        return DesignFit(design, support, widest, widest, SumOfSquares(0, 0))
    equation = _highest_needed(widest) if support.form == "mixture" else widest
    return DesignFit(design, support, equation, equation, equation.residual)


def orders_of(widest: Equation) -> dict[str, Equation]:
    """Returns the models of each order up to this one, by their names."""
    coding = widest.coding
    second = [term for term in widest.terms if len(term) < 3]
    pairs = [term for term in second if term not in coding.squares]
    orders = {"Linear": coding.linear, "Two-factor": pairs, "Quadratic": second}
    if coding.mixture:
        orders = {"Linear": coding.linear, "Quadratic": second, "Special cubic": widest.terms}
    found: dict[str, Equation] = {}
    for name, terms in orders.items():
        if all(set(terms) - set(lower.terms) for lower in found.values()):
            found[name] = widest.with_terms(terms)
    return found


def _highest_needed(widest: Equation) -> Equation:
    """Returns the highest of Scheffé's models that adds significantly to the one before it."""
    models = list(orders_of(widest).values())
    while len(models) > 1:
        highest = models.pop()
        gain = models[-1].residual.less(highest.residual)
        is_exact = models[-1].residual.total and not highest.residual.total
        if is_exact or gain.test(highest.residual)[1] < SIGNIFICANT:
            return highest
    return models[0]


def _screened(design: RecognisedDesign, support: SupportedTerms, main: Equation) -> DesignFit:
    """Keeps the main effects, and the significant terms of the second order."""
    tested = main.with_terms(support.terms)
    if len(main.y) > support.planned_runs:
        tested = _with_the_better_twins(tested, support)
    error, is_by_lenth = error_of(tested)
    active = [t for t in tested.effects if tested.lost_without(t).test(error)[1] < SIGNIFICANT]
    terms = [t for t in tested.terms if t in main.coding.linear or (t in active and len(t) < 3)]
    return DesignFit(design, support, tested.with_terms(terms), tested, error, is_by_lenth)


def _with_the_better_twins(tested: Equation, support: SupportedTerms) -> Equation:
    """Lets runs that were added to a fraction say which of two aliased interactions is at work."""

    def swapped(term: Term, twin: Term) -> Equation:
        return tested.with_terms([twin if kept == term else kept for kept in tested.terms])

    same = twins(tested.coding, support.points, tested.terms)
    rivals = [(term, twin) for term in support.further if term in same for twin in same[term]]
    while rivals:
        best = min(
            (swapped(*pair) for pair in rivals), key=lambda equation: equation.residual.total
        )
        if tested.residual.total - best.residual.total <= _CLEARLY_BETTER * error_of(best)[0].mean:
            break
        tested, rivals = best, [pair for pair in rivals if pair[0] in best.terms]
    return tested


def error_of(tested: Equation) -> tuple[SumOfSquares, bool]:
    """Returns the residual or, with no runs to spare, the small effects' error (Lenth 1989)."""
    if tested.residual.df >= FEWEST_FOR_AN_ERROR and tested.residual.total:
        return tested.residual, False
    sizes = np.sqrt([tested.lost_without(term).mean for term in tested.effects])
    sizes = sizes.clip(1e-9 * sizes.max())
    deviation, df = 1.5 * np.median(sizes[sizes <= 3.75 * np.median(sizes)]), len(sizes) / 3
    return SumOfSquares(float(deviation**2 * df), df), True


def forward(main: Equation, most_inflation: float = MOST_INFLATION) -> Equation:
    """Adds the second-order term that helps most, again and again, and keeps the best by AICc."""
    coding, count, path = main.coding, len(main.y), [main]
    wanted = coding.quadratic(with_labels=True)
    wanted = [term for term in wanted if not (CURVATURE in main.terms and term in coding.squares)]
    while (last := path[-1]).residual.total:
        tried = {t: last.residual_with(t, most_inflation) for t in wanted if t not in last.terms}
        if not (
            left := {term: residual.mean for term, residual in tried.items() if residual.df > 2}
        ):
            break
        path.append(last.with_terms([*last.terms, min(left, key=left.__getitem__)]))

    def aicc(equation: Equation) -> float:
        misfit = max(equation.residual.total, 1e-20 * equation.total.total)
        size = len(equation.parts) + 1
        return count * np.log(misfit) + 2 * size * count / max(count - size - 1, 1e-9)

    return min(path, key=aicc)


def _without_idle_curvature(equation: Equation, error: SumOfSquares) -> Equation:
    if (
        CURVATURE not in equation.terms
        or equation.lost_without(CURVATURE).test(error)[1] < SIGNIFICANT
    ):
        return equation
    return equation.with_terms([term for term in equation.terms if term != CURVATURE])
