"""Finds inputs that are the parts of one whole, and cannot be chosen apart."""

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, LinearConstraint, lsq_linear, milp

from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.optimize.space.choices import Choices
from redoxlab.optimize.space.objectives import SumLimit, equalities

_WHOLES = (1.0, 100.0)
_ROUNDING = 0.0151  # of the whole: three thirds are typed as 0.99
_FEWEST_BLENDS, _MOST_BLENDS = 3, 40
_MOST_COLUMNS, _MOST_NODES, _MOST_WEIGHED = 24, 1000, 1000
_TRIES, _MOST_SLIPS = 4, 0.1


def find_mixtures(
    inputs: pd.DataFrame, choices: Choices, stated: list[SumLimit]
) -> tuple[list[SumLimit], list[Finding]]:
    """Returns a sum for each set of inputs that adds up to 1 or to 100 throughout the table."""
    constraints, findings = [], []
    numbers = inputs.select_dtypes("number").drop(
        columns=choices.schema.named("property"), errors="ignore"
    )
    for whole in _WHOLES:
        while parts := _parts(numbers, whole, choices):
            numbers, terms = numbers.drop(columns=parts), dict.fromkeys(parts, 1.0)
            if any(terms.keys() <= constraint.terms.keys() for constraint in stated):
                continue
            constraints += [SumLimit(terms, side, whole) for side in (1, -1)]
            message = (
                f"{quoted(parts, 20)} add up to {whole:g} in your rows, so they do in the advice. "
                "A constraint of your own on their sum replaces that."
            )
            findings.append(about_columns("mixture", message, *parts))
    return constraints, findings


def parts_of_a_whole(rows: pd.DataFrame, choices: Choices, stated: list[SumLimit]) -> list[str]:
    """Returns the inputs of every mixture, be it stated or only seen in these rows."""
    sums = equalities(stated + find_mixtures(rows, choices, stated)[0])
    plain = [
        limit.terms for limit in sums if len(limit.terms) > 2 and set(limit.terms.values()) == {1}
    ]
    return [name for terms in plain for name in terms if name in rows]


def _parts(numbers: pd.DataFrame, whole: float, choices: Choices) -> list[str]:
    shares = numbers.loc[:, (numbers.min() >= 0) & (numbers.max() <= whole)] / whole
    blends = shares.loc[:, shares.max() > 0].fillna(0).drop_duplicates()
    if len(blends) < _FEWEST_BLENDS or blends.shape[1] < 2:
        return []
    count = blends.shape[1]
    if count > _MOST_COLUMNS:  # their subsets are too many, but a true part has a weight near 1
        first_blends = blends.head(_MOST_WEIGHED).to_numpy()
        weights = lsq_linear(first_blends, np.ones(len(first_blends)), (0, 1)).x
        blends = blends.iloc[:, np.sort(np.argsort(-weights, kind="stable")[:_MOST_COLUMNS])]
    # A slip in one row must not hide the mixture, so a large table is asked several times.
    for start in range(_TRIES if len(blends) > _MOST_BLENDS else 1):
        asked = blends if len(blends) <= _MOST_BLENDS else blends.iloc[start::_TRIES]
        sums = LinearConstraint(asked.head(_MOST_BLENDS), 1 - _ROUNDING, 1 + _ROUNDING)
        fewest, limit = np.ones(blends.shape[1]), {"node_limit": _MOST_NODES}
        chosen = milp(fewest, constraints=sums, integrality=1, bounds=Bounds(0, 1), options=limit).x
        parts = [] if chosen is None else list(blends.columns[chosen > 0.5])
        varied = blends[parts].drop_duplicates()
        slips = (varied.sum(axis=1) - 1).abs() > _ROUNDING
        # The more columns there are to choose from, the more rows may add up by chance.
        if (
            len(varied) >= min(max(_FEWEST_BLENDS, count - len(parts)), 8)
            and slips.mean() <= _MOST_SLIPS
        ):
            return [
                n for n in shares if n in parts or _is_unused_part(shares[n], parts, whole, choices)
            ]
    return []


def _is_unused_part(share: pd.Series, parts: list[str], whole: float, choices: Choices) -> bool:
    """Tells whether a column is always 0 but bounded like a part, as a metal not yet tried is."""
    bounds, unit = choices.bounds.get(str(share.name)), choices.schema[str(share.name)].unit
    alike = [(0, whole), *(choices.bounds.get(name) for name in parts)]
    return bool(
        share.max() == 0 and bounds and bounds in alike and unit == choices.schema[parts[0]].unit
    )
