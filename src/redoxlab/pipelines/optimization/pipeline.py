import pandas as pd
from kedro.pipeline import Node, Pipeline

from redoxlab.optimize import recommend


def tabulate(advice: recommend.Recommendations) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return advice.frame, advice.front_frame, advice.batch_frame


def create_pipeline() -> Pipeline:
    sections = ["targets", "columns", "cleaning", "optimization", "seed"]
    asked = ["clean_table", "schema", *(f"params:{section}" for section in sections)]
    search, files = ["model", "search_space"], ["optima", "pareto", "next_experiments"]
    swarmed, traded_off = [*search, "swarm_result"], [*search, "front_result"]
    return Pipeline(
        [
            Node(recommend.define_search_space, asked, "search_space", name="define_search_space"),
            Node(recommend.find_optima, search, "swarm_result", name="run_the_swarm"),
            Node(recommend.add_front, swarmed, "front_result", name="find_the_pareto_front"),
            Node(recommend.add_batch, traded_off, "recommendations", name="propose_experiments"),
            Node(tabulate, "recommendations", files, name="tabulate_the_recommendations"),
        ]
    )
