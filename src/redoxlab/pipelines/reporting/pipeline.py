from kedro.pipeline import Node, Pipeline

from redoxlab.pipelines.reporting import nodes

_RESULTS = ["splits", "comparisons", "model", "recommendations", "description", "explanations"]
_FIGURES = [
    *("category", "violin", "correlation", "search", "parity"),
    *("shap", "dependence", "surface", "convergence", "front"),
]


def create_pipeline() -> Pipeline:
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
                ["model", "comparisons", "params:study"],
                "explanations",
                name="explain_the_model",
            ),
            Node(
                nodes.draw_table,
                ["clean_table", "description"],
                ["category_figures", "violin_figures", "correlation_figures"],
                name="draw_the_table",
            ),
            Node(
                nodes.draw_parity,
                ["clean_table", "comparisons"],
                "parity_figures",
                name="draw_predicted_against_measured",
            ),
            Node(
                nodes.draw_searches,
                ["comparisons", "params:study"],
                "search_figures",
                name="draw_the_searches",
            ),
            Node(
                nodes.draw_explanations,
                ["model", "explanations"],
                ["shap_figures", "dependence_figures", "surface_figures"],
                name="draw_the_explanations",
            ),
            Node(
                nodes.draw_recommendations,
                "recommendations",
                ["convergence_figures", "front_figures"],
                name="draw_the_recommendations",
            ),
            Node(
                nodes.write_report,
                {"study": "params:study"}
                | {name: name for name in _RESULTS}
                | {name: f"{name}_figures" for name in _FIGURES},
                ["summary", "findings", "workbook", "report"],
                name="write_the_report",
            ),
        ]
    )
