"""The swarm's convergence."""

import numpy as np

from redoxlab.optimize.recommend import Optima
from redoxlab.report.charts import BLUE, Chart, panels, styled, wrapped


@styled()
def convergence_chart(target: str, optima: Optima) -> Chart:
    figure, (ax,) = panels(1, 1, 6.5, 3.2)
    restarts, iterations = optima.convergence.shape
    for history in optima.convergence:
        ax.step(np.arange(1, iterations + 1), history, where="post", color=BLUE, alpha=0.7)
    ax.set_xlabel("Iteration")
    ax.set_ylabel(wrapped(f"Best predicted {target}"))
    ax.ticklabel_format(useOffset=False)
    caption = "The best prediction found so far."
    if len(optima.settings) > 1:
        caption = f"The best prediction found so far, averaged over {len(optima.settings)} cases."
    if restarts > 1:
        caption += f" Each of the {restarts} lines is an independent swarm."
    return Chart(f"Swarm convergence: {target}", caption, figure)
