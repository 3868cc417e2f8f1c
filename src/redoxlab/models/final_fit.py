"""Refit each target's choice on all rows, and calibrate its intervals."""

from functools import partial
from typing import Any

from redoxlab.compute.environment import library_versions
from redoxlab.compute.queue import run_tasks
from redoxlab.models.blend import Choice, FittedChoice
from redoxlab.models.fitted import Blueprint, FittedModel, TargetModel, domain_of
from redoxlab.models.recipe import TrainingSet, prepare
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.uncertainty.calibration import calibration_tasks, held_out_forecasts
from redoxlab.models.uncertainty.posterior import GAUSSIAN_PROCESS, smooth_process
from redoxlab.models.validation.assessment import Assessment
from redoxlab.models.validation.splits import Splits
from redoxlab.study import Cleaning, Study
from redoxlab.tables.cleaning.clean_table import CleanTable


def fit_on_all_rows(
    table: CleanTable,
    splits: Splits,
    comparisons: dict[str, Comparison],
    assessments: dict[str, Assessment],
    study: Study,
) -> FittedModel:
    """The model keeps the whole study, as the record of how it was made."""
    targets = {
        name: _fit_target(table, splits, comparison, assessments[name], study.cleaning)
        for name, comparison in comparisons.items()
    }
    return FittedModel(targets, table, study, library_versions())


def _fit_target(
    table: CleanTable,
    splits: Splits,
    comparison: Comparison,
    assessment: Assessment,
    cleaning: Cleaning,
) -> TargetModel:
    name = comparison.target
    training = prepare(table, name, table.inputs.index, cleaning)
    tasks: list[partial[Any]] = [partial(_fit, comparison.best, training)]
    tasks += calibration_tasks(table, splits, comparison, cleaning)
    fitted, *refits = run_tasks(tasks, f"Refitting for {name}")
    domain = domain_of(table, training)
    imputed = training.preprocessor.impute(table.inputs[table.targets[name].notna()])
    like = comparison.best_of(GAUSSIAN_PROCESS) or comparison.candidates[0][0]
    blueprint = Blueprint(
        comparison.best,
        smooth_process(like, table.runs.curves),
        assessment,
        held_out_forecasts(refits, comparison, splits, imputed, domain),
        splits.deal(splits.group[training.y.index]),
    )
    return TargetModel(blueprint, table, cleaning, training, domain, fitted)


def _fit(choice: Choice, training: TrainingSet) -> FittedChoice:
    return choice.fit(training)
