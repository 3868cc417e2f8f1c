from kedro.pipeline import Node, Pipeline

from redoxlab.pipelines.modelling.nodes import compare, refit, tune, validate
from redoxlab.report.tables.scores import metrics_table


def create_pipeline() -> Pipeline:
    table, settings = "clean_table", ["params:cleaning", "params:modelling"]
    compared = [table, "comparisons"]
    return Pipeline(
        [
            Node(tune, [table, "splits", *settings], "searches", name="tune_the_models"),
            Node(compare, [table, "searches", *settings], "comparisons", name="compare_the_models"),
            Node(metrics_table, "comparisons", "metrics", name="tabulate_the_scores"),
            Node(validate, [*compared, settings[0]], "assessments", name="validate_the_choice"),
            Node(
                refit,
                [*compared, "assessments", "params:study"],
                ["model", "fold_importance"],
                name="refit_on_all_rows",
            ),
        ]
    )
