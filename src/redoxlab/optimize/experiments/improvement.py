"""Works out the improvement that a run is expected to add to the measured and planned runs.

It is a mean over draws, each a way that the truth may be. In each draw the planned runs have
results of their own, so a run like one of them has little left to add.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from redoxlab.optimize.estimates import total
from redoxlab.optimize.experiments.surrogate import Surrogate
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.tables.quantities.electricity import numbers_of

_DRAWS = 256
# Most of an improvement lies in a far tail, so draws are made this much wider and weighed back.
_WIDER = 2.0
_IDEAL_BEYOND = 0.25  # the best that was measured of each objective, in its spread
_TIE_BREAK = 1e-9  # ranks the runs that no draw favours


@dataclass(frozen=True)
class ProposedRuns:
    """Holds settings, also as `known` to the surrogates, with their `points` and `case`."""

    rows: pd.DataFrame
    known: pd.DataFrame
    points: np.ndarray
    case: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, positions: np.ndarray | list[int]) -> "ProposedRuns":
        rows, known = self.rows.iloc[positions], self.known.iloc[positions]
        return ProposedRuns(rows, known, self.points[positions], self.case[positions])

    def __add__(self, other: "ProposedRuns") -> "ProposedRuns":
        if not (len(self) and len(other)):
            return self if len(self) else other
        points, case = np.vstack([self.points, other.points]), np.append(self.case, other.case)
        rows, known = pd.concat([self.rows, other.rows]), pd.concat([self.known, other.known])
        return ProposedRuns(rows, known, points, case)


class Improvement:
    """Scores a run by its expected improvement, given the runs already in the batch."""

    def __init__(
        self,
        plan: Plan,
        objectives: list[Objective],
        surrogates: dict[str, Surrogate],
        measured: ProposedRuns,
    ) -> None:
        """Makes the draws, and finds the best to beat among each case's `measured` runs."""
        self._plan, self._objectives, self._surrogates = plan, objectives, surrogates
        self._is_blind = objectives[0].is_open or all(
            objective.name in surrogates and surrogates[objective.name].is_flat
            for objective in objectives
        )
        self._generator = np.random.default_rng(plan.seed)
        wider = _WIDER ** (1 / max(1, len(surrogates)))
        self._surprises = {name: wider * self._normals() for name in surrogates}
        squares = sum((surprises**2 for surprises in self._surprises.values()), np.zeros(_DRAWS))
        weights = np.exp(-0.5 * squares * (1 - wider**-2))
        self._weights = weights / weights.sum()
        # Each draw weighs the objectives in its own way, so a batch spreads along the front.
        self._priorities = self._generator.dirichlet(np.ones(len(objectives)), _DRAWS).T[..., None]
        self._news = {name: np.empty((_DRAWS, 0)) for name in surrogates}
        self.planned, self._measured = measured.at([]), measured.points

        # A measured run is judged by its estimate, and not by its lucky reading.
        columns = self._columns(measured, is_measured=True)
        merits = self._merits(columns)
        self._ideal = merits.max(axis=(1, 2), keepdims=True) + _IDEAL_BEYOND
        self._floor = float(self._combined(merits).min()) - 1
        worth = np.broadcast_to(self._worth(columns), (_DRAWS, len(measured)))
        self._best = np.full((_DRAWS, measured.case.max() + 1), -np.inf)
        for case in np.unique(measured.case):
            self._best[:, case] = worth[:, measured.case == case].max(axis=1)

    def expected(self, runs: ProposedRuns) -> np.ndarray:
        if self._is_blind:  # a run is then worth what it can tell
            planned, surrogates = self.planned.points, self._surrogates.values()
            return np.mean(
                [surrogate.belief(runs.points, planned).deviation for surrogate in surrogates], 0
            )
        gains = self._worth(self._columns(runs)) - self._best[:, runs.case]
        # Where nothing can beat a complete removal, a good run far from the others tells most.
        novelty = cdist(runs.points, self._measured).min(axis=1)
        nearly = _TIE_BREAK * novelty * np.exp(np.minimum(self._weights @ gains, 0))
        return self._weights @ gains.clip(0) + nearly

    def plan(self, runs: ProposedRuns) -> None:
        """Adds these runs to those planned, whose results are counted on from now on."""
        self.planned += runs
        for name, news in self._news.items():
            self._news[name] = np.column_stack([news, *(self._normals() for _ in runs.case)])
        worth = np.broadcast_to(self._worth(self._columns(runs)), (_DRAWS, len(runs)))
        for case, run_worth in zip(runs.case, worth.T, strict=True):
            self._best[:, case] = np.maximum(self._best[:, case], run_worth)

    def _normals(self) -> np.ndarray:
        return self._generator.permutation(ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS))

    def _columns(self, runs: ProposedRuns, is_measured: bool = False) -> dict[str, np.ndarray]:
        """Returns the settings, and each target by (draw, run)."""
        columns = {name: values[None] for name, values in numbers_of(runs.rows).items()}
        for name, surrogate in self._surrogates.items():
            belief = surrogate.belief(runs.points, self.planned.points)
            response = belief.mean[None]
            if not is_measured:
                response = response + self._news[name] @ belief.news
                response += np.outer(self._surprises[name], belief.deviation)
            columns[name] = surrogate.result(runs.known, response)
        return columns

    def _worth(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Returns each run's worth. One that breaks a constraint is worst, by how far it does."""
        worth = self._combined(self._merits(columns))
        if not (plan := self._plan).constraints:
            return worth
        breach = sum(
            plan.breach(c, total(c.terms, columns, plan.electricity)) for c in plan.constraints
        )
        return np.where(breach > 0, self._floor - breach, np.maximum(worth, self._floor))

    def _merits(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Returns the merits by objective, draw and run."""
        merits = []
        for objective in self._objectives:
            values = total(objective.terms, columns, self._plan.electricity, wary=True)
            size, is_alone = self._plan.spread(objective.terms), len(self._objectives) == 1
            if objective.aim is not None:
                merit = objective.merit(values) / size
            elif is_alone and objective.name in self._surrogates:
                merit = self._surrogates[objective.name].merit(values, columns)
            elif is_alone and self._plan.is_computed(objective.name):
                merit = np.log(np.maximum(values, 1e-12 * size))  # a saving is a ratio
            else:
                merit = values / size
            merits.append(objective.direction * np.nan_to_num(merit))
        return np.array(np.broadcast_arrays(*merits))

    def _combined(self, merits: np.ndarray) -> np.ndarray:
        if len(merits) == 1:
            return merits[0]
        shortfalls = self._priorities * (self._ideal - merits)
        return -(shortfalls.max(axis=0) + 0.05 * shortfalls.sum(axis=0))
