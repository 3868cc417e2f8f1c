"""Cross-validate candidates on one set of folds, and drop the hopeless ones early."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt, each_result, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.validation.metrics import clearly_positive
from redoxlab.models.validation.splits import Splits, each_fold
from redoxlab.models.zoo import ZOO
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

FEWEST_ROWS_TO_RACE = 200  # on fewer, some folds say too little about the rest
_GATES = (0.4, 0.6)  # shares of the folds after which candidates are judged
_STANDARD_ERRORS = 1.0


@dataclass(eq=False)
class _Family:
    """Recipes that differ only in the size of the ensemble, and so share each fit."""

    recipes: list[Recipe]
    by_fold: dict[int, np.ndarray | FitFailure] = field(default_factory=dict)

    @property
    def model(self) -> str:
        return self.recipes[0].model

    @property
    def failure(self) -> FitFailure | None:
        return next((r for _, r in sorted(self.by_fold.items()) if isinstance(r, FitFailure)), None)

    def predictions(self, folds: int) -> np.ndarray:
        """A row for each recipe, over the first folds' rows."""
        return np.hstack([np.asarray(self.by_fold[number]) for number in range(folds)])


class Trials:
    def __init__(self, table: CleanTable, measured: pd.Series, splits: Splits, cleaning: Cleaning):
        fold = splits.fold[measured.index]
        self._folds = []
        for training_rows, held_out in each_fold(fold):
            training = prepare(table, str(measured.name), training_rows, cleaning)
            self._folds.append((training, training.preprocessor.impute(table.inputs.loc[held_out])))
        rows = pd.Index(np.concatenate([held_out.index for _, held_out in self._folds]))
        self._order = rows.get_indexer(measured.index[fold >= 0])
        per_point = table.per_point(str(measured.name))
        self._y, self._fold, self._group, self._per_point = (
            values[rows].to_numpy() for values in (measured, fold, splits.group, per_point)
        )
        self._finished: list[_Family] = []
        # A recipe holds a dict, so its text stands for it as a key. None is dropped from a race.
        self.outcomes: dict[str, tuple[Recipe, np.ndarray | FitFailure | None]] = {}
        self.barred: dict[str, set[int]] = defaultdict(set)  # see `hopeless_without`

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
        is_a_race = racing and len(self._y) >= FEWEST_ROWS_TO_RACE
        for lap in laps(count) if is_a_race else [range(count)]:
            self._run_lap(families, lap, advance)
            going = [family for family in families if not family.failure]
            if lap.stop < count:
                going = self._survivors(going, lap.stop, racing)
            for family in families:
                if family not in going:
                    self.outcomes |= {repr(r): (r, family.failure) for r in family.recipes}
                    advance((count - lap.stop) * len(family.recipes))
            families = going
        self._finished += families
        for family in families:
            rows = zip(family.recipes, family.predictions(count)[:, self._order], strict=True)
            self.outcomes |= {repr(recipe): (recipe, row) for recipe, row in rows}

    def choices(self, model: str, fold: pd.Series) -> tuple[Recipe, list[Recipe]] | None:
        """Its best candidate, and for each of some finer folds the best without that one's rows."""
        tried = [
            (recipe, row)
            for recipe, row in self.outcomes.values()
            if recipe.model == model and isinstance(row, np.ndarray)
        ]
        if not tried:
            return None
        squares = self._squared_errors(np.array([row for _, row in tried]))
        best = [
            tried[int(squares.sum(axis=1, where=fold.to_numpy() != number).argmin())][0]
            for number in [None, *np.unique(fold)]
        ]
        return best[0], best[1:]

    def run_choices(self, choices: list[tuple[Recipe, list[Recipe]]], label: str) -> None:
        """Score each best candidate by what was chosen without each fold, which cannot flatter."""
        fits = [([own], self._folds[n]) for _, each in choices for n, own in enumerate(each)]
        tasks = [partial(attempt, _try_family, family, *fold) for family, fold in fits]
        results = iter(run_tasks(tasks, label, [family[0].effort for family, _ in fits]))
        for best, _ in choices:
            family = _Family([best], dict(enumerate(islice(results, self.folds))))
            outcome = family.failure or family.predictions(self.folds)[0, self._order]
            self.outcomes[repr(best)] = best, outcome

    @property
    def folds(self) -> int:
        return len(self._folds)

    def error(self, recipe: Recipe) -> float:
        """The mean squared error out of fold, infinite where there is none."""
        _, outcome = self.outcomes[repr(recipe)]
        if not isinstance(outcome, np.ndarray):
            return math.inf
        return float(np.mean(self._squared_errors(outcome)))

    def _squared_errors(self, predicted: np.ndarray) -> np.ndarray:
        return ((predicted - self._y[self._order]) / self._per_point[self._order]) ** 2

    def _run_lap(
        self, families: list[_Family], lap: range, advance: Callable[[int], object]
    ) -> None:
        fits = [(family, number) for family in families for number in lap]
        tasks = [partial(attempt, _try_family, f.recipes, *self._folds[n]) for f, n in fits]
        efforts = [max(recipe.effort for recipe in family.recipes) for family, _ in fits]
        with closing(each_result(tasks, efforts)) as finished:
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
            errors = ((family.predictions(folds) - self._y[seen]) / self._per_point[seen]) ** 2
            by_model[family.model] |= dict(zip(map(repr, family.recipes), errors, strict=True))
        running = {repr(r) for family in families for r in family.recipes}.intersection(racing)
        hopeless = set()
        for own in by_model.values():
            verdicts = hopeless_without(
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
        predicted = np.array([recipe.fit(training).predict_imputed(columns) for recipe in family])
    else:
        sizes = [recipe.params[entry.size] for recipe in family]
        largest, stages = family[int(np.argmax(sizes))].fit(training), entry.stages
        predicted = largest.predict_imputed(columns, lambda model, x: stages(model, x, sizes))
    return training.as_measured(predicted, held_out.index)


def laps(folds: int) -> list[range]:
    """The folds between two judgements. They are fixed, never timed."""
    ends = sorted({max(2, math.ceil(gate * folds)) for gate in _GATES} | {folds})
    return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def hopeless_without(
    squared_errors: np.ndarray, fold: np.ndarray, group: np.ndarray
) -> list[set[int]]:
    """For each candidate of one model, the folds without which it is clearly behind the leader.

    A candidate is dropped only if that is every fold so far. The headline asks what the other
    folds would have chosen for each fold, so there a candidate is barred by the others' verdict
    alone: were a fold's own errors to keep it in the race, the headline would flatter.
    """
    verdicts: list[set[int]] = [set() for _ in squared_errors]
    for aside in np.unique(fold).tolist():
        errors, groups = squared_errors[:, fold != aside], group[fold != aside]
        leader = errors[errors.mean(axis=1).argmin()]
        for verdict, own in zip(verdicts, errors, strict=True):
            if clearly_positive(own - leader, groups, _STANDARD_ERRORS):
                verdict.add(aside)
    return verdicts
