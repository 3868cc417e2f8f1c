"""Plans which candidates of one model to try, in fixed rounds whatever the workers."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from redoxlab.models.preparation.forms import Form
from redoxlab.models.recipe import Recipe
from redoxlab.models.zoo import ZOO, Entry, Params, SearchRange, Space
from redoxlab.study import Modelling, Strategy

# Yields a round of candidates and is sent their mean squared errors, infinite where one failed.
Rounds = Generator[list[Recipe], list[float], None]

DEFAULT_EVALUATIONS = 30
_RANDOM_START = 10  # evaluations before a Bayesian search has a model to go by
_BAYESIAN_ROUND = 2
_FRESH_TRIES = 1000


@dataclass(frozen=True)
class SearchPlan:
    """Says which hyperparameters of one model are tried, and in how many rounds."""

    candidates: int
    rounds: Rounds


def plan_search(
    model: str, strategy: Strategy, forms: list[Form], settings: Modelling, seed: int
) -> SearchPlan:
    entry, given = ZOO[model], settings.grids.get(model)
    on_a_grid = strategy in ("race", "grid")
    if on_a_grid and settings.evaluations is None:
        return _whole_grid(model, entry.grid if given is None else given, forms, seed)
    space = entry.space if given is None else dict[str, SearchRange | list[Any]](given)
    wanted = settings.evaluations or DEFAULT_EVALUATIONS
    count = int(min(wanted, _size(space) * len(forms)))
    if on_a_grid:
        points = _lattice(entry, space, math.ceil(count / len(forms)))
        lattice = [Recipe(model, params, seed, form) for params in points for form in forms]
        order = np.random.default_rng(seed).permutation(len(lattice))[:count]
        return SearchPlan(len(order), _one_round([lattice[position] for position in order]))
    return SearchPlan(count, _sampled(model, space, forms, strategy, count, seed))


def _whole_grid(model: str, grid: dict[str, list[Any]], forms: list[Form], seed: int) -> SearchPlan:
    """Plans the grid's first candidate in every form, then the rest in the form that did best."""
    points = list(ParameterGrid(grid))
    # Smaller ensembles come free with the largest.
    size = {ZOO[model].size: None}
    first = [params for params in points if params | size == points[0] | size]
    rest = [params for params in points if params not in first]

    def rounds() -> Rounds:
        errors = yield [Recipe(model, params, seed, form) for form in forms for params in first]
        best = forms[int(np.argmin(errors)) // len(first)]
        yield [Recipe(model, params, seed, best) for params in rest]

    return SearchPlan(len(forms) * len(first) + len(rest), rounds())


def _one_round(recipes: list[Recipe]) -> Rounds:
    yield recipes


def _size(space: Space) -> float:
    return math.prod(len(every) if (every := _all_values(v)) else math.inf for v in space.values())


def _all_values(values: SearchRange | list[Any]) -> list[Any] | None:
    """Returns every value that a hyperparameter can take, or None for a range of real numbers."""
    if isinstance(values, list):
        return values
    return list(range(values.low, int(values.high) + 1)) if isinstance(values.low, int) else None


def _lattice(entry: Entry, space: Space, wanted: int) -> list[Params]:
    """Returns the coarsest even grid over the space that has `wanted` distinct points."""
    for levels in range(2, wanted + 3):
        grid = ParameterGrid({name: _levels(values, levels) for name, values in space.items()})
        points = {repr(params): params for params in map(entry.effective, grid)}
        if len(points) >= wanted:
            break
    return list(points.values())


def _levels(values: SearchRange | list[Any], count: int) -> list[Any]:
    if isinstance(values, list):
        return values
    if (every := _all_values(values)) and len(every) <= count:
        return every
    # The middles of equal cells: two levels at the very ends would both be poor.
    levels = np.geomspace(values.low, values.high, 2 * count + 1)[1::2]
    return sorted({_tidy(level, values) for level in levels})


def _tidy(value: float, span: SearchRange) -> float:
    """Rounds to a whole number or three digits, so that the reported value is the one used."""
    return round(value) if isinstance(span.low, int) else float(f"{value:.3g}")


def _sampled(
    model: str, space: Space, forms: list[Form], strategy: Strategy, count: int, seed: int
) -> Rounds:
    import optuna  # slow to import, and the default search does without it

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    at_random = optuna.samplers.RandomSampler(seed)
    by_parzen = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_START)
    history = optuna.create_study(sampler=at_random if strategy == "random" else by_parzen)

    def draw(trial: optuna.Trial, name: str, values: SearchRange | list[Any]) -> Any:
        if isinstance(values, list):  # by position: Optuna would refuse a list of layer sizes
            return values[trial.suggest_categorical(name, range(len(values)))]
        if isinstance(values.low, int):
            return trial.suggest_int(name, values.low, int(values.high), log=True)
        return _tidy(trial.suggest_float(name, values.low, values.high, log=True), values)

    tried: list[Recipe] = []

    def fresh() -> optuna.Trial:
        """Draws a trial not yet tried. A sampler repeats itself, which would waste the budget."""
        sampler = history.sampler
        for attempt in range(1, _FRESH_TRIES + 1):
            trial = history.ask()
            params = ZOO[model].effective({n: draw(trial, n, v) for n, v in space.items()})
            recipe = Recipe(model, params, seed, draw(trial, "form", list(forms)))
            if recipe not in tried or attempt == _FRESH_TRIES:
                break
            history.tell(trial, state=optuna.trial.TrialState.FAIL)
            history.sampler = at_random
        history.sampler = sampler
        tried.append(recipe)
        return trial

    size = count if strategy == "random" else _RANDOM_START
    while len(tried) < count:
        trials = [fresh() for _ in range(min(size, count - len(tried)))]
        errors = yield tried[-len(trials) :]
        for trial, error in zip(trials, errors, strict=True):
            history.tell(trial, error)
        size = _BAYESIAN_ROUND
