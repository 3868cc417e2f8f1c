"""Draws the figures of a designed experiment: its points, effects, residuals and contours."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation
from scipy import stats

from redoxlab.designs.analysis.contours import Contour, Ternary
from redoxlab.designs.analysis.response_surface import CONFIDENCE
from redoxlab.report.figures.charts import Chart, label_sides, pages, panels
from redoxlab.report.figures.style import BLUE, GREY, ORANGE, wrapped
from redoxlab.schema.columns import setting_text

_MOST_EFFECTS, _MOST_FACTORS = 20, 5
_CORNERS = np.array([[0.5, 0.75**0.5], [0, 0], [1, 0]])


def points_chart(runs: pd.DataFrame) -> Chart:
    """Draws a design's runs for each pair of factors. `runs` has the factors alone."""
    shown = runs.iloc[:, :_MOST_FACTORS]
    shown = shown if shown.shape[1] > 1 else shown.assign(**{" ": ""})
    pairs = list(combinations(shown, 2))
    figure, axes = panels(len(pairs), 3, 3.0, 2.8)
    for ax, pair in zip(axes, pairs, strict=True):
        counts = shown.value_counts(list(pair), sort=False)
        x, y = (counts.index.get_level_values(name) for name in pair)
        ax.scatter(x, y, s=150, color=BLUE, linewidths=0)
        for across, up, count in zip(x, y, counts, strict=True):
            ax.text(across, up, count, color="white", ha="center", va="center_baseline", fontsize=7)
        ax.set(xlabel=wrapped(pair[0]), ylabel=wrapped(pair[1]))
        ax.margins(0.12)
    return Chart("The design's points", "Each dot has the number of runs that lie on it.", figure)


def effect_charts(target: str, effects: pd.DataFrame, df: float) -> list[Chart]:
    limit, top = stats.t.ppf((1 + CONFIDENCE) / 2, df), effects.head(_MOST_EFFECTS)
    colours = np.where(effects["p"] < 1 - CONFIDENCE, BLUE, GREY)
    pareto, (bars,) = panels(1, 1, 7.5, 0.24 * len(top) + 1)
    bars.barh(range(len(top)), top["t"], color=colours[: len(top)], height=0.7)
    bars.axvline(limit, color=ORANGE, ls="--", lw=1)
    bars.set_yticks(range(len(top)), [wrapped(term, 56, 1) for term in top["term"]])
    bars.set(xlabel="Standardised effect, |t|", ylim=(len(top) - 0.3, -0.7))

    normal, (ax,) = panels(1, 1, 6.0, 4.2)
    scores = stats.halfnorm.ppf((np.arange(len(effects), 0, -1) - 0.5) / len(effects))
    ax.scatter(effects["t"], scores, color=colours, s=20)
    ax.plot(*[[0, scores[0]]] * 2, color=ORANGE, lw=1)
    for (term, t), score in zip(top[["term", "t"]].to_numpy(), scores, strict=False):
        if t > limit:
            is_far = t > top["t"].max() / 2
            offset, side = ((-6, 0), "right") if is_far else ((6, 0), "left")
            text = wrapped(term, 44, 1)
            ax.annotate(
                text, (t, score), offset, "data", "offset points", ha=side, va="center", size=7
            )
    ax.set(xlabel="Standardised effect, |t|", ylabel="Half-normal score")
    return [
        Chart(
            f"Pareto chart of the effects: {target}",
            "Beyond the dashed line, p is below 0.05.",
            pareto,
        ),
        Chart(
            f"Half-normal plot of the effects: {target}",
            "Effects that are only noise lie along the line, and real ones to the right of it.",
            normal,
        ),
    ]


def level_charts(target: str, means: Mapping[str, pd.Series], has_two_levels: bool) -> list[Chart]:
    charts, all_means = [], pd.concat(means.values(), ignore_index=True)
    for title, names in pages(list(means), f"Main effects: {target}"):
        figure, axes = panels(len(names), 4, 2.3, 2.5)
        for ax, name in zip(axes, names, strict=True):
            levels = [wrapped(n, 12, 2) if isinstance(n, str) else n for n in means[name].index]
            # Among corners, the centre points belong to no one factor.
            values, step = means[name].to_numpy(), len(levels) - 1 if has_two_levels else 1
            ax.plot(levels, values, "o", color=BLUE, ms=4)
            ax.plot(levels[::step], values[::step], color=BLUE, lw=1.2)
            ax.update_datalim([(0, all_means.min()), (0, all_means.max())], updatex=False)
            ax.autoscale_view()
            ax.set_xlabel(wrapped(name, 26))
        label_sides(figure, None, target)
        charts.append(Chart(title, "The mean of the runs at each level.", figure))
    return charts


