from kedro.pipeline import Node, Pipeline

from redoxlab.pipelines.prediction import nodes


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.predict,
                ["prediction_file", "model", "params:study"],
                ["predictions", "prediction_findings"],
                name="predict_the_new_rows",
            )
        ]
    )
