"""Blend weights by stacked regression, from errors that have a row for each model."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

_MOST_MEMBERS = 6
_LEAST_WEIGHT = 0.02
_RIDGE = 0.03  # of the best member's squared error: it shares weight among members that agree


def trust_in_rows(errors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each row's say in the weights, which falls as its group's usual squared error rises.

    Otherwise the few runs that every model gets wrong would decide, in favour of whichever model
    was lucky on them.
    """
    group = np.unique(group, return_inverse=True)[1]
    usual = np.median([np.bincount(group, row**2) for row in errors], axis=0) / np.bincount(group)
    floor = np.median(usual) or usual.mean() or 1.0
    return floor / (usual + floor)[group]


def stack_a_few(errors: np.ndarray) -> dict[int, float]:
    """Stack all, then the heaviest few again. Weights by row of `errors`, heaviest first."""
    weights = _stack(errors)
    kept = np.argsort(-weights, kind="stable")[:_MOST_MEMBERS]
    kept = kept[weights[kept] >= _LEAST_WEIGHT]
    members = zip(kept.tolist(), _stack(errors[kept]).tolist(), strict=True)
    return {row: weight for row, weight in sorted(members, key=lambda m: -m[1]) if weight > 0}


def _stack(errors: np.ndarray) -> np.ndarray:
    """The weights, none negative and with a sum of 1, that minimise the blend's squared error."""
    products = errors @ errors.T
    own = products.diagonal()
    if own.min() <= 1e-12 * own.max():  # one member is as good as exact
        return np.eye(len(errors))[own.argmin()]
    # Minimising w'Aw - 2 Σw over w ≥ 0 gives the same direction as w'Aw under Σw = 1.
    lower = cholesky(products / own.min() + _RIDGE * np.eye(len(errors)), lower=True)
    weights = nnls(lower.T, solve_triangular(lower, np.ones(len(errors)), lower=True))[0]
    return weights / weights.sum()
