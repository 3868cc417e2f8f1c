from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from redoxlab.description.predictions import with_predictions
from redoxlab.explain.residuals import find_residuals
from redoxlab.explain.table_statistics import describe_table
from redoxlab.pipelines.description.pipeline import describing
from redoxlab.pipelines.reporting.nodes import (
    explain_models,
    move_each_input,
    tabulate,
    write_for_word,
    write_report,
)
from redoxlab.report.figures.drawing import KINDS, draw_figures, draw_for_a_journal
from redoxlab.report.results import Results


def create_pipeline() -> Pipeline:
    described, scored = ["description", "correlations"], ["clean_table", "comparisons"]
    to_explain = ["model", "fold_importance", "comparisons", "params:reporting", "params:seed"]
    to_predict = ["measured", "model", "comparisons"]
    to_move = ["model", "explanations", "recommendations"]
    to_gather = {field.name: field.name for field in fields(Results)} | {
        "study": "params:study",
        "measured": "predicted_curves",
    }
    tables = {name: name for name in ("summary", "statistics", "findings", "workbook")}
    drawn = {kind: f"{kind}_figures" for kind in KINDS}
    to_report = {"results": "results", "what_if": "what_if"} | drawn
    # A role may change without training, so what was measured is described afresh.
    return describing("clean_table") + Pipeline(
        [
            Node(describe_table, "clean_table", described, name="describe_the_table"),
            Node(find_residuals, scored, "residuals", name="find_the_residuals"),
            Node(explain_models, to_explain, "explanations", name="explain_the_model"),
            Node(with_predictions, to_predict, "predicted_curves", name="predict_the_curves"),
            Node(Results, to_gather, "results", name="gather_the_results"),
            Node(move_each_input, to_move, "what_if", name="move_each_input"),
            Node(draw_figures, "results", drawn, name="draw_the_figures"),
            Node(tabulate, "results", tables, name="tabulate_the_results"),
            Node(write_report, to_report, "report", name="write_the_report"),
            Node(write_for_word, {"results": "results"} | drawn, "document", name="write_for_word"),
            Node(draw_for_a_journal, "results", "journal", name="draw_for_a_journal"),
        ]
    )
