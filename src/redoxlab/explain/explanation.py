"""All that is explained about one target's model."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from redoxlab.compute.queue import progress
from redoxlab.explain.dependence import Surface, dependence_curve, response_surface
from redoxlab.explain.shap_values import Attribution, attribute
from redoxlab.models.fitted import TargetModel
from redoxlab.study import Reporting


@dataclass(frozen=True)
class Explanation:
    attribution: Attribution
    curves: dict[str, pd.Series]  # most important input first
    surfaces: list[Surface]


def explain(model: TargetModel, reporting: Reporting, seed: int) -> Explanation:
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
    return Explanation(attribution, curves, surfaces)
