"""Holds the nodes that turn a model and its advice into explanations, tables and the report."""

from typing import Any

import pandas as pd

from redoxlab.description.measured import describe
from redoxlab.description.predictions import with_predictions
from redoxlab.explain.explanation import Explanation, explain, ranked_inputs
from redoxlab.explain.residuals import find_residuals
from redoxlab.explain.table_statistics import describe_table
from redoxlab.explain.what_if import WhatIf, what_if
from redoxlab.models.fitted import FittedModel
from redoxlab.models.zoo import QUADRATIC
from redoxlab.optimize.recommend import Recommendations
from redoxlab.pipelines.modelling.nodes import Comparisons, FoldImportance
from redoxlab.report.document import measured_passages, model_passages, write_document
from redoxlab.report.figures.charts import Picture
from redoxlab.report.page import render_page
from redoxlab.report.results import Results
from redoxlab.report.tables.summary import summarise
from redoxlab.report.tables.workbook import workbook_sheets
from redoxlab.report.text.findings import findings_table
from redoxlab.report.text.methods import checklist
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
    """Returns the report as HTML. `pictures` are given by their kind."""
    return render_page(results, checklist(results), what_if, pictures)


def write_for_word(results: Results, **pictures: list[Picture]) -> bytes:
    """Returns the report as a Word file. `pictures` are given by their kind."""
    parts = measured_passages(results.measured, results.study) + model_passages(results)
    return write_document(results.study, parts, pictures, " ".join(checklist(results).values()))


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
    curves = with_predictions(describe(model.table, study), model, comparisons)
    return Results(study, comparisons, model, advice, *described, explanations, residuals, curves)
