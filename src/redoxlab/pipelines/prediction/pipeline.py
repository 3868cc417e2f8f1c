from kedro.pipeline import Node, Pipeline

from redoxlab.pipelines.prediction.nodes import predict


def create_pipeline() -> Pipeline:
    inputs = ["prediction_file", "model", "params:prediction"]
    outputs = ["predictions", "prediction_findings"]
    return Pipeline([Node(predict, inputs, outputs, name="predict_the_new_rows")])
