"""Prefers less treatment, levels in use and a run that was made, among settings as good."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.optimize.evidence import repeatable
from redoxlab.optimize.problem import (
    BREAKS_A_CONSTRAINT,
    OUT_OF_REACH,
    THIN_MARGIN,
    Problem,
    Scored,
)
from redoxlab.optimize.search import along, minimise, ranked
from redoxlab.optimize.space.search_space import Case
from redoxlab.tables.cleaning.clean_table import CleanTable

# On a peak, a little can always be saved for a little less. Only a plateau saves this share.
_WORTHWHILE = 0.25
_PROMISING = 0.1  # saved by one input alone
_TURNED_DOWN = np.linspace(0, 1, 25)
_EACH_WAY = 2  # levels that are tried
_LEAST_SAFE = np.nextafter(BREAKS_A_CONSTRAINT, 0)


def simplified(problem: Problem, best: np.ndarray) -> np.ndarray:
    """Returns each case's point off a plateau, and on levels where that costs next to nothing."""
    if not problem.plan.choices.near_data:
        return best
    best, (objective,) = _least_effort(problem, best), problem.objectives
    start = problem.score(best[:, None])
    floor = objective.merit(start.expected[0]) - problem.negligible(start.expected[0])
    most_effort = _efforts(problem, start) / (1 - _WORTHWHILE)
    # Within a thin margin, no safety is given away.
    worst_fault = np.where(start.fault < BREAKS_A_CONSTRAINT, start.fault, -1)

    def is_as_good(trials: np.ndarray) -> np.ndarray:
        scored = problem.score(trials)
        is_cheap = (_efforts(problem, scored) <= most_effort).all(axis=0)
        is_high = objective.merit(scored.expected[0]) >= floor
        return is_high & is_cheap & (scored.fault <= worst_fault)

    levels = levels_in_use(problem.plan.table, problem.measured.index)
    return on_levels(problem.cases, best, levels, is_as_good)


def levels_in_use(table: CleanTable, rows: pd.Index) -> dict[str, pd.Series]:
    """Returns the values that several runs share, of each number in which most rows have one."""
    levels: dict[str, pd.Series] = {}
    for name, column in table.inputs.loc[rows].select_dtypes("number").items():
        values = column.dropna()
        is_shared = table.runs.number[values.index].groupby(values).transform("nunique") > 1
        levels |= {name: values[is_shared].drop_duplicates()} if is_shared.mean() > 0.5 else {}
    return levels


