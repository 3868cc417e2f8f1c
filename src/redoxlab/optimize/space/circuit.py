"""Ties current, current density and cell voltage: a lab sets one, and the others follow.

Searched apart, they would give an optimum that cannot exist: the removal of a high current for the
energy of a low one. The same goes for a charge or an energy that the table lists as an input.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.blend import FittedChoice, fit_choice
from redoxlab.models.preparation.forms import Form
from redoxlab.models.preparation.preprocessing import Preprocessor
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import TrainingSet
from redoxlab.models.transform import TargetTransform
from redoxlab.models.zoo import GAUSSIAN_PROCESS
from redoxlab.optimize.space.followers import Rows, WorkedOut
from redoxlab.optimize.space.parameters import significant
from redoxlab.optimize.space.plan import Plan

_FEWEST_ROWS, _ROWS_FOR_ALL_INPUTS = 3, 20
_MISMATCH = 0.1
_LEAST_R2 = 0.5  # below this, the table shows a voltage that was varied in its own right


@dataclass(frozen=True)
class Estimated:
    """Estimates an input by a Gaussian process of the table's other inputs."""

    name: str
    fitted: FittedChoice

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        return {self.name: significant(self.fitted.predict(pd.DataFrame(rows)))}


@dataclass(frozen=True)
class ByArea:
    """Works out I = k j A, with k as each case's own rows show it, so that no unit is needed."""

    name: str
    leader: str
    area: str | None
    power: float  # of the area: 1 for the current, -1 for its density
    factors: np.ndarray  # by case

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        area = rows[self.area] ** self.power if self.area else 1.0
        return {self.name: significant(self.factors[case] * rows[self.leader] * area)}


class Circuit:
    """Works out the electrical inputs that follow from the one that is set."""

    def __init__(self, plan: Plan, measured: pd.DataFrame) -> None:
        self._plan, self._measured = plan, measured
        schema, choices, inputs = plan.schema, plan.choices, plan.table.inputs.columns
        stated = {*choices.fixed, *choices.context, *choices.free}

        def by_precedence(*names: str | None) -> list[str]:
            varied = [name for name in names if name and measured[name].nunique() > 1]
            tuned = {*choices.steps, *choices.log_scale}
            return sorted(varied, key=lambda n: (n not in stated, n not in tuned, n not in inputs))

        currents = by_precedence(schema.only("current_density"), schema.only("current"))
        self._tied = currents if len(currents) == 2 and len(self._ratios(*currents)) else []
        if self._tied and currents[1] in stated:
            self._check_both_set(*currents)
            self._tied = []
        pair = by_precedence(*currents[:1], schema.only("cell_voltage"))
        unset = [n for n in pair if n not in inputs or (n != pair[0] and n not in stated)]
        self._worked_out = [WorkedOut(n, f) for n, f in schema.formulas.items() if n not in stated]
        derived = [follower.name for follower in self._worked_out]
        spent = schema.measuring("charge", "energy")
        unset += [name for name in spent if name not in stated and name not in derived]
        known = [name for name in inputs if name not in unset + derived + self._tied[1:]]
        self._estimated = [found for name in unset if (found := self._estimate(name, known))]
        self.following = [f.name for f in self._estimated] + self._tied[1:] + derived

    def followers(self, peers: list[pd.Index]) -> list[Estimated | ByArea | WorkedOut]:
        """Returns the followers in the order to work them out, for cases with these rows."""
        tied = []
        if self._tied:
            leader, name = self._tied
            ratios = self._ratios(leader, name)
            medians = pd.Series([ratios[ratios.index.isin(rows)].median() for rows in peers])
            factors = medians.fillna(ratios.median()).to_numpy()
            tied.append(ByArea(name, leader, self._area, self._power(name), factors))
        return [*self._estimated, *tied, *self._worked_out]

    def findings(self) -> list[Finding]:
        how = {
            follower.name: "is estimated from the other conditions" for follower in self._estimated
        }
        if self._tied:
            how[self._tied[1]] = f"follows '{self._tied[0]}', as it does in that rig's rows"
        how |= {
            p.name: f"is worked out from {quoted(p.formula.parts, 10)}" for p in self._worked_out
        }
        return [
            about_columns(
                "follows",
                f"'{name}' cannot be set apart from the rest, so it {text}."
                + " Its step is not used." * (name in self._plan.choices.steps),
                name,
            )
            for name, text in how.items()
        ]

    def _check_both_set(self, leader: str, name: str) -> None:
        """Refuses a current and a density that are both set, if either is free or no rig fits."""
        choices, measured, area = self._plan.choices, self._measured, self._area
        fixed = choices.fixed
        advice = f"Name only one of '{leader}' and '{name}': the other follows."
        if {leader, name} & set(choices.free):
            raise StudyError(f"optimization.free: current is density times area. {advice}")
        if leader in fixed and name in fixed:
            areas = (
                pd.Series(fixed.get(area, measured[area]), measured.index) ** self._power(name)
                if area
                else 1.0
            )
            possible = self._ratios(leader, name) * float(fixed[leader]) * areas
            if not np.isclose(possible, float(fixed[name]), rtol=_MISMATCH).any():
                raise StudyError(f"optimization.fixed: on no rig do these currents agree. {advice}")

    @property
    def _area(self) -> str | None:
        area = self._plan.electricity.columns.get("area") or self._plan.schema.only("area")
        return area if area in self._measured and (self._measured[area] > 0).any() else None

    def _power(self, name: str) -> float:
        return 1.0 if name == self._plan.schema.only("current") else -1.0

    def _ratios(self, leader: str, name: str) -> pd.Series:
        measured = self._measured
        area = measured[self._area] ** self._power(name) if self._area else 1.0
        ratios = measured[name] / measured[leader] / area
        return ratios[np.isfinite(ratios)]

    def _estimate(self, name: str, inputs: list[str]) -> Estimated | None:
        y = self._measured[name].dropna()
        if len(y) < _FEWEST_ROWS or not inputs:
            return None
        drive = self._plan.schema.drive
        if (
            len(y) < _ROWS_FOR_ALL_INPUTS
            and drive in inputs
            and name not in self._plan.table.inputs
        ):
            inputs = [str(drive)]
        rows = self._measured.loc[y.index, inputs]
        preprocessor = Preprocessor().fit(rows)
        transform = TargetTransform((y.min(), y.max()))
        training = TrainingSet(preprocessor.impute(rows), y, preprocessor, transform, [])
        fitted = fit_choice(
            Recipe(GAUSSIAN_PROCESS, {}, self._plan.seed, Form("log_inputs")), training
        )
        is_set = (
            name in self._plan.table.inputs
            and fitted.members[0].estimator.leave_one_out_r2 < _LEAST_R2
        )
        return None if is_set else Estimated(name, fitted)
