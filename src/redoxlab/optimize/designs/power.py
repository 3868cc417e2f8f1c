"""What a design can show, before any run is made."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

from redoxlab.models.equations.design_fit import (
    FEWEST_FOR_AN_ERROR,
    SIGNIFICANT,
    main_terms,
    whole_quadratic,
)
from redoxlab.models.equations.least_squares import Equation
from redoxlab.models.equations.terms import (
    CURVATURE,
    Coding,
    Term,
    alias_text,
    aliases,
    clear_among,
    term_name,
)
from redoxlab.schema.designs import TWO_LEVELS, Kind, recognise

POWER = 0.8
_BEND = "curvature"


@dataclass(frozen=True)
class Outlook:
    is_a_surface: bool  # whether it supports the full quadratic
    tests_curvature: bool
    coefficients: int
    pure_error: int  # degrees of freedom, as is the next
    lack_of_fit: int
    terms: pd.DataFrame  # term, smallest effect in standard deviations, aliased with
    smallest: dict[str, float]  # the largest of those, by the kind of term
    lost_to_blocks: list[str]


def outlook(kind: Kind, runs: pd.DataFrame, block: pd.Series) -> Outlook:
    design = recognise(runs, pd.Series(kind, runs.index))
    coding = Coding.of(runs.join(block), design.coding if design else {}, str(block.name))
    coded, nothing = coding.coded(runs.join(block)), np.zeros(len(runs))
    pairs = coding.pairs(with_labels=True)
    equation = Equation(coding, coding.quadratic(), coded, nothing)
    is_a_surface = bool(kind not in TWO_LEVELS and coding.curved and not equation.aliased)
    if is_a_surface:
        equation = whole_quadratic(equation) or equation  # as the analysis will have it
    else:
        terms = clear_among(coding, coded, main_terms(coding, kind), pairs)
        equation = equation.with_terms(terms)
    df = equation.residual.df
    if df < (1 if is_a_surface else FEWEST_FOR_AN_ERROR):
        df = len(equation.effects) / 3  # as Lenth's method has
    shift, others = _detectable(df), aliases(coding, coded, equation.terms)
    lines, smallest = [], dict[str, float]()
    for term in equation.effects:
        variance = equation.unscaled.diagonal()[[own == term for own in equation.owners]].max()
        group = _group(term)
        size = (1 if group == _BEND else 2) * shift * float(np.sqrt(variance))
        lines.append((term_name(term), size, "" if is_a_surface else alias_text(others[term])))
        smallest[group] = max(size, smallest.get(group, 0))
    lost = [
        term for term in pairs if coding.block and equation.with_terms([*coding.base, term]).aliased
    ]
    pure = int(equation.pure_error.df)
    return Outlook(
        is_a_surface,
        bool(coding.curved),
        len(equation.parts),
        pure,
        int(equation.residual.df) - pure,
        pd.DataFrame(lines, columns=["term", "smallest effect", "aliased with"]),
        smallest,
        [term_name(term) for term in lost],
    )


def _group(term: Term) -> str:
    if term == CURVATURE or len(set(term)) < len(term):
        return _BEND
    return "a main effect" if len(term) == 1 else "an interaction"


def _detectable(df: float) -> float:
    """The coefficient, in its standard errors, that a t test finds with the usual power."""
    limit = stats.f.isf(SIGNIFICANT, 1, df)
    return float(optimize.brentq(lambda t: stats.ncf.sf(limit, 1, df, t**2) - POWER, 1, 1e4))
