"""Finds which factors matter, and which way to move them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.designs.aliasing import alias_text, aliases
from redoxlab.designs.analysis.response_surface import CONFIDENCE
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.designs.terms import CURVATURE, part_name, term_name

_STEPS = np.array([1, 1.5, 2, 2.5, 3])  # of the strongest factor, in coded units


def effects_of(fit: DesignFit) -> pd.DataFrame:
    """Lists the effects, the strongest first.

    Each is the change from -1 to 1, from the middle to the ends, or across all its levels.
    """
    tested, lines = fit.tested, []
    others, lacks_fit = (
        aliases(tested.coding, fit.support.points, tested.terms),
        tested.plainly_lacks_fit,
    )
    for term in tested.effects:
        at = [position for position, owner in enumerate(tested.owners) if owner == term]
        name, effect, margin = term_name(term), np.nan, np.nan
        if len(at) == 1:
            span = 1 if term == CURVATURE or len(set(term)) < len(term) else 2
            name = name if term[0] in tested.coding.knots else part_name(tested.parts[at[0]])
            effect = span * tested.coefficient(term)
            margin = span * fit.error.margin(tested.unscaled[at[0], at[0]], CONFIDENCE)
        elif len(term) == 1:
            effect = 2 * np.ptp([0, *tested.coefficients[at]])
        f, p = tested.lost_without(term).test(fit.error)
        line = name, effect, effect - margin, effect + margin, np.sqrt(f)
        lines.append((*line, np.nan if lacks_fit else p, alias_text(others[term])))
    table = pd.DataFrame(lines, columns=["term", "effect", "low", "high", "t", "p", "aliased with"])
    order = np.argsort(-table["t"].fillna(table["effect"].abs()), kind="stable")
    return table.iloc[order].reset_index(drop=True)


def steepest_path(fit: DesignFit, settable: Mapping[str, Limits], direction: int) -> pd.DataFrame:
    """Moves the settings that matter from the centre, as far as is physically possible."""
    equation, coding = fit.equation, fit.equation.coding
    slopes = {
        name: direction * equation.coefficient((name,))
        for name in coding.ends
        if (name,) in equation.terms and name in settable and fit.p_of((name,)) < SIGNIFICANT
    }
    path = {}
    for name, slope in slopes.items():
        values = coding.actual(name, _STEPS * slope / max(map(abs, slopes.values())))
        size = min(
            np.ptp(fit.design.coding[name]), values.min() if name in coding.logarithmic else np.inf
        )
        path[name] = values.round(2 - int(np.floor(np.log10(size))))
    steps = pd.DataFrame(path)
    for name in path:
        is_an_amount = fit.design.coding[name][0] > 0
        steps = steps[
            steps[name].between(*settable[name]) & ((steps[name] > 0) | (not is_an_amount))
        ]
    return steps


def measured_means(fit: DesignFit, rows: pd.DataFrame, y: pd.Series) -> dict[str, pd.Series]:
    """Returns each factor's mean result by level. One changed alone has the others as usual."""
    design, means = fit.design, {}
    factors = design.nominal(rows[design.factors])[design.is_planned(rows)]
    is_usual = factors == factors.mode().iloc[0]
    for name, column in factors.items():
        is_alone = is_usual.drop(columns=name).all(axis=1) | (design.kind != "one_at_a_time")
        means[str(name)] = y[factors.index[is_alone]].groupby(column).mean()
    return means
