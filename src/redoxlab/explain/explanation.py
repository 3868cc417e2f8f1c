"""All that is explained about one target's model."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from redoxlab.compute.queue import progress
from redoxlab.explain.dependence import Surface, dependence_curve, response_surface
from redoxlab.explain.response_surface import ResponseSurface, analyse_surface
from redoxlab.explain.shap_values import Attribution, attribute
from redoxlab.explain.time_course import TimeCourse, check_time_course
from redoxlab.models.fitted import TargetModel
from redoxlab.models.recipe import Recipe
from redoxlab.study import Reporting


@dataclass(frozen=True)
class Explanation:
    attribution: Attribution
    curves: dict[str, pd.Series]  # most important input first
    surfaces: list[Surface]
    time_course: TimeCourse | None  # for a removal along time
    quadratic: ResponseSurface | None  # wherever it competed


def explain(
    model: TargetModel, reporting: Reporting, seed: int, quadratic: Recipe | None = None
) -> Explanation:
    attribution = attribute(model, reporting.shap_rows, seed)
    ranked = list(attribution.importance.index)
    curves = {
        name: dependence_curve(model, name, seed)
        for name in progress(ranked, f"Explaining {model.name}")
    }
    scales = model.domain.scales
    numeric = [name for name in ranked if name in scales and scales[name].low < scales[name].high]
    pairs = sorted(combinations(numeric, 2), key=lambda pair: numeric.index(pair[1]))
    surfaces = [response_surface(model, *pair, seed) for pair in pairs[: reporting.surfaces]]
    clock = model.fitted.recipe.clock
    return Explanation(
        attribution,
        curves,
        surfaces,
        check_time_course(model, clock.time, seed) if clock else None,
        analyse_surface(quadratic, model.training) if quadratic else None,
    )
