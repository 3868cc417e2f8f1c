"""Searches the candidates of every model, on one set of folds of the training rows."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from redoxlab.compute.queue import progress
from redoxlab.errors import FitFailure, StudyError
from redoxlab.findings import Finding
from redoxlab.models.preparation.outliers import impossible_in
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.form_choice import forms_for
from redoxlab.models.search.race import race, smooth_processes, standard_blend
from redoxlab.models.search.strategies import SearchPlan, plan_search
from redoxlab.models.search.trials import Trials
from redoxlab.models.training import prepare
from redoxlab.models.validation.splits import Splits
from redoxlab.models.zoo import GAUSSIAN_PROCESS, ZOO, models_for
from redoxlab.study import Cleaning, Modelling, Strategy
from redoxlab.tables.cleaning.clean_table import CleanTable

logger = logging.getLogger(__name__)

# For each model and strategy, the mean squared error of each candidate in the order tried.
Histories = dict[tuple[str, Strategy], list[float]]


@dataclass(frozen=True)
class Search:
    """Holds the outcome of one target's search. The test rows have no part in it."""

    splits: Splits
    measured: pd.Series
    recipes: list[Recipe]
    out_of_fold: np.ndarray  # a row for each recipe, a column for each of `measured`
    is_scored: np.ndarray  # false for a row that is physically impossible
    standard: list[tuple[Recipe, float]] = field(default_factory=list)  # see `standard_blend`
    # Of what remains, so that errors count in points of removal, and a strong solution no more.
    per_point: np.ndarray | float = 1.0
    failures: dict[str, FitFailure] = field(default_factory=dict)  # by model
    histories: Histories = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    left_out: int = 0  # points of the grids that a race did not try

    @property
    def errors(self) -> np.ndarray:
        return (self.out_of_fold - self.measured.to_numpy()) / self.per_point

    @property
    def squared_errors(self) -> np.ndarray:
        return self.errors[:, self.is_scored] ** 2

    def ranked(self) -> list[int]:
        """Returns the positions in `recipes`, lowest cross-validated error first."""
        return list(np.argsort(self.squared_errors.mean(axis=1), kind="stable"))

    def predictions(self, position: int) -> pd.Series:
        return pd.Series(self.out_of_fold[position], self.measured.index)[self.is_scored]


def search_models(
    table: CleanTable, splits: Splits, target: str, cleaning: Cleaning, modelling: Modelling
) -> Search:
    splits = splits.joined() if modelling.search == ["race"] else splits
    known = table.targets.loc[splits.training_rows, target].dropna()
    training = prepare(table, target, splits.training_rows, cleaning)
    possible, findings = forms_for(table, training, modelling.forms)
    asked = {m: [f for f in possible if f.name not in ZOO[m].skips] for m in models_for(modelling)}
    forms = {model: suitable for model, suitable in asked.items() if suitable}
    unsuited = FitFailure("it takes none of modelling.forms.", unsuited=True)
    failures = dict.fromkeys(asked.keys() - forms.keys(), unsuited)
    trials = Trials(table, known, splits, cleaning, unscored_rows(table, known, cleaning))
    whole_curves = table.runs.curves and splits.level != "rows"
    standard = standard_blend(forms, whole_curves, len(trials.measured), splits.seed)
    strategies, histories, left_out = list(modelling.search), Histories(), 0
    if forms and "race" in strategies and modelling.evaluations is None:
        strategies.remove("race")
        favourites = [recipe for recipe, _ in standard]
        favourites += smooth_processes(forms.get(GAUSSIAN_PROCESS, []), training, splits.seed)
        left_out = race(trials, forms, favourites, modelling.grids, splits.seed)
        histories = {(m, "race"): list(map(trials.error, trials.tried(m))) for m in forms}
    plans = {
        (model, strategy): plan_search(model, strategy, forms[model], modelling, splits.seed)
        for model in forms
        for strategy in strategies
    }
    histories |= _follow(plans, trials, f"Tuning for {target}") if plans else {}
    recipes, out_of_fold = [], []
    for recipe, outcome in trials.outcomes.values():
        if isinstance(outcome, FitFailure):
            failures[recipe.model] = outcome
        else:
            recipes.append(recipe)
            out_of_fold.append(outcome)
    report_failures(target, failures, {recipe.model for recipe in recipes})
    return Search(
        splits,
        trials.measured,
        recipes,
        np.array(out_of_fold),
        trials.is_scored,
        standard,
        trials.per_point,
        failures,
        histories,
        findings,
        left_out,
    )


def unscored_rows(table: CleanTable, y: pd.Series, cleaning: Cleaning) -> pd.Index:
    """Returns the rows that count in no choice and no headline, since they cannot be true."""
    return y.index[:0] if cleaning.outliers == "none" else impossible_in(table, y)


def report_failures(target: str, failures: dict[str, FitFailure], working: set[str]) -> None:
    if not working:
        lines = "".join(f"\n  {model}: {failure.reason}" for model, failure in failures.items())
        raise StudyError(f"Every model failed for '{target}':{lines}")
    for finding in about_failures(target, failures, working):
        logger.warning("%s The rest go on.", finding.message.rstrip(".") + ".")


def about_failures(
    target: str, failures: dict[str, FitFailure], working: set[str]
) -> list[Finding]:
    return [
        Finding(
            "model_failed",
            f"{'Some candidates of' if model in working else 'The model'} {model} "
            f"failed for '{target}': {failure.reason}",
        )
        for model, failure in failures.items()
        if not failure.unsuited
    ]


def _follow(plans: dict[tuple[str, Strategy], SearchPlan], trials: Trials, label: str) -> Histories:
    """Runs the plans round by round, with every plan's next round in one queue."""
    histories: Histories = {key: [] for key in plans}
    asked = {key: next(plan.rounds) for key, plan in plans.items()}
    with progress(label, sum(plan.candidates for plan in plans.values())) as advance:
        while asked:
            trials.run([recipe for recipes in asked.values() for recipe in recipes], advance)
            for key in list(asked):
                errors = [trials.error(recipe) for recipe in asked.pop(key)]
                histories[key] += errors
                with suppress(StopIteration):
                    asked[key] = plans[key].rounds.send(errors)
    return histories
