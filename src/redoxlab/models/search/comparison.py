"""Scores each model in its best form, and their blend, on training rows, folds and test rows."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.errors import FitFailure
from redoxlab.findings import Finding
from redoxlab.models.blend import BLEND, Choice, as_blend, pooled, predict_readings
from redoxlab.models.preparation.preprocessing import MOST_DONORS
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.selection import MUCH_BETTER, CrossFit, Rule, Selection
from redoxlab.models.search.tuning import (
    Search,
    about_failures,
    report_failures,
    unscored_rows,
)
from redoxlab.models.training import TrainingSet, prepare
from redoxlab.models.uncertainty.domain import MOST_GAPS
from redoxlab.models.uncertainty.held_out import MOST_PROCESS_ROWS
from redoxlab.models.validation.metrics import Scores, score
from redoxlab.models.zoo import QUADRATIC, ZOO, models_for
from redoxlab.study import Cleaning, Modelling
from redoxlab.tables.cleaning.clean_table import CleanTable

PARTS = ("train", "cv", "test")


@dataclass(frozen=True)
class Contender:
    """Holds one line of the table of scores, and the predictions behind it."""

    recipe: Choice | None = None
    predictions: dict[str, pd.Series] = field(default_factory=dict)  # by part, of the scored rows
    scores: dict[str, Scores] = field(default_factory=lambda: dict.fromkeys(PARTS, Scores()))
    failure: FitFailure | None = None  # why it has no scores


@dataclass(frozen=True)
class Comparison:
    """Holds the scores of all the models of one target."""

    target: str
    search: Search
    best: Choice
    contenders: dict[str, Contender]  # the best, then by cross-validated error, then the unscored
    cross_fit: CrossFit  # each fold by what would have been chosen without it
    allows_for_choice: bool  # in every contender's cross-validated score
    findings: list[Finding]

    @property
    def cross_fitted(self) -> pd.Series:
        """Returns the predictions behind the headline."""
        return self.cross_fit.predicted[self.search.is_scored]

    @property
    def held_out(self) -> pd.Series:
        """Returns each scored row's prediction by a model that had not seen it."""
        test = self.contenders[self.best.model].predictions["test"]
        return pd.concat([self.cross_fitted, test]).sort_index()

    @property
    def candidates(self) -> list[tuple[Recipe, Scores]]:
        """Returns every cross-validated recipe with its scores, best first."""
        search = self.search
        return [
            (search.recipes[position], score(search.measured, search.predictions(position)))
            for position in search.ranked()
        ]

    def best_of(self, model: str) -> Recipe | None:
        ranked = (self.search.recipes[position] for position in self.search.ranked())
        return next((recipe for recipe in ranked if recipe.model == model), None)


def compare_models(
    table: CleanTable, search: Search, cleaning: Cleaning, modelling: Modelling
) -> Comparison:
    target, splits = str(search.measured.name), search.splits
    y = table.targets[target].dropna()
    training = prepare(table, target, splits.training_rows, cleaning)
    models = list(dict.fromkeys(recipe.model for recipe in search.recipes))
    fits: dict[str, Any] = {}
    failures = dict(search.failures)
    while True:  # a model may fit every fold, and yet fail on all of them together
        selection = Selection(search, models)
        rules = {model: selection.best_of(model) for model in models}
        rules |= {BLEND: selection.blend} if modelling.blend and len(models) > 1 else {}
        chosen = {name: selection.choose(rule) for name, rule in rules.items()}
        deciding = _rule_for(selection, training, table, models, modelling.blend)
        best = selection.choose(deciding)
        chosen[best.model] = best
        recipes = {repr(r): r for choice in chosen.values() for r in as_blend(choice).members}
        fits |= _fit_each([recipes[key] for key in recipes if key not in fits], training, table)
        failed = {r.model: f for key, r in recipes.items() if type(f := fits[key]) is FitFailure}
        if not failed:
            break
        models = [model for model in models if model not in failed]
        report_failures(target, failed, set(models))
        failures |= failed

    # Any other search reports its best candidate's own score, as the papers and GridSearchCV do.
    allows_for_choice = BLEND in rules and modelling.search == ["race"]
    scored = search.measured.index[search.is_scored]
    test = y.index.intersection(splits.test_rows).difference(unscored_rows(table, y, cleaning))
    contenders = {}
    for name, rule in rules.items():
        if name == chosen[name].model:  # a blend of one member is that model's line
            blend = as_blend(chosen[name])
            fit = pd.Series(pooled([fits[repr(r)] for r in blend.members], blend.weights), y.index)
            cv = (
                selection.cross_fit(rule).predicted
                if allows_for_choice
                else selection.as_fitted(rule)
            )
            predictions = {"train": fit[scored], "cv": cv[scored], "test": fit[test]}
            scores = {part: score(y, predicted) for part, predicted in predictions.items()}
            contenders[name] = Contender(chosen[name], predictions, scores)
    order = sorted(contenders, key=lambda n: (n != best.model, contenders[n].scores["cv"].rmse))
    unscored = [model for model in models_for(modelling) if model not in models]
    return Comparison(
        target,
        search,
        best,
        {name: contenders[name] for name in order}
        | {model: Contender(failure=failures[model]) for model in unscored},
        selection.cross_fit(deciding),
        allows_for_choice,
        [
            *training.outliers,
            *search.findings,
            *about_failures(target, failures, set(models)),
            *_sampling_findings(table, len(y), models),
        ],
    )


def _rule_for(
    selection: Selection, training: TrainingSet, table: CleanTable, models: list[str], blend: bool
) -> Rule:
    fit = training.design
    if not blend or len(models) == 1:
        return selection.best_of()
    if fit and fit.design.is_made_for_an_equation and QUADRATIC in models:
        lacks_fit = fit.is_whole and fit.equation.lack_of_fit_p < SIGNIFICANT
        # Along curves the rule for time zero and the kinetic forms know more than a quadratic can.
        may_yield = lacks_fit or table.runs.curves
        return selection.blend_or_equation((QUADRATIC, MUCH_BETTER if may_yield else math.inf))
    return selection.blend_or_equation()


def _fit_each(
    recipes: list[Recipe], training: TrainingSet, table: CleanTable
) -> dict[str, pd.Series | FitFailure]:
    """Predicts every row that has a result. The keys are the recipes as text."""
    inputs = table.inputs[table.targets[training.y.name].notna()]
    tasks = [partial(attempt, predict_readings, recipe, training, inputs) for recipe in recipes]
    fits = run_tasks(tasks, f"Testing for {training.y.name}", [r.effort for r in recipes])
    return dict(zip(map(repr, recipes), fits, strict=True))


def _sampling_findings(table: CleanTable, rows: int, models: list[str]) -> list[Finding]:
    """Names each method that uses only a sample of a large table, since its cost grows faster."""
    limits = {f"The model {model} learns from": ZOO[model].most_rows for model in models}
    limits["The Gaussian process behind intervals and caution learns from"] = MOST_PROCESS_ROWS
    limits["The domain check takes the usual gap between rows from"] = MOST_GAPS
    if table.inputs.isna().any(axis=None):
        limits["A blank is filled from its neighbours among"] = MOST_DONORS
    return [
        Finding("model_sampled", f"{what} a sample of at most {most} rows.")
        for what, most in limits.items()
        if most and rows > most
    ]
