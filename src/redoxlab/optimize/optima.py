"""Finds one objective's recommendations, with their evidence."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import Miss, explain_misses
from redoxlab.optimize.evidence import best_measured, header_of, nearest_rows, on_a_bound, outcomes
from redoxlab.optimize.operating_window import OperatingWindow, find_windows, window_text
from redoxlab.optimize.problem import BREAKS_A_CONSTRAINT, THIN_MARGIN, Problem
from redoxlab.optimize.search import best_points, cost_of
from redoxlab.optimize.simplify import against_the_runs, simplified
from redoxlab.optimize.space.candidates import Candidates
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.parameters import tidy
from redoxlab.optimize.space.search_space import Case, Part
from redoxlab.tables.layout.added_columns import DIRECTION, NEAREST_ROWS, REPEAT_ROW

# Cases share each call of the model, so many small tasks would cost more than a few large ones.
_CASES_IN_TWO_TASKS = 48


@dataclass(frozen=True)
class Optima:
    """Holds a row for each case that has an optimum, best first."""

    objective: Objective
    header: str  # of the objective's value, in `settings` or `outcomes`
    targets: list[str]  # those that can be predicted
    parts: dict[str, Part]
    settings: pd.DataFrame
    outcomes: pd.DataFrame
    evidence: pd.DataFrame
    windows: list[OperatingWindow]
    bounded: list[list[str]]  # the inputs at an end of their range
    convergence: np.ndarray  # of the first case, by (best, median particle), restart and iteration
    context: list[str]  # the inputs that tell the cases apart
    censored: list[int | str]  # the best measured rows whose result is a limit of the method


class _Found(NamedTuple):
    case: Case  # on the optimum's rig
    row: pd.DataFrame  # under its number, if it is a measured one
    windows: OperatingWindow
    convergence: np.ndarray


def _search(problem: Problem) -> list[_Found | Miss]:
    """Returns each case's optimum, or why it has none. A run's rig is searched before it wins."""
    results, moved = _search_once(problem), dict[int, Case]()
    rig = [name for name in problem.plan.schema.named("rig") if name in problem.cases[0].constants]
    for number, (case, result) in enumerate(zip(problem.cases, results, strict=True)):
        if isinstance(result, _Found) and result.row.index[0] is not None:
            of_the_run = result.row[rig].iloc[0].to_dict()
            if any(of_the_run[name] != case.constants[name] for name in rig):
                is_on_it = matching(problem.plan.conditions.loc[case.measured_rows], of_the_run)
                rows = case.measured_rows[is_on_it].union(result.row.index)
                moved[number] = replace(result.case, measured_rows=rows)
    again = _search_once(problem.of_cases(list(moved.values()))) if moved else []
    found = dict(zip(moved, again, strict=True))
    return [found.get(number, result) for number, result in enumerate(results)]


def _search_once(problem: Problem) -> list[_Found | Miss]:
    found, convergence = best_points(problem)
    best = simplified(problem, found)
    chosen = against_the_runs(problem, problem.space.rows(best[:, None]))
    rows = {number: row for number, row in enumerate(chosen) if row is not None}
    failed = [number for number in range(len(chosen)) if number not in rows]
    cases = {n: problem.cases[n].taking_in(row.iloc[0]) for n, row in rows.items()}
    moved = problem.only(list(rows))
    moved = replace(moved, space=replace(moved.space, cases=list(cases.values())))
    windows = iter(find_windows(moved, list(rows.values())) if rows else [])
    misses = iter(explain_misses(problem.only(failed), best[failed]) if failed else [])
    return [
        _Found(cases[n], rows[n], next(windows), course) if n in rows else next(misses)
        for n, course in enumerate(convergence)
    ]


def _among_the_candidates(problem: Problem, candidates: Candidates) -> list[_Found | Miss]:
    scored = problem.judge(candidates.by_case(problem.space))
    cases, points = scored.fault.shape
    best = points * np.arange(cases) + cost_of(problem, scored).argmin(axis=1)
    has_none = scored.fault.min(axis=1) >= BREAKS_A_CONSTRAINT
    chosen = against_the_runs(replace(problem, stranded=has_none), scored.rows.iloc[best])
    reason = "no candidate and no measured run lies near the data and keeps to all that is asked"
    return [
        Miss(problem.objectives[0].name, case.context, reason, "")
        if row is None
        else _Found(case, row, {}, np.empty((2, 0, 0)))
        for case, row in zip(problem.cases, chosen, strict=True)
    ]


def _search_in_groups(problem: Problem) -> list[_Found | Miss]:
    """Searches the cases in groups that follow from their number, so workers change no result."""
    count = len(problem.cases)
    tasks = min(count, 2 * math.ceil(count / _CASES_IN_TWO_TASKS))
    groups = [np.arange(start, count, tasks) for start in range(tasks)]
    searches = [partial(_search, problem.only(group)) for group in groups]
    results = run_tasks(searches, "Swarms", cached=False)
    return [results[number % tasks][number // tasks] for number in range(count)]


def solve(model: FittedModel, problem: Problem) -> tuple[Optima | None, list[Miss]]:
    (objective,), plan = problem.objectives, problem.plan
    listed = plan.candidates
    results = _among_the_candidates(problem, listed) if listed else _search_in_groups(problem)
    misses = [result for result in results if isinstance(result, Miss)]
    found = {n: result for n, result in enumerate(results) if isinstance(result, _Found)}
    if not found:
        return None, misses

    problem = problem.only(list(found))
    scored = problem.judge([optimum.row for optimum in found.values()])
    order = np.argsort(-objective.merit(scored.expected[0, :, 0]), kind="stable")
    problem, ranked = problem.only(order), [list(found.values())[position] for position in order]
    settings = scored.rows.iloc[order].reset_index(drop=True)
    predicted, header = outcomes(model, plan, settings), header_of(objective.name, plan)
    windows = [optimum.windows for optimum in ranked]
    bounded = [on_a_bound(optimum.case, optimum.row.iloc[0]) for optimum in ranked]
    measured, rows = zip(*(best_measured(problem, case) for case in problem.cases), strict=True)
    ends = (
        predicted.get(header.removesuffix(" predicted") + end, np.nan) for end in (" low", " high")
    )
    to_beat = objective.merit(np.array(measured))
    surely = np.minimum(*map(objective.merit, ends)) - to_beat
    censored, origins = plan.table.censored(objective.name), plan.table.origins
    gain = objective.merit(scored.expected[0, order, 0]) - to_beat
    evidence = pd.DataFrame(
        {
            "best_measured": measured,
            "best_measured_row": origins.names(rows),
            "gain": tidy(gain, 1e-7 * problem.plan.spread(objective.terms)),
            "beyond_measured": (surely > 0) & np.array([row not in censored for row in rows]),
            "thin_margin": scored.fault[order, 0] >= THIN_MARGIN,
            NEAREST_ROWS: nearest_rows(problem, settings),
            "on_a_bound": ["; ".join(names) for names in bounded],
            "nearly_as_good": [
                "; ".join(f"{name}: {window_text(window)}" for name, window in case_windows.items())
                for case_windows in windows
            ],
            DIRECTION: objective.end,
            REPEAT_ROW: origins.names(optimum.row.index[0] for optimum in ranked),
        }
    )
    optima = Optima(
        objective,
        header,
        [name for name, target in model.targets.items() if target.predictable],
        problem.space.parts,
        settings,
        predicted,
        evidence,
        windows,
        bounded,
        ranked[0].convergence,
        list(problem.cases[0].context),
        [origins.name(row) for row in rows if row in censored],
    )
    return optima, misses
