"""The swarm's convergence."""

import numpy as np

from redoxlab.report.charts import BLUE, ORANGE, Chart, panels, styled, wrapped


@styled()
def convergence_charts(target: str, convergence: np.ndarray, cases: int) -> list[Chart]:
    figure, (ax,) = panels(1, 1, 6.5, 3.2)
    best, typical = convergence
    iterations = np.arange(1, best.shape[1] + 1)
    for curves, colour, style, label in [
        (best, BLUE, "-", "Best particle"),
        (typical, ORANGE, "--", "Median particle"),
    ]:
        lines = ax.plot(iterations, curves.T, color=colour, ls=style, alpha=0.8)
        lines[0].set_label(label)
    # On a plateau the axis would otherwise zoom in on rounding.
    low, high = ax.get_ylim()
    least_margin = 0.005 * max(abs(low), abs(high))
    ax.set_ylim(low - least_margin, high + least_margin)
    ax.set(xlabel="Iteration", ylabel=wrapped(target))
    ax.legend()
    caption = "The best that each particle has found so far, as the search judges it."
    if cases > 1:
        caption += f" For the first of {cases} cases."
    if np.isnan(best[:, -1]).any():
        caption += " A line ends where its swarm had stopped gaining."
    if len(best) > 1:
        caption += f" Each of the {len(best)} pairs of lines is an independent swarm."
    return [Chart(f"Swarm convergence: {target}", caption, figure)]
