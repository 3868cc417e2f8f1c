from kedro.pipeline import Node, Pipeline

from redoxlab.models.validation.splits import make_splits
from redoxlab.pipelines.data_processing.inspection import STEPS, preparation_steps
from redoxlab.pipelines.data_processing.nodes import clean, long_table, read_table


def create_pipeline() -> Pipeline:
    cleaned = ["clean_table", "schema"]
    rows = ["clean_table", "params:validation", "params:seed"]
    return Pipeline(
        [
            Node(read_table, ["table_file", "params:study"], "raw_table", name="read_the_table"),
            Node(long_table, "raw_table", "long_table", name="save_the_long_table"),
            Node(
                clean,
                ["raw_table", "candidates_file", "params:study"],
                cleaned,
                name="clean_and_find_runs",
            ),
            Node(make_splits, rows, "splits", name="split_the_rows"),
            Node(
                preparation_steps,
                ["clean_table", "splits", "params:cleaning"],
                {step: f"{step}_table" for step in STEPS},
                name="write_tables_to_inspect",
                tags="inspection",
            ),
        ]
    )
