"""Fits the equation that format 2 gave a design, so that a stored model predicts as it did."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.designs.fit import DesignFit
from redoxlab.designs.fitting import error_of, forward
from redoxlab.designs.kinds import TWO_LEVELS, RecognisedDesign
from redoxlab.designs.least_squares import Equation
from redoxlab.designs.support import Form, SupportedTerms
from redoxlab.designs.terms import CURVATURE, Coding, Term

_CLEAR = 0.25  # the correlation below which it told two terms apart
_ANY_INFLATION = 1e14


def fit_as_in_format_2(
    design: RecognisedDesign, rows: pd.DataFrame, y: pd.Series, block: pd.Series | None
) -> DesignFit | None:
    rows = rows[design.factors]
    if y.nunique() < 2 or len(rows.drop_duplicates()) < 3:
        return None
    rows = rows if block is None else rows.join(block)
    coding = Coding.of(rows, design.coding, None if block is None else str(block.name))
    bends = [CURVATURE] * bool(coding.curved) if design.kind in TWO_LEVELS else coding.squares
    main = Equation(coding, [*coding.linear, *bends], coding.coded(rows), y.to_numpy(float))
    if len(main.effects) < 2 - bool(main.residual.df):
        return None

    def fitted(form: Form, equation: Equation, tested: Equation) -> DesignFit:
        further = [term for term in tested.terms if term not in coding.linear]
        support = SupportedTerms(form, coding, main.coded, coding.linear, further, len(y))
        return DesignFit(design, support, equation, tested, tested.residual)

    for with_labels, spare in [] if design.kind in TWO_LEVELS else [(True, 3), (False, 1)]:
        whole = main.with_terms(coding.quadratic(with_labels))
        if not whole.aliased and whole.residual.df >= spare:
            return fitted("surface", whole, whole)
    linear, is_additive = main.with_terms(coding.linear), design.kind == "one_at_a_time"
    if (
        design.kind not in (*TWO_LEVELS, "orthogonal_array", "one_at_a_time")
        and linear.residual.df > 2
    ):
        chosen = forward(linear, _ANY_INFLATION)
        widest = main.with_terms(coding.quadratic(with_labels=True)).residual
        error = widest if widest.df >= 2 and widest.total else chosen.residual
        return replace(fitted("selected", chosen, chosen), error=error)
    tested = main if is_additive else main.with_terms(_with_clear_interactions(main))
    error, is_by_lenth = error_of(tested)
    kept = main.terms if is_additive else coding.linear
    active = [
        t for t in tested.effects if len(t) < 3 and tested.lost_without(t).test(error)[1] < 0.05
    ]
    equation = tested.with_terms([term for term in tested.terms if term in kept + active])
    return replace(fitted("effects", equation, tested), error=error, is_by_lenth=is_by_lenth)


def _with_clear_interactions(main: Equation) -> list[Term]:
    coding, terms, known = main.coding, list(main.terms), main.x[:, 1:]
    count = len(coding.factors)
    strength = {name: main.lost_without((name,)).total for name in coding.factors}
    orders = range(2, 1 + (count if count <= 6 else 3))
    products = [term for order in orders for term in combinations(coding.factors, order)]
    for term in sorted(products, key=lambda t: (len(t), -np.prod([strength[name] for name in t]))):
        columns, size = coding.columns(main.coded, term), known.shape[1]
        is_estimable = size + columns.shape[1] < len(known) and np.ptp(columns, axis=0).min() > 1e-9
        if is_estimable and np.abs(np.corrcoef(known.T, columns.T)[:size, size:]).max() < _CLEAR:
            terms, known = [*terms, term], np.hstack([known, columns])
    return terms
