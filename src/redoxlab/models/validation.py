"""How well the whole procedure predicts what it has not seen, and whether that is of any use."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.models.metrics import Scores, score
from redoxlab.models.recipe import Recipe, prepare
from redoxlab.models.search import Search
from redoxlab.models.splits import FEWEST_FOLDS, Splits, assign_folds, each_fold, groups_by_level
from redoxlab.study import Cleaning, Level, Study
from redoxlab.tables.cleaning import CleanTable

COVERAGE = 0.9
STANDARD_ERRORS = 2.0


@dataclass(frozen=True)
class Assessment:
    level: Level  # the study's own, which gives the headline
    scores: dict[Level, Scores]
    baselines: dict[Level, Scores]  # of predicting the mean of the other folds
    predictable: bool
    half_width: float  # of the prediction interval


def assess(
    table: CleanTable, splits: Splits, search: Search, best: Recipe, study: Study
) -> Assessment:
    y = search.measured
    own_fold = splits.fold[y.index]
    cross_fitted = cross_fit_choice(search, own_fold)
    scores, baselines = {}, {}
    for level, group in groups_by_level(table).items():
        if level == splits.level:
            fold, predicted = own_fold, cross_fitted
        else:
            count = len(y) if splits.leave_one_out else study.validation.folds
            fold = assign_folds(group[y.index], count, study.seed)
            if fold.nunique() < FEWEST_FOLDS:
                continue
            tasks = [
                partial(_refit, best, table, str(y.name), study.cleaning, *rows)
                for rows in each_fold(fold)
            ]
            results = run_tasks(tasks, f"Scoring on new {level}", study.compute.workers)
            if any(result is None for result in results):
                continue
            predicted = pd.concat(results)
        scores[level], baselines[level] = score(y, predicted), score(y, _mean_of_others(y, fold))
    gain = (y - _mean_of_others(y, own_fold)) ** 2 - (y - cross_fitted) ** 2
    predictable = _clearly_positive(gain, splits.group[y.index])
    return Assessment(splits.level, scores, baselines, predictable, _half_width(y - cross_fitted))


def cross_fit_choice(search: Search, fold: pd.Series) -> pd.Series:
    """Each fold's predictions by the candidate that did best on the other folds.

    The winner's own cross-validated score is the best of many, and so too good.
    """
    squared = search.squared_errors
    predicted = np.empty(len(fold))
    for number in np.unique(fold):
        held_out = (fold == number).to_numpy()
        chosen = squared[:, ~held_out].sum(axis=1).argmin()
        predicted[held_out] = search.out_of_fold[chosen, held_out]
    return pd.Series(predicted, fold.index)


def _refit(
    recipe: Recipe,
    table: CleanTable,
    target: str,
    cleaning: Cleaning,
    training_rows: pd.Index,
    held_out: pd.Index,
) -> pd.Series | None:
    """None where the recipe cannot be fitted, as when the other sources are a few rows only."""
    try:
        fitted = recipe.fit(prepare(table, target, training_rows, cleaning))
        return pd.Series(fitted.predict(table.inputs.loc[held_out]), held_out)
    except Exception:  # each library raises its own kinds
        return None


def _mean_of_others(y: pd.Series, fold: pd.Series) -> pd.Series:
    by_fold = y.groupby(fold)
    return (y.sum() - by_fold.transform("sum")) / (len(y) - by_fold.transform("size"))


def _clearly_positive(gain: pd.Series, group: pd.Series) -> bool:
    """The rows of a group err together, so the standard error is clustered by group."""
    deviations = (gain - gain.mean()).groupby(group).sum()
    count = len(deviations)
    standard_error = math.sqrt(count / (count - 1) * (deviations**2).sum()) / len(gain)
    return bool(gain.mean() > STANDARD_ERRORS * standard_error)


def _half_width(errors: pd.Series) -> float:
    """The conformal quantile of the absolute errors."""
    rank = min(len(errors), math.ceil((len(errors) + 1) * COVERAGE))
    return float(np.sort(errors.abs())[rank - 1])
