"""Cross-validate candidates on one set of folds. Each is fitted once, whoever asks for it."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.compute.queue import each_result
from redoxlab.errors import Unsupported, first_line
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.splits import each_fold
from redoxlab.models.zoo import ZOO
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


@dataclass(frozen=True)
class Setback:
    """Why a candidate has no score."""

    reason: str
    stepped_aside: bool  # it does not suit the table, as against failed

    @classmethod
    def of(cls, error: Exception) -> Self:
        unsuited = isinstance(error, Unsupported)
        return cls(str(error) if unsuited else first_line(error), unsuited)


class Trials:
    def __init__(self, table: CleanTable, measured: pd.Series, fold: pd.Series, study: Study):
        self._measured, self._workers = measured.to_numpy(), study.compute.workers
        self._folds = []
        for training_rows, held_out in each_fold(fold):
            training = prepare(table, str(measured.name), training_rows, study.cleaning)
            self._folds.append((training, training.preprocessor.impute(table.inputs.loc[held_out])))
        in_fold_order = np.concatenate([held_out.index for _, held_out in self._folds])
        self._order = pd.Index(in_fold_order).get_indexer(measured.index)
        # A recipe holds a dict, so its text stands for it as a key.
        self.outcomes: dict[str, tuple[Recipe, np.ndarray | Setback]] = {}

    def run(self, recipes: list[Recipe], advance: Callable[[int], object]) -> None:
        """`advance` is told how many of the recipes have just been dealt with."""
        new = {repr(recipe): recipe for recipe in recipes if repr(recipe) not in self.outcomes}
        advance(len(recipes) - len(new))
        families = _families(list(new.values()))
        tasks = [partial(_try_family, family, *fold) for family in families for fold in self._folds]
        by_fold: list[np.ndarray | Setback] = []
        waiting = iter(families)
        for result in each_result(tasks, self._workers):
            by_fold.append(result)
            if len(by_fold) == len(self._folds):
                family = next(waiting)
                self._record(family, by_fold)
                advance(len(family))
                by_fold = []

    def error(self, recipe: Recipe) -> float:
        """The mean squared error out of fold, infinite after a setback."""
        _, outcome = self.outcomes[repr(recipe)]
        if isinstance(outcome, Setback):
            return math.inf
        return float(np.mean((outcome - self._measured) ** 2))

    def _record(self, family: list[Recipe], by_fold: list[np.ndarray | Setback]) -> None:
        setback = next((result for result in by_fold if isinstance(result, Setback)), None)
        predictions = [result for result in by_fold if not isinstance(result, Setback)]
        outcomes = [setback] * len(family) if setback else np.hstack(predictions)[:, self._order]
        for recipe, outcome in zip(family, outcomes, strict=True):
            self.outcomes[repr(recipe)] = recipe, outcome


def _families(recipes: list[Recipe]) -> list[list[Recipe]]:
    """The recipes, grouped where they differ only in the size of the ensemble."""
    families = defaultdict(list)
    for position, recipe in enumerate(recipes):
        size, params = ZOO[recipe.model].size or "", recipe.params
        # DART rescales earlier trees as it adds more, so its first trees are no smaller model.
        nested = (
            type(params.get(size)) is int and params[size] > 0 and "dart" not in params.values()
        )
        key = (recipe.model, recipe.form, repr(params | {size: None})) if nested else position
        families[key].append(recipe)
    return list(families.values())


def _try_family(
    family: list[Recipe], training: TrainingSet, held_out: pd.DataFrame
) -> np.ndarray | Setback:
    """A row of predictions for each recipe, or what went wrong."""
    entry = ZOO[family[0].model]
    try:
        if len(family) == 1 or entry.size is None or entry.stages is None:
            return np.array([recipe.fit(training).predict(held_out) for recipe in family])
        sizes = [recipe.params[entry.size] for recipe in family]
        largest = family[int(np.argmax(sizes))].fit(training)
        stages = entry.stages(largest.estimator, largest.encode(held_out), sizes)
        return largest.finish(held_out, np.array(stages))
    except Exception as error:  # each library raises its own kinds
        return Setback.of(error)
