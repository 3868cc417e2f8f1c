from typing import Any

import pandas as pd

from redoxlab.explain.description import Description, describe_table
from redoxlab.explain.explanation import Explanation, explain, ranked_inputs
from redoxlab.explain.residuals import Residuals, residuals_of
from redoxlab.explain.what_if import WhatIf, what_if
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.recommend import Recommendations
from redoxlab.project.datasets.figures import FIGURES
from redoxlab.report.finding_lines import findings_table
from redoxlab.report.page import render_page
from redoxlab.report.results import Results
from redoxlab.report.summary import summarise
from redoxlab.report.workbook import workbook_sheets
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def describe(table: CleanTable) -> tuple[Description, pd.DataFrame]:
    description = describe_table(table)
    return description, description.frame


def explain_models(
    model: FittedModel, comparisons: dict[str, Comparison], study: Study
) -> dict[str, Explanation]:
    return {
        name: explain(target, study, comparisons[name].best_of("quadratic"))
        for name, target in model.targets.items()
    }


def find_residuals(table: CleanTable, comparisons: dict[str, Comparison]) -> dict[str, Residuals]:
    return {name: residuals_of(table, comparison) for name, comparison in comparisons.items()}


def move_each_input(
    model: FittedModel, explanations: dict[str, Explanation], made: Recommendations, study: Study
) -> WhatIf:
    settings = [optima.settings for optima in made.optima.values()] or [model.table.inputs[:0]]
    optima = pd.concat(settings, ignore_index=True)
    return what_if(model, ranked_inputs(explanations), optima, study)


def write_report(
    **inputs: Any,
) -> tuple[dict[str, Any], pd.DataFrame, dict[str, pd.DataFrame], str]:
    """Takes the fields of `Results`, and the figures of each kind."""
    pictures = {n.removesuffix(FIGURES): own for n, own in inputs.items() if n.endswith(FIGURES)}
    results = Results(**{name: own for name, own in inputs.items() if not name.endswith(FIGURES)})
    findings = findings_table(results.findings)
    return summarise(results), findings, workbook_sheets(results), render_page(results, pictures)
