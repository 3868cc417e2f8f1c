from kedro.pipeline import Node, Pipeline

from redoxlab.analysis.stages import compare, tune, validate
from redoxlab.models.final_fit import fit_on_all_rows
from redoxlab.report.tables.scores import metrics_table


def create_pipeline() -> Pipeline:
    data, settings = ["clean_table", "splits"], ["params:cleaning", "params:modelling"]
    compared = [*data, "comparisons"]
    return Pipeline(
        [
            Node(tune, [*data, *settings], "searches", name="tune_the_models"),
            Node(compare, [*data, "searches", *settings], "comparisons", name="compare_the_models"),
            Node(metrics_table, "comparisons", "metrics", name="tabulate_the_scores"),
            Node(validate, [*compared, settings[0]], "assessments", name="validate_the_choice"),
            Node(
                fit_on_all_rows,
                [*compared, "assessments", "params:study"],
                "model",
                name="refit_on_all_rows",
            ),
        ]
    )
