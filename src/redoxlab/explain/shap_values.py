"""SHAP values by the user's own columns, in the target's units, for any model of the zoo."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shap

from redoxlab.compute.randomness import seeded_globally
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import FittedRecipe
from redoxlab.models.zoo import ZOO

_BACKGROUND_ROWS = 30
_PERMUTATIONS = 2  # each is walked forwards and backwards


@dataclass(frozen=True)
class Attribution:
    """For each row, `base` plus its values is the model's prediction."""

    values: pd.DataFrame
    base: float
    rows: pd.DataFrame
    method: str

    @property
    def importance(self) -> pd.Series:
        return self.values.abs().mean().sort_values(ascending=False, kind="stable")


def attribute(model: TargetModel, most_rows: int, seed: int) -> Attribution:
    known = model.training.inputs
    rows = known.sample(min(most_rows, len(known)), random_state=seed).sort_index()
    if ZOO[model.fitted.recipe.model].shap != "permutation":
        attribution = _by_trees(model.fitted, rows)
        if attribution is not None:
            return attribution
    background = known.sample(min(_BACKGROUND_ROWS, len(known)), random_state=seed + 1)
    return _by_permutation(model, rows, background, seed)


def _by_trees(fitted: FittedRecipe, rows: pd.DataFrame) -> Attribution | None:
    """None where tree SHAP does not add up, as under a user's log-link objective."""
    entry, x = ZOO[fitted.recipe.model], fitted.encode(rows)
    explain = _explain_members if entry.shap == "members" else _explain_trees
    try:
        encoded, base = explain(fitted.estimator, x)
    except Exception:  # shap rejects some of the variants that a grid can ask for
        return None
    raw = fitted.estimator.predict(x)
    if not np.allclose(base + encoded.sum(axis=1), raw, rtol=1e-4, atol=1e-3 * raw.std()):
        return None
    origins = [column for column, _ in fitted.preprocessor.origins(entry.encoding)]
    values = pd.DataFrame(encoded, rows.index).T.groupby(origins).sum().T[rows.columns]
    # Where a physical limit cut the prediction short, every share shrinks in proportion.
    bounded = fitted.bounded(raw)
    shrink = np.divide(bounded - base, raw - base, out=np.ones(len(raw)), where=bounded != raw)
    return Attribution(values.mul(shrink, axis=0), base, rows, "tree SHAP")


def _explain_trees(estimator: Any, x: Any) -> tuple[np.ndarray, float]:
    # With native categories the explainer must have no background data.
    explainer = shap.TreeExplainer(estimator)
    values = explainer.shap_values(x, check_additivity=False)
    return np.asarray(values, dtype=float), float(np.ravel(explainer.expected_value)[0])


def _explain_members(bag: Any, x: Any) -> tuple[np.ndarray, float]:
    """shap does not know bagging, but the mean of its members' values is exact."""
    total, base = np.zeros(x.shape), 0.0
    for tree, columns in zip(bag.estimators_, bag.estimators_features_, strict=True):
        values, expected = _explain_trees(tree, x[:, columns])
        np.add.at(total.T, columns, values.T)
        base += expected
    return total / len(bag.estimators_), base / len(bag.estimators_)


def _by_permutation(
    model: TargetModel, rows: pd.DataFrame, background: pd.DataFrame, seed: int
) -> Attribution:
    # shap mixes numbers only, so it is handed positions in a pool of cells, labels included.
    pool = pd.concat([rows, background])
    cells = {name: column.array for name, column in pool.items()}
    positions = np.repeat(np.arange(len(pool), dtype=float)[:, None], pool.shape[1], axis=1)

    def predict(mixed: np.ndarray) -> np.ndarray:
        taken = zip(cells.items(), mixed.astype(int).T, strict=True)
        return model.predict(pd.DataFrame({name: column[at] for (name, column), at in taken}))

    with seeded_globally(seed):
        explainer = shap.PermutationExplainer(predict, positions[len(rows) :])
        evaluations = _PERMUTATIONS * (2 * pool.shape[1] + 1)
        result = explainer(positions[: len(rows)], max_evals=evaluations, silent=True)
    values = pd.DataFrame(result.values, rows.index, rows.columns)
    return Attribution(values, float(np.ravel(result.base_values)[0]), rows, "permutation SHAP")
