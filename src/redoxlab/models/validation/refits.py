"""Predicts held-out rows by the chosen model, fitted again without them but not tuned again."""

from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.models.blend import Choice, predict_readings
from redoxlab.models.training import prepare
from redoxlab.models.validation.splits import assign_folds, each_fold
from redoxlab.schema.columns import BLANK
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

FEWEST_LABELS = 5
# Each label is held out alone where that is quick. In a large table several share a fold.
_ROWS_IN_ALL_FITS, _FOLDS = 2000, (4, 12)


def cross_validated(
    choice: Choice,
    table: CleanTable,
    target: str,
    cleaning: Cleaning,
    fold: pd.Series,
    what: str,
    asked: pd.DataFrame | None = None,
) -> pd.Series | FitFailure:
    """Predicts each fold's inputs, or those rows of `asked` that stand in for them."""
    inputs = table.inputs if asked is None else asked
    tasks = [
        partial(attempt, _refit, choice, table, target, cleaning, rows, inputs.loc[held_out])
        for rows, held_out in each_fold(fold)
    ]
    parts = run_tasks(tasks, f"Scoring on {what}")
    failure = next((part for part in parts if isinstance(part, FitFailure)), None)
    return failure or pd.concat(parts)


def label_folds(labels: pd.Series) -> pd.Series:
    return assign_folds(labels, int(np.clip(_ROWS_IN_ALL_FITS // len(labels), *_FOLDS)), 0)


def on_new_labels(
    choice: Choice,
    table: CleanTable,
    y: pd.Series,
    cleaning: Cleaning,
    name: str,
    is_described: bool = True,
) -> pd.Series | None:
    """Predicts each label's rows from the others', with its properties or without them.

    Returns None if the column has too few labels, or the model cannot do without one.
    """
    labels, asked = table.inputs.loc[y.index, name], table.inputs
    if labels.nunique() < FEWEST_LABELS:
        return None
    if not is_described:
        properties = table.schema.properties_of(name)
        asked = asked.assign(**{c.name: np.nan if c.numeric else BLANK for c in properties})
    refit = choice, table, str(y.name), cleaning
    predicted = cross_validated(*refit, label_folds(labels), f"a new {name}", asked)
    return None if isinstance(predicted, FitFailure) else predicted


def _refit(
    choice: Choice,
    table: CleanTable,
    target: str,
    cleaning: Cleaning,
    rows: pd.Index,
    held_out: pd.DataFrame,
) -> pd.Series:
    """Learns from `rows`, preparation included, and predicts those that are held out."""
    return predict_readings(choice, prepare(table, target, rows, cleaning), held_out)
