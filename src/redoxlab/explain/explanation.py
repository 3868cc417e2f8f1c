"""Gathers all that is explained about one target's model."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.designs.analysis.analyse import DesignAnalysis
from redoxlab.designs.analysis.response_surface import ResponseSurface
from redoxlab.explain.dependence import (
    Dependence,
    LocalEffects,
    Surface,
    TimeCourse,
    dependence_curves,
    response_surfaces,
)
from redoxlab.explain.equations import analyse_equations
from redoxlab.explain.interactions import Interactions, find_interactions
from redoxlab.explain.sampling import LEADING_INPUTS, at_random, in_halves
from redoxlab.explain.shap_values import Attribution, attribute
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import Recipe
from redoxlab.schema.columns import Schema
from redoxlab.study import Reporting

_INTERACTING_INPUTS = 8


@dataclass(frozen=True)
class Explanation:
    """Holds the importances, curves and surfaces of one target."""

    attribution: Attribution
    fold_importance: pd.DataFrame  # a row for each input, a column for each fold
    curves: dict[str, Dependence]  # most important input first
    interactions: Interactions
    surfaces: list[Surface]
    quadratic: ResponseSurface | None
    design: DesignAnalysis | None

    @property
    def local_effects(self) -> dict[str, LocalEffects]:
        return {n: curve.local_effects for n, curve in self.curves.items() if curve.local_effects}

    @property
    def time_course(self) -> TimeCourse | None:
        return next(filter(None, (curve.time_course for curve in self.curves.values())), None)


def explain(
    model: TargetModel,
    fold_importance: pd.DataFrame,
    reporting: Reporting,
    seed: int,
    quadratic: Recipe | None = None,
) -> Explanation:
    label, schema = f"Explaining {model.name}", model.table.schema
    rows = at_random(model.inputs, reporting.shap_rows, seed).sort_index()
    halves = run_tasks([partial(_attribute, model, half, seed) for half in in_halves(rows)], label)
    values = pd.DataFrame(np.vstack([half.values for half in halves]), rows.index, rows.columns)
    attribution = Attribution(values, halves[0].base, rows)
    ranked = movable(schema, list(attribution.importance.index))[:LEADING_INPUTS]
    varying = [name for name in ranked if model.inputs[name].nunique() > 1]
    parts = model.table.design.mixture if model.table.design else ()  # these get ternary contours
    numeric = [name for name in varying if name in model.scales and name not in parts]
    pairs = sorted(combinations(numeric, 2), key=lambda pair: numeric.index(pair[1]))
    tasks: list[partial[Any]] = [
        partial(dependence_curves, model, ranked, seed),
        partial(response_surfaces, model, pairs[: reporting.surfaces], seed),
        partial(find_interactions, model, varying[:_INTERACTING_INPUTS], seed),
    ]
    curves, surfaces, interactions = run_tasks(tasks, f"{label}, input by input")
    return Explanation(
        attribution,
        fold_importance.loc[attribution.importance.index],
        curves,
        interactions,
        surfaces,
        *analyse_equations(model, quadratic),
    )


def _attribute(model: TargetModel, rows: pd.DataFrame, seed: int) -> Attribution:
    return attribute(model.predictor.fitted, model.training, rows, seed)


def movable(schema: Schema, ranked: list[str]) -> list[str]:
    """Puts each property's label in its place in the ranking, since it moves only with that."""
    labels = (schema[name].label if schema[name].role == "property" else None for name in ranked)
    return list(dict.fromkeys(label or name for label, name in zip(labels, ranked, strict=True)))


def ranked_inputs(explanations: dict[str, Explanation]) -> list[str]:
    """Ranks the inputs by their largest share of any target's importance."""
    importances = [explanation.attribution.importance for explanation in explanations.values()]
    shares = pd.concat([values / (values.sum() or 1.0) for values in importances], axis=1).max(
        axis=1
    )
    return list(shares.sort_values(ascending=False, kind="stable").index)
