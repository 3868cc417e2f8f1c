"""Runs the default search: a grid search whose effort fits the table.

Choosing among a hundred candidates on a few runs fits their noise. So scouts find the form, every
model runs the start of its grid in that form, and only those near the lead go further.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from redoxlab.compute.queue import progress
from redoxlab.models.preparation.forms import Form
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.trials import Trials, families
from redoxlab.models.training import TrainingSet
from redoxlab.models.validation.metrics import clearly_positive
from redoxlab.models.zoo import GAUSSIAN_PROCESS, ZOO, Params

_ROUGH = {"basis": "constant", "kernel": "matern32"}
SMOOTH: Params = {"basis": "quadratic", "kernel": "matern52", "scales": 1}
# An ensemble has its grid's size between these counts of rows. Fewer cannot feed so many members,
# and on more each member is steadier and dearer.
_FEW_ROWS, _MANY_ROWS, _SMALLEST_ENSEMBLE = 300, 1500, 1 / 3
# The leading models get further fits: as many as experiments can tell apart, and rows allow.
_MOST_TUNED, _EXPERIMENTS_FOR_A_FIT, _ROWS_IN_ALL_FITS = 4, 100, 7000
_BEHIND = 1.2  # times the leader's squared error


def standard_blend(
    forms: dict[str, list[Form]], whole_curves: bool, rows: int, seed: int
) -> list[tuple[Recipe, float]]:
    """Returns the mean that stands until the evidence is clear, as far as the study allows it.

    Two Gaussian processes follow smooth effects, and a forest never strays beyond the readings.
    That counts for more where whole curves are predicted, from few and distant conditions.
    """
    trees = {"max_features": 0.5, "n_estimators": _ensemble(100, max(rows, _FEW_ROWS))}
    forest, members = 1 / 2 if whole_curves else 1 / 4, []
    for model, params, wanted, share in [
        (GAUSSIAN_PROCESS, _ROUGH, "log_inputs", (1 - forest) / 2),
        (GAUSSIAN_PROCESS, SMOOTH, "log_inputs", (1 - forest) / 2),
        ("extra_trees", trees, "plain", forest),
    ]:
        by_name: dict[str, Form] = {form.name: form for form in forms.get(model, [])}
        if form := by_name.get(wanted) or by_name.get("plain"):
            members.append((Recipe(model, params, seed, form), share))
    return members


def smooth_processes(forms: list[Form], training: TrainingSet, seed: int) -> list[Recipe]:
    """Lists shapes that find a peak between a few rows, or between the few levels of a design."""
    if len(training.y) >= _FEW_ROWS and not training.design:
        return []
    shapes = [SMOOTH, SMOOTH | {"kernel": "squared_exponential"}]
    shapes += [shape | {"log_result": True} for shape in shapes if training.y.min() > 0]
    return [
        Recipe(GAUSSIAN_PROCESS, params, seed, form)
        for form in forms
        for params in ([SMOOTH] if form.clock else shapes)
    ]


def race(
    trials: Trials,
    forms: dict[str, list[Form]],
    favourites: list[Recipe],
    given: dict[str, dict],
    seed: int,
) -> int:
    """Tries the `favourites` and each model, and returns how many points it left out.

    A grid that the study has `given` is tried whole.
    """
    rows, experiments = len(trials.measured), len(set(trials.group))
    grids = {model: _grid(model, given.get(model), rows, seed) for model in forms}
    scouts = {m: ZOO[m].scout if ZOO[m].scout in forms else m for m in forms}

    def best_form(model: str, by: str | None) -> Form:
        ranked = sorted(trials.tried(str(by)), key=trials.error)
        return next((r.form for r in ranked if r.form in forms[model]), forms[model][0])

    opening = [recipe for recipe in favourites if recipe.model not in given]
    for model in dict.fromkeys(map(str, scouts.values())):
        light = [recipe for recipe in grids[model][0] if recipe.effort <= 1] or grids[model][0][:1]
        opening += [replace(recipe, form=form) for form in forms[model] for recipe in light]
    _run(trials, "Finding the form", opening)

    first = [replace(r, form=best_form(m, scouts[m])) for m in forms for r in grids[m][0]]
    _run(trials, "Tuning", first)

    ranked = sorted((min(trials.tried(m), key=trials.error) for m in forms), key=trials.error)
    further = max(1, min(experiments // _EXPERIMENTS_FOR_A_FIT, _ROWS_IN_ALL_FITS // rows))
    rest, left_out = list[Recipe](), 0
    for place, best in enumerate(ranked):
        grid, stop = grids[best.model], 1 + further
        if best.model in given:
            stop = len(grid)
        elif place >= _MOST_TUNED or _is_behind(trials, best, ranked[0]):
            stop = 1
        rest += [replace(recipe, form=best.form) for family in grid[1:stop] for recipe in family]
        left_out += sum(map(len, grid[stop:]))
    _run(trials, "Tuning further", rest)
    return left_out


def _run(trials: Trials, step: str, recipes: list[Recipe]) -> None:
    if not recipes:
        return
    with progress(f"{step} for {trials.measured.name}", len(recipes)) as advance:
        trials.run(recipes, advance)


def _grid(model: str, given: dict | None, rows: int, seed: int) -> list[list[Recipe]]:
    """Groups the grid's points by the fit that they share, in order of distance from the first.

    The hyperparameter that is listed last is the first to be varied.
    """
    grid: Params = dict(ZOO[model].grid if given is None else given)
    if given is None and (size := ZOO[model].size):
        grid[size] = [_ensemble(count, rows) for count in grid[size]]
    every = (dict(sorted(zip(grid, values, strict=True))) for values in product(*grid.values()))
    points = sorted(every, key=lambda point: sum(grid[n].index(point[n]) for n in point))
    return families([Recipe(model, params, seed) for params in points])


def _ensemble(size: int, rows: int) -> int:
    return round(size * np.clip(min(rows / _FEW_ROWS, _MANY_ROWS / rows), _SMALLEST_ENSEMBLE, 1))


def _is_behind(trials: Trials, recipe: Recipe, leader: Recipe) -> bool:
    errors, least = trials.squared_errors(recipe), trials.squared_errors(leader)
    return bool(
        np.isinf(errors).any() or clearly_positive(errors - _BEHIND * least, trials.group, 1)
    )
