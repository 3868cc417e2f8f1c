import pandas as pd
from kedro.pipeline import Node, Pipeline

from redoxlab.optimize import recommend
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.columns import Schema
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.files.opening import TableFile


def define(table: CleanTable, schema: Schema, candidates: TableFile | None, study: Study) -> Plan:
    listed = read_list(candidates, study.data, table.headers)
    return recommend.define_search_space(table, schema, study, listed)


def tabulate(advice: recommend.Recommendations) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return advice.frame, advice.front_frame, advice.batch_frame


def create_pipeline() -> Pipeline:
    asked = ["clean_table", "schema", "candidates_file", "params:study"]
    search, files = ["model", "search_space"], ["optima", "pareto", "next_experiments"]
    swarmed, traded_off = [*search, "swarm_result"], [*search, "front_result"]
    return Pipeline(
        [
            Node(define, asked, "search_space", name="define_search_space"),
            Node(recommend.find_optima, search, "swarm_result", name="run_the_swarm"),
            Node(recommend.add_front, swarmed, "front_result", name="find_the_pareto_front"),
            Node(recommend.add_batch, traded_off, "recommendations", name="propose_experiments"),
            Node(tabulate, "recommendations", files, name="tabulate_the_recommendations"),
        ]
    )
