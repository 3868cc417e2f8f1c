from kedro.pipeline import Node, Pipeline

from redoxlab.pipelines.data_processing import nodes

_STEPS = ["without_outliers", "imputed", "label_encoded", "one_hot", "scaled"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(nodes.read, ["table_file", "params:study"], "raw_table", name="read_the_table"),
            Node(
                nodes.clean,
                ["raw_table", "params:study"],
                ["clean_table", "schema"],
                name="clean_and_find_runs",
            ),
            Node(nodes.split, ["clean_table", "params:study"], "splits", name="split_the_rows"),
            Node(
                nodes.publish_split,
                ["clean_table", "splits"],
                ["training_table", "test_table"],
                name="write_the_split",
            ),
            Node(
                nodes.preprocess,
                ["clean_table", "splits", "params:study"],
                {step: f"{step}_table" for step in _STEPS},
                name="impute_scale_and_encode",
            ),
        ]
    )
