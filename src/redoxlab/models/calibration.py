"""Predict every row from a model that has seen neither it nor its group, to calibrate intervals."""

from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.models.blend import Choice
from redoxlab.models.comparison import Comparison
from redoxlab.models.domain import Domain
from redoxlab.models.intervals import HeldOut, Signs
from redoxlab.models.recipe import TrainingSet, prepare
from redoxlab.models.selection import FoldChoice
from redoxlab.models.splits import Splits
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def held_out_forecasts(
    table: CleanTable,
    splits: Splits,
    comparison: Comparison,
    training: TrainingSet,
    domain: Domain,
    study: Study,
) -> HeldOut:
    """Each fold by what was chosen without it, and the test rows as one more fold.

    The search's own predictions come from too few rows to speak for a model of all of them, so
    each is made again with the test rows added.
    """
    y = table.targets[comparison.target].dropna()
    folds, test_rows = comparison.fold_choices, y.index.intersection(splits.test_rows)
    if not test_rows.empty:
        parts = [(fold.choice, fold.rows) for fold in folds]
        # A given split may cut through groups. Test rows then tell nothing about new ones.
        apart = test_rows[~splits.group[test_rows].isin(splits.group[splits.training_rows])]
        parts += [(comparison.best, apart)] if len(apart) else []
        tasks = [partial(_refit, table, splits, y, study, *part) for part in parts]
        refits = run_tasks(tasks, "Calibrating the intervals", study.compute.workers)
        folds = folds if None in refits else [fold for fold in refits if fold]
    rows = folds[0].rows.append([fold.rows for fold in folds[1:]])
    imputed = training.preprocessor.impute(table.inputs.loc[rows])
    gaps = [domain.gaps_to(imputed.loc[f.rows], _others(splits, y, f.rows)) for f in folds]
    signs = Signs(
        np.concatenate([fold.predicted for fold in folds]),
        np.concatenate([fold.disagreement for fold in folds]),
        np.concatenate(gaps),
    )
    numbers = np.repeat(range(len(folds)), [len(fold.rows) for fold in folds])
    return HeldOut(imputed, y[rows].to_numpy(), signs, numbers)


def _others(splits: Splits, y: pd.Series, rows: pd.Index) -> pd.Index:
    return y.index[~splits.group[y.index].isin(splits.group[rows])]


def _refit(
    table: CleanTable, splits: Splits, y: pd.Series, study: Study, choice: Choice, rows: pd.Index
) -> FoldChoice | None:
    """None where it cannot be fitted, as a quadratic cannot once new labels add terms."""
    try:
        fitted = choice.fit(prepare(table, str(y.name), _others(splits, y, rows), study.cleaning))
        return FoldChoice(choice, rows, *fitted.vote(table.inputs.loc[rows]))
    except Exception:  # each library raises its own kinds
        return None
