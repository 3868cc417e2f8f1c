"""The default search: a grid search whose effort fits the table.

Choosing among a hundred candidates on a few runs fits their noise. So scouts find the form, every
model runs the start of its grid in that form, and only those near the lead go further.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.model_selection import ParameterGrid

from redoxlab.compute.queue import progress
from redoxlab.models.preparation.forms import KINETIC_FORMS, Form
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.trials import Trials, families
from redoxlab.models.validation.metrics import clearly_positive
from redoxlab.models.zoo import GAUSSIAN_PROCESS, ZOO, Params
from redoxlab.study import FormName

_ROUGH = {"basis": "constant", "kernel": "matern32"}
SMOOTH: Params = {"basis": "quadratic", "kernel": "matern52", "scales": 1}
_FOREST = {"max_features": 0.5, "n_estimators": 150}
# The mean that stands until the evidence is clear: each member, its forms by preference, its share.
_STANDARD_BLEND: list[tuple[str, Params, tuple[FormName, ...], int]] = [
    (GAUSSIAN_PROCESS, _ROUGH, ("log_inputs", "plain"), 3),
    (GAUSSIAN_PROCESS, SMOOTH, ("log_inputs", "plain"), 3),
    ("extra_trees", _FOREST, ("plain",), 2),
    ("extra_trees", _FOREST, ("rate",), 2),
]
_FOR_THE_FULL_EFFORT = 300  # rows
_SMALLEST_ENSEMBLE = 1 / 3  # of the grid's sizes
_EXPERIMENTS_FOR_A_CANDIDATE = 25
_BEHIND = 1.2  # times the leader's squared error


def standard_blend(forms: dict[str, list[Form]], seed: int) -> list[tuple[Recipe, float]]:
    """Returns the members that the study's models and forms allow, each with its share."""
    members = []
    for model, params, wanted, share in _STANDARD_BLEND:
        by_name = {form.name: form for form in forms.get(model, [])}
        if form := next((by_name[name] for name in wanted if name in by_name), None):
            members.append((Recipe(model, params, seed, form), float(share)))
    return members


def race(
    trials: Trials, forms: dict[str, list[Form]], given: dict[str, dict], seed: int, target: str
) -> int:
    """Tries the models of `forms`, and returns how many points of their grids it left out.

    A grid that the study has `given` is tried whole.
    """
    effort = min(1.0, len(trials.measured) / _FOR_THE_FULL_EFFORT)
    grids = {model: _grid(model, given.get(model), effort, seed) for model in forms}
    run = partial(_run, trials, target)

    def best(model: str) -> Recipe:
        return min(trials.tried(model), key=trials.error)

    def in_form(recipes: list[Recipe], form: Form) -> list[Recipe]:
        return [replace(recipe, form=form) for recipe in recipes]

    scouts = [model for model in forms if ZOO[model].scout not in forms]
    opening = [recipe for recipe, _ in standard_blend(forms, seed) if recipe.model not in given]
    opening += [r for model in scouts for f in forms[model] for r in in_form(grids[model][0], f)]
    if effort < 1 and GAUSSIAN_PROCESS in forms.keys() - given.keys():
        opening += _smooth_processes(forms[GAUSSIAN_PROCESS], seed)
    run("Finding the form", opening)

    first = []
    for model in [model for model in forms if model not in scouts]:
        ranked = sorted(trials.tried(str(ZOO[model].scout)), key=trials.error)
        suits = [recipe.form for recipe in ranked if recipe.form in forms[model]] or forms[model]
        first += in_form(grids[model][0], suits[0])
    run("Trying every model", first)

    leader = trials.squared_errors(min(map(best, forms), key=trials.error))
    count, rest, left_out = len(set(trials.group)) // _EXPERIMENTS_FOR_A_CANDIDATE, [], 0
    for model, grid in grids.items():
        stop = len(grid) if model in given else 1 + max(count, 1)
        if model not in given and _is_behind(trials, best(model), leader):
            stop = 1
        rest += [recipe for family in grid[1:stop] for recipe in in_form(family, best(model).form)]
        left_out += sum(map(len, grid[stop:]))
    run("Tuning the leading models", rest)
    return left_out


def _run(trials: Trials, target: str, step: str, recipes: list[Recipe]) -> None:
    with progress(f"{step} for {target}", len(recipes)) as advance:
        trials.run(recipes, advance)


def _grid(model: str, given: dict | None, effort: float, seed: int) -> list[list[Recipe]]:
    """Groups the grid's points by the fit that they share, in order of distance from the first."""
    grid: Params = dict(ZOO[model].grid if given is None else given)
    if given is None and (size := ZOO[model].size):
        grid[size] = [round(count * max(effort, _SMALLEST_ENSEMBLE)) for count in grid[size]]
    points = sorted(ParameterGrid(grid), key=lambda p: sum(grid[n].index(p[n]) for n in p))
    return families([Recipe(model, params, seed) for params in points])


def _smooth_processes(forms: list[Form], seed: int) -> list[Recipe]:
    """Lists shapes that find a peak between a few rows, where they cost next to nothing."""
    shapes = [SMOOTH, SMOOTH | {"kernel": "squared_exponential"}]
    of_a_result = [*shapes, *(shape | {"log_result": True} for shape in shapes)]
    return [
        Recipe(GAUSSIAN_PROCESS, params, seed, form)
        for form in forms
        for params in ([SMOOTH] if form.clock or form.name in KINETIC_FORMS else of_a_result)
    ]


def _is_behind(trials: Trials, recipe: Recipe, leader: np.ndarray) -> bool:
    errors = trials.squared_errors(recipe)
    return bool(
        np.isinf(errors).any() or clearly_positive(errors - _BEHIND * leader, trials.group, 1)
    )