def diagnostic_charts(target: str, runs: pd.DataFrame, limit: float) -> list[Chart]:
    figure, axes = panels(6, 3, 3.0, 2.7)
    residual = runs["studentised residual"]
    scores = stats.norm.ppf((residual.rank(method="first") - 0.5) / max(residual.count(), 1))
    is_by_row = pd.api.types.is_numeric_dtype(runs["row"])
    place = ("Row", runs["row"].astype(int)) if is_by_row else ("Run", np.arange(len(runs)) + 1)
    plots = [
        ("Fitted", runs["fitted"], "Measured", runs["measured"]),
        ("Normal score", scores, "Studentised residual", residual),
        ("Fitted", runs["fitted"], "Studentised residual", residual),
        (*place, "Studentised residual", residual),
        (*place, "Leverage", runs["leverage"]),
        (*place, "Cook's distance", runs["Cook's distance"]),
    ]
    for ax, (across, x, up, y) in zip(axes, plots, strict=True):
        ax.scatter(x, y, s=16, color=BLUE)
        ax.set(xlabel=across, ylabel=up)
        ax.locator_params("x", integer=across == "Row", nbins=6)
    axes[0].axline((runs["fitted"].mean(),) * 2, slope=1, color=GREY, lw=0.8)
    axes[1].axline((0, 0), slope=1, color=GREY, lw=0.8)
    for ax, marks in zip(axes[2:], [(-limit, limit)] * 2 + [(), (1,)], strict=True):
        for mark in marks:
            ax.axhline(mark, color=ORANGE, ls="--", lw=1)
    axes[4].set_ylim(0, 1.05)
    caption = (
        "Residuals should follow the line of normal scores, and show no pattern by fit or by row. "
        "One beyond the dashed lines is an outlier. A run with a Cook's distance over 1 moves the "
        "equation by itself."
    )
    return [Chart(f"Residuals of the equation: {target}", caption, figure)]


def contour_charts(target: str, contours: list[Contour], labels: Mapping[str, str]) -> list[Chart]:
    figure, axes = panels(len(contours), 3, *((3.3, 3.4) if contours[1:] else (5.5, 4.4)))
    values = np.concatenate([panel.z[np.isfinite(panel.z)] for panel in contours])
    levels = MaxNLocator(12).tick_values(values.min(), values.max())
    for ax, contour in zip(axes, contours, strict=True):
        filled = ax.contourf(contour.x, contour.y, contour.z, levels, cmap="viridis")
        lines = ax.contour(contour.x, contour.y, contour.z, levels, colors="white", linewidths=0.4)
        ax.clabel(lines, fontsize=7)
        ax.scatter(
            contour.runs[:, 0],
            contour.runs[:, 1],
            s=14,
            color="white",
            edgecolors="black",
            lw=0.6,
            clip_on=False,
            zorder=3,
        )
        held = ", ".join(
            f"{labels[name]} {setting_text(at)}" for name, at in contour.others.items()
        )
        ax.set_title(wrapped(f"At {held}" * bool(held), 44, 3), fontsize=8)
        ax.set(
            xlabel=wrapped(labels[str(contour.x.name)]), ylabel=wrapped(labels[str(contour.y.name)])
        )
    figure.colorbar(filled, ax=axes, label=wrapped(target, 40))
    caption = (
        "The equation over two factors, with the others as stated. The dots are the runs, at any "
        "level of the others. Where the design has no say, the plot is blank."
    )
    return [Chart(f"Contours of the equation: {target}", caption, figure)]


def ternary_charts(target: str, ternaries: list[Ternary], labels: Mapping[str, str]) -> list[Chart]:
    figure, axes = panels(len(ternaries), 2, *((4.4, 4.0) if ternaries[1:] else (6.2, 5.0)))
    values = np.concatenate([panel.z[np.isfinite(panel.z)] for panel in ternaries])
    levels = MaxNLocator(12).tick_values(values.min(), values.max())
    for ax, ternary in zip(axes, ternaries, strict=True):
        mesh, z = Triangulation(*(ternary.blends @ _CORNERS).T), np.nan_to_num(ternary.z)
        mesh.set_mask(np.isnan(ternary.z)[mesh.triangles].any(axis=1))
        filled = ax.tricontourf(mesh, z, levels, cmap="viridis")
        ax.clabel(ax.tricontour(mesh, z, levels, colors="white", linewidths=0.4), fontsize=7)
        ax.fill(*_CORNERS.T, fill=False, color="black", lw=0.8)
        across, up = (ternary.runs @ _CORNERS).T
        ax.scatter(across, up, s=14, color="white", edgecolors="black", lw=0.6, zorder=3)
        for part, (name, (least, most)) in enumerate(ternary.corners.items()):
            # A part's scale runs along the side that leads to its corner.
            start, end = _CORNERS[part - 1], _CORNERS[part]
            outwards = _CORNERS.mean(axis=0) - _CORNERS[part - 2]
            for share in (0.2, 0.4, 0.6, 0.8):
                place, amount = start + share * (end - start), least + share * (most - least)
                line = [place, _CORNERS[part - 2] + share * (end - _CORNERS[part - 2])]
                ax.plot(*np.transpose(line), color=GREY, lw=0.4, alpha=0.7)
                x, y = place + 0.08 * outwards
                ax.text(x, y, f"{amount:.3g}", ha="center", va="center", size=7)
            text = f"{wrapped(labels[name], 22)}\n{most:.3g}"
            ax.annotate(
                text,
                end,
                (0, 6 if end[1] else -6),
                textcoords="offset points",
                ha="center",
                va="bottom" if end[1] else "top",
                size=8,
            )
        held = ", ".join(
            f"{labels[name]} {setting_text(at)}" for name, at in ternary.others.items()
        )
        ax.set_title(wrapped(f"At {held}" * bool(held), 44, 3), fontsize=8)
        ax.set(aspect="equal", xlim=(-0.14, 1.14), ylim=(-0.12, 1.0))
        ax.axis("off")
    figure.colorbar(filled, ax=axes, label=wrapped(target, 40), shrink=0.8)
    caption = (
        "The equation over three parts. Each part's scale rises along one side to its corner. The "
        "dots are the runs. Beyond their ranges, the plot is blank."
    )
    return [Chart(f"Ternary contours of the equation: {target}", caption, figure)]
