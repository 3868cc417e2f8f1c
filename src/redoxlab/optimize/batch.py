"""The next experiments, by expected improvement over surfaces drawn from the posterior.

Each run is the one that adds most to those chosen before it, which keeps a batch varied.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.estimates import WINNERS_WEIGHT, meets, numbers_of, total
from redoxlab.optimize.evidence import nearest_rows, outcomes
from redoxlab.optimize.problem import Problem, candidates
from redoxlab.optimize.space.objectives import Constraint, Objective, names_in

_DRAWS = 256
_MOST_RIVALS = 300  # measured rows that a run has to beat
_SPACING = 0.25  # between two runs, where an input's range counts as 1
_SOFTNESS = 0.02  # ranks the runs that no draw favours, in units of the objective's spread


@dataclass(frozen=True)
class Batch:
    """The most promising run first."""

    settings: pd.DataFrame
    outcomes: pd.DataFrame
    nearest_rows: list[str]
    context: list[str]
    objectives: list[Objective]  # none if it explores: there is no goal, or no model to trust
    lacks_a_goal: bool


def propose(
    model: FittedModel, problem: Problem, optima: np.ndarray, soft: list[Constraint]
) -> Batch | None:
    """`soft` constraints are on targets that cannot be predicted: they steer, but bar nothing."""
    plan = problem.plan
    scored = problem.score(candidates(problem, optima))
    usable, generator = problem.usable(scored), np.random.default_rng(plan.seed)
    constraints = problem.constraints + soft
    names = names_in(problem.objectives, constraints)
    targets = [model.targets[name] for name in plan.targets_behind(names)]
    parts, gains, labels, lacks_a_goal = [], [], [], problem.objectives[0].is_open
    for number, case in enumerate(problem.cases):
        own = scored.rows.iloc[number * usable.shape[1] + np.flatnonzero(usable[number])]
        if own.empty:
            continue
        peers = problem.measured.loc[generator.permutation(case.own)[:_MOST_RIVALS]]
        rivals = problem.space.only([number]).rows(case.units(peers)[None]).drop_duplicates()
        rows = pd.concat([own.drop_duplicates(), rivals], ignore_index=True)
        worth = _worth(problem, _draw(rows, targets, generator), constraints, generator)
        new, old = worth[:, : -len(rivals)], worth[:, -len(rivals) :]
        parts.append(rows.iloc[: -len(rivals)])
        # With no goal, a run is worth what it may surprise by, either way.
        surprise = np.abs(new - new.mean(axis=0))
        gains.append(surprise if lacks_a_goal else new - old.max(axis=1, keepdims=True))
        labels.append(tuple(value for value in case.context.values() if isinstance(value, str)))
    if not parts:
        return None
    rows = pd.concat(parts, ignore_index=True)
    case_of = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    chosen = _choose(problem, rows, np.hstack(gains), case_of, labels)
    settings = rows.iloc[chosen].reset_index(drop=True)
    explores = lacks_a_goal or not all(target.predictable for target in targets)
    sought = [] if explores else problem.objectives
    nearest, context = nearest_rows(problem, settings), list(problem.cases[0].context)
    return Batch(settings, outcomes(model, plan, settings), nearest, context, sought, lacks_a_goal)


def _draw(
    rows: pd.DataFrame, targets: list[TargetModel], generator: np.random.Generator
) -> dict[str, np.ndarray]:
    """Every numeric column in the shape (draws, rows), each draw a way that the truth may be."""
    columns = {n: np.broadcast_to(v, (_DRAWS, len(rows))) for n, v in numbers_of(rows).items()}
    for target in targets:
        imputed = target.impute(rows)
        draws = target.posterior.draws(imputed, generator.normal(size=(_DRAWS, len(rows))))
        if target.predictable:
            draws += WINNERS_WEIGHT * (target.predict(imputed) - target.posterior.predict(imputed))
        columns[target.name] = np.clip(draws, *target.limits)
    return columns


def _worth(
    problem: Problem,
    columns: dict[str, np.ndarray],
    constraints: list[Constraint],
    generator: np.random.Generator,
) -> np.ndarray:
    """How good each row is in each draw. One that breaks a constraint is as bad as the worst."""
    electricity, each = problem.plan.electricity, []
    for objective in problem.objectives:
        values = total(objective.terms, columns, electricity, wary=True)
        if len(problem.objectives) == 1 and problem.plan.is_computed(objective.name):
            least = 1e-12 * problem.size_of(objective.terms)  # a saving is a ratio, so take logs
            each.append(objective.direction * np.log(np.maximum(values, least)))
        else:
            each.append(objective.direction * values / problem.size_of(objective.terms))
    worth = np.nan_to_num(each[0], nan=0.0)
    if len(each) > 1:
        # Each draw weighs the objectives in its own way, so a batch spreads along the front.
        best = [np.nanmax(values.mean(axis=0)) for values in each]
        shortfalls = np.nan_to_num([top - values for top, values in zip(best, each, strict=True)])
        weighted = generator.dirichlet(np.ones(len(each)), _DRAWS).T[:, :, None] * shortfalls
        worth = -(weighted.max(axis=0) + 0.05 * weighted.sum(axis=0))
    met = np.ones(worth.shape, bool)
    for constraint in constraints:
        met &= meets(constraint, columns, electricity)
    return np.where(met, worth, worth.min(axis=1, keepdims=True) - _SOFTNESS)


def _choose(
    problem: Problem,
    rows: pd.DataFrame,
    gains: np.ndarray,
    case_of: np.ndarray,
    labels: list[tuple[str, ...]],
) -> list[int]:
    guide, runs = problem.guides[0], problem.plan.table.runs
    shown = guide.impute(rows)
    repeats = guide.domain.nearest(shown)[1] < 1e-6
    if runs.curves and runs.axis in shown and len(problem.cases[0].parameters) > 1:
        shown[runs.axis] = 0.0  # two points of one curve are one experiment
    chosen: list[int] = []
    gaps, taken = np.full(len(rows), np.inf), Counter[tuple[str, ...]]()
    while len(chosen) < problem.plan.settings.batch_size and gaps.max() > 0:
        # The logarithm of the mean of a softened max(gain, 0), which is never quite zero.
        promise = np.log(np.logaddexp(0, np.maximum(gains / _SOFTNESS, -500)).mean(axis=0))
        promise -= np.log1p([taken[own] for own in labels])[case_of]  # each pollutant gets a turn
        open_ = gaps >= min(_SPACING, gaps.max() / 2)
        fresh = open_ & ~repeats
        pick = int(np.argmax(np.where(fresh if fresh.any() else open_, promise, -np.inf)))
        chosen.append(pick)
        taken[labels[case_of[pick]]] += 1
        gains[:, case_of == case_of[pick]] -= np.maximum(gains[:, [pick]], 0)
        gaps = np.minimum(gaps, guide.domain.between(shown, shown.iloc[[pick]])[:, 0])
    return chosen
