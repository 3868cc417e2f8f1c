"""Cross-validate candidates on one set of folds. Each is fitted once, whoever asks for it."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt, each_result
from redoxlab.errors import Setback
from redoxlab.models import race
from redoxlab.models.preprocessing import columns_of
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.splits import Splits, each_fold
from redoxlab.models.zoo import ZOO
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


@dataclass(eq=False)
class _Family:
    """Recipes that differ only in the size of the ensemble, and so share each fit."""

    recipes: list[Recipe]
    by_fold: dict[int, np.ndarray | Setback] = field(default_factory=dict)

    @property
    def model(self) -> str:
        return self.recipes[0].model

    @property
    def setback(self) -> Setback | None:
        return next((r for _, r in sorted(self.by_fold.items()) if isinstance(r, Setback)), None)

    def predictions(self, folds: int) -> np.ndarray:
        """A row for each recipe, over the first folds' rows."""
        return np.hstack([np.asarray(self.by_fold[number]) for number in range(folds)])


class Trials:
    def __init__(self, table: CleanTable, measured: pd.Series, splits: Splits, study: Study):
        self._study, fold = study, splits.fold[measured.index]
        self._folds = []
        for training_rows, held_out in each_fold(fold):
            training = prepare(table, str(measured.name), training_rows, study.cleaning)
            self._folds.append((training, training.preprocessor.impute(table.inputs.loc[held_out])))
        rows = pd.Index(np.concatenate([held_out.index for _, held_out in self._folds]))
        self._order = rows.get_indexer(measured.index)
        self._y, self._fold, self._group = (
            values[rows].to_numpy() for values in (measured, fold, splits.group)
        )
        self._finished: list[_Family] = []
        # A recipe holds a dict, so its text stands for it as a key. None is dropped from a race.
        self.outcomes: dict[str, tuple[Recipe, np.ndarray | Setback | None]] = {}
        self.barred: dict[str, set[int]] = defaultdict(set)  # see `race.hopeless_without`

    def run(
        self, recipes: list[Recipe], advance: Callable[[int], object], racing: Collection[str] = ()
    ) -> None:
        """`advance` is told of each fold that is settled for a recipe.

        The recipes whose text is in `racing` may be dropped before their last fold.
        """
        count = len(self._folds)
        new = {
            key: recipe
            for recipe in recipes
            if self.outcomes.get(key := repr(recipe), (recipe, None))[1] is None
        }
        advance(count * (len(recipes) - len(new)))
        families = _families(list(new.values()))
        is_a_race = racing and len(self._y) >= race.FEWEST_ROWS
        for lap in race.laps(count) if is_a_race else [range(count)]:
            self._run_lap(families, lap, advance)
            going = [family for family in families if not family.setback]
            if lap.stop < count:
                going = self._survivors(going, lap.stop, racing)
            for family in families:
                if family not in going:
                    self.outcomes |= {repr(r): (r, family.setback) for r in family.recipes}
                    advance((count - lap.stop) * len(family.recipes))
            families = going
        self._finished += families
        for family in families:
            rows = zip(family.recipes, family.predictions(count)[:, self._order], strict=True)
            self.outcomes |= {repr(recipe): (recipe, row) for recipe, row in rows}

    @property
    def folds(self) -> int:
        return len(self._folds)

    def error(self, recipe: Recipe) -> float:
        """The mean squared error out of fold, infinite where there is none."""
        _, outcome = self.outcomes[repr(recipe)]
        if not isinstance(outcome, np.ndarray):
            return math.inf
        return float(np.mean((outcome - self._y[self._order]) ** 2))

    def _run_lap(
        self, families: list[_Family], lap: range, advance: Callable[[int], object]
    ) -> None:
        fits = [(family, number) for family in families for number in lap]
        tasks = [partial(attempt, _try_family, f.recipes, *self._folds[n]) for f, n in fits]
        efforts = [max(recipe.effort for recipe in family.recipes) for family, _ in fits]
        with closing(each_result(tasks, self._study, efforts)) as finished:
            for position, result in finished:
                family, number = fits[position]
                family.by_fold[number] = result
                advance(len(family.recipes))

    def _survivors(
        self, families: list[_Family], folds: int, racing: Collection[str]
    ) -> list[_Family]:
        """A model's candidates race each other only, so that every model is shown at its best."""
        seen = slice(sum(len(held_out) for _, held_out in self._folds[:folds]))

        by_model: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        for family in self._finished + families:
            errors = (family.predictions(folds) - self._y[seen]) ** 2
            by_model[family.model] |= dict(zip(map(repr, family.recipes), errors, strict=True))
        running = {repr(r) for family in families for r in family.recipes}.intersection(racing)
        hopeless = set()
        for own in by_model.values():
            verdicts = race.hopeless_without(
                np.array(list(own.values())), self._fold[seen], self._group[seen]
            )
            for key, verdict in zip(own, verdicts, strict=True):
                if key in running:
                    self.barred[key] |= verdict
                    hopeless |= {key} if len(verdict) == folds else set()
        return [family for family in families if not set(map(repr, family.recipes)) <= hopeless]


def _families(recipes: list[Recipe]) -> list[_Family]:
    families = defaultdict(list)
    for position, recipe in enumerate(recipes):
        size, params = ZOO[recipe.model].size or "", recipe.params
        # DART rescales earlier trees as it adds more, so its first trees are no smaller model.
        nested = (
            type(params.get(size)) is int and params[size] > 0 and "dart" not in params.values()
        )
        key = (recipe.model, recipe.form, repr(params | {size: None})) if nested else position
        families[key].append(recipe)
    return [_Family(members) for members in families.values()]


def _try_family(family: list[Recipe], training: TrainingSet, held_out: pd.DataFrame) -> np.ndarray:
    """A row of predictions for each recipe."""
    entry, columns = ZOO[family[0].model], columns_of(held_out)
    if len(family) == 1 or entry.size is None or entry.stages is None:
        return np.array([recipe.fit(training).predict_imputed(columns) for recipe in family])
    sizes = [recipe.params[entry.size] for recipe in family]
    largest = family[int(np.argmax(sizes))].fit(training)
    stages = entry.stages(largest.estimator, largest.encode(columns), sizes)
    return largest.finish(columns, np.array(stages))
