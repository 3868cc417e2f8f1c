from dataclasses import fields
from typing import Any

from kedro.pipeline import Node, Pipeline

from redoxlab.analysis.stages import analyse_the_curves, explain_models, move_each_input
from redoxlab.explain.description import describe_table
from redoxlab.explain.residuals import find_residuals
from redoxlab.explain.what_if import WhatIf
from redoxlab.project.datasets.figures import FIGURES
from redoxlab.report.figures.drawing import KINDS, draw_figures
from redoxlab.report.page import render_page
from redoxlab.report.results import Results
from redoxlab.report.tables.summary import summarise
from redoxlab.report.tables.workbook import workbook_sheets
from redoxlab.report.text.findings import findings_table
from redoxlab.report.text.methods import checklist


def write_report(what_if: WhatIf, **inputs: Any) -> dict[str, Any]:
    """Takes the fields of `Results`, and the figures of each kind."""
    pictures = {kind: inputs.pop(kind + FIGURES) for kind in KINDS}
    results = Results(**inputs)
    methods = checklist(results)
    return {
        "summary": summarise(results, methods),
        "statistics": results.description,
        "findings": findings_table(results.findings),
        "workbook": workbook_sheets(results, methods),
        "report": render_page(results, methods, what_if, pictures),
    }


def create_pipeline() -> Pipeline:
    compared, described = ["model", "comparisons"], ["description", "correlations"]
    to_explain = [*compared, "params:reporting", "params:seed"]
    to_analyse = [*compared, "params:targets", "params:columns", "params:optimization"]
    scored = ["clean_table", "comparisons"]
    to_move = ["model", "explanations", "recommendations"]
    to_draw = ["residuals", "correlations", "explanations", "electrochemistry", "recommendations"]
    drawn = {kind: kind + FIGURES for kind in KINDS}
    to_report = ["what_if", *(field.name for field in fields(Results)), *drawn.values()]
    return Pipeline(
        [
            Node(describe_table, "clean_table", described, name="describe_the_table"),
            Node(find_residuals, scored, "residuals", name="find_the_residuals"),
            Node(explain_models, to_explain, "explanations", name="explain_the_model"),
            Node(analyse_the_curves, to_analyse, "electrochemistry", name="analyse_the_curves"),
            Node(move_each_input, to_move, "what_if", name="move_each_input"),
            Node(draw_figures, [*compared, *to_draw], drawn, name="draw_the_figures"),
            Node(
                write_report,
                {name: name for name in to_report} | {"study": "params:study"},
                {n: n for n in ("summary", "statistics", "findings", "workbook", "report")},
                name="write_the_report",
            ),
        ]
    )
