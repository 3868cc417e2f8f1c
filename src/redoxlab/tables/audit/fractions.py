"""Finds fractions among percentages, as when the rows of two sheets are pasted together."""

import numpy as np
import pandas as pd

from redoxlab.errors import RowError
from redoxlab.findings import Finding, flow_yaml, question
from redoxlab.schema.inference.evidence import expected_from

_FEWEST, _FEWEST_OTHERS = 3, 8
_JUST_ABOVE = 5.0  # truly low results go on into the next few percent
_IN_STEP = 0.7


def check_for_fractions(y: pd.Series, inputs: pd.DataFrame) -> list[Finding]:
    """Questions or refuses results that look like fractions among percentages.

    They are at most 1, and a hundred times as much would bring them into line with the rest.
    """
    # With no time, current or dose, next to nothing is what one expects.
    zeros = (inputs.select_dtypes("number") == 0).loc[y.index]
    controls = [
        name
        for name, is_zero in zeros.items()
        if is_zero.any() and y[is_zero].median() <= _JUST_ABOVE
    ]
    y = y[~zeros[controls].any(axis=1)]
    low, others = y[(y > 0) & (y <= 1)], y[(y > 1) | (y <= 0)]
    if len(low) < _FEWEST or (others > 1).sum() < _FEWEST_OTHERS:
        return []
    if 2 * others.between(1, _JUST_ABOVE).sum() > len(low):
        return []
    expected, error = expected_from(inputs, others)
    as_they_are, hundredfold = (
        float(np.sqrt(((scale * low - expected[low.index]) ** 2).mean())) for scale in (1, 100)
    )
    if not (as_they_are > 2 * max(error, hundredfold) and low.nunique() > 1):
        return []
    name, line = y.name, f"targets: {{{flow_yaml(str(y.name))}: {{range: [0, 100]}}}}"
    what = (
        f"lie between {low.min():g} and {low.max():g}, where like conditions gave about "
        f"{expected[low.index].median():.0f} %"
    )
    labels = inputs.select_dtypes(exclude="number")
    are_known = all(
        column[low.index].isin(column[others.index]).all() for _, column in labels.items()
    )
    are_known &= all(
        column[low.index]
        .dropna()
        .between(column[others.index].min(), column[others.index].max())
        .mean()
        > 0.5
        for _, column in inputs.select_dtypes("number").items()
        if column.duplicated().any()  # a run number goes on counting
        and not column.is_monotonic_increasing
    )
    if are_known and np.ptp(expected[low.index]) and low.corr(expected) > _IN_STEP:
        raise RowError(
            f"'{name}',",
            sorted(low.index),
            f": these {what}. They look like fractions among percentages, so multiply them by 100. "
            f"If they really were this low, add this line to the study file: {line}",
        )
    message = (
        f"Are these results in '{name}' really under 1 %? They {what}. They are used as they "
        "stand. If they are fractions, multiply them by 100 in the table."
    )
    return [question("doubtful_cells", message, {"Yes, they are": line}, name, rows=low.index)]
