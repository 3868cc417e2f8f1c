"""Draws the swarms' convergence, and the trade-off between objectives."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes

from redoxlab.optimize.front import Front
from redoxlab.report.figures.charts import Chart, pages, panels, shared_legend
from redoxlab.report.figures.style import BLUE, GREY, ORANGE, wrapped
from redoxlab.schema.columns import conditions_text

_CAPTION = (
    "No point of the front can be bettered in one objective without a loss in another. The "
    "compromise is the one nearest to the best of all, with each objective scaled to its span on "
    "the front. Bars are 90 % intervals."
)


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


def front_charts(front: Front, labels: dict[str, str], only: int | None = None) -> list[Chart]:
    """Draws the trade-off for each case and pair of objectives. `only` is a case's number."""
    cases = np.unique(front.case) if only is None else [only]
    # A result goes up the page and a cost along it.
    order = sorted(range(len(front.headers)), key=lambda a: front.headers[a].endswith(" predicted"))
    views = [(case, *pair) for case in cases for pair in combinations(order, 2)]
    charts = []
    for title, page in pages(views, "Trade-off"):
        size = (6.5, 4.2) if len(views) == 1 else (3.3, 2.8)
        figure, axes = panels(len(page), 3, *size)
        for ax, view in zip(axes, page, strict=True):
            _draw(ax, front, labels, *view)
        shared_legend(figure, axes)
        charts.append(Chart(title, _CAPTION, figure))
    return charts


def _draw(ax: Axes, front: Front, labels: dict[str, str], case: int, across: int, up: int) -> None:
    rows, marked = front.frame[front.case == case], front.compromise[front.case == case]
    headers = [front.headers[across], front.headers[up]]
    names = [header.removesuffix(" predicted") for header in headers]
    x, y = rows[headers].to_numpy(float).T
    measured = front.measured[case][[across, up]]
    ax.plot(*measured, "x", color=GREY, ms=3.5, mew=0.8, alpha=0.7, label="Measured")
    ax.plot(x, y, "o", color=BLUE, ms=3.5, label="Front, predicted")
    chosen = rows[marked].iloc[0]
    x_bar, y_bar = (
        np.abs([[chosen.get(f"{name} {end}", value) - value] for end in ("low", "high")])
        for name, value in zip(names, chosen[headers], strict=True)
    )
    ax.errorbar(
        x[marked], y[marked], y_bar, x_bar, "*", color=ORANGE, ms=12, label="Compromise", zorder=3
    )
    x_label, y_label = (wrapped(labels.get(name, name)) for name in names)
    ax.set(xlabel=x_label, ylabel=y_label)
    if np.nanmin(x) > 0 and np.nanmax([*x, *measured[0]]) > 100 * np.nanmin(x):
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")  # the default needs mathtext, which is off
    if front.context:
        ax.set_title(wrapped(conditions_text(chosen[front.context].to_dict()), lines=2))
