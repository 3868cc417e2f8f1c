"""Works out what a design can show, before any run is made."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats

from redoxlab.designs.aliasing import alias_text, aliases
from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.designs.least_squares import Equation
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.designs.support import FEWEST_FOR_AN_ERROR, Form, support_of
from redoxlab.designs.terms import CURVATURE, Term, term_name

POWER = 0.8
_BEND = "curvature"


@dataclass(frozen=True)
class DesignCapability:
    """Says which terms a design can estimate, and how small an effect it can find."""

    form: Form
    is_saturated: bool
    highest_order: int
    tests_curvature: bool
    coefficients: int
    pure_error: int  # degrees of freedom, as is the next
    lack_of_fit: int
    terms: pd.DataFrame  # term, smallest effect in standard deviations, aliased with
    smallest: dict[str, float]  # the largest of those, by the kind of term
    hidden: dict[str, float]  # the share of each term that the blocks hide


def outlook(design: RecognisedDesign, runs: pd.DataFrame, block: pd.Series) -> DesignCapability:
    support = support_of(design, runs, block)
    coding, form = support.coding, support.form
    # Forward selection finds a few of the further terms, and no plan can promise which.
    terms = support.main if form == "selected" else support.terms
    terms = [term for term in terms if len(term) < 3 or form == "mixture"]
    equation = Equation(coding, terms, coding.coded(runs.join(block)))
    df: float = len(runs) - coding.size(support.terms if form == "effects" else terms)
    if form == "effects" and df < FEWEST_FOR_AN_ERROR:
        df = (len(support.terms) - len(coding.base)) / 3  # as Lenth's method has
    # No part of a mixture can be changed alone, so none has an effect of its own.
    has_sizes = bool(df) and form != "mixture"
    shift = _detectable(df) if has_sizes else np.nan
    is_whole = form in ("surface", "mixture")
    others = {} if is_whole else aliases(coding, support.points, equation.terms)
    lines, smallest = [], dict[str, float]()
    for term in equation.effects:
        variance = equation.unscaled.diagonal()[[owner == term for owner in equation.owners]].max()
        size = (1 if _group(term) == _BEND else 2) * shift * float(np.sqrt(variance))
        lines.append((term_name(term), size, alias_text(others.get(term, {}))))
        smallest[_group(term)] = max(size, smallest.get(_group(term), 0))
    lost = [term for term in support.hidden if term not in equation.terms and len(term) < 3]
    lines += [(term_name(term), np.nan, str(block.name)) for term in lost]
    pure = int(equation.pure_error.df)
    return DesignCapability(
        form,
        support.is_saturated,
        max(map(len, terms)),
        bool(coding.curved),
        len(equation.parts),
        pure,
        int(equation.residual.df) - pure,
        pd.DataFrame(lines, columns=["term", "smallest effect", "aliased with"]),
        smallest if has_sizes else {},
        {term_name(term): share for term, share in support.hidden.items()},
    )


def _group(term: Term) -> str:
    if term == CURVATURE or len(set(term)) < len(term):
        return _BEND
    return "a main effect" if len(term) == 1 else "an interaction"


def _detectable(df: float) -> float:
    """Returns the coefficient, in its standard errors, that a t test finds with the usual power."""
    limit = stats.f.isf(SIGNIFICANT, 1, df)
    return float(optimize.brentq(lambda t: stats.ncf.sf(limit, 1, df, t**2) - POWER, 1, 1e4))
