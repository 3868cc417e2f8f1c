"""From a model and its advice to explanations, tables, figures and the page."""

from typing import Any

import pandas as pd

from redoxlab.explain.curves.electrochemistry import Electrochemistry, analyse_curves
from redoxlab.explain.description import describe_table
from redoxlab.explain.explanation import Explanation, explain, ranked_inputs
from redoxlab.explain.residuals import find_residuals
from redoxlab.explain.what_if import WhatIf, what_if
from redoxlab.models.fitted import FittedModel
from redoxlab.models.zoo import QUADRATIC
from redoxlab.optimize.recommend import Recommendations
from redoxlab.pipelines.modelling.nodes import Comparisons, FoldImportance
from redoxlab.report.figures.charts import Picture
from redoxlab.report.page import render_page
from redoxlab.report.results import Results
from redoxlab.report.tables.summary import summarise
from redoxlab.report.tables.workbook import workbook_sheets
from redoxlab.report.text.findings import findings_table
from redoxlab.report.text.methods import checklist
from redoxlab.schema.overrides import overridden
from redoxlab.study import Reporting, Study

Explanations = dict[str, Explanation]


def explain_models(
    model: FittedModel,
    fold_importance: FoldImportance,
    comparisons: Comparisons,
    reporting: Reporting,
    seed: int,
) -> Explanations:
    return {
        n: explain(target, fold_importance[n], reporting, seed, comparisons[n].best_of(QUADRATIC))
        for n, target in model.targets.items()
    }


def analyse_the_curves(
    model: FittedModel, comparisons: Comparisons, study: Study
) -> Electrochemistry:
    """Goes by today's roles, which may have changed since the model was trained."""
    schema = overridden(model.table.schema, study.targets, study.columns, study.optimization)
    return analyse_curves(model, comparisons, schema, study.columns.roles)


def move_each_input(
    model: FittedModel, explanations: Explanations, advice: Recommendations
) -> WhatIf:
    settings = [advice.front.settings[advice.front.compromise]] if advice.front else []
    settings += [optima.settings for optima in advice.optima.values()]
    starts = pd.concat(settings or [model.table.inputs[:0]], ignore_index=True)
    return what_if(model, ranked_inputs(explanations), starts)


def tabulate(results: Results) -> dict[str, Any]:
    methods = checklist(results)
    return {
        "summary": summarise(results, methods),
        "statistics": results.description,
        "findings": findings_table(results.findings),
        "workbook": workbook_sheets(results, methods),
    }


def write_report(results: Results, what_if: WhatIf, **pictures: list[Picture]) -> str:
    """Takes the pictures by their kind."""
    return render_page(results, checklist(results), what_if, pictures)


def results_of(
    model: FittedModel,
    comparisons: Comparisons,
    explanations: Explanations,
    advice: Recommendations,
    study: Study,
) -> Results:
    """Runs the nodes that need no model's predictions, and gathers all, for the library."""
    described = describe_table(model.table)
    residuals = find_residuals(model.table, comparisons)
    curves = analyse_the_curves(model, comparisons, study)
    return Results(study, comparisons, model, advice, *described, explanations, residuals, curves)
