from kedro.pipeline import Node, Pipeline

from redoxlab.optimize.recommend import recommend
from redoxlab.pipelines.optimization import nodes


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.check_settings,
                ["clean_table", "params:study"],
                None,
                name="check_the_search_space",
            ),
            Node(recommend, ["model", "params:study"], "recommendations", name="run_the_swarm"),
            Node(
                nodes.tabulate,
                "recommendations",
                ["optima", "pareto", "next_experiments"],
                name="tabulate_the_recommendations",
            ),
        ]
    )
