"""Cross-validates candidates on one set of folds."""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt, each_result
from redoxlab.errors import FitFailure
from redoxlab.models.blend import as_planned
from redoxlab.models.preparation.preprocessing import Columns, columns_of
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import TrainingSet, prepare
from redoxlab.models.validation.splits import Splits, each_fold
from redoxlab.models.zoo import ZOO
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

Fold = tuple[TrainingSet, Columns, pd.Index]  # with its held-out rows, imputed, and their numbers

_ROWS_IN_A_TASK = 600  # small folds share a task, which would otherwise cost more than their fits


class Trials:
    """Keeps each candidate's held-out predictions, so that none is tried twice."""

    def __init__(
        self,
        table: CleanTable,
        known: pd.Series,
        splits: Splits,
        cleaning: Cleaning,
        impossible: pd.Index,
    ) -> None:
        fold, folds = splits.fold[known.index], list[Fold]()
        for training_rows, held_out in each_fold(fold):
            training = prepare(table, str(known.name), training_rows, cleaning)
            imputed = training.preprocessor.impute(table.inputs.loc[held_out])
            folds.append((training, columns_of(imputed), held_out))
        count = math.ceil(_ROWS_IN_A_TASK / len(known))
        self._batches = [folds[start : start + count] for start in range(0, len(folds), count)]
        self.measured = known[fold >= 0]
        rows = self.measured.index
        by_fold = np.concatenate([held_out for _, _, held_out in folds])
        self._order = pd.Index(by_fold).get_indexer(rows)
        self.per_point = table.per_point(str(known.name))[rows].to_numpy()
        self.is_scored = ~rows.isin(impossible)
        self.group = splits.group[rows].to_numpy()[self.is_scored]
        # By the recipe's text, since a max_features of 1 is not one of 1.0.
        self.outcomes: dict[str, tuple[Recipe, np.ndarray | FitFailure]] = {}

    def run(self, recipes: list[Recipe], advance: Callable[[int], object]) -> None:
        """Tries the recipes that are new, and tells `advance` how many are settled."""
        new = {repr(recipe): recipe for recipe in recipes if repr(recipe) not in self.outcomes}
        advance(len(recipes) - len(new))
        groups, count = families(list(new.values())), len(self._batches)
        tasks = [partial(attempt, _try_family, f, batch) for f in groups for batch in self._batches]
        efforts = np.repeat([max(recipe.effort for recipe in family) for family in groups], count)
        results: dict[int, Any] = {}
        with closing(each_result(tasks, list(efforts))) as finished:
            for position, results[position] in finished:
                advance(len(groups[position // count]) * (len(results) % count == 0))
        for number, family in enumerate(groups):
            parts = [results[position] for position in range(number * count, (number + 1) * count)]
            failure = next((part for part in parts if isinstance(part, FitFailure)), None)
            rows = [failure] * len(family) if failure else np.hstack(parts)[:, self._order]
            self.outcomes |= {repr(r): (r, row) for r, row in zip(family, rows, strict=True)}

    def squared_errors(self, recipe: Recipe) -> np.ndarray:
        """Returns the squared errors of the scored rows, all infinite if the recipe failed."""
        predicted = self.outcomes[repr(recipe)][1]
        predicted = (
            np.full(len(self.measured), np.inf) if type(predicted) is FitFailure else predicted
        )
        return (((predicted - self.measured.to_numpy()) / self.per_point) ** 2)[self.is_scored]

    def error(self, recipe: Recipe) -> float:
        return float(self.squared_errors(recipe).mean())

    def tried(self, model: str) -> list[Recipe]:
        return [recipe for recipe, _ in self.outcomes.values() if recipe.model == model]


def families(recipes: list[Recipe]) -> list[list[Recipe]]:
    """Groups the recipes that differ only in the size of their ensemble, and so share each fit."""
    groups = defaultdict(list)
    for position, recipe in enumerate(recipes):
        size, params = ZOO[recipe.model].size or "", recipe.params
        # DART rescales earlier trees as it adds more, so its first trees are no smaller model.
        nested = (
            type(params.get(size)) is int and params[size] > 0 and "dart" not in params.values()
        )
        key = (recipe.model, recipe.form, repr(params | {size: None})) if nested else position
        groups[key].append(recipe)
    return list(groups.values())


def _try_family(family: list[Recipe], folds: list[Fold]) -> np.ndarray:
    """Returns a row of predictions for each recipe, fold after fold."""
    entry, largest = ZOO[family[0].model], max(family, key=lambda recipe: recipe.effort)
    sizes = [recipe.params.get(entry.size or "", 0) for recipe in family]
    ask = partial(entry.stages, sizes=sizes) if entry.stages and len(family) > 1 else None
    parts = []
    for training, held_out, rows in folds:
        modelled = np.atleast_2d(largest.fit(training).predict(held_out, ask))
        planned = as_planned(modelled, held_out, training.transform, training.current)
        parts.append(training.transform.to_readings(planned, rows))
    return np.hstack(parts)
