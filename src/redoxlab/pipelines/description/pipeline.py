from kedro.pipeline import Node, Pipeline

from redoxlab.description.measured import describe
from redoxlab.pipelines.description.nodes import (
    draw,
    draw_for_a_journal,
    read_measurements,
    tabulate,
    write_pages,
)
from redoxlab.report.figures.measured import MEASURED_KINDS


def describing(source: str) -> Pipeline:
    """Returns the nodes that a whole run shares, whose source is the clean table."""
    tables = {name: f"{name}_table" for name in ("conditions", "comparisons", "cycles", "scale_up")}
    return Pipeline(
        [
            Node(describe, [source, "params:study"], "measured", name="describe_what_was_measured"),
            Node(tabulate, "measured", tables, name="tabulate_what_was_measured"),
        ]
    )


def create_pipeline() -> Pipeline:
    files, drawn = ["table_file", "params:study"], {k: f"{k}_figures" for k in MEASURED_KINDS}
    to_write = {"measured": "measured", "study": "params:study"} | drawn
    pages = {name: name for name in ("findings", "report", "document")}
    to_print = ["measured", "params:reporting"]
    return describing("measurements") + Pipeline(
        [
            Node(read_measurements, files, "measurements", name="read_the_measurements"),
            Node(draw, "measured", drawn, name="draw_what_was_measured"),
            Node(draw_for_a_journal, to_print, "journal", name="draw_it_for_a_journal"),
            Node(write_pages, to_write, pages, name="write_the_description"),
        ]
    )
