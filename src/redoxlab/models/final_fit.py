"""Refit each target's choice on all rows, and calibrate its intervals."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.compute.environment import library_versions
from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.models.blend import Choice, FittedChoice, Refit, Votes
from redoxlab.models.fitted import Blueprint, FittedModel, TargetModel
from redoxlab.models.recipe import TrainingSet, prepare
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.posterior import (
    FEW_ROWS,
    GAUSSIAN_PROCESS,
    closest_process,
    smooth_process,
)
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
    table: CleanTable, splits: Splits, found: Comparison, score: Assessment, cleaning: Cleaning
) -> TargetModel:
    name = found.target
    training = prepare(table, name, table.inputs.index, cleaning)
    like = found.best_of(GAUSSIAN_PROCESS) or found.candidates[0][0]
    tasks: list[partial[Any]] = [partial(_fit, found.best, training)]
    tasks += calibration_tasks(table, splits, found, cleaning)
    if len(training.y) <= FEW_ROWS:
        tasks.append(partial(closest_process, like, training, table.runs.curves))
    fitted, *refits = run_tasks(tasks, f"Refitting for {name}")
    process = refits.pop() if len(training.y) <= FEW_ROWS else None
    domain = Domain(table, training)
    imputed = training.preprocessor.impute(table.inputs[table.targets[name].notna()])
    blueprint = Blueprint(
        found.best,
        process.recipe if process else smooth_process(like, table.runs.curves),
        score,
        held_out_forecasts(refits, found, splits, imputed, domain),
        splits.deal(splits.group[training.y.index]),
    )
    second_opinion = process if score.predictable else None
    return TargetModel(blueprint, table, cleaning, training, domain, fitted, second_opinion)


def _fit(choice: Choice, training: TrainingSet) -> FittedChoice:
    return choice.fit(training)


def calibration_tasks(
    table: CleanTable, splits: Splits, comparison: Comparison, cleaning: Cleaning
) -> list[partial[Votes | FitFailure]]:
    """To calibrate intervals: each fold by what was chosen without it, and then the test rows.

    The search's own predictions come from too few rows to speak for a model of all of them, so
    each is made again with the test rows added.
    """
    target = comparison.target
    known = table.targets[target].dropna().index
    test_rows = known.intersection(splits.test_rows)
    if test_rows.empty:
        return []
    parts = [(fold.choice, fold.rows) for fold in comparison.fold_choices]
    # A given split may cut through groups. Test rows then tell nothing about new ones.
    apart = test_rows[~splits.group[test_rows].isin(splits.group[splits.training_rows])]
    parts += [(comparison.best, apart)] if len(apart) else []
    refits = [(Refit(choice, table, target, cleaning), rows) for choice, rows in parts]
    return [partial(attempt, Refit.votes, own, splits.apart_from(r, known), r) for own, r in refits]


def held_out_forecasts(
    refits: list[Votes | FitFailure],
    comparison: Comparison,
    splits: Splits,
    imputed: pd.DataFrame,
    domain: Domain,
) -> pd.DataFrame:
    """By row: the `fold`, and the signs `predicted`, `disagreement` and `distance`.

    Where a refit failed, as a quadratic does once new labels add terms, the search's own serve.
    """
    folds = [votes for votes in refits if not isinstance(votes, FitFailure)]
    if not refits or len(folds) < len(refits):
        folds = [Votes(f.rows, f.predicted, f.disagreement) for f in comparison.fold_choices]
    return pd.concat(
        pd.DataFrame(
            {
                "fold": np.full(len(rows), number),
                "predicted": predicted,
                "disagreement": disagreement,
                "distance": domain.gaps_to(
                    imputed.loc[rows], splits.apart_from(rows, imputed.index)
                ),
            },
            rows,
        )
        for number, (rows, predicted, disagreement) in enumerate(folds)
    )
