"""Sheets with a row for each run: its samples, or its replicates, stand side by side."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.findings import Finding, quoted
from redoxlab.schema.names import match_column
from redoxlab.schema.wide_headers import Timed, load_in, mark_in, number_in, statistic_in, time_in
from redoxlab.tables.reshaping.spread import (
    MEASURED,
    Member,
    Spread,
    column_for,
    long_name,
    numbers_under,
    refuse_unnamed,
    what_they_hold,
)

_FEWEST_BARE = 3  # numbers with no unit, to be taken for times
_JUDGED_ROWS = 300
_ONE_WAY = 0.75  # of the steps from each column to the next
_CLEARLY = 4  # standard errors, by which one column is always the higher
_AGREE = 0.4  # replicates differ by less than this share of the results' scatter


def times_across(cells: pd.DataFrame, headers: list[str], targets: list[str]) -> Spread | None:
    timed = {name: found for name in headers if (found := time_in(name) or load_in(name))}
    timed = timed if len(timed) > 1 else _without_a_unit(cells, headers)
    units = [own.unit for own in timed.values() if own.unit]
    unit = min(units, key=lambda own: convert(1.0, own, "s") or 0, default=None)
    members = [
        Member(
            name,
            own.rest,
            round(convert(own.time, own.unit, unit) or 0, 9) if own.unit and unit else own.time,
        )
        for name, own in timed.items()
    ]
    members, statistics = _as_replicates(members)
    times = defaultdict(set)
    for member in members:
        times[member.holds].add(member.time)
    members = [member for member in members if len(times[member.holds]) > 1]
    spread = _for_the_targets(Spread("times", members, statistics, unit), cells, targets)
    if spread and unit is None:
        question = (
            f"Are the numbers in {quoted(own.header for own in spread.members)} sampling times? "
            "They are taken so. Add their unit to each header, as in '10 min', for a k with "
            "a unit, and for charge. If they are no times, set data.layout: long."
        )
        return replace(spread, findings=[*spread.findings, Finding("doubtful_layout", question)])
    return spread


def replicates_across(cells: pd.DataFrame, headers: list[str], targets: list[str]) -> Spread | None:
    members, statistics = _as_replicates([Member(name, name) for name in headers])
    families: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        families[member.holds] += [member] * bool(member.replicate)

    def are_replicates(family: list[Member]) -> bool:
        """Y1 and Y2 are as often two results."""
        if all((mark := mark_in(own.header)) and mark.is_a_replicate for own in family):
            return True
        values = numbers_under(cells[:_JUDGED_ROWS], [own.header for own in family])
        gaps = values.sub(values.mean(axis=1), axis=0)
        is_offset = (gaps.mean().abs() > _CLEARLY * gaps.sem()).any()
        is_counted = family[0].replicate.lower() in ("1", "a")
        are_close = values.std(axis=1).median() < _AGREE * values.mean(axis=1).std()
        return bool(is_counted and are_close and not is_offset)

    members = [m for own in families.values() if own[1:] and are_replicates(own) for m in own]
    return _for_the_targets(Spread("replicates", members, statistics), cells, targets)


def _without_a_unit(cells: pd.DataFrame, headers: list[str]) -> dict[str, Timed]:
    """As t0, t10 and t20, if the cells under them go one way, as a curve does."""
    families: dict[str, dict[str, Timed]] = defaultdict(dict)
    for name in headers:
        if found := number_in(name):
            families[found.rest][name] = found
    timed: dict[str, Timed] = {}
    for rest, family in families.items():
        numbers = [own.time for own in family.values()]
        # UV254 and D50 are no times, and nor are 1, 2, 3.
        is_bare = not rest and 1 < numbers[0] <= np.diff(numbers).min(initial=np.inf)
        is_a_schedule = (numbers[0] == 0 or is_bare) and (np.diff(numbers) > 0).all()
        if len(numbers) >= _FEWEST_BARE and is_a_schedule:
            values = numbers_under(cells[:_JUDGED_ROWS], list(family))
            steps = np.sign(values.diff(axis=1)).stack().dropna()
            timed |= family if abs(steps.mean()) > 2 * _ONE_WAY - 1 else {}
    return timed


def _as_replicates(members: list[Member]) -> tuple[list[Member], list[str]]:
    """With their marks taken out of what they hold, and without their mean and deviation."""
    marks = {own: mark_in(own.holds) for own in members}
    siblings = (
        pd.Series([(m.rest, own.time) for own, m in marks.items() if m]).value_counts().to_dict()
    )
    kept, statistics = [], []
    for member, mark in marks.items():
        statistic = statistic_in(member.holds)
        if mark and not statistic and siblings[mark.rest, member.time] > 1:
            kept.append(replace(member, holds=mark.rest, replicate=mark.mark))
        elif not statistic:
            kept.append(member)
        elif statistic[0] == "mean" and not any(n > 1 for n in siblings.values()):
            kept.append(replace(member, holds=statistic[1]))
        else:
            statistics.append(member.header)
    return kept, statistics


def _for_the_targets(spread: Spread, cells: pd.DataFrame, targets: list[str]) -> Spread | None:
    """None unless a target is among it. A study that names two of its columns wants them apart."""
    holds = {member.header: member.holds for member in spread.members}
    stems = list(dict.fromkeys(holds.values()))
    chosen: dict[str, str] = {}
    names, findings = {}, []
    for target in targets if stems else []:
        header = match_column(target, cells.columns)
        stem = holds.get(header) if header else column_for(target, stems)
        if stem is None and not header and stems[1:] and spread.kind == "times":
            raise refuse_unnamed(target, stems)
        if stem is None:
            continue
        if stem in chosen.values():
            return None
        chosen[target], names[stem] = stem, long_name(target, stem)
        if header:
            own = sorted((m for m in spread.members if m.holds == stem), key=lambda m: m.time or 0)
            values = numbers_under(cells, [member.header for member in own])
            starts = values.iloc[:, 0] if spread.kind == "times" else values.iloc[:0, 0]
            names[stem], asked = what_they_hold(stem, starts, values.iloc[:, -1], list(values))
            findings += asked
    if not chosen:
        return None
    members = [replace(own, holds=names.get(own.holds, own.holds)) for own in spread.members]
    members = [member for member in members if member.holds]
    # "Removal 1" and "Removal 2" may stand beside their mean, which is headed "Removal".
    means = [name for name in cells if name in {own.holds for own in members} - holds.keys()]
    if spread.kind == "times":  # or a pH that was set, beside those of the samples
        members = [replace(m, holds=MEASURED + m.holds) if m.holds in means else m for m in members]
        means = []
    return replace(
        spread,
        members=members,
        statistics=[n for n in spread.statistics + means if not match_column(n, targets)],
        targets={target: names[stem] for target, stem in chosen.items()},
        findings=findings,
    )
