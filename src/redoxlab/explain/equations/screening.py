"""Which factors matter, and which way to move them."""

import numpy as np
import pandas as pd

from redoxlab.explain.equations.response_surface import CONFIDENCE
from redoxlab.models.equations.design_fit import SIGNIFICANT, DesignFit
from redoxlab.models.equations.terms import CURVATURE, alias_text, aliases, part_name, term_name
from redoxlab.schema.columns import Schema

_STEPS = np.array([1, 1.5, 2, 2.5, 3])  # of the strongest factor, in coded units


def effects_of(fit: DesignFit) -> pd.DataFrame:
    """The strongest first. An effect is the change from -1 to 1, or from the middle to the ends."""
    tested, lines = fit.tested, []
    others = aliases(tested.coding, tested.coded, tested.terms)
    for term in tested.effects:
        (f, p), at = tested.lost_without(term).test(fit.error), tested.owners.index(term)
        name, effect, margin = term_name(term), np.nan, np.nan
        if tested.owners.count(term) == 1:
            span = 1 if term == CURVATURE or len(set(term)) < len(term) else 2
            name, effect = part_name(tested.parts[at]), span * tested.coefficients[at]
            margin = span * fit.error.margin(tested.unscaled[at, at], CONFIDENCE)
        line = name, effect, effect - margin, effect + margin, np.sqrt(f), p
        lines.append((*line, alias_text(others[term])))
    table = pd.DataFrame(lines, columns=["term", "effect", "low", "high", "t", "p", "aliased with"])
    return table.sort_values("t", ascending=False, kind="stable", ignore_index=True)


def steepest_path(fit: DesignFit, schema: Schema, direction: int) -> pd.DataFrame:
    """From the centre, as far as is physically possible. It moves the settings that matter."""
    equation, coding = fit.equation, fit.equation.coding
    slopes = {
        name: direction * equation.coefficients[equation.owners.index((name,))]
        for name in coding.ends
        if (name,) in equation.terms
        and schema[name].role not in ("context", "rig")
        and fit.p_of((name,)) < SIGNIFICANT
    }
    path = {}
    for name, slope in slopes.items():
        middle, half = coding.middle_and_half(name)
        values = middle + half * _STEPS * slope / max(map(abs, slopes.values()))
        path[name] = values.round(2 - int(np.floor(np.log10(2 * half))))
    steps = pd.DataFrame(path)
    for name in path:
        low, high = schema[name].limits
        is_an_amount = coding.ends[name][0] > 0
        steps = steps[steps[name].between(low, high) & ((steps[name] > 0) | (not is_an_amount))]
    return steps


def level_means(fit: DesignFit, rows: pd.DataFrame, y: pd.Series) -> dict[str, pd.Series]:
    """For each factor. One that was changed alone is shown with the others at their usual level."""
    means, factors = {}, rows[fit.design.factors]
    is_usual = factors == factors.mode().iloc[0]
    for name, column in factors.items():
        is_alone = is_usual.drop(columns=name).all(axis=1) | (fit.design.kind != "one_at_a_time")
        means[str(name)] = y[is_alone].groupby(column).mean()
    return means