def on_levels(
    cases: list[Case],
    points: np.ndarray,
    levels: Mapping[str, pd.Series],
    is_as_good: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Moves each setting in turn to the nearest of its levels that is as good: 100, not 98.7."""
    for side, name in enumerate(cases[0].parameters):
        if name not in levels:
            continue
        nearby = []
        for case, now in zip(cases, points[:, side], strict=True):
            units = np.unique(case.parameters[name].to_unit(levels[name]))
            places = np.searchsorted(units, now) + np.arange(-_EACH_WAY, _EACH_WAY)
            nearby.append(units[places.clip(0, len(units) - 1)])
        trials = along(points, side, np.array(nearby))
        moves = np.where(is_as_good(trials), np.abs(nearby - points[:, [side]]), np.inf)
        nearest = trials[np.arange(len(points)), moves.argmin(axis=1)]
        points = np.where(np.isfinite(moves).any(axis=1, keepdims=True), nearest, points)
    return points


def _least_effort(problem: Problem, best: np.ndarray) -> np.ndarray:
    """Returns for each case `best`, or a point that is as good for much less time or charge."""
    plan, (objective,) = problem.plan, problem.objectives
    names = plan.schema.only("time"), plan.schema.drive
    sides = [side for side, name in enumerate(problem.cases[0].parameters) if name in names]
    if not (sides and objective.name in plan.table.targets):
        return best
    at_best, tolerance = problem.score(best[:, None]), problem.as_good
    floor = objective.merit(at_best.conservative[0]) - tolerance
    usual = np.maximum(_efforts(problem, at_best), 1e-12)

    def judged(part: Problem, units: np.ndarray, cases: np.ndarray) -> tuple[Scored, np.ndarray]:
        """Counts falling short of the best as a fault. Also returns the shares of its efforts."""
        scored = part.score(units)
        short = floor[cases] - objective.merit(scored.conservative[0])
        fault = np.where(short > 0, THIN_MARGIN + short / (tolerance[cases] + np.abs(short)), 0)
        shares = _efforts(problem, scored) / usual[:, cases]
        return replace(scored, fault=np.maximum(scored.fault, fault)), shares

    def savings(units: np.ndarray, cases: np.ndarray) -> np.ndarray:
        scored, shares = judged(problem.only(cases), units, cases)
        return ((1 - shares.min(axis=0)) * (scored.fault == 0)).max(axis=1)

    lower = np.hstack([along(best, side, best[:, [side]] * _TURNED_DOWN) for side in sides])
    level = np.flatnonzero(savings(lower, np.arange(len(best))) >= _PROMISING)
    if not level.size:
        return best

    def cost(plateaus: Problem, units: np.ndarray, cases: np.ndarray) -> np.ndarray:
        scored, shares = judged(plateaus.only(cases), units, level[cases])
        return ranked(problem, scored, np.sqrt(shares.prod(axis=0)))

    starts, chosen = np.hstack([lower, problem.anchors])[level], best.copy()
    swarm = plan.settings.swarm.model_copy(update={"restarts": 1})
    frugal = minimise(problem.only(level), cost, starts, swarm)[0]
    is_worth_it = savings(frugal[:, None], level) >= _WORTHWHILE
    chosen[level[is_worth_it]] = frugal[is_worth_it]
    return chosen


def against_the_runs(problem: Problem, found: pd.DataFrame) -> list[pd.DataFrame | None]:
    """Returns for each case its row of `found`, or a measured row under its number, or nothing.

    They are compared by their conservative estimates, since a reading may have been lucky.
    """
    rows_by_case = []
    for number, case in enumerate(problem.cases):
        runs = [repeatable(problem, case)] if problem.plan.choices.near_data else []
        rows_by_case.append(pd.concat([found.iloc[[number]].set_axis([None]), *filter(len, runs)]))
    scored = problem.judge(rows_by_case)
    fault, efforts, as_good = scored.fault.copy(), _efforts(problem, scored), problem.as_good[:, 0]
    fault[problem.stranded, 0] = OUT_OF_REACH
    merit = problem.objectives[0].merit(scored.conservative[0])
    merit[:, :1] -= problem.negligible(merit[:, :1])
    return [
        rows.iloc[[_choice(fault[number], merit[number], efforts[:, number], as_good[number])]]
        if fault[number].min() < BREAKS_A_CONSTRAINT
        else None
        for number, rows in enumerate(rows_by_case)
    ]


def _choice(fault: np.ndarray, merit: np.ndarray, efforts: np.ndarray, as_good: float) -> int:
    """Returns the best of the safest, or one that matches it for much less time or charge."""
    is_safest = fault == 0 if fault.min() < THIN_MARGIN else fault <= min(fault[0], _LEAST_SAFE)
    merit = np.where(is_safest, merit, -np.inf)
    best = int(merit.argmax())
    shares = efforts / np.maximum(efforts[:, [best]], 1e-300)
    saves = (merit >= merit[best] - as_good) & (shares.min(axis=0) <= 1 - _WORTHWHILE)
    cost = np.where(saves, shares.prod(axis=0), np.inf)
    return int(cost.argmin()) if as_good and cost.min() < 1 else best


def _efforts(problem: Problem, scored: Scored) -> np.ndarray:
    """Returns the time and the charge, in any unit."""
    schema, shape = problem.plan.schema, scored.fault.shape
    time, current = (
        scored.rows[name].abs().fillna(1).to_numpy().reshape(shape) if name else np.ones(shape)
        for name in (schema.only("time"), schema.drive)
    )
    return np.array([time, time * current])
