"""Computes SHAP values by the user's columns, in the target's units, for any model or blend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import at_random, evenly_spaced
from redoxlab.models.blend import FittedChoice
from redoxlab.models.training import TrainingSet
from redoxlab.schema.groups import numbered

_STEPS_FOR_A_ROW = 200  # which sets the background rows, within these limits:
_BACKGROUND_ROWS = (6, 30)
_ROWS_IN_A_FOLD = 30
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Attribution:
    """Holds SHAP values. For each row, `base` plus its values is the model's prediction."""

    values: pd.DataFrame
    base: float
    rows: pd.DataFrame

    @property
    def importance(self) -> pd.Series:
        return self.values.abs().mean().sort_values(ascending=False, kind="stable")


def importance_in_a_fold(fitted: FittedChoice, training: TrainingSet, number: int) -> pd.Series:
    rows = at_random(training.inputs, _ROWS_IN_A_FOLD, number)
    return attribute(fitted.unheld, training, rows, number).importance


def attribute(
    model: FittedChoice, training: TrainingSet, rows: pd.DataFrame, seed: int
) -> Attribution:
    """Turns each background row into the explained row, one input at a time, in a random order.

    The steps add up to the prediction whatever the order, so only a walk's two ends need the model
    itself, and its unheld form serves between them. The library shap walks all background rows in
    the same order, and so needs several times the predictions.
    """
    known, generator, width = training.inputs, np.random.default_rng(seed), rows.shape[1]
    count = min(len(known), int(np.clip(2 * (_STEPS_FOR_A_ROW // (2 * width)), *_BACKGROUND_ROWS)))
    # A few rows stand for all only if they span the results as all do.
    by_result = training.y.sort_values(kind="stable").index
    background = known.loc[evenly_spaced(by_result, 2 * count + 1)[1::2]]
    pool = pd.concat([background, rows])
    pool_codes = np.column_stack([pd.factorize(column)[0] for _, column in pool.items()])
    ends, shares = model.predict(pool), []
    at_once = max(1, _CELLS_AT_ONCE // (count * width * width))
    for explained in np.split(np.arange(count, len(pool)), range(at_once, len(rows), at_once)):
        # turn[row, background row, input] is the step at which the input changes.
        turn = generator.random((len(explained), count, width)).argsort()
        turn[:, 1::2] = width - 1 - turn[:, : count - 1 : 2]  # reversed orders cancel much noise
        changed = turn[:, :, None] < np.arange(width + 1)[:, None]
        taken = np.where(changed, explained[:, None, None, None], np.arange(count)[:, None, None])
        taken = np.vstack(
            [np.arange(len(pool))[:, None].repeat(width, 1), taken.reshape(-1, width)]
        )
        # A step changes nothing where the two rows agree, so many of these rows are the same.
        same = numbered(pd.DataFrame(np.take_along_axis(pool_codes, taken, axis=0))).to_numpy()
        first = np.unique(same, return_index=True)[1]
        values, is_new = ends[first.clip(max=len(pool) - 1)], first >= len(pool)
        cells = zip(pool.items(), taken[first[is_new]].T, strict=True)
        mixed = pd.DataFrame({name: column.array[at] for (name, column), at in cells})
        values[is_new] = model.unheld.predict(mixed)
        steps = np.diff(values[same[len(pool) :]].reshape(len(explained), count, width + 1))
        shares.append(np.take_along_axis(steps, turn, axis=2).mean(axis=1))
    frame = pd.DataFrame(np.vstack(shares), rows.index, rows.columns)
    return Attribution(frame, float(ends[:count].mean()), rows)
