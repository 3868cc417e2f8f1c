"""Grid search: every candidate of every model, on one set of folds of the training rows."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from redoxlab.compute.queue import run_tasks
from redoxlab.errors import StudyError, first_line
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.splits import Splits, each_fold
from redoxlab.models.zoo import ZOO, grids_for
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Search:
    """One target's search. The test rows have no part in it."""

    measured: pd.Series
    recipes: list[Recipe]
    out_of_fold: np.ndarray  # a row for each recipe, a column for each of `measured`
    failures: list[tuple[Recipe, str]] = field(default_factory=list)

    @property
    def squared_errors(self) -> np.ndarray:
        return (self.out_of_fold - self.measured.to_numpy()) ** 2

    def ranked(self) -> list[int]:
        """Positions in `recipes`, lowest cross-validated error first."""
        return list(np.argsort(self.squared_errors.mean(axis=1), kind="stable"))

    def predictions(self, position: int) -> pd.Series:
        return pd.Series(self.out_of_fold[position], self.measured.index)


def search_models(table: CleanTable, splits: Splits, target: str, study: Study) -> Search:
    measured = table.targets.loc[splits.training_rows, target].dropna()
    folds = []
    for training_rows, held_out in each_fold(splits.fold[measured.index]):
        training = prepare(table, target, training_rows, study.cleaning)
        folds.append((training, training.preprocessor.impute(table.inputs.loc[held_out])))
    families = [
        family
        for model, grid in grids_for(study.modelling).items()
        for family in _families(model, grid, study.seed)
    ]
    tasks = [partial(_try_family, family, *fold) for family in families for fold in folds]
    results = iter(run_tasks(tasks, f"Tuning for {target}", study.compute.workers))
    order = np.concatenate([held_out.index for _, held_out in folds]).argsort()
    recipes, out_of_fold, failures = [], [], []
    for family in families:
        by_fold = [next(results) for _ in folds]
        if error := next((result for result in by_fold if isinstance(result, str)), None):
            failures += [(recipe, error) for recipe in family]
        else:
            recipes += family
            out_of_fold += list(np.hstack(by_fold)[:, order])
    report_failures(target, failures, {recipe.model for recipe in recipes})
    return Search(measured, recipes, np.array(out_of_fold), failures)


def report_failures(target: str, failures: list[tuple[Recipe, str]], working: set[str]) -> None:
    errors = {recipe.model: error for recipe, error in failures}
    if not working:
        lines = "".join(f"\n  {model}: {error}" for model, error in errors.items())
        raise StudyError(f"Every model failed for '{target}':{lines}")
    for model, error in errors.items():
        what = "Some candidates of" if model in working else "The model"
        logger.warning("%s %s failed for '%s'; the rest go on. %s", what, model, target, error)


def _families(model: str, grid: dict[str, list[Any]], seed: int) -> list[list[Recipe]]:
    """The grid's recipes, grouped where they differ only in the size of the ensemble."""
    size = ZOO[model].size
    families = defaultdict(list)
    for position, params in enumerate(ParameterGrid(grid)):
        # DART rescales earlier trees as it adds more, so its first trees are no smaller model.
        nested = (
            type(params.get(size)) is int and params[size] > 0 and "dart" not in params.values()
        )
        key = repr(params | {size: None}) if nested else position
        families[key].append(Recipe(model, params, seed))
    return list(families.values())


def _try_family(
    family: list[Recipe], training: TrainingSet, held_out: pd.DataFrame
) -> np.ndarray | str:
    """A row of predictions for each recipe, or what went wrong."""
    entry = ZOO[family[0].model]
    try:
        if len(family) == 1 or entry.size is None or entry.stages is None:
            return np.array([recipe.fit(training).predict(held_out) for recipe in family])
        sizes = [recipe.params[entry.size] for recipe in family]
        largest = family[int(np.argmax(sizes))].fit(training)
        stages = entry.stages(largest.estimator, largest.encode(held_out), sizes)
        return largest.bounded(np.array(stages))
    except Exception as error:  # each library raises its own kinds
        return first_line(error)
