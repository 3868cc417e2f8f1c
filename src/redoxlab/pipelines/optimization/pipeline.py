from kedro.pipeline import Node, Pipeline

from redoxlab.optimize.recommend import add_batch, add_front, find_optima
from redoxlab.pipelines.optimization.nodes import define, tabulate


def create_pipeline() -> Pipeline:
    asked = ["clean_table", "schema", "candidates_file", "params:study"]
    search, files = ["model", "search_space"], ["optima", "pareto", "next_experiments"]
    swarmed, traded_off = [*search, "swarm_result"], [*search, "front_result"]
    return Pipeline(
        [
            Node(define, asked, "search_space", name="define_search_space"),
            Node(find_optima, search, "swarm_result", name="run_the_swarm"),
            Node(add_front, swarmed, "front_result", name="find_the_pareto_front"),
            Node(add_batch, traded_off, "recommendations", name="propose_experiments"),
            Node(tabulate, "recommendations", files, name="tabulate_the_recommendations"),
        ]
    )
