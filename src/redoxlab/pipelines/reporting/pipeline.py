from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from redoxlab.explain.electrochemistry import analyse_curves
from redoxlab.pipelines.reporting import nodes
from redoxlab.report import drawing
from redoxlab.report.results import Results

_STUDY = "params:study"


def create_pipeline() -> Pipeline:
    figures = _figure_nodes()
    drawn = {name: name for node in figures for name in node.outputs}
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
            *figures,
            Node(
                nodes.write_report,
                {field.name: field.name for field in fields(Results)} | {"study": _STUDY} | drawn,
                ["summary", "findings", "workbook", "report"],
                name="write_the_report",
            ),
        ]
    )


def _figure_nodes() -> list[Node]:
    return [
        Node(
            draw,  # type: ignore[arg-type]
            [*inputs, _STUDY],
            {kind: kind + nodes.FIGURES for kind in kinds},
            name=draw.__name__.replace("_", "_the_"),
        )
        for draw, inputs, kinds in [
            (
                drawing.draw_table,
                ["clean_table", "description", "explanations"],
                drawing.TABLE_KINDS,
            ),
            (drawing.draw_models, ["model", "comparisons", "residuals"], drawing.MODEL_KINDS),
            (drawing.draw_explanations, ["model", "explanations"], drawing.EXPLANATION_KINDS),
            (drawing.draw_curves, ["model", "electrochemistry"], drawing.CURVE_KINDS),
            (drawing.draw_recommendations, ["recommendations"], drawing.ADVICE_KINDS),
        ]
    ]
