"""Scores points of the unit cubes: how near the data, how well within the limits, how good."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.goals import Aim, Limit, Terms, names_in
from redoxlab.optimize.outlook import look_at, numbers_of, total
from redoxlab.optimize.plan import Plan
from redoxlab.optimize.space import Case, Space, define_space

# A point's fault is 0 if even the cautious estimate meets every limit, and otherwise one of these
# plus a fraction that tells how badly.
THIN_MARGIN, BREAKS_A_LIMIT, OUT_OF_REACH = 1, 2, 3

# A search ends on the edge of a constraint, just where the model is most hopeful. Caution there
# is that many times the usual.
_AT_AN_EDGE = 2
_MOST_ANCHORS = 300
_FEWEST_SHARED_ROWS = 8
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Scored:
    """Each array ends in the shape (cases, points), and is NaN for a point out of reach."""

    expected: np.ndarray  # by aim
    cautious: np.ndarray  # by aim
    sums: np.ndarray  # by limit
    broken: np.ndarray  # by limit
    distance: np.ndarray
    fault: np.ndarray
    rows: pd.DataFrame


@dataclass(frozen=True)
class Problem:
    plan: Plan
    space: Space
    aims: list[Aim]
    limits: list[Limit]
    targets: list[TargetModel]  # those that are predicted
    guides: list[TargetModel]  # those whose rows the search stays near
    measured: pd.DataFrame  # their rows, imputed, with every target
    anchors: np.ndarray  # for each case, the rows that are most like it, moved into its cube
    reach: np.ndarray  # for each case, the furthest from the data
    stranded: np.ndarray  # for each case, whether it lies outside the domain while others do not
    all_cases: int  # of the study, however few are here
    _sizes: dict[str, float] = field(default_factory=dict)  # shared with every part of the problem

    @property
    def cases(self) -> list[Case]:
        return self.space.cases

    def only(self, numbers: Sequence[int] | np.ndarray) -> Self:
        by_case = {name: getattr(self, name)[numbers] for name in ("anchors", "reach", "stranded")}
        return replace(self, space=self.space.only(numbers), **by_case)

    def distances(self, rows: pd.DataFrame) -> np.ndarray:
        each = [g.domain.nearest(g.training.preprocessor.impute(rows))[1] for g in self.guides]
        return np.max(each, axis=0)

    def usable(self, scored: Scored) -> np.ndarray:
        return (scored.fault < BREAKS_A_LIMIT) & ~self.stranded[:, None]

    def size_of(self, terms: Terms) -> float:
        """How much a sum varies in the table, to weigh one against another."""
        if repr(terms) not in self._sizes:
            values = total(terms, numbers_of(self.measured), self.plan.electricity)
            values = values[np.isfinite(values)]
            spread = values.size and float(np.ptp(np.quantile(values, [0.1, 0.9])))
            self._sizes[repr(terms)] = spread or 1.0
        return self._sizes[repr(terms)]

    def score(self, units: np.ndarray) -> Scored:
        """`units` has the shape (cases, points, dimensions)."""
        rows = self.space.rows(units)
        distance = self.distances(rows)
        near = distance <= np.repeat(self.reach, units.shape[1])
        deviations = self.plan.study.optimization.deviations
        outlook = look_at(rows[near], self.targets, deviations, self.plan.electricity)

        def for_all(each: list[np.ndarray]) -> np.ndarray:
            values = np.full((len(each), len(rows)), np.nan)
            values[:, near] = np.reshape(each, (len(each), near.sum()))
            return values.reshape(len(each), *units.shape[:2])

        expected = for_all([outlook.expected({aim.name: 1}) for aim in self.aims])
        cautious = for_all([outlook.cautious({aim.name: 1}, aim.direction) for aim in self.aims])
        sums = for_all([outlook.sober(limit.terms, limit.direction) for limit in self.limits])
        margins = for_all([a.direction * outlook.margin(a.terms, a.direction) for a in self.limits])
        breaches = self._breaches(sums)
        breach = breaches.sum(axis=0) + np.isnan(expected).sum(axis=0)  # undefined never wins
        doubt = self._breaches(sums - _AT_AN_EDGE * margins).sum(axis=0)
        distance, near = distance.reshape(breach.shape), near.reshape(breach.shape)
        fault = np.select(
            [~near, breach > 0, doubt > 0],
            [
                grade + amount / (1 + amount)
                for grade, amount in [
                    (OUT_OF_REACH, distance),
                    (BREAKS_A_LIMIT, breach),
                    (THIN_MARGIN, doubt),
                ]
            ],
        )
        return Scored(expected, cautious, sums, breaches > 0, distance, fault, rows)

    def _breaches(self, sums: np.ndarray) -> np.ndarray:
        breaches = np.zeros(sums.shape)
        for number, limit in enumerate(self.limits):
            short = limit.direction * (limit.bound - sums[number]) / self.size_of(limit.terms)
            breaches[number] = np.where(short <= _ROUNDING, 0, np.nan_to_num(short, nan=1.0))
        return breaches


def pose(
    plan: Plan, model: FittedModel, aims: list[Aim], limits: list[Limit], leeway: float = 0
) -> Problem:
    targets = [model.targets[name] for name in plan.targets_behind(names_in(aims, limits))]
    guides = targets or list(model.targets.values())[:1]
    counts = pd.concat([guide.training.y for guide in guides]).index.value_counts().sort_index()
    shared = counts.index[counts == len(guides)]
    rows = shared if len(shared) >= _FEWEST_SHARED_ROWS else counts.index
    space = define_space(plan, rows, any(guide.domain.clustered for guide in guides), leeway)
    measured = plan.frame.loc[rows]
    measured[model.inputs] = guides[0].training.preprocessor.impute(measured)
    anchors = np.array([_anchors(measured, guides[0], aims[0], case) for case in space.cases])
    anywhere = np.full(len(anchors), np.inf), np.zeros(len(anchors), bool), len(anchors)
    limits = limits + space.limits
    problem = Problem(plan, space, aims, limits, targets, guides, measured, anchors, *anywhere)
    if not plan.choices.near_data:
        return problem
    # Fixed inputs can put a whole case out of reach; it then stays as near as it can.
    closest = problem.distances(space.rows(anchors)).reshape(anchors.shape[:2]).min(axis=1)
    usual = min(guide.domain.search_reach for guide in guides)
    edge = min(guide.domain.reach for guide in guides)
    stretched = np.minimum(1.1 * closest, np.where(closest <= edge, edge, np.inf))
    reach = np.where(closest <= usual, usual, stretched)
    return replace(problem, reach=reach, stranded=(closest > edge) & (closest <= edge).any())


def _anchors(measured: pd.DataFrame, guide: TargetModel, aim: Aim, case: Case) -> np.ndarray:
    unlike = np.zeros(len(measured))
    for name, value in case.given.items():
        if scale := guide.domain.scales.get(name):
            unlike += np.nan_to_num(scale.to_unit(measured[name]) - scale.to_unit(value)) ** 2
        elif name in guide.domain.labels:
            unlike += (measured[name] != value).to_numpy()
    direction = aim.direction if aim.name == guide.name else 1
    order = np.lexsort((-direction * measured[guide.name].to_numpy(), unlike))
    return case.units(measured.iloc[order[:_MOST_ANCHORS]])
