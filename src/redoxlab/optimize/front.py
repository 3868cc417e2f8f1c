"""Finds the trade-off between objectives, by NSGA-II. No other module touches pymoo."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.config import Config
from pymoo.core.problem import Problem as Cube
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from redoxlab.compute.queue import progress
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.desirability import desirability
from redoxlab.optimize.estimates import total
from redoxlab.optimize.evidence import header_of, outcomes, repeatable
from redoxlab.optimize.problem import THIN_MARGIN, Problem
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.search_space import Part
from redoxlab.tables.quantities.electricity import numbers_of

Config.warnings["not_compiled"] = False  # it would print advice on how to build pymoo

_RESOLUTION = 0.002  # of a target's spread
_MOST_GENERATIONS = 100
_POPULATION_IN_ALL, _POPULATIONS = 400, (24, 100)  # for each case, the least and the most


@dataclass(frozen=True)
class Front:
    """Holds the trade-offs case by case, from the best of the first objective to its worst."""

    objectives: list[Objective]
    headers: list[str]  # of their values, in `settings` or `outcomes`
    parts: dict[str, Part]
    settings: pd.DataFrame
    outcomes: pd.DataFrame
    case: np.ndarray
    compromise: np.ndarray
    desirability: np.ndarray
    is_by_desirability: bool  # the compromise, which is otherwise the nearest to the ideal
    measured: list[np.ndarray]  # for each case, its own rows' values by objective

    @property
    def context(self) -> list[str]:
        return [name for name, part in self.parts.items() if part == "context"]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.settings, self.outcomes], axis=1)


def find_front(model: FittedModel, problem: Problem, optima: np.ndarray) -> Front | None:
    """Returns the trade-off front, or None if no point is usable.

    `optima`, in the shape (cases, points, dimensions), give the front's ends to start from.
    """
    if listed := problem.plan.candidates:
        listed_by_case = zip(listed.by_case(problem.space), problem.cases, strict=True)
        scored = problem.judge(
            [
                pd.concat([listed_rows, repeatable(problem, case)])
                for listed_rows, case in listed_by_case
            ]
        )
    else:
        scored = problem.score(_evolve(problem, optima))
    usable = problem.usable(scored)
    # On a plateau, a hundredth of a point more is no reason to spend twice the energy.
    conservative = _costs(problem, scored.conservative)
    for at, objective in enumerate(problem.objectives):
        if objective.name in problem.plan.table.targets:
            resolution = _RESOLUTION * problem.plan.spread(objective.terms)
            conservative[..., at] = np.round(conservative[..., at] / resolution)
    positions, cases, compromises, scores, plan = [], [], [], [], problem.plan
    is_by_desirability = bool(plan.desirability or plan.table.design)
    for number, fault in enumerate(scored.fault):
        sure = usable[number] & (fault < THIN_MARGIN)
        kept = np.flatnonzero(sure if sure.any() else usable[number])
        # The search compares conservative estimates, but the table shows predictions.
        for every in (conservative, _costs(problem, scored.expected)):
            costs, first = np.unique(every[number, kept], axis=0, return_index=True)
            best = np.sort(NonDominatedSorting().do(costs, only_non_dominated_front=True))
            kept, costs = kept[first][best.astype(int)], costs[best.astype(int)]
        if kept.size:
            positions += list(number * len(fault) + kept)
            cases += [number] * len(kept)
            desirabilities = desirability(
                plan, problem.objectives, scored.expected[:, number, kept]
            )
            # Where none is of any use, or several are all that is wanted, the ideal decides.
            rivals = np.flatnonzero(
                (desirabilities == desirabilities.max()) | (not is_by_desirability)
            )
            compromises += list(np.arange(len(kept)) == rivals[nearest_the_ideal(costs[rivals])])
            scores += list(desirabilities)
    if not positions:
        return None
    settings = scored.rows.iloc[positions].reset_index(drop=True)
    return Front(
        problem.objectives,
        [header_of(objective.name, problem.plan) for objective in problem.objectives],
        problem.space.parts,
        settings,
        outcomes(model, problem.plan, settings),
        np.array(cases),
        np.array(compromises),
        np.array(scores),
        is_by_desirability,
        [_as_measured(problem, case.measured_rows) for case in problem.cases],
    )


def nearest_the_ideal(costs: np.ndarray) -> int:
    """Returns which point is nearest the ideal, with each objective from 0 (best) to 1 (worst)."""
    spans = np.ptp(costs, axis=0)
    scaled = (costs - costs.min(axis=0)) / np.where(spans > 0, spans, 1)
    return int(np.linalg.norm(scaled, axis=1).argmin())


def _as_measured(problem: Problem, rows: pd.Index) -> np.ndarray:
    columns, electricity = numbers_of(problem.plan.values.loc[rows]), problem.plan.electricity
    return np.array(
        [total(objective.terms, columns, electricity) for objective in problem.objectives]
    )


def _costs(problem: Problem, values: np.ndarray) -> np.ndarray:
    """Turns values by (objective, case, point) into costs by (case, point, objective)."""
    by_objective = zip(problem.objectives, values, strict=True)
    return np.stack([-objective.merit(row) for objective, row in by_objective], axis=-1)


def _evolve(problem: Problem, optima: np.ndarray) -> np.ndarray:
    """Returns each case's last generation. They breed in step, so that one call scores them all."""
    starts = problem.space.around(np.hstack([optima, problem.anchors]), problem.plan.seed)
    cases, _, dimensions = starts.shape
    if dimensions == 0:
        return starts[:, :1]
    size, plan = int(np.clip(_POPULATION_IN_ALL // cases, *_POPULATIONS)), problem.plan
    cube = Cube(n_var=dimensions, n_obj=len(problem.objectives), n_ieq_constr=1, xl=0.0, xu=1.0)
    # The default crowding distance: in pymoo 0.6.2, "pcd" crashes where an objective is level.
    searches = [
        NSGA2(
            size,
            sampling=points,
            eliminate_duplicates=False,  # so that every case always has as many offspring
        ).setup(cube, seed=plan.seed, termination=("n_gen", np.inf))
        for points in starts
    ]
    generations = 1 + min(plan.settings.swarm.iterations, _MOST_GENERATIONS)
    with progress("Trade-offs", generations) as advance:
        for _ in range(generations):
            broods = [search.ask() for search in searches]
            scored = problem.score(np.array([brood.get("X") for brood in broods]))
            costs = np.nan_to_num(_costs(problem, scored.conservative))
            for nsga, brood, cost, fault in zip(searches, broods, costs, scored.fault, strict=True):
                nsga.tell(brood.set("F", cost, "G", fault[:, None], "H", np.empty((len(fault), 0))))
            advance(1)
    return np.array([search.pop.get("X")[:size] for search in searches])
