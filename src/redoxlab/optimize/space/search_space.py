"""Defines a search space, which needs no data: parameters, given contexts and constraints."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, Self

import numpy as np
import pandas as pd
from scipy.stats import qmc

from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.optimize.space.objectives import SumLimit
from redoxlab.optimize.space.parameters import NumericParameter, Parameter, Setting
from redoxlab.schema.columns import setting_text

Part = Literal["context", "fixed", "held", "observed", "latest", "free", "follows"]

_TRIES = (4, 100, 2500)  # points drawn for each that is wanted, as constraints rule more out
_MOST_TRIED = 200_000
_IN_ALL, _FEWEST = 1500, 90  # points to start from: for a single case, and for each of many
_SCATTERS = [0.03, 0.08, 0.2]


class Follower(Protocol):
    """Gives the values of an input that follows from the others."""

    def values(self, rows: dict[str, np.ndarray], case: np.ndarray) -> dict[str, np.ndarray]:
        """Returns the columns that follow from the others, for rows of the numbered cases."""


@dataclass(frozen=True)
class Case:
    """Holds one context, whose parameters are the sides of a unit cube. Each has its optimum."""

    number: int
    context: dict[str, Setting]
    constants: dict[str, Setting]  # the context, and what is fixed or held
    parameters: dict[str, Parameter]
    measured_rows: pd.Index  # those of its context

    def settings(self, units: np.ndarray) -> dict[str, np.ndarray]:
        sides = zip(self.parameters.items(), units.T, strict=True)
        chosen = {name: parameter.from_unit(side) for (name, parameter), side in sides}
        return chosen | {name: np.full(len(units), value) for name, value in self.constants.items()}

    def units(self, rows: pd.DataFrame) -> np.ndarray:
        columns = [parameter.to_unit(rows[name]) for name, parameter in self.parameters.items()]
        return np.array(columns).reshape(len(columns), len(rows)).T

    def taking_in(self, row: pd.Series) -> Self:
        """Returns the case on that row's rig, with ranges that reach the row."""
        parameters = dict(self.parameters)
        for name, parameter in self.parameters.items():
            if isinstance(parameter, NumericParameter):
                ends = min(parameter.scale.low, row[name]), max(parameter.scale.high, row[name])
                parameters[name] = replace(parameter, scale=parameter.scale.between(*ends))
        return replace(self, constants=row[list(self.constants)].to_dict(), parameters=parameters)


def unlikeness(rows: pd.DataFrame, cases: list[Case]) -> np.ndarray:
    """Returns how far each row's context is from each case's, by (case, row). Labels count most."""
    unlike = np.zeros((len(cases), len(rows)))
    for from_case, case in zip(unlike, cases, strict=True):
        for name, value in case.context.items():
            if name in rows:
                differs = (rows[name].notna() & (rows[name] != value)).to_numpy()
                from_case += differs * (len(case.context) if isinstance(value, str) else 1)
    return unlike


