"""Each model in its best form and their blend, scored on training rows, folds and test rows."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.findings import Finding
from redoxlab.models.blend import BLEND, Blend, Choice, pooled
from redoxlab.models.equations.design_fit import SIGNIFICANT
from redoxlab.models.preparation.preprocessing import MOST_DONORS
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.search.selection import FoldChoice, Rule, Selection
from redoxlab.models.search.tuning import Histories, Search, about_failures, report_failures
from redoxlab.models.uncertainty.domain import MOST_GAPS
from redoxlab.models.uncertainty.posterior import MOST_POSTERIOR_ROWS
from redoxlab.models.validation.metrics import Scores, score
from redoxlab.models.validation.splits import Splits
from redoxlab.models.zoo import QUADRATIC, ZOO, models_for
from redoxlab.study import Cleaning, Modelling
from redoxlab.tables.cleaning.clean_table import CleanTable

PARTS = ("train", "cv", "test")


@dataclass(frozen=True)
class Contender:
    recipe: Choice | None = None
    predictions: dict[str, pd.Series] = field(default_factory=dict)  # by part
    scores: dict[str, Scores] = field(default_factory=lambda: dict.fromkeys(PARTS, Scores()))
    failure: FitFailure | None = None  # why it has no scores


@dataclass(frozen=True)
class Comparison:
    target: str
    best: Choice
    contenders: dict[str, Contender]  # the best, then by cross-validated error, then the unscored
    candidates: list[tuple[Recipe, Scores]]  # all that were cross-validated, best first
    cross_fitted: pd.Series  # each fold by what would have been chosen without it
    fold_choices: list[FoldChoice]  # the same, but always of the kind that `best` is
    histories: Histories
    dropped: int  # candidates that a race ended early
    findings: list[Finding]

    @property
    def held_out(self) -> pd.Series:
        """Each row's prediction by a model that had not seen it: the headline's, and the test's."""
        test = self.contenders[self.best.model].predictions["test"]
        return pd.concat([self.cross_fitted, test]).sort_index()

    def best_of(self, model: str) -> Recipe | None:
        return next((recipe for recipe, _ in self.candidates if recipe.model == model), None)


def compare_models(
    table: CleanTable, splits: Splits, search: Search, cleaning: Cleaning, modelling: Modelling
) -> Comparison:
    target = str(search.measured.name)
    y = table.targets[target].dropna()
    training = prepare(table, target, splits.training_rows, cleaning)
    best_forms: dict[str, int] = {}
    for position in search.ranked():
        best_forms.setdefault(search.recipes[position].model, position)
    inputs = table.inputs.loc[y.index]
    recipes = [search.recipes[position] for position in best_forms.values()]
    tasks = [partial(attempt, _try_recipe, recipe, training, inputs) for recipe in recipes]
    outcomes = run_tasks(tasks, f"Testing for {target}", [r.effort for r in recipes])
    results = dict(zip(best_forms, outcomes, strict=True))
    fits = {model: own for model, own in results.items() if not isinstance(own, FitFailure)}
    failures = {model: own for model, own in results.items() if isinstance(own, FitFailure)}
    report_failures(target, failures, set(fits))
    failures = search.failures | failures

    def contender(recipe: Choice, fit: pd.Series, cv: pd.Series) -> Contender:
        test = fit[y.index.intersection(splits.test_rows)]
        predictions = {"train": fit[search.measured.index], "cv": cv, "test": test}
        return Contender(recipe, predictions, {p: score(y, v) for p, v in predictions.items()})

    contenders = {
        model: contender(search.recipes[p], fits[model], search.predictions(p))
        for model, p in best_forms.items()
        if model in fits
    }
    selection = Selection(search, splits.fold, splits.group, fits)
    blending = modelling.blend and len(fits) > 1
    with_blend = selection.for_few_rows if splits.leave_one_out else selection.better_of_both
    rule: Rule = with_blend if blending else selection.single
    if (fit := training.design) and fit.design.is_made_for_an_equation and QUADRATIC in fits:
        lacks_fit = fit.is_whole and fit.equation.lack_of_fit_p < SIGNIFICANT
        # Along curves the rule for time zero and the kinetic forms know more than a quadratic can.
        may_yield = lacks_fit or table.runs.curves
        rule = selection.for_a_design(rule if may_yield else None) if modelling.blend else rule
    best = selection.choose(rule)
    if blending and isinstance(blend := selection.choose(selection.blend), Blend):
        mean, _ = pooled([fits[member.model] for member in blend.members], blend.weights)
        cv = selection.predictions(selection.cross_fit(selection.blend))
        contenders[BLEND] = contender(blend, pd.Series(mean, y.index), cv)
    order = sorted(contenders, key=lambda n: (n != best.model, contenders[n].scores["cv"].rmse))
    unscored = [model for model in models_for(modelling) if model not in fits]
    return Comparison(
        target,
        best,
        {name: contenders[name] for name in order}
        | {model: Contender(failure=failures[model]) for model in unscored},
        [(search.recipes[p], score(y, search.predictions(p))) for p in search.ranked()],
        selection.predictions(selection.cross_fit(rule)),
        selection.cross_fit(selection.like(best)),
        search.histories,
        search.dropped,
        [
            *training.outliers,
            *search.findings,
            *about_failures(target, failures, set(fits)),
            *sampling_findings(table, len(y), list(fits)),
        ],
    )


def _try_recipe(recipe: Recipe, training: TrainingSet, inputs: pd.DataFrame) -> pd.Series:
    predicted = recipe.fit(training).predict(inputs)
    return pd.Series(training.as_measured(predicted, inputs.index), inputs.index)


def sampling_findings(table: CleanTable, rows: int, models: list[str]) -> list[Finding]:
    """What makes do with a sample of a large table, since its cost grows faster than the table."""
    limits = {f"The model {model} learns from": ZOO[model].most_rows for model in models}
    limits["The conservative estimate's Gaussian process learns from"] = MOST_POSTERIOR_ROWS
    limits["The domain check takes the usual gap between rows from"] = MOST_GAPS
    if table.inputs.isna().any(axis=None):
        limits["A blank is filled from its neighbours among"] = MOST_DONORS
    return [
        Finding("model_sampled", f"{what} a sample of at most {most} rows.")
        for what, most in limits.items()
        if most and rows > most
    ]
