"""All that is explained about one target's model."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import FitFailure
from redoxlab.explain.dependence import (
    Dependence,
    LocalEffects,
    Surface,
    TimeCourse,
    check_time_course,
    dependence_curves,
    local_effects,
    response_surfaces,
)
from redoxlab.explain.equations.analysis import DesignAnalysis, analyse_equations
from redoxlab.explain.equations.response_surface import ResponseSurface
from redoxlab.explain.interactions import Interactions, find_interactions
from redoxlab.explain.sampling import LEADING_INPUTS
from redoxlab.explain.shap_values import Attribution, attribute, importance_in_a_fold, sample_rows
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import Recipe
from redoxlab.schema.columns import Schema
from redoxlab.study import Reporting

_INTERACTING_INPUTS = 8


@dataclass(frozen=True)
class Explanation:
    attribution: Attribution
    fold_importance: pd.DataFrame  # a row for each input, a column for each fold
    curves: dict[str, Dependence]  # most important input first
    local_effects: dict[str, LocalEffects]
    interactions: Interactions
    surfaces: list[Surface]
    time_course: TimeCourse | None  # for a removal along time
    quadratic: ResponseSurface | None
    design: DesignAnalysis | None


def explain(
    model: TargetModel, reporting: Reporting, folds: int, seed: int, quadratic: Recipe | None = None
) -> Explanation:
    label = f"Explaining {model.name}"
    rows, background = sample_rows(model.inputs, reporting.shap_rows, seed)
    parts = [(others, rows[rows.index.isin(held_out)]) for others, held_out in model.folds(folds)]
    first: list[partial[Any]] = [
        partial(attribute, model, reporting.shap_rows, seed),
        *(
            partial(attempt, importance_in_a_fold, model.refit, others, own, background, seed)
            for others, own in parts
            if len(own)
        ),
        partial(check_time_course, model, seed),
    ]
    attribution, *by_folds, time_course = run_tasks(first, label)
    ranked = movable(model.table.schema, list(attribution.importance.index))
    varying = [name for name in ranked if model.inputs[name].nunique() > 1]
    numeric = [name for name in varying[:LEADING_INPUTS] if name in model.scales]
    pairs = sorted(combinations(numeric, 2), key=lambda pair: numeric.index(pair[1]))
    second: list[partial[Any]] = [
        partial(response_surfaces, model, pairs[: reporting.surfaces], seed),
        partial(dependence_curves, model, ranked[:LEADING_INPUTS], seed),
        partial(find_interactions, model, varying[:_INTERACTING_INPUTS], seed),
        partial(local_effects, model, numeric, seed),
    ]
    surfaces, curves, interactions, effects = run_tasks(second, f"{label}, input by input")
    by_fold = {n: own for n, own in enumerate(by_folds, 1) if not isinstance(own, FitFailure)}
    return Explanation(
        attribution,
        pd.DataFrame(by_fold, attribution.importance.index),
        curves,
        effects,
        interactions,
        surfaces,
        time_course,
        *analyse_equations(model, quadratic),
    )


def movable(schema: Schema, ranked: list[str]) -> list[str]:
    """A property moves only with its label, which takes its place in the ranking."""
    labels = (schema[name].label if schema[name].role == "property" else None for name in ranked)
    return list(dict.fromkeys(label or name for label, name in zip(labels, ranked, strict=True)))


def ranked_inputs(explanations: dict[str, Explanation]) -> list[str]:
    """By the largest share of any target's importance."""
    each = [explanation.attribution.importance for explanation in explanations.values()]
    shares = pd.concat([own / (own.sum() or 1.0) for own in each], axis=1).max(axis=1)
    return list(shares.sort_values(ascending=False, kind="stable").index)
