"""Accumulated local effects (Apley and Zhu 2020), for inputs that move with another.

Partial dependence would set such an input to values that its partner rules out. Here each row
moves only across its own narrow bin.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import at_random
from redoxlab.models.fitted import TargetModel

CORRELATED = 0.5
_BINS, _MOST_ROWS = 20, 1000


@dataclass(frozen=True)
class LocalEffects:
    curve: pd.Series  # by the input's value, with a mean of zero over the rows
    partner: str  # the input that it moves with most
    correlation: float


def local_effects(model: TargetModel, names: list[str], seed: int) -> dict[str, LocalEffects]:
    rows = at_random(model.inputs, _MOST_ROWS, seed)
    ranks = rows.select_dtypes("number").loc[:, lambda numbers: numbers.nunique() > 1].rank()
    found = {}
    for name in filter(ranks.columns.__contains__, names):
        ties = ranks.drop(columns=name).corrwith(ranks[name]).abs().to_dict()
        ties |= {
            label: _correlation_ratio(ranks[name], rows[label]) for label in model.table.labels
        }
        if ties and ties[partner := max(ties, key=ties.__getitem__)] >= CORRELATED:
            found[name] = LocalEffects(_accumulate(model, rows, name), partner, ties[partner])
    return found


def _correlation_ratio(values: pd.Series, labels: pd.Series) -> float:
    """Adjusted for the number of labels, since many would explain anything."""
    spare = len(values) - labels.nunique()
    within = ((values - values.groupby(labels).transform("mean")) ** 2).sum()
    return float(np.sqrt(max(0, 1 - within / spare / values.var()))) if spare else 0.0


def _accumulate(model: TargetModel, rows: pd.DataFrame, name: str) -> pd.Series:
    values = rows[name].to_numpy()
    edges = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1), method="nearest"))
    upper = np.maximum(np.searchsorted(edges, values), 1)
    high, low = (model.predict(rows.assign(**{name: edges[at]})) for at in (upper, upper - 1))
    steps = pd.Series(high - low).groupby(upper).mean()
    curve = np.concatenate([[0.0], steps.cumsum()])
    return pd.Series(curve - np.interp(values, edges, curve).mean(), edges)
