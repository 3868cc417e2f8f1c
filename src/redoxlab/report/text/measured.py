"""Writes up what was measured, as the passages that the page and the Word file share."""

from dataclasses import dataclass, field

import pandas as pd

from redoxlab.description.comparisons import NO_TEST, SeriesTest
from redoxlab.description.conditions import deviation_header
from redoxlab.description.cycles import Log
from redoxlab.description.measured import Measured
from redoxlab.description.treatment import PER_ORDER, Treatment
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.report.tables.rounded import in_parts, rounded
from redoxlab.report.text.curves import peak_text
from redoxlab.report.text.wording import counted, joined_with_and, number_text
from redoxlab.schema.columns import conditions_text, setting_text
from redoxlab.study import Description

_MOST_NAMED, _USUAL = 6, 0.6
_LETTERS = (
    "Each ratio is to the baseline of its series, with a 95 % interval. Levels that share a letter "
    "do not differ at the 5 % level, by Tukey's test."
)


@dataclass(frozen=True)
class Passage:
    """Holds a heading with its text, its tables and its figures."""

    heading: str
    text: str
    tables: list[pd.DataFrame] = field(default_factory=list)  # of text, rounded
    figures: str = ""  # their kind


def headlines(measured: Measured) -> list[str]:
    """Returns the few sentences that the terminal and the report's first screen give."""
    sentences = _of_the_rates(measured.treatment) if measured.treatment else []
    if measured.treatment and len(measured.kinetics) > 1:
        sentences.insert(0, f"The rates are those of '{measured.treatment.target}'.")
    sentences += [peak_text(measured.cell)] if measured.cell else []
    sentences += _of_the_cycles(measured.log) if measured.log else []
    for measure in dict.fromkeys(test.measure for test in measured.tests):
        sentences.append(_of_the_tests([t for t in measured.tests if t.measure == measure]))
    inhibited = [
        f"{number_text(share, 2)} % with {_level_text(test, level)}"
        + " (no clear change)" * (p >= SIGNIFICANT)
        for test in measured.tests
        for level, share, p in test.levels.reindex(columns=["level", "inhibition (%)", "p"])
        .dropna(subset="inhibition (%)")
        .to_numpy()
    ]
    if 0 < len(inhibited) <= _MOST_NAMED:
        sentences.append(
            f"The controls and scavenger tests slow it by {joined_with_and(inhibited)}."
        )
    return list(dict.fromkeys(sentences))


def passages(measured: Measured, asked: Description) -> list[Passage]:
    found, replicates = [], measured.replicates
    settings = list(replicates.settings) if replicates else []
    if measured.log:
        text = (
            "A cycle is stable from the first whose peak and charge reach 90 % of the reactor's "
            "usual ones, unless it is cut short or has a gap of over 5 % of its time."
        )
        cycles = measured.cycles.dropna(axis=1, how="all")
        found.append(Passage("Cycles", text, [rounded(cycles, settings)], "trace"))
    if replicates:
        text = "Each value is the mean ± SD of the runs with those conditions."
        text = (
            "Each value is the mean ± SD of reactors, over their stable cycles."
            if measured.log
            else text
        )
        if measured.treatment:
            text += " A t90 marked * lies beyond the last sample, and so does its energy per order."
        found.append(Passage("Conditions", text, in_parts(measured.conditions, settings)))
    if measured.tests:
        is_tested = measured.comparisons["letters"].any()
        text = _LETTERS if is_tested else "No condition was run twice, so there is no test."
        found.append(
            Passage(
                "Do they differ?",
                text,
                [rounded(_shown(measured.comparisons), ["level"])],
                "series",
            )
        )
    if wanted := asked.scale_up if len(measured.scale_up) else None:
        text = (
            f"For {wanted.removal:g} % removal from {wanted.volume:g} L in {wanted.time:g} min. "
            "It assumes first-order decay, a rate that goes with the anode's area over the volume, "
            "and the same current density, gap, voltage and mass transfer as in your cell. "
            "Controls, and runs in which light, an oxidant or a sorbent also acts, are left out."
        )
        found.append(Passage("Scale-up", text, [rounded(measured.scale_up, settings)]))
    return found


def methods_text(measured: Measured, asked: Description) -> str:
    columns, sentences = set(measured.conditions), []
    if measured.kinetics:
        sentences.append(
            "Rate constants are least-squares fits of C = C₀ exp(−k t), with C₀ fitted too."
        )
    if measured.opens_the_report and PER_ORDER in columns:
        sentences.append("The energy per order is U I t₉₀ / V, with t₉₀ = ln 10 / k.")
    if "MCE (%)" in columns:
        sentences.append(
            f"The mineralisation current efficiency is for {asked.formula}"
            + f", with its nitrogen ending as {asked.nitrogen}"
            * ("N" in str(asked.formula).replace("Na", ""))
            + "."
        )
    if measured.cell:
        sentences.append(
            "Internal resistance is the slope of a polarisation curve's straight, ohmic part."
        )
    if measured.log:
        sentences.append(
            "Each cycle's charge is Q = ∫U/R dt, and its coulombic efficiency 8 Q / (F V ΔCOD). "
            "Each reactor counts as one replicate, by the mean of its stable cycles."
        )
    if measured.tests and measured.comparisons["letters"].any():
        what = "ln k" if measured.treatment else "the results"
        sentences.append(
            f"Within each series, {what} of the levels were compared by Tukey's test at the 5 % "
            "level, against the pooled scatter of all replicates."
        )
    return " ".join(sentences)


