"""SHAP values by the user's own columns, in the target's units, for any model of the zoo."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import at_random
from redoxlab.models.blend import FittedChoice, Refit
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import FittedRecipe
from redoxlab.models.zoo import ZOO
from redoxlab.schema.groups import numbered

_BACKGROUND_ROWS = (6, 30)  # the fewest, in a table of very many inputs, and the most
_PREDICTIONS = 150_000
_CELLS_AT_ONCE = 500_000
_MOST_ROWS_FOR_TREES = 4000  # tree SHAP visits every leaf, and a forest has one for each row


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


def sample_rows(
    known: pd.DataFrame, most_rows: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to explain, and the background to explain them against."""
    rows = at_random(known, most_rows, seed).sort_index()
    count = int(np.clip(2 * (_PREDICTIONS // (2 * rows.size)), *_BACKGROUND_ROWS))
    return rows, at_random(known, count, seed + 1)


def attribute(model: TargetModel, most_rows: int, seed: int) -> Attribution:
    known = model.inputs
    return _attribute(model.fitted, len(known), *sample_rows(known, most_rows, seed), seed)


def importance_in_a_fold(
    refit: Refit, rows: pd.Index, held_out: pd.DataFrame, background: pd.DataFrame, seed: int
) -> pd.Series:
    """Of the model refitted without a fold, on rows of that fold."""
    return _attribute(refit.on(rows), len(rows), held_out, background, seed).importance


def _attribute(
    fitted: FittedChoice, trained_on: int, rows: pd.DataFrame, background: pd.DataFrame, seed: int
) -> Attribution:
    is_small = trained_on <= _MOST_ROWS_FOR_TREES
    if is_small and isinstance(fitted, FittedRecipe) and _is_plain_trees(fitted):
        attribution = _by_trees(fitted, rows)
        if attribution is not None:
            return attribution
    return _by_permutation(fitted, rows, background, seed)


def _is_plain_trees(fitted: FittedRecipe) -> bool:
    """Tree SHAP adds up neither through a link or a rule, nor over a derived input."""
    entry, form = ZOO[fitted.recipe.model], fitted.recipe.form
    return entry.shap != "permutation" and not (
        form.clock or form.charge or fitted.rising or fitted.start
    )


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
    origins = [column for column, _ in fitted.encoder.origins(entry.encoding)]
    values = pd.DataFrame(encoded, rows.index).T.groupby(origins).sum().T[rows.columns]
    # Where a physical limit cut the prediction short, every share shrinks in proportion.
    bounded, factor = fitted.finish(rows, raw), fitted.response_factor
    values, base, raw = values / factor, base / factor, raw.astype(float) / factor
    shrink = np.divide(bounded - base, raw - base, out=np.ones(len(raw)), where=bounded != raw)
    return Attribution(values.mul(shrink, axis=0), base, rows, "tree SHAP")


def _explain_trees(estimator: Any, x: Any) -> tuple[np.ndarray, float]:
    import shap  # slow to import, and most winners do without it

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
    model: FittedChoice, rows: pd.DataFrame, background: pd.DataFrame, seed: int
) -> Attribution:
    """Turn each background row into the explained row, one input at a time, in a random order.

    The steps add up to the prediction whatever the order. shap's own permutation explainer walks
    all background rows in the same order, so it needs several times the predictions.
    """
    generator, (count, width) = np.random.default_rng(seed), background.shape
    pool = pd.concat([background, rows])
    pool_codes = np.column_stack([pd.factorize(column)[0] for _, column in pool.items()])
    starts = model.predict(background)
    shares = []
    at_once = max(1, _CELLS_AT_ONCE // (count * width * width))
    for explained in np.split(np.arange(count, len(pool)), range(at_once, len(rows), at_once)):
        # turn[row, background row, input] is the step at which the input changes.
        turn = generator.random((len(explained), count, width)).argsort()
        turn[:, 1::2] = width - 1 - turn[:, : count - 1 : 2]  # reversed orders cancel much noise
        changed = turn[:, :, None] <= np.arange(width)[:, None]
        taken = np.where(changed, explained[:, None, None, None], np.arange(count)[:, None, None])
        taken = taken.reshape(-1, width)
        # A step changes nothing where the two rows agree, so many of these rows are the same.
        codes = pd.DataFrame(np.take_along_axis(pool_codes, taken, axis=0))
        same = numbered(codes).to_numpy()
        distinct = taken[np.unique(same, return_index=True)[1]]
        cells = zip(pool.items(), distinct.T, strict=True)
        mixed = pd.DataFrame({name: column.array[at] for (name, column), at in cells})
        walks = model.predict(mixed)[same].reshape(turn.shape)
        steps = np.diff(walks, prepend=np.broadcast_to(starts[:, None], (*turn.shape[:2], 1)))
        shares.append(np.take_along_axis(steps, turn, axis=2).mean(axis=1))
    values = pd.DataFrame(np.vstack(shares), rows.index, rows.columns)
    return Attribution(values, float(starts.mean()), rows, "permutation SHAP")
