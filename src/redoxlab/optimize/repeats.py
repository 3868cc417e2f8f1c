"""A measured run is the optimum, unless the search beats what the model predicts for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.optimize.evidence import allowed_rows
from redoxlab.optimize.problem import (
    BREAKS_A_CONSTRAINT,
    OUT_OF_REACH,
    THIN_MARGIN,
    Problem,
    Scored,
)
from redoxlab.optimize.space.parameters import CategoricalParameter, NumericParameter
from redoxlab.optimize.space.search_space import Case
from redoxlab.optimize.swarm.plateau import WORTHWHILE, efforts_of

_LEAST_SAFE = np.nextafter(BREAKS_A_CONSTRAINT, 0)


def repeatable(problem: Problem, case: Case) -> pd.DataFrame:
    """The case's rows that the lab could run again as they stand, each on its own rig."""
    plan = problem.plan
    rows = plan.conditions.loc[allowed_rows(plan, case)]
    for name, parameter in case.parameters.items():
        values = rows[name].to_numpy()
        if isinstance(parameter, CategoricalParameter):
            rows = rows[rows[name].isin(parameter.labels)]
        else:
            rows = rows[np.isclose(parameter.rounded(values) if parameter.step else values, values)]
    given = [name for name in case.constants if plan.schema[name].role != "rig"]
    return problem.space.completed(rows.drop(columns=given), case)


def against_the_runs(problem: Problem, found: pd.DataFrame) -> list[pd.DataFrame | None]:
    """For each case its row of `found`, or a measured row under its own number, or nothing."""
    each = []
    for number, case in enumerate(problem.cases):
        runs = [repeatable(problem, case)] if problem.plan.choices.near_data else []
        each.append(pd.concat([found.iloc[[number]].set_axis([None]), *filter(len, runs)]))
    scored = problem.judge(each)
    fault = scored.fault.copy()
    fault[problem.stranded, 0] = OUT_OF_REACH
    merit, efforts = _without_luck(problem, scored), efforts_of(problem, scored)
    merit[:, :1] -= problem.negligible(merit[:, :1])
    as_good = problem.as_good[:, 0]
    return [
        rows.iloc[[_choice(fault[number], merit[number], efforts[:, number], as_good[number])]]
        if fault[number].min() < BREAKS_A_CONSTRAINT
        else None
        for number, rows in enumerate(each)
    ]


def _without_luck(problem: Problem, scored: Scored) -> np.ndarray:
    """The prediction, as far as the Gaussian process finds it likely. Higher is better.

    For a measured row, a forest predicts the very reading, however lucky.
    """
    (objective,) = problem.objectives
    merit = objective.direction * scored.expected[0]
    for target in problem.targets if problem.plan.settings.deviations else []:
        if target.name == objective.name and not target.equation:
            is_near, posterior = np.isfinite(merit), target.posterior
            rows = target.impute(scored.rows[is_near.ravel()])
            error = posterior.leave_one_out_error * target.per_point(rows)
            most = objective.direction * posterior.predict(rows) + error
            merit[is_near] = np.minimum(merit[is_near], most)
    return merit


def _choice(fault: np.ndarray, merit: np.ndarray, efforts: np.ndarray, as_good: float) -> int:
    """The best of those that are safest, or one that matches it for much less time or charge."""
    is_safest = fault == 0 if fault.min() < THIN_MARGIN else fault <= min(fault[0], _LEAST_SAFE)
    merit = np.where(is_safest, merit, -np.inf)
    best = int(merit.argmax())
    shares = efforts / np.maximum(efforts[:, [best]], 1e-300)
    saves = (merit >= merit[best] - as_good) & (shares.min(axis=0) <= 1 - WORTHWHILE)
    cost = np.where(saves, shares.prod(axis=0), np.inf)
    return int(cost.argmin()) if as_good and cost.min() < 1 else best


def around(case: Case, row: pd.Series) -> Case:
    """The case on that row's rig, with ranges that take the row in."""
    parameters = {
        name: replace(own, scale=own.scale.between(*_ends(own, row[name])))
        if isinstance(own, NumericParameter)
        else own
        for name, own in case.parameters.items()
    }
    return replace(case, constants=row[list(case.constants)].to_dict(), parameters=parameters)


def _ends(parameter: NumericParameter, value: float) -> tuple[float, float]:
    return min(parameter.scale.low, value), max(parameter.scale.high, value)
