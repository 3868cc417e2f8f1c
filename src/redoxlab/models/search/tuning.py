"""The search: candidates of every model, on one set of folds of the training rows."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from redoxlab.compute.queue import progress
from redoxlab.errors import FitFailure, StudyError
from redoxlab.findings import Finding
from redoxlab.models.recipe import Recipe, prepare
from redoxlab.models.search.form_choice import forms_for
from redoxlab.models.search.strategies import Plan, plan_search
from redoxlab.models.search.trials import Trials
from redoxlab.models.uncertainty.posterior import GAUSSIAN_PROCESS
from redoxlab.models.validation.splits import Splits
from redoxlab.models.zoo import ZOO, models_for
from redoxlab.study import Cleaning, Modelling, Strategy
from redoxlab.tables.cleaning.clean_table import CleanTable

logger = logging.getLogger(__name__)

# For each model and strategy, the mean squared error of each candidate in the order tried.
Histories = dict[tuple[str, Strategy], list[float]]


@dataclass(frozen=True)
class Search:
    """One target's search. The test rows have no part in it."""

    measured: pd.Series
    recipes: list[Recipe]
    out_of_fold: np.ndarray  # a row for each recipe, a column for each of `measured`
    failures: dict[str, FitFailure] = field(default_factory=dict)  # by model
    histories: Histories = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    dropped: int = 0  # candidates that a race ended early
    # By position in `recipes`, the folds for which the other folds' race would have ended it.
    barred: dict[int, set[int]] = field(default_factory=dict)
    # Of what remains, so that errors count in points of removal, and a strong solution no more.
    per_point: np.ndarray | float = 1.0

    @property
    def errors(self) -> np.ndarray:
        return (self.out_of_fold - self.measured.to_numpy()) / self.per_point

    @property
    def squared_errors(self) -> np.ndarray:
        return self.errors**2

    def ranked(self) -> list[int]:
        """Positions in `recipes`, lowest cross-validated error first."""
        return list(np.argsort(self.squared_errors.mean(axis=1), kind="stable"))

    def predictions(self, position: int) -> pd.Series:
        return pd.Series(self.out_of_fold[position], self.measured.index)


def search_models(
    table: CleanTable, splits: Splits, target: str, cleaning: Cleaning, modelling: Modelling
) -> Search:
    known = table.targets.loc[splits.training_rows, target].dropna()
    measured = known[splits.fold[known.index] >= 0]
    training = prepare(table, target, splits.training_rows, cleaning)
    forms, findings = forms_for(table, training, modelling.forms)
    plans, failures = {}, {}
    if table.design and table.design.is_made_for_an_equation and table.runs.curves:
        modelling = _with_bends_first(modelling)
    for model in models_for(modelling):
        own_forms = [form for form in forms if form.name not in ZOO[model].skips]
        if not own_forms:
            failures[model] = FitFailure("it takes none of modelling.forms.", unsuited=True)
            continue
        for strategy in modelling.search:
            plans[model, strategy] = plan_search(model, strategy, own_forms, modelling, splits.seed)
    trials = Trials(table, known, splits, cleaning)
    slow = searched_on_few_folds(splits, modelling)
    in_full = {key: plan for key, plan in plans.items() if key[0] not in slow}
    histories = _follow(in_full, trials, f"Tuning for {target}")
    if screened := {key: plan for key, plan in plans.items() if key not in in_full}:
        joined = Trials(table, known, replace(splits, fold=splits.fold % splits.folds), cleaning)
        histories |= _follow(screened, joined, f"Tuning the slower models for {target}")
        # All but each model's best count as dropped, and a failure stays one.
        trials.outcomes |= {
            key: (recipe, outcome if isinstance(outcome, FitFailure) else None)
            for key, (recipe, outcome) in joined.outcomes.items()
        }
        choices = [joined.choices(model, splits.fold[measured.index]) for model in slow]
        trials.run_choices([own for own in choices if own], f"Leaving one out for {target}")
    recipes, out_of_fold = [], []
    for recipe, outcome in trials.outcomes.values():
        if isinstance(outcome, FitFailure):
            failures[recipe.model] = outcome
        elif outcome is not None:
            recipes.append(recipe)
            out_of_fold.append(outcome)
    report_failures(target, failures, {recipe.model for recipe in recipes})
    dropped = sum(outcome is None for _, outcome in trials.outcomes.values())
    barred = {n: own for n, recipe in enumerate(recipes) if (own := trials.barred[repr(recipe)])}
    return Search(
        measured,
        recipes,
        np.array(out_of_fold),
        failures,
        histories,
        findings,
        dropped,
        barred,
        table.per_point(target)[measured.index].to_numpy(),
    )


def searched_on_few_folds(splits: Splits, modelling: Modelling) -> list[str]:
    """Under leave-one-out, a whole grid of ensembles would take minutes for a few dozen rows."""
    is_long = splits.leave_one_out and splits.count > 2 * splits.folds
    is_a_race = set(modelling.search) == {"race"}
    return [
        model for model in models_for(modelling) if is_long and is_a_race and ZOO[model].is_slow
    ]


def _with_bends_first(modelling: Modelling) -> Modelling:
    """A grid's first candidate chooses the form, and a design's few levels need a quadratic."""
    grid = ZOO[GAUSSIAN_PROCESS].grid | {"basis": ["quadratic", "constant"]}
    is_on_its_grid = modelling.evaluations is None and set(modelling.search) <= {"race", "grid"}
    grids = {GAUSSIAN_PROCESS: grid} if is_on_its_grid else {}
    return modelling.model_copy(update={"grids": grids | modelling.grids})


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


def _follow(plans: dict[tuple[str, Strategy], Plan], trials: Trials, label: str) -> Histories:
    """Every plan's next round goes into one queue."""
    histories: Histories = {key: [] for key in plans}
    asked = {key: next(plan.rounds) for key, plan in plans.items()}
    with progress(label, trials.folds * sum(own.candidates for own in plans.values())) as advance:
        while asked:
            recipes = [recipe for some in asked.values() for recipe in some]
            in_full = {repr(r) for (_, how), some in asked.items() if how != "race" for r in some}
            trials.run(recipes, advance, set(map(repr, recipes)) - in_full)
            for key in list(asked):
                errors = [trials.error(recipe) for recipe in asked.pop(key)]
                histories[key] += errors
                with suppress(StopIteration):
                    asked[key] = plans[key].rounds.send(errors)
    return histories
