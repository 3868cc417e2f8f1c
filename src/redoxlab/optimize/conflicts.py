"""Name the constraints that cannot be met together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from redoxlab.errors import StudyError
from redoxlab.optimize.candidates import candidates
from redoxlab.optimize.choices import Setting
from redoxlab.optimize.dials import NumberDial
from redoxlab.optimize.evidence import best_measured
from redoxlab.optimize.givens import case_text
from redoxlab.optimize.goals import Limit
from redoxlab.optimize.plan import Plan
from redoxlab.optimize.problem import OUT_OF_REACH, Problem
from redoxlab.optimize.space import Case, define_space

_INFEASIBLE = 2  # scipy.optimize.milp's status


@dataclass(frozen=True)
class Miss:
    """A case without an optimum."""

    objective: str
    context: dict[str, Setting]
    reason: str
    nearest: str  # what the best attempt gave

    @property
    def case(self) -> str:
        return case_text(self.context)


def check_plan(plan: Plan) -> None:
    """Refuse what arithmetic alone shows to be impossible for every case."""
    space = define_space(plan, plan.conditions.index)
    limits = plan.limits + space.limits
    if not plan.limits or any(_solvable(plan, case, limits) for case in space.cases):
        return
    case = space.cases[0]
    conflict = _smallest_conflict(limits, lambda some: _solvable(plan, case, some))
    ranges = [
        f"'{name}' is {low:g}"
        if low == high
        else f"'{name}' runs from {low:g} to {high:g}" + (f" in steps of {step:g}" if step else "")
        for name in dict.fromkeys(name for limit in conflict for name in limit.terms)
        for low, high, step in [_range(plan, case, name)]
        if np.isfinite(high) or low > 0
    ]
    where = f", where {' and '.join(ranges)}" if ranges else ""
    raise StudyError(f"optimization.constraints: nothing can have {_together(conflict)}{where}.")


def explain_misses(problem: Problem, best: np.ndarray) -> list[Miss]:
    """Why each case of the problem has no optimum, given the best attempt at it."""
    tried = np.concatenate([candidates(problem, best[:, None]), problem.anchors], axis=1)
    scored, misses = problem.score(tried), []
    for number, case in enumerate(problem.cases):
        broken = scored.broken[:, number, scored.fault[number] < OUT_OF_REACH]

        def met(some: Sequence[Limit], broken: np.ndarray = broken) -> bool:
            return not broken[[problem.limits.index(limit) for limit in some]].any(axis=0).all()

        nearest = ""
        if problem.stranded[number]:
            reason = "nothing like it was measured with the settings that the study fixes or bounds"
        elif met(problem.limits):
            reason = f"{problem.aims[0].name} is undefined wherever the search went"
        else:
            conflict = _smallest_conflict(problem.limits, met)
            where = "near the data" if problem.plan.choices.near_data else "within the bounds"
            rig = map(problem.space.parts.get, problem.plan.schema.named("rig"))
            where += ", on the usual rig," * ("held" in rig)
            reason = (
                f"no setting was found {where} that can be expected to have {_together(conflict)}"
            )
            sums = {a.sum_text: scored.sums[problem.limits.index(a), number, 0] for a in conflict}
            nearest = " and ".join(f"{text} = {value:.4g}" for text, value in sums.items())
            if row := best_measured(problem, case)[1]:
                nearest += f", though row {row} measured enough"
        misses.append(Miss(problem.aims[0].name, case.context, reason, nearest))
    return misses


def _together(limits: Sequence[Limit]) -> str:
    return " together with ".join(map(str, limits))


def _smallest_conflict(limits: list[Limit], met: Callable[[list[Limit]], bool]) -> list[Limit]:
    """Drop each limit in turn if the rest still cannot be met."""
    conflict = list({str(limit): limit for limit in limits}.values())
    for limit in list(conflict):
        rest = [other for other in conflict if other is not limit]
        if rest and not met(rest):
            conflict = rest
    return conflict


def _range(plan: Plan, case: Case, name: str) -> tuple[float, float, float | None]:
    """The lowest and highest value, and the step."""
    if isinstance(dial := case.dials.get(name), NumberDial):
        return dial.scale.low, dial.scale.high, dial.step
    if name in case.given and not np.isnan(value := float(case.given[name])):
        return value, value, None
    if name in plan.table.targets:
        return *plan.schema[name].limits_after(plan.table.targets[name]), None
    return 0 if plan.is_computed(name) else -np.inf, np.inf, plan.choices.steps.get(name)


def _solvable(plan: Plan, case: Case, limits: Sequence[Limit]) -> bool:
    names = list(dict.fromkeys(name for limit in limits for name in limit.terms))
    lows, highs, steps = zip(*(_range(plan, case, name) for name in names), strict=True)
    units = np.array([step or 1.0 for step in steps])
    weights = [[a.direction * a.terms.get(name, 0.0) for name in names] for a in limits]
    result = milp(
        np.zeros(len(names)),
        constraints=LinearConstraint(weights * units, [a.direction * a.bound for a in limits]),
        integrality=[step is not None for step in steps],
        bounds=Bounds(lows / units - 1e-9, highs / units + 1e-9),
    )
    return bool(result.status != _INFEASIBLE)