@dataclass(frozen=True, repr=False)
class SearchSpace:
    """Holds the conditions that may be proposed. `redoxlab.search_space` makes one.

    Attributes
    ----------
    frame : DataFrame
        A row for each input: the part that it plays, and its range or its values.
    cases : list
        One for each context, with its `context`, its `parameters` and its `constants`.
    constraints : list
        Those on the inputs alone. Any other needs a model.
    """

    parts: dict[str, Part]  # of every condition, in the table's order
    cases: list[Case]
    followers: list[Follower]
    following: dict[str, Parameter]  # the ranges that inputs must stay within, once they follow
    constraints: list[SumLimit]
    findings: list[Finding] = field(default_factory=list)

    @property
    def range_constraints(self) -> list[SumLimit]:
        return [
            SumLimit({name: 1.0}, direction, bound)
            for name, parameter in self.following.items()
            if isinstance(parameter, NumericParameter)
            for direction, bound in [(1, parameter.scale.low), (-1, parameter.scale.high)]
        ]

    def only(self, numbers: Sequence[int] | np.ndarray) -> Self:
        return replace(self, cases=[self.cases[number] for number in numbers])

    def rows(self, units: np.ndarray) -> pd.DataFrame:
        """Returns the settings at `units`, whose shape is (cases, points, dimensions)."""
        by_case = [case.settings(points) for case, points in zip(self.cases, units, strict=True)]
        rows = {name: np.concatenate([part[name] for part in by_case]) for name in by_case[0]}
        numbers = np.repeat([case.number for case in self.cases], units.shape[1])
        for follower in self.followers:
            rows |= follower.values(rows, numbers)
        return pd.DataFrame({name: rows[name] for name in self.parts})

    def completed(self, given: pd.DataFrame, case: Case) -> pd.DataFrame:
        """Returns whole rows of that case, which keep every value that `given` has."""
        known = {str(name): column.to_numpy() for name, column in given.items()}

        def with_known(defaults: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            shared = defaults.keys() & known.keys()
            return defaults | {
                n: np.where(pd.isna(known[n]), defaults[n], known[n]) for n in shared
            }

        if given.empty:
            return given.reindex(columns=list(self.parts))
        rows = known | with_known({n: np.full(len(given), v) for n, v in case.constants.items()})
        for follower in self.followers:
            rows |= with_known(follower.values(rows, np.full(len(given), case.number)))
        return pd.DataFrame(rows, given.index).reindex(columns=list(self.parts))

    def allows(self, rows: pd.DataFrame) -> np.ndarray:
        """Tells which rows meet the constraints on the inputs."""
        allowed = np.ones(len(rows), bool)
        for constraint in self.constraints + self.range_constraints:
            allowed &= constraint.holds({n: rows[n].to_numpy() for n in constraint.terms})
        return allowed

    def sample(self, count: int, seed: int = 0) -> pd.DataFrame:
        """Returns different settings, spread over the whole space, that meet its constraints.

        Parameters
        ----------
        count : int
            How many. There are fewer only if no more were found. The contexts take turns, but
            for any in which the constraints cannot be met.
        seed : int
            The same seed gives the same rows.

        Returns
        -------
        DataFrame
            A row for each setting, at steps that can be set. It may lie far from any measurement.

        Examples
        --------
        >>> import redoxlab
        >>> whole_ph = {"bounds": {"pH": [3, 5]}, "steps": {"pH": 1}}
        >>> space = redoxlab.search_space(optimization=whole_ph)
        >>> sorted(space.sample(10)["pH"])
        [3.0, 4.0, 5.0]
        """
        if not isinstance(count, int | np.integer) or count < 1:
            raise StudyError(f"The count should be a whole number above 0, not {count!r}.")
        for tries in _TRIES:
            per_case = 1 + max(count, min(tries * count, _MOST_TRIED)) // len(self.cases)
            rows = self.rows(self.spread(per_case, seed, tries == _TRIES[-1])).infer_objects()
            turn = pd.Series(np.arange(len(rows)) // per_case)
            rows = rows[self.allows(rows)].drop_duplicates()
            if len(rows) >= count:
                break
        if rows.empty:
            raise StudyError("optimization.constraints: no setting was found that meets them all.")
        order = rows.groupby(turn).cumcount().argsort(kind="stable")
        return rows.iloc[order.to_numpy()[:count]].reset_index(drop=True)

    def spread(self, per_case: int, seed: int, cornered: bool) -> np.ndarray:
        """Returns `each` points for every case, spread evenly over the unit cube.

        If `cornered`, constrained inputs are drawn towards a corner: a mixture of many parts lies
        in one, which an even spread misses.
        """
        cases, names = len(self.cases), list(self.cases[0].parameters)
        drawn = (
            qmc.Halton(len(names) + 2, rng=seed)
            .random(cases * per_case)
            .reshape(cases, per_case, -1)
        )
        points, corner, reach = drawn[..., :-2], drawn[..., -2:-1].round(), drawn[..., -1:]
        bound = [
            cornered and any(name in limit.terms for limit in self.constraints) for name in names
        ]
        return np.where(bound, corner + (points - corner) * reach, points)

    def around(self, centres: np.ndarray, seed: int) -> np.ndarray:
        """Returns each case's `centres`, points near them, most near the first, and others."""
        cases, count, dimensions = centres.shape
        if dimensions == 0:
            return centres[:, :1]
        per_case, generator = max(_FEWEST, _IN_ALL // cases), np.random.default_rng(seed)
        chosen = centres[:, (count * generator.random(2 * per_case // 3) ** 4).astype(int)]
        sizes = generator.choice(_SCATTERS, (*chosen.shape[:2], 1))
        # Among clustered rows, a point that moves in many inputs at once is out of reach.
        moving = generator.random(chosen.shape) < max(0.3, 3 / dimensions)
        near = np.clip(chosen + generator.normal(size=chosen.shape) * sizes * moving, 0, 1)
        return np.hstack([centres, near, self.spread(per_case // 3, seed, cornered=True)])

    def units(self, rows_by_case: Sequence[pd.DataFrame]) -> np.ndarray:
        """Puts each case's rows into its cube, repeated to make as many for every case."""
        shape = max(map(len, rows_by_case)), len(self.cases[0].parameters)
        pairs = zip(self.cases, rows_by_case, strict=True)
        return np.array([np.resize(case.units(rows), shape) for case, rows in pairs])

    @property
    def frame(self) -> pd.DataFrame:
        lines = []
        for name, part in self.parts.items():
            every = [case.parameters.get(name, self.following.get(name)) for case in self.cases]
            line: dict[str, object] = {"input": name, "part": part}
            values = [case.constants[name] for case in self.cases if name in case.constants]
            if numeric := [
                parameter for parameter in every if isinstance(parameter, NumericParameter)
            ]:
                line["low"] = min(parameter.scale.low for parameter in numeric)
                line["high"] = max(parameter.scale.high for parameter in numeric)
                line["step"] = numeric[0].step
            else:
                values += getattr(every[0], "labels", [])
            lines.append(line | {"values": "; ".join(dict.fromkeys(map(setting_text, values)))})
        return pd.DataFrame(lines, columns=["input", "part", "low", "high", "step", "values"])

    def __repr__(self) -> str:
        table = self.frame.map(setting_text, "ignore").fillna("").to_string(index=False)
        return "\n".join([table, *map(str, self.constraints)])
