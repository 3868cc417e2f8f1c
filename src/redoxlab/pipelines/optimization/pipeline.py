import pandas as pd
from kedro.pipeline import Node, Pipeline

from redoxlab.optimize.recommend import (
    Recommendations,
    add_batch,
    add_front,
    define_search_space,
    find_optima,
)


def tabulate(advice: Recommendations) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return advice.frame, advice.front_frame, advice.batch_frame


def create_pipeline() -> Pipeline:
    sections = ["targets", "columns", "cleaning", "optimization", "seed"]
    asked = ["clean_table", "schema", *(f"params:{section}" for section in sections)]
    search, files = ["model", "search_space"], ["optima", "pareto", "next_experiments"]
    return Pipeline(
        [
            Node(define_search_space, asked, "search_space", name="define_the_search_space"),
            Node(find_optima, search, "swarm_result", name="run_the_swarm"),
            Node(add_front, [*search, "swarm_result"], "front_result", name="find_the_trade_off"),
            Node(add_batch, [*search, "front_result"], "recommendations", name="propose_a_batch"),
            Node(tabulate, "recommendations", files, name="tabulate_the_recommendations"),
        ]
    )
