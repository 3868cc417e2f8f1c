"""Of current, current density and cell voltage a lab sets one, and the others follow.

Searched apart, they would give an optimum that cannot exist: the removal of a high current for the
energy of a low one.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.forms import Form
from redoxlab.models.posterior import GAUSSIAN_PROCESS, Posterior
from redoxlab.models.preprocessing import Preprocessor
from redoxlab.models.recipe import FittedRecipe, Recipe, TrainingSet
from redoxlab.optimize.plan import Plan
from redoxlab.tables.findings import Finding

Rows = dict[str, np.ndarray]

_FEWEST_ROWS = 8
_LEAST_R2 = 0.5  # below this, the table shows a voltage that was varied in its own right


@dataclass(frozen=True)
class Estimated:
    """By a Gaussian process of the table's other inputs."""

    name: str
    fitted: FittedRecipe

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        return {self.name: _four_digits(self.fitted.predict(pd.DataFrame(rows)))}


@dataclass(frozen=True)
class ByArea:
    """I = k j A, with k as each case's own rows show it, so that no unit is needed."""

    name: str
    leader: str
    area: str | None
    power: float  # of the area: 1 for the current, -1 for its density
    factors: np.ndarray  # by case

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        area = rows[self.area] ** self.power if self.area else 1.0
        return {self.name: _four_digits(self.factors[case] * rows[self.leader] * area)}


class Circuit:
    def __init__(self, plan: Plan, measured: pd.DataFrame) -> None:
        self._plan, self._measured = plan, measured
        headers, choices, inputs = plan.headers, plan.choices, plan.table.inputs.columns
        stated = {*choices.fixed, *choices.context, *choices.free}

        def by_precedence(*names: str | None) -> list[str]:
            varied = [name for name in names if name and measured[name].nunique() > 1]
            dialled = {*choices.steps, *choices.log_scale}
            return sorted(
                varied, key=lambda n: (n not in stated, n not in dialled, n not in inputs)
            )

        currents = by_precedence(headers.only("current_density"), headers.only("current"))
        tied = len(currents) == 2 and currents[1] not in stated and len(self._ratios(*currents))
        self._tied = currents if tied else []
        pair = by_precedence(*currents[:1], headers.only("cell_voltage"))
        unset = [n for n in pair if n not in inputs or (n != pair[0] and n not in stated)]
        known = [name for name in inputs if name not in unset + self._tied[1:]]
        self._estimated = [found for name in unset if (found := self._estimate(name, known))]
        self.following = [follower.name for follower in self._estimated] + self._tied[1:]

    def followers(self, peers: list[pd.Index]) -> list[Estimated | ByArea]:
        """In the order in which they can be worked out, for cases with these measured rows."""
        if not self._tied:
            return [*self._estimated]
        leader, name = self._tied
        ratios = self._ratios(leader, name)
        own = pd.Series([ratios[ratios.index.isin(rows)].median() for rows in peers])
        factors = own.fillna(ratios.median()).to_numpy()
        return [*self._estimated, ByArea(name, leader, self._area, self._power(name), factors)]

    def findings(self) -> list[Finding]:
        how = {
            follower.name: "is estimated from the other conditions" for follower in self._estimated
        }
        if self._tied:
            how[self._tied[1]] = f"follows '{self._tied[0]}', as it does in that rig's rows"
        return [
            Finding("follows", f"'{name}' cannot be set apart from the rest, so it {text}.")
            for name, text in how.items()
        ]

    @property
    def _area(self) -> str | None:
        area = self._plan.electricity.columns.get("area") or self._plan.headers.only("area")
        return area if area in self._measured and (self._measured[area] > 0).any() else None

    def _power(self, name: str) -> float:
        return 1.0 if name == self._plan.headers.only("current") else -1.0

    def _ratios(self, leader: str, name: str) -> pd.Series:
        measured = self._measured
        area = measured[self._area] ** self._power(name) if self._area else 1.0
        ratios = measured[name] / measured[leader] / area
        return ratios[np.isfinite(ratios)]

    def _estimate(self, name: str, inputs: list[str]) -> Estimated | None:
        y = self._measured[name].dropna()
        if len(y) < _FEWEST_ROWS or not inputs:
            return None
        rows = self._measured.loc[y.index, inputs]
        preprocessor = Preprocessor().fit(rows)
        training = TrainingSet(preprocessor.impute(rows), y, preprocessor, (y.min(), y.max()), [])
        recipe = Recipe(GAUSSIAN_PROCESS, {}, self._plan.study.seed, Form("log_inputs"))
        posterior = Posterior(recipe, training)
        r2 = 1 - (posterior.leave_one_out_error / y.std()) ** 2
        is_input = name in self._plan.table.inputs
        return None if is_input and r2 < _LEAST_R2 else Estimated(name, posterior.fitted)


def _four_digits(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.4g}") for value in values])
