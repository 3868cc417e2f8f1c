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
from redoxlab.optimize.dials import tidy
from redoxlab.optimize.evidence import best_measured, header_of, nearest_rows, on_a_bound, outcomes
from redoxlab.optimize.goals import Aim
from redoxlab.optimize.leeway import Leeway, find_leeway, leeway_text
from redoxlab.optimize.plateau import least_effort
from redoxlab.optimize.problem import THIN_MARGIN, Problem
from redoxlab.optimize.search import find_optima
from redoxlab.optimize.space import Part
from redoxlab.tables.added_columns import DIRECTION, NEAREST_ROWS

# Cases share each call of the model, so many small tasks would cost more than a few large ones.
_CASES_IN_TWO_TASKS = 48


@dataclass(frozen=True)
class Optima:
    """A row for each case that has an optimum, best first."""

    aim: Aim
    header: str  # of the objective's value, in `settings` or `outcomes`
    targets: list[str]  # those that can be predicted
    parts: dict[str, Part]
    settings: pd.DataFrame
    outcomes: pd.DataFrame
    evidence: pd.DataFrame
    leeway: list[Leeway]
    bounded: list[list[str]]  # the inputs at an end of their range
    convergence: np.ndarray  # of the first case, by (best, median particle), restart and iteration
    context: list[str]  # the inputs that tell the cases apart
    censored: list[int]  # the rows whose result is a limit of the method


class _Found(NamedTuple):
    units: np.ndarray
    leeway: Leeway
    convergence: np.ndarray


def _search(problem: Problem) -> list[_Found | Miss]:
    """For each case, its optimum or why it has none."""
    solution = find_optima(problem)
    best = least_effort(problem, solution.units)
    usable = problem.usable(problem.score(best[:, None]))[:, 0]
    solved, failed = np.flatnonzero(usable), np.flatnonzero(~usable)
    leeway = iter(find_leeway(problem.only(solved), best[solved]) if solved.size else [])
    misses = iter(explain_misses(problem.only(failed), best[failed]) if failed.size else [])
    return [
        _Found(units, next(leeway), course) if is_usable else next(misses)
        for units, course, is_usable in zip(best, solution.convergence, usable, strict=True)
    ]


def _search_in_groups(problem: Problem) -> list[_Found | Miss]:
    """The groups follow from the number of cases alone, so the workers change no result."""
    count = len(problem.cases)
    tasks = min(count, 2 * math.ceil(count / _CASES_IN_TWO_TASKS))
    groups = [np.arange(start, count, tasks) for start in range(tasks)]
    searches = [partial(_search, problem.only(group)) for group in groups]
    results = run_tasks(searches, "Swarms", problem.plan.study, cached=False)
    return [results[number % tasks][number // tasks] for number in range(count)]


def solve(model: FittedModel, problem: Problem) -> tuple[Optima | None, list[Miss]]:
    (aim,), plan = problem.aims, problem.plan
    results = _search_in_groups(problem)
    misses = [result for result in results if isinstance(result, Miss)]
    found = {n: result for n, result in enumerate(results) if isinstance(result, _Found)}
    if not found:
        return None, misses

    problem = problem.only(list(found))
    scored = problem.score(np.array([each.units for each in found.values()])[:, None])
    order = np.argsort(-aim.direction * scored.expected[0, :, 0], kind="stable")
    problem, ranked = problem.only(order), [list(found.values())[position] for position in order]
    settings = scored.rows.iloc[order].reset_index(drop=True)
    predicted, header = outcomes(model, plan, settings), header_of(aim.name, plan)
    leeway = [each.leeway for each in ranked]
    bounded = [on_a_bound(case, settings.loc[row]) for row, case in enumerate(problem.cases)]
    measured, rows = zip(*(best_measured(problem, case) for case in problem.cases), strict=True)
    worse_end = f"{header.removesuffix(' predicted')} {'low' if aim.direction > 0 else 'high'}"
    surely = aim.direction * (predicted.get(worse_end, np.nan) - np.array(measured))
    censored = plan.table.censored(aim.name)
    size = problem.size_of({aim.name: 1})
    evidence = pd.DataFrame(
        {
            "best_measured": measured,
            "best_measured_row": pd.array(rows, dtype="Int64"),
            "gain": tidy(aim.direction * (scored.expected[0, order, 0] - measured), 1e-7 * size),
            "beyond_measured": (surely > 0) & np.array([row not in censored for row in rows]),
            "thin_margin": scored.fault[order, 0] >= THIN_MARGIN,
            NEAREST_ROWS: nearest_rows(problem, settings),
            "on_a_bound": ["; ".join(names) for names in bounded],
            "nearly_as_good": [
                "; ".join(f"{name}: {leeway_text(room)}" for name, room in each.items())
                for each in leeway
            ],
            DIRECTION: "highest" if aim.direction > 0 else "lowest",
        }
    )
    optima = Optima(
        aim,
        header,
        [name for name, target in model.targets.items() if target.assessment.predictable],
        problem.space.parts,
        settings,
        predicted,
        evidence,
        leeway,
        bounded,
        ranked[0].convergence,
        list(problem.cases[0].context),
        censored,
    )
    return optima, misses
