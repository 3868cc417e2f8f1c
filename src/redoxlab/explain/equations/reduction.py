"""Simpler equations than the full quadratic: of a lower order, or without its idle terms."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from redoxlab.explain.equations.response_surface import ResponseSurface, defined
from redoxlab.models.equations.least_squares import Equation

STAYS = 0.1  # the p value up to which a term does
_MOST_FOLDS = 60


def orders_in_turn(full: Equation) -> pd.DataFrame:
    """Each order's p value is that of what it adds to the one before."""
    coding = full.coding
    pairs = [term for term in full.terms if term not in coding.squares]
    orders = {
        "": coding.base,
        "Linear": coding.linear,
        "Two-factor": pairs,
        "Quadratic": full.terms,
    }
    fits = [(name, full.with_terms(terms)) for name, terms in orders.items()]
    lines = [
        (name, gain.test(own.residual)[1], own.lack_of_fit_p, own.adjusted_r2, own.predicted_r2)
        for (_, before), (name, own) in pairwise(fits)
        if (gain := before.residual.less(own.residual)).df
    ]
    return pd.DataFrame(
        lines, columns=["model", "p", "lack of fit p", "adjusted R²", "predicted R²"]
    )


def reduced_surface(full: Equation) -> ResponseSurface | None:
    """Its predicted R² chooses the terms afresh without each run, so the choice cannot flatter."""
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
    """Drop the weakest term, again and again. A factor stays as long as a term holds it."""
    while True:
        held = {name for term in equation.effects if len(term) > 1 for name in term}
        free = [term for term in equation.effects if len(term) > 1 or term[0] not in held]
        p = np.nan_to_num([equation.lost_without(own).test(equation.residual)[1] for own in free])
        if not free or p.max() <= STAYS:
            return equation
        equation = equation.with_terms([own for own in equation.terms if own != free[p.argmax()]])
