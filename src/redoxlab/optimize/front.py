"""The trade-off between objectives, by NSGA-II. This is the only module that touches pymoo."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.config import Config
from pymoo.core.problem import Problem as Cube
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from redoxlab.compute.progress import progress
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.candidates import candidates
from redoxlab.optimize.evidence import header_of, outcomes
from redoxlab.optimize.goals import Aim
from redoxlab.optimize.outlook import numbers_of, total
from redoxlab.optimize.problem import THIN_MARGIN, Problem
from redoxlab.optimize.space import Part

Config.warnings["not_compiled"] = False  # it would print advice on how to build pymoo

_RESOLUTION = 0.002  # of a target's spread
_MOST_GENERATIONS = 100
_POPULATION_IN_ALL, _POPULATIONS = 400, (24, 100)  # for each case, the least and the most


@dataclass(frozen=True)
class Front:
    """Case by case, from the best of the first objective to its worst."""

    aims: list[Aim]
    headers: list[str]  # of their values, in `settings` or `outcomes`
    parts: dict[str, Part]
    settings: pd.DataFrame
    outcomes: pd.DataFrame
    case: np.ndarray
    compromise: np.ndarray
    measured: list[np.ndarray]  # for each case, its own rows' values by aim

    @property
    def context(self) -> list[str]:
        return [name for name, part in self.parts.items() if part == "context"]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.settings, self.outcomes], axis=1)


def find_front(model: FittedModel, problem: Problem, optima: np.ndarray) -> Front | None:
    """`optima`, in the shape (cases, points, dimensions), give the front's ends to start from."""
    scored = problem.score(_evolve(problem, optima))
    usable = problem.usable(scored)
    # On a plateau, a hundredth of a point more is no reason to spend twice the energy.
    cautious = scored.cautious.copy()
    for values, aim in zip(cautious, problem.aims, strict=True):
        if aim.name in problem.plan.table.targets:
            values[:] = np.round(values / (_RESOLUTION * problem.size_of({aim.name: 1})))
    positions, cases, compromises = [], [], []
    for number, fault in enumerate(scored.fault):
        sure = usable[number] & (fault < THIN_MARGIN)
        kept = np.flatnonzero(sure if sure.any() else usable[number])
        # The search compares cautious estimates, but the table shows predictions.
        for values in (cautious, scored.expected):
            costs, first = np.unique(
                _costs(problem, values)[number, kept], axis=0, return_index=True
            )
            best = np.sort(NonDominatedSorting().do(costs, only_non_dominated_front=True))
            kept, costs = kept[first][best.astype(int)], costs[best.astype(int)]
        if kept.size:
            positions += list(number * len(fault) + kept)
            cases += [number] * len(kept)
            compromises += list(np.arange(len(kept)) == nearest_the_ideal(costs))
    if not positions:
        return None
    settings = scored.rows.iloc[positions].reset_index(drop=True)
    return Front(
        problem.aims,
        [header_of(aim.name, problem.plan) for aim in problem.aims],
        problem.space.parts,
        settings,
        outcomes(model, problem.plan, settings),
        np.array(cases),
        np.array(compromises),
        [_as_measured(problem, case.own) for case in problem.cases],
    )


def nearest_the_ideal(costs: np.ndarray) -> int:
    """With each objective scaled from 0 at its best on the front to 1 at its worst."""
    spans = np.ptp(costs, axis=0)
    scaled = (costs - costs.min(axis=0)) / np.where(spans > 0, spans, 1)
    return int(np.linalg.norm(scaled, axis=1).argmin())


def _as_measured(problem: Problem, rows: pd.Index) -> np.ndarray:
    columns, electricity = numbers_of(problem.plan.frame.loc[rows]), problem.plan.electricity
    return np.array([total({aim.name: 1}, columns, electricity) for aim in problem.aims])


def _costs(problem: Problem, values: np.ndarray) -> np.ndarray:
    """Values by (aim, case, point) as costs by (case, point, aim)."""
    return np.moveaxis(values, 0, -1) * [-aim.direction for aim in problem.aims]


def _evolve(problem: Problem, optima: np.ndarray) -> np.ndarray:
    """The last generation of each case. They breed in step, so that one call scores them all."""
    starts = np.concatenate([candidates(problem, optima), problem.anchors], axis=1)
    cases, _, dimensions = starts.shape
    if dimensions == 0:
        return starts[:, :1]
    size, study = int(np.clip(_POPULATION_IN_ALL // cases, *_POPULATIONS)), problem.plan.study
    cube = Cube(n_var=dimensions, n_obj=len(problem.aims), n_ieq_constr=1, xl=0.0, xu=1.0)
    # The default crowding distance: in pymoo 0.6.2, "pcd" crashes where an objective is level.
    searches = [
        NSGA2(
            size,
            sampling=points,
            eliminate_duplicates=False,  # so that every case always has as many offspring
        ).setup(cube, seed=study.seed, termination=("n_gen", np.inf))
        for points in starts
    ]
    for _ in progress(
        range(1 + min(study.optimization.swarm.iterations, _MOST_GENERATIONS)), "Trade-offs"
    ):
        broods = [search.ask() for search in searches]
        scored = problem.score(np.array([brood.get("X") for brood in broods]))
        costs = np.nan_to_num(_costs(problem, scored.cautious))
        for search, brood, cost, fault in zip(searches, broods, costs, scored.fault, strict=True):
            search.tell(brood.set("F", cost, "G", fault[:, None], "H", np.empty((len(fault), 0))))
    return np.array([search.pop.get("X")[:size] for search in searches])
