"""One objective's recommendations, with their evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import Miss, explain_misses
from redoxlab.optimize.evidence import best_measured, header_of, nearest_rows, on_a_bound, outcomes
from redoxlab.optimize.goals import Aim
from redoxlab.optimize.leeway import Leeway, find_leeway, leeway_text
from redoxlab.optimize.plateau import least_effort
from redoxlab.optimize.problem import THIN_MARGIN, Problem
from redoxlab.optimize.search import find_optima
from redoxlab.optimize.space import Part
from redoxlab.tables.added_columns import NEAREST_ROWS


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

    def named(self, part: Part) -> list[str]:
        return [name for name, own in self.parts.items() if own == part]


def solve(model: FittedModel, problem: Problem) -> tuple[Optima | None, list[Miss]]:
    (aim,), plan = problem.aims, problem.plan
    solution = find_optima(problem)
    best = least_effort(problem, solution.units)
    scored = problem.score(best[:, None])
    feasible = problem.usable(scored)[:, 0]
    failed = np.flatnonzero(~feasible)
    misses = explain_misses(problem.only(failed), best[failed]) if failed.size else []
    order = np.argsort(-aim.direction * scored.expected[0, :, 0], kind="stable")
    order = order[feasible[order]]
    if not order.size:
        return None, misses

    problem, best = problem.only(order), best[order]
    settings = scored.rows.iloc[order].reset_index(drop=True)
    predicted, header = outcomes(model, plan, settings), header_of(aim.name, plan)
    leeway = find_leeway(problem, best)
    bounded = [on_a_bound(case, settings.loc[row]) for row, case in enumerate(problem.cases)]
    measured, rows = zip(*(best_measured(problem, case) for case in problem.cases), strict=True)
    worse_end = f"{header.removesuffix(' predicted')} {'low' if aim.direction > 0 else 'high'}"
    surely = aim.direction * (predicted.get(worse_end, np.nan) - np.array(measured))
    evidence = pd.DataFrame(
        {
            "best_measured": measured,
            "best_measured_row": pd.array(rows, dtype="Int64"),
            "gain": (aim.direction * (scored.expected[0, order, 0] - measured)).round(10) + 0.0,
            "beyond_measured": surely > 0,
            "thin_margin": scored.fault[order, 0] >= THIN_MARGIN,
            NEAREST_ROWS: nearest_rows(problem, settings),
            "on_a_bound": ["; ".join(names) for names in bounded],
            "nearly_as_good": [
                "; ".join(f"{name}: {leeway_text(room)}" for name, room in each.items())
                for each in leeway
            ],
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
        solution.convergence[order[0]],
    )
    return optima, misses
