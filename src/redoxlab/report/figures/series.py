"""Draws the figures of a paper: each series' curves and bars, and a fuel cell's voltage trace."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from redoxlab.chemistry.rate_laws import FIRST_ORDER
from redoxlab.description.comparisons import SeriesTest
from redoxlab.description.cycles import Log
from redoxlab.description.treatment import Treatment
from redoxlab.report.figures.charts import Chart, label_sides, pages, panels
from redoxlab.report.figures.style import BLUE, GREY, SERIES, wrapped
from redoxlab.report.text.wording import joined_with_and
from redoxlab.schema.columns import conditions_text, setting_text

_FILLS = ("#9ecae1", "#fdae6b", "#d9d9d9")
_HATCHES = ("", "////", "....")
# Each series is tested alone, so its letters must not be taken for another's.
_ALPHABETS: tuple[Callable[[str], str], ...] = (str, str.upper, lambda text: text and f"{text}′")
_LEGEND_WIDTH = 32  # letters
_BARS = "Bars are means ± SD. In a series, those with a letter in common do not differ (Tukey)."


def rate_charts(
    tests: list[SeriesTest], treatment: Treatment, factor: str, time: str, drive: str | None
) -> list[Chart]:
    """Draws the series of one factor: a panel of curves for each, and their rate constants."""
    charts = []
    for title, shown in pages(tests, f"Effect of {factor}", len(_FILLS)):
        figure, axes = panels(len(shown) + 1, 3 if len(shown) < 3 else 2, 3.1, 2.9)
        for ax, test in zip(axes, shown, strict=False):
            _draw_curves(ax, test, treatment, factor, drive, _levels_of(tests))
            ax.set(
                xlabel=wrapped(time),
                ylabel="C/C₀",
                title=wrapped(conditions_text(test.within), 36, 2),
            )
        _draw_bars(axes[-1], list(shown), factor)
        held = [_held(test, treatment) for test in shown]
        caption = f"Points are means ± SD, and lines are first-order fits. {_bars_text(shown)}"
        charts.append(
            Chart(title, caption + f" Held: {joined_with_and(held[:1])}." * bool(held[0]), figure)
        )
    return charts


def bar_charts(tests: list[SeriesTest], labels: dict[str, str]) -> list[Chart]:
    """Draws a panel for each measure and factor."""
    alike: dict[tuple[str, str], list[SeriesTest]] = {}
    for test in tests:
        alike.setdefault((test.measure, test.series.factor), []).append(test)
    groups = [
        list(panel_tests)
        for factor_tests in alike.values()
        for _, panel_tests in pages(factor_tests, "", len(_FILLS))
    ]
    charts = []
    for title, shown in pages(groups, "Comparisons", 6):
        figure, axes = panels(
            len(shown), 3 if len(shown) != 4 else 2, 3.1 if shown[1:] else 4.5, 2.9
        )
        for ax, panel_tests in zip(axes, shown, strict=True):
            _draw_bars(ax, panel_tests, labels[panel_tests[0].series.factor])
        charts.append(Chart(title, _bars_text(tests), figure))
    return charts


def _bars_text(tests: Sequence[SeriesTest]) -> str:
    is_tested = any(test.levels["letters"].any() for test in tests)
    return _BARS if is_tested else "No condition was run twice, so there is no test."


def _held(test: SeriesTest, treatment: Treatment) -> str:
    baseline = treatment.replicates.conditions.loc[test.series.baseline]
    return conditions_text(baseline.drop([test.series.factor, *test.within]).dropna().to_dict())


def _draw_curves(
    ax: Axes,
    test: SeriesTest,
    treatment: Treatment,
    factor: str,
    drive: str | None,
    levels: pd.Index,
) -> None:
    replicates = treatment.replicates
    shown = {number: setting_text(level) for number, level in test.levels["level"].items()}
    control, conditions = None, replicates.conditions
    if drive in conditions and drive != test.series.factor:
        wanted = conditions.loc[test.series.baseline].mask(conditions.columns == drive, 0)
        control = next(iter(conditions.index[(conditions == wanted).all(axis=1)]), None)
    by_level = dict(zip(levels, cycle(SERIES)))  # the same in every panel
    styles = {number: by_level[level] for number, level in test.levels["level"].items()}
    styles[control] = GREY, "x"
    for number, label in (shown | ({} if control is None else {control: "no current"})).items():
        curves = [treatment.curves[at] for at in np.flatnonzero(replicates.condition == number)]
        left = pd.concat(pd.Series(1 - curve.removed, curve.times) for curve in curves)
        points, (colour, marker) = left.groupby(level=0).agg(["mean", "std"]), styles[number]
        style: dict[str, Any] = {"color": colour, "ms": 3.5, "elinewidth": 0.7, "capsize": 1.5}
        ax.errorbar(
            points.index,
            points["mean"],
            points["std"],
            fmt=marker,
            label=wrapped(label, 18, 1),
            **style,
        )
        times, fits = np.linspace(0, points.index.max(), 60), [c.fits[FIRST_ORDER] for c in curves]
        if fitted := [1 - fit.removed(times) for fit in fits if fit.k > 0]:
            ax.plot(times, np.mean(fitted, axis=0), color=colour, lw=0.9, gid=f"{label}, fit")
    # The legend stands above the highest curve, where it hides none.
    rows = 1 - (-len(ax.containers) // 3)
    ax.set(ylim=(-0.03, max(1.05, ax.dataLim.y1) + 0.11 * rows + 0.04), yticks=np.linspace(0, 1, 6))
    ax.legend(
        title=wrapped(factor, 36, 1),
        title_fontsize=7,
        loc="upper center",
        ncols=3,
        fontsize=7,
        handletextpad=0.1,
        columnspacing=0.6,
        borderaxespad=0,
    )


def _levels_of(tests: list[SeriesTest]) -> pd.Index:
    levels = pd.concat(test.levels["level"] for test in tests).drop_duplicates().infer_objects()
    return pd.Index(levels.sort_values() if levels.dtype.kind == "f" else levels)


def _draw_bars(ax: Axes, tests: list[SeriesTest], factor: str) -> None:
    levels, width = _levels_of(tests), 0.8 / len(tests)
    series = [wrapped(conditions_text(test.within), _LEGEND_WIDTH, 2) for test in tests]
    for number, (test, fill, hatch) in enumerate(zip(tests, _FILLS, _HATCHES, strict=False)):
        found = test.levels
        x = levels.get_indexer(found["level"]) + (number - (len(tests) - 1) / 2) * width
        ax.bar(
            x,
            found["mean"],
            width,
            yerr=found["SD"],
            color=fill,
            hatch=hatch,
            edgecolor="black",
            lw=0.6,
            label=series[number],
            error_kw={"lw": 0.7, "capsize": 2},
        )
        tops = (found["mean"] + found["SD"].fillna(0)).clip(lower=0)
        for across, top, letters in zip(
            x, tops, found["letters"].map(_ALPHABETS[number]), strict=True
        ):
            ax.annotate(
                letters, (across, top), (0, 2), textcoords="offset points", ha="center", size=7
            )
    names = [wrapped(setting_text(level), 14, 2) for level in levels]
    is_crowded = len(names) * max(map(len, names)) > 36
    ax.set_xticks(
        range(len(names)), names, rotation=35 * is_crowded, ha="right" if is_crowded else "center"
    )
    ax.set(xlabel=wrapped(factor), ylabel=wrapped(tests[0].measure))
    is_in_a_row = sum(len(name) + 6 for name in series) <= _LEGEND_WIDTH + 6
    lines = 1 if is_in_a_row else sum(name.count("\n") + 1 for name in series)
    ax.margins(y=0.1 + 0.15 * lines * bool(tests[1:]))
    if all(test.levels["mean"].min() >= 0 for test in tests):
        ax.set_ylim(bottom=0)
    if tests[1:] and any(series):
        ax.legend(
            loc="upper center",
            ncols=len(tests) if is_in_a_row else 1,
            fontsize=7,
            columnspacing=0.8,
            borderaxespad=0,
        )


def trace_charts(log: Log) -> list[Chart]:
    caption = "A triangle marks the start of each cycle. Cycles that are not stable are shaded."
    charts = []
    for title, names in pages(list(log.traces), "Cell voltage", 6):
        figure, axes = panels(len(names), 1, 7.5, 1.5 if names[1:] else 3)
        top = max(log.traces[name].max() for name in names)
        for ax, name in zip(axes, names, strict=True):
            trace, days = log.traces[name], log.starts[name] / 24
            cycles, steps = (
                log.cycles[log.cycles["reactor"] == name],
                np.diff(trace.index, prepend=np.nan),
            )
            ax.plot(
                trace.index / 24,
                trace.mask(steps > 5 * np.nanmedian(steps)),
                color=BLUE,
                lw=0.9,
                gid=name,
            )
            ax.plot(
                days,
                np.full(len(days), 1.08 * top),
                "v",
                color="black",
                ms=3,
                gid=f"{name}, starts",
            )
            for day, hours, state in zip(
                days, cycles["duration (h)"], cycles["state"], strict=True
            ):
                if state != "stable":
                    ax.axvspan(day, day + hours / 24, color=GREY, alpha=0.15, lw=0)
            conditions = conditions_text(
                cycles.iloc[0, 1 : cycles.columns.get_loc("cycle")].dropna().to_dict()
            )
            ax.set_title(wrapped(": ".join(filter(None, [name, conditions])), 70, 1), fontsize=8.5)
            ax.set_ylim(min(0, trace.min()), 1.15 * top)
        label_sides(figure, "Time (d)", "Voltage (mV)")
        charts.append(Chart(title, caption, figure))
    return charts
