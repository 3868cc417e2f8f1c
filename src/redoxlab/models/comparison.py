"""Each model in its best form, scored on the training rows, the folds and the test rows."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.errors import first_line
from redoxlab.models.metrics import Scores, score
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.search import Search, report_failures
from redoxlab.models.splits import Splits
from redoxlab.models.zoo import grids_for
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.findings import Finding

PARTS = ("train", "cv", "test")


@dataclass(frozen=True)
class Contender:
    recipe: Recipe | None = None
    predictions: dict[str, pd.Series] = field(default_factory=dict)  # by part
    scores: dict[str, Scores] = field(default_factory=lambda: dict.fromkeys(PARTS, Scores()))
    error: str | None = None


@dataclass(frozen=True)
class Comparison:
    best: Recipe
    contenders: dict[str, Contender]  # best first, failed models last
    candidates: list[tuple[Recipe, Scores]]  # all that were cross-validated, best first
    findings: list[Finding]


def compare_models(table: CleanTable, splits: Splits, search: Search, study: Study) -> Comparison:
    target = str(search.measured.name)
    y = table.targets[target].dropna()
    ranked = search.ranked()
    best_forms: dict[str, int] = {}
    for position in ranked:
        best_forms.setdefault(search.recipes[position].model, position)
    training = prepare(table, target, splits.training_rows, study.cleaning)
    inputs = table.inputs.loc[y.index]
    tasks = [partial(_try_recipe, search.recipes[p], training, inputs) for p in best_forms.values()]
    results = run_tasks(tasks, f"Testing for {target}", study.compute.workers)

    contenders, failures = {}, []
    for (model, position), result in zip(best_forms.items(), results, strict=True):
        if isinstance(result, str):
            failures.append((search.recipes[position], result))
            continue
        predictions = {
            "train": result[search.measured.index],
            "cv": search.predictions(position),
            "test": result[y.index.intersection(splits.test_rows)],
        }
        scores = {part: score(y, predicted) for part, predicted in predictions.items()}
        contenders[model] = Contender(search.recipes[position], predictions, scores)
    report_failures(target, failures, set(contenders))

    errors = {recipe.model: error for recipe, error in search.failures + failures}
    findings = [
        Finding(
            "model_failed",
            f"{'Some candidates of' if model in contenders else 'The model'} {model} "
            f"failed for '{target}': {error}",
        )
        for model, error in errors.items()
    ]
    best = search.recipes[best_forms[next(iter(contenders))]]
    for model in grids_for(study.modelling):
        contenders.setdefault(model, Contender(error=errors.get(model)))
    candidates = [(search.recipes[p], score(y, search.predictions(p))) for p in ranked]
    return Comparison(best, contenders, candidates, training.outliers + findings)


def _try_recipe(recipe: Recipe, training: TrainingSet, inputs: pd.DataFrame) -> pd.Series | str:
    try:
        return pd.Series(recipe.fit(training).predict(inputs), inputs.index)
    except Exception as error:  # each library raises its own kinds
        return first_line(error)
