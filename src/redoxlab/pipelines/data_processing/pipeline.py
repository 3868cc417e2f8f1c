from kedro.pipeline import Node, Pipeline

from redoxlab.analysis import stages
from redoxlab.analysis.inspection import STEPS, preparation_steps
from redoxlab.models.validation.splits import make_splits
from redoxlab.schema.columns import Schema
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.reading import RawTable
from redoxlab.tables.reshaping.records import read_records


def clean(raw: RawTable, candidates: TableFile | None, study: Study) -> tuple[CleanTable, Schema]:
    """Nearly every section of a study can say what a column is."""
    table = clean_table(raw, study, read_list(candidates, study.data, list(raw.frame)))
    return table, table.schema


def create_pipeline() -> Pipeline:
    cleaned = ["clean_table", "schema"]
    rows = ["clean_table", "params:validation", "params:seed"]
    return Pipeline(
        [
            Node(read_records, ["table_file", "params:study"], "raw_table", name="read_the_table"),
            Node(stages.long_table, "raw_table", "long_table", name="save_the_long_table"),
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
