"""Finds simpler equations than the full quadratic: of a lower order, or without its idle terms."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from redoxlab.designs.analysis.response_surface import ResponseSurface, defined
from redoxlab.designs.fitting import orders_of
from redoxlab.designs.least_squares import Equation

STAYS = 0.1  # the p value up to which a term does
_MOST_FOLDS = 60


def orders_in_turn(widest: Equation) -> pd.DataFrame:
    """Tests each order for what it adds to the one before, and never against a plain misfit."""
    fits = [("", widest.with_terms(widest.coding.base)), *orders_of(widest).items()]
    lines = []
    for (_, before), (name, fit) in pairwise(fits):
        error = widest.residual if fit.plainly_lacks_fit else fit.residual
        p = before.residual.less(fit.residual).test(error)[1]
        p = np.nan if widest.plainly_lacks_fit else p
        lines.append((name, p, fit.lack_of_fit_p, fit.adjusted_r2, fit.predicted_r2))
    columns = ["model", "p", "lack of fit p", "adjusted R²", "predicted R²"]
    return pd.DataFrame(lines, columns=columns)


def reduced_surface(full: Equation) -> ResponseSurface | None:
    """Drops the idle terms. Its predicted R² chooses afresh without each run, so cannot flatter."""
    reduced, count = _reduced(full), len(full.y)
    if not reduced.effects:
        return None
    errors, fold = np.empty(count), np.arange(count) % _MOST_FOLDS
    for number in np.unique(fold):
        others = _reduced(full.on(fold != number))
        errors[fold == number] = (full.y - others.matrix(full.coded) @ others.coefficients)[
            fold == number
        ]
    honest = 1 - float(errors @ errors) / full.total.total
    return replace(ResponseSurface.of(reduced), predicted_r2=defined(honest))


def _reduced(equation: Equation) -> Equation:
    """Drops the weakest term, again and again. A factor stays as long as a term holds it."""
    while True:
        held = {name for term in equation.effects if len(term) > 1 for name in term}
        free = [term for term in equation.effects if len(term) > 1 or term[0] not in held]
        p = np.nan_to_num([equation.lost_without(t).test(equation.residual)[1] for t in free])
        if not free or p.max() <= STAYS:
            return equation
        equation = equation.with_terms([t for t in equation.terms if t != free[p.argmax()]])
