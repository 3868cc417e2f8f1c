"""One objective's recommendations, with their evidence."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from redoxlab.compute.queue import run_tasks
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import Miss, explain_misses
from redoxlab.optimize.evidence import best_measured, header_of, nearest_rows, on_a_bound, outcomes
from redoxlab.optimize.operating_window import OperatingWindow, find_windows, window_text
from redoxlab.optimize.problem import THIN_MARGIN, Problem
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.parameters import tidy
from redoxlab.optimize.space.search_space import Part
from redoxlab.optimize.swarm.plateau import least_effort
from redoxlab.optimize.swarm.search import best_points
from redoxlab.tables.layout.added_columns import DIRECTION, NEAREST_ROWS

# Cases share each call of the model, so many small tasks would cost more than a few large ones.
_CASES_IN_TWO_TASKS = 48


@dataclass(frozen=True)
class Optima:
    """A row for each case that has an optimum, best first."""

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
    censored: list[int]  # the rows whose result is a limit of the method


class _Found(NamedTuple):
    units: np.ndarray
    windows: OperatingWindow
    convergence: np.ndarray


def _search(problem: Problem) -> list[_Found | Miss]:
    """For each case, its optimum or why it has none."""
    found, convergence = best_points(problem)
    best = least_effort(problem, found)
    usable = problem.usable(problem.score(best[:, None]))[:, 0]
    solved, failed = np.flatnonzero(usable), np.flatnonzero(~usable)
    windows = iter(find_windows(problem.only(solved), best[solved]) if solved.size else [])
    misses = iter(explain_misses(problem.only(failed), best[failed]) if failed.size else [])
    return [
        _Found(units, next(windows), course) if is_usable else next(misses)
        for units, course, is_usable in zip(best, convergence, usable, strict=True)
    ]


def _search_in_groups(problem: Problem) -> list[_Found | Miss]:
    """The groups follow from the number of cases alone, so the workers change no result."""
    count = len(problem.cases)
    tasks = min(count, 2 * math.ceil(count / _CASES_IN_TWO_TASKS))
    groups = [np.arange(start, count, tasks) for start in range(tasks)]
    searches = [partial(_search, problem.only(group)) for group in groups]
    results = run_tasks(searches, "Swarms", cached=False)
    return [results[number % tasks][number // tasks] for number in range(count)]


def solve(model: FittedModel, problem: Problem) -> tuple[Optima | None, list[Miss]]:
    (objective,), plan = problem.objectives, problem.plan
    results = _search_in_groups(problem)
    misses = [result for result in results if isinstance(result, Miss)]
    found = {n: result for n, result in enumerate(results) if isinstance(result, _Found)}
    if not found:
        return None, misses

    problem = problem.only(list(found))
    scored = problem.score(np.array([each.units for each in found.values()])[:, None])
    order = np.argsort(-objective.direction * scored.expected[0, :, 0], kind="stable")
    problem, ranked = problem.only(order), [list(found.values())[position] for position in order]
    settings = scored.rows.iloc[order].reset_index(drop=True)
    predicted, header = outcomes(model, plan, settings), header_of(objective.name, plan)
    windows = [each.windows for each in ranked]
    bounded = [on_a_bound(case, settings.loc[row]) for row, case in enumerate(problem.cases)]
    measured, rows = zip(*(best_measured(problem, case) for case in problem.cases), strict=True)
    worse_end = header.removesuffix(" predicted") + (" low" if objective.direction > 0 else " high")
    surely = objective.direction * (predicted.get(worse_end, np.nan) - np.array(measured))
    censored = plan.table.censored(objective.name)
    gain = objective.direction * (scored.expected[0, order, 0] - measured)
    evidence = pd.DataFrame(
        {
            "best_measured": measured,
            "best_measured_row": pd.array(rows, dtype="Int64"),
            "gain": tidy(gain, 1e-7 * problem.size_of(objective.terms)),
            "beyond_measured": (surely > 0) & np.array([row not in censored for row in rows]),
            "thin_margin": scored.fault[order, 0] >= THIN_MARGIN,
            NEAREST_ROWS: nearest_rows(problem, settings),
            "on_a_bound": ["; ".join(names) for names in bounded],
            "nearly_as_good": [
                "; ".join(f"{name}: {window_text(window)}" for name, window in each.items())
                for each in windows
            ],
            DIRECTION: objective.end,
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
        censored,
    )
    return optima, misses
