from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from redoxlab.explain.electrochemistry import analyse_curves
from redoxlab.pipelines.reporting import nodes
from redoxlab.project.datasets.figures import FIGURES
from redoxlab.report.drawing import KINDS, draw_figures
from redoxlab.report.results import Results

_STUDY = "params:study"


def create_pipeline() -> Pipeline:
    drawn = {kind: kind + FIGURES for kind in KINDS}
    return Pipeline(
        [
            Node(
                nodes.describe,
                "clean_table",
                ["description", "statistics"],
                name="describe_the_table",
            ),
            Node(
                nodes.explain_models,
                ["model", "comparisons", _STUDY],
                "explanations",
                name="explain_the_model",
            ),
            Node(
                nodes.find_residuals,
                ["clean_table", "comparisons"],
                "residuals",
                name="find_the_residuals",
            ),
            Node(
                analyse_curves,
                ["model", "comparisons", _STUDY],
                "electrochemistry",
                name="analyse_the_curves",
            ),
            Node(
                nodes.move_each_input,
                ["model", "explanations", "recommendations", _STUDY],
                "what_if",
                name="move_each_input",
            ),
            Node(
                draw_figures,
                [
                    *("model", "comparisons", "residuals", "description", "explanations"),
                    *("electrochemistry", "recommendations", _STUDY),
                ],
                drawn,
                name="draw_the_figures",
            ),
            Node(
                nodes.write_report,
                {field.name: field.name for field in fields(Results)}
                | {"study": _STUDY}
                | {name: name for name in drawn.values()},
                ["summary", "findings", "workbook", "report"],
                name="write_the_report",
            ),
        ]
    )
