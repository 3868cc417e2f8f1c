"""Refits a target's choice on all rows, and without each fold to calibrate its intervals."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.models.blend import Choice, FittedChoice, as_blend, fit_choice
from redoxlab.models.fitted import Blueprint, TargetModel
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.search.race import SMOOTH
from redoxlab.models.training import TrainingSet, prepare
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import HeldOutUncertainty, fit_process, mean_uncertainty
from redoxlab.models.validation.assessment import Assessment
from redoxlab.models.zoo import GAUSSIAN_PROCESS
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

# Asks something more of a fold's model, which is too large to keep. It also gets the fold's number.
Probe = Callable[[FittedChoice, TrainingSet, int], Any]

_PROBED_FOLDS = 5


def fit_target(
    table: CleanTable,
    comparison: Comparison,
    assessment: Assessment,
    cleaning: Cleaning,
    probe: Probe | None = None,
) -> tuple[TargetModel, list[Any]]:
    """Returns the model, and what the `probe` found in the first folds.

    Each fold is predicted by what was chosen without it, refitted with the test rows added: the
    search's own predictions come from too few rows to speak for a model of all of them.
    """
    name, splits, scored = comparison.target, comparison.search.splits, comparison.held_out.index
    training = prepare(table, name, table.inputs.index, cleaning)
    process, known = _process_for(comparison), table.targets[name].dropna().index
    parts = [(choice, rows.intersection(scored)) for choice, rows in comparison.cross_fit.choices]
    parts = [(choice, rows) for choice, rows in parts if len(rows)]
    for among in (known, known.intersection(splits.training_rows)):
        tasks: list[partial[Any]] = [partial(_fit, comparison.best, process, training)]
        for number, (choice, rows) in enumerate(parts):
            asked = probe if number < _PROBED_FOLDS else None
            fold = table, name, cleaning, splits.apart_from(rows, among), rows
            tasks.append(partial(attempt, _fit_fold, choice, process, *fold, asked, number))
        (fitted, fitted_process), *folds = run_tasks(tasks, f"Refitting for {name}")
        # With the test rows' labels, a quadratic may have too many terms for a fold.
        if not any(isinstance(fold, FitFailure) for fold in folds):
            break
    folds = [fold for fold in folds if not isinstance(fold, FitFailure)]
    held_out = pd.concat(frame for frame, _ in folds)
    model = TargetModel(
        Blueprint(comparison.best, process, assessment, held_out),
        table,
        training,
        fitted,
        Domain(table, training),
        HeldOutUncertainty(fitted_process, held_out),
        cleaning,
    )
    return model, [found for _, found in folds if found is not None]


def _process_for(comparison: Comparison) -> Recipe:
    """Returns the Gaussian process that did best or, if none competed, one in the winner's form."""
    leader = as_blend(comparison.best).members[0]
    return comparison.best_of(GAUSSIAN_PROCESS) or Recipe(
        GAUSSIAN_PROCESS, SMOOTH, leader.seed, leader.form
    )


def _fit(choice: Choice, process: Recipe, training: TrainingSet) -> tuple[FittedChoice, Any]:
    return fit_choice(choice, training), fit_process(process, training)


def _fit_fold(
    choice: Choice,
    process: Recipe,
    table: CleanTable,
    target: str,
    cleaning: Cleaning,
    rows: pd.Index,
    held_out: pd.Index,
    probe: Probe | None,
    number: int,
) -> tuple[pd.DataFrame, Any]:
    training = prepare(table, target, rows, cleaning)
    fitted, fitted_process = _fit(choice, process, training)
    imputed = training.preprocessor.impute(table.inputs.loc[held_out])
    transform, readings = training.transform, table.targets.loc[held_out, target]
    planned, disagreement = fitted.vote(imputed)
    value = transform.to_modelled(imputed, planned)
    error = transform.to_modelled(imputed, transform.to_planned(readings)) - value
    below, above = mean_uncertainty(fitted_process, imputed, value)
    frame = pd.DataFrame({"predicted": value, "error": error, "below": below, "above": above})
    frame["disagreement"] = disagreement / transform.per_point(imputed)
    is_modelled = needs_a_model(choice.clock, imputed) & ~training.is_idle(imputed)
    return frame[is_modelled], probe and probe(fitted, training, number)
