from typing import Any

import numpy as np
import pandas as pd

from redoxlab.explain.description import Description, describe_table
from redoxlab.explain.explanation import Explanation, explain
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel
from redoxlab.models.splits import Splits
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.charts import Chart, Picture
from redoxlab.report.data_figures import category_charts, correlation_charts, violin_charts
from redoxlab.report.dependence_figures import dependence_charts, surface_chart
from redoxlab.report.finding_lines import findings_table
from redoxlab.report.front_figures import front_charts
from redoxlab.report.model_figures import parity_chart
from redoxlab.report.page import render_page
from redoxlab.report.results import Results
from redoxlab.report.search_figures import search_chart
from redoxlab.report.shap_figures import shap_charts
from redoxlab.report.summary import summarise
from redoxlab.report.swarm_figures import convergence_chart
from redoxlab.report.tables import workbook_sheets
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def describe(table: CleanTable) -> tuple[Description, pd.DataFrame]:
    description = describe_table(table)
    return description, description.frame


def explain_models(
    model: FittedModel, comparisons: dict[str, Comparison], study: Study
) -> dict[str, Explanation]:
    return {
        name: explain(target, study.reporting, study.seed, comparisons[name].best_of("quadratic"))
        for name, target in model.targets.items()
    }


def draw_table(
    table: CleanTable, description: Description
) -> tuple[list[Chart], list[Chart], list[Chart]]:
    frame = table.frame
    return category_charts(frame), violin_charts(frame), correlation_charts(description)


def draw_parity(table: CleanTable, comparisons: dict[str, Comparison]) -> list[Chart]:
    return [parity_chart(table.targets[name].dropna(), c) for name, c in comparisons.items()]


def draw_searches(comparisons: dict[str, Comparison], study: Study) -> list[Chart]:
    if study.modelling.search == ["grid"]:
        return []
    return [search_chart(name, comparison.histories) for name, comparison in comparisons.items()]


def draw_explanations(
    model: FittedModel, explanations: dict[str, Explanation]
) -> tuple[list[Chart], list[Chart], list[Chart]]:
    shap, dependence, surfaces = [], [], []
    for name, explanation in explanations.items():
        target = model.targets[name]
        shap += shap_charts(name, explanation.attribution, model.table.audit.source_proxies)
        dependence += dependence_charts(target, explanation.curves)
        surfaces += [surface_chart(target, surface) for surface in explanation.surfaces]
    return shap, dependence, surfaces


def draw_recommendations(recommendations: Recommendations) -> tuple[list[Chart], list[Chart]]:
    optima, front = recommendations.optima.values(), recommendations.front
    convergence = [convergence_chart(o) for o in optima if np.isfinite(o.convergence).any()]
    return convergence, front_charts(front) if front else []


def write_report(
    study: Study,
    splits: Splits,
    comparisons: dict[str, Comparison],
    model: FittedModel,
    recommendations: Recommendations,
    description: Description,
    explanations: dict[str, Explanation],
    **pictures: list[Picture],
) -> tuple[dict[str, Any], pd.DataFrame, dict[str, pd.DataFrame], str]:
    results = Results(study, splits, comparisons, model, recommendations, description, explanations)
    findings = findings_table(results.findings)
    return summarise(results), findings, workbook_sheets(results), render_page(results, pictures)