def _of_the_rates(treatment: Treatment) -> list[str]:
    replicates, table, rate = treatment.replicates, treatment.table, treatment.rate
    options = table[~replicates.is_a_test.groupby(replicates.condition).any()]
    unit = rate.removeprefix("k (").removesuffix(")")

    def where(row: int) -> str:
        """Names its runs, and the conditions that not nearly all others share."""
        conditions = replicates.conditions
        is_telling = (conditions == conditions.loc[row]).mean() < _USUAL
        telling = conditions_text(conditions.loc[row, is_telling].dropna().to_dict())
        names = f"run{'s' * int(table.at[row, 'runs'] > 1)} {table.at[row, 'run names']}"
        return f"{telling} ({names})" if telling else names

    if not (options[rate] > 0).any():
        return ["No run gave a rate constant."]
    fastest = options[rate].idxmax()
    k = f"{number_text(options.at[fastest, rate])} {unit}"
    if len(table) == 1:
        sentences = [f"The rate constant is {k}, from {counted(int(table.at[0, 'runs']), 'run')}."]
    else:
        sentences = [f"Of {len(table)} conditions, the fastest has k = {k}: {where(fastest)}."]
    if PER_ORDER in options and options[PER_ORDER].notna().any():
        least = options[PER_ORDER].idxmin()
        energy = f"energy per order is {number_text(options.at[least, PER_ORDER])} kWh/m³"
        sentences.append(
            f"The least {energy}: {where(least)}." if len(table) > 1 else f"The {energy}."
        )
    return sentences


def _of_the_cycles(log: Log) -> list[str]:
    states, values = log.cycles["state"], log.stable.values
    ranges = [
        f"{name} " + " to ".join(dict.fromkeys(map(number_text, [means.min(), means.max()])))
        for name, means in values.items()
    ]
    return [
        f"{counted(len(log.traces), 'reactor')} ran {counted(len(states), 'cycle')}, "
        f"{(states == 'stable').sum()} of them stable.",
        f"Their means by reactor: {'; '.join(ranges)}."
        if ranges
        else "Only whole fed-batch cycles are compared. Under continuous flow there are none, and "
        "the one cycle is the whole log.",
    ]


def _of_the_tests(tests: list[SeriesTest]) -> str:
    """Says with which factors the measure differs."""
    if all((test.levels["note"] == NO_TEST).all() for test in tests):
        return "No condition was run twice, so there is no test of whether they differ."
    differs: dict[str, bool] = {}
    for test in tests:
        letters = [set(text) for text in test.levels["letters"] if text]
        if letters:
            has_a_difference = any(not a & b for a in letters for b in letters)
            differs[test.series.factor] = differs.get(test.series.factor, False) or has_a_difference
    name, differing, alike = (
        tests[0].measure,
        *([n for n in differs if differs[n] == verdict] for verdict in (True, False)),
    )
    parts = [f"differs with {joined_with_and(differing)}"] * bool(differing)
    parts += [f"shows no clear difference with {joined_with_and(alike)}"] * bool(alike)
    return (
        f"At the {100 * SIGNIFICANT:g} % level, {name} {', and '.join(parts or ['has no test'])}."
    )


def _level_text(test: SeriesTest, level: object) -> str:
    within = f" ({conditions_text(test.within)})" * bool(test.within)
    return (
        level if isinstance(level, str) else f"{test.series.factor} {setting_text(level)}"
    ) + within


def _shown(comparisons: pd.DataFrame) -> pd.DataFrame:
    shown = comparisons.rename(columns={"SD": "mean SD"}).drop(columns=["low", "high", "baseline"])
    ends = comparisons[["ratio", "low", "high"]].map(number_text)
    with_ends = ends["ratio"] + " (" + ends["low"] + " to " + ends["high"] + ")"
    shown["ratio"] = with_ends.where(comparisons["low"].notna(), ends["ratio"]).mask(
        comparisons["baseline"], "baseline"
    )
    shown["p"] = [
        f"{p:.3f}".replace("0.000", "< 0.001").replace("nan", "") for p in comparisons["p"]
    ]
    if shown["of"].nunique() == 1:
        measure = shown.pop("of").iloc[0]
        shown = shown.rename(columns={"mean": measure, "mean SD": deviation_header(measure)})
    return shown
