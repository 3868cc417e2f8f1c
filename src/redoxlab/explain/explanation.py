"""All that is explained about one target's model."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd

from redoxlab.compute.queue import attempt, run_tasks
from redoxlab.errors import Setback
from redoxlab.explain.dependence import Dependence, Surface, dependence_curves, response_surfaces
from redoxlab.explain.interactions import Interactions, find_interactions
from redoxlab.explain.local_effects import LocalEffects, local_effects
from redoxlab.explain.response_surface import ResponseSurface, analyse_surface
from redoxlab.explain.sampling import LEADING_INPUTS
from redoxlab.explain.shap_values import Attribution, attribute, importance_in_a_fold, sample_rows
from redoxlab.explain.time_course import TimeCourse, check_time_course
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import Recipe
from redoxlab.models.splits import each_fold
from redoxlab.schema.columns import Schema
from redoxlab.study import Study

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
    quadratic: ResponseSurface | None  # wherever it competed


def explain(model: TargetModel, study: Study, quadratic: Recipe | None = None) -> Explanation:
    seed, label = study.seed, f"Explaining {model.name}"
    first: list[partial[Any]] = [
        partial(attribute, model, study.reporting.shap_rows, seed),
        *_fold_tasks(model, study),
        partial(check_time_course, model, seed),
        partial(analyse_surface, quadratic, model.training),
    ]
    attribution, *folds, time_course, equation = run_tasks(first, label, study)
    ranked = movable(model.table.schema, list(attribution.importance.index))
    varying = [name for name in ranked if model.training.inputs[name].nunique() > 1]
    numeric = [name for name in varying[:LEADING_INPUTS] if name in model.domain.scales]
    pairs = sorted(combinations(numeric, 2), key=lambda pair: numeric.index(pair[1]))
    second: list[partial[Any]] = [
        partial(response_surfaces, model, pairs[: study.reporting.surfaces], seed),
        partial(dependence_curves, model, ranked[:LEADING_INPUTS], seed),
        partial(find_interactions, model, varying[:_INTERACTING_INPUTS], seed),
        partial(local_effects, model, numeric, seed),
    ]
    surfaces, curves, interactions, effects = run_tasks(second, f"{label}, input by input", study)
    by_fold = {n: fold for n, fold in enumerate(folds, 1) if not isinstance(fold, Setback)}
    return Explanation(
        attribution,
        pd.DataFrame(by_fold, attribution.importance.index),
        curves,
        effects,
        interactions,
        surfaces,
        time_course,
        equation,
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


def _fold_tasks(model: TargetModel, study: Study) -> list[partial[Any]]:
    rows, background = sample_rows(model.training.inputs, study.reporting.shap_rows, study.seed)
    refit = model.blueprint.choice, model.table, model.name, model.cleaning
    fold = model.blueprint.fold % study.validation.folds  # one row left out has no mean to speak of
    return [
        partial(attempt, importance_in_a_fold, *refit, others, own, background, study.seed)
        for others, held_out in each_fold(fold)
        if len(own := rows[rows.index.isin(held_out)])
    ]
