from kedro.pipeline import Node, Pipeline

from redoxlab.models.final_fit import fit_on_all_rows
from redoxlab.pipelines.modelling import nodes
from redoxlab.report.tables import metrics_table


def create_pipeline() -> Pipeline:
    data = ["clean_table", "splits"]
    return Pipeline(
        [
            Node(nodes.search, [*data, "params:study"], "searches", name="tune_the_models"),
            Node(
                nodes.compare,
                [*data, "searches", "params:study"],
                "comparisons",
                name="compare_the_models",
            ),
            Node(metrics_table, "comparisons", "metrics", name="tabulate_the_scores"),
            Node(
                nodes.validate,
                [*data, "comparisons", "params:study"],
                "assessments",
                name="validate_the_choice",
            ),
            Node(
                fit_on_all_rows,
                [*data, "comparisons", "assessments", "params:study"],
                "model",
                name="refit_on_all_rows",
            ),
        ]
    )
