"""Reads what the study asks for: objectives and constraints, in the table's own spelling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding, about_columns
from redoxlab.schema.columns import Schema
from redoxlab.schema.names import header_key, match_column
from redoxlab.study import Optimization, Target
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS
from redoxlab.tables.quantities.electricity import Electricity

Terms = dict[str, float]

_DIRECTIONS = {"maximize": 1, "minimize": -1}


@dataclass(frozen=True)
class Objective:
    """Names something to make as high or as low as possible, or to bring to a value."""

    name: str  # a target, an input or a quantity such as charge
    direction: int  # 1 for the highest, -1 for the lowest
    is_open: bool = False  # nobody has said which way is better, so both are sought
    aim: float | None = None  # the value that is sought, in place of an end

    @classmethod
    def of(cls, name: str, goal: str | float) -> Self:
        return cls(name, _DIRECTIONS[goal]) if isinstance(goal, str) else cls(name, 1, aim=goal)

    def merit(self, values: Any) -> Any:
        """Returns the values on a scale on which more is better."""
        return self.direction * values if self.aim is None else -abs(values - self.aim)

    @property
    def terms(self) -> Terms:
        return {self.name: 1}

    @property
    def end(self) -> str:
        if self.aim is not None:
            return f"nearest to {self.aim:g}"
        return "highest" if self.direction > 0 else "lowest"

    def text(self, name: str) -> str:
        """Says what is sought, as in "highest removal" or "pH nearest to 7"."""
        return f"{self.end} {name}" if self.aim is None else f"{name} {self.end}"

    @property
    def key(self) -> str:
        return f"{self.name} (lowest)" if self.is_open and self.direction < 0 else self.name


@dataclass(frozen=True)
class SumLimit:
    """Holds one side of a constraint: a weighted sum, and its least or its most."""

    terms: Terms
    direction: int  # 1 for at least, -1 for at most
    bound: float

    @property
    def sum_text(self) -> str:
        parts = [
            f"{'−' if weight < 0 else '+'} {f'{abs(weight):g} × ' * (abs(weight) != 1)}'{name}'"
            for name, weight in self.terms.items()
        ]
        return " ".join(parts).removeprefix("+ ")

    def holds(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        terms = np.broadcast_arrays(*(w * values[name] for name, w in self.terms.items()))
        slack = 1e-9 * np.abs(terms).sum(axis=0)
        return self.direction * (np.sum(terms, axis=0) - self.bound) >= -slack

    def __str__(self) -> str:
        return f"{self.sum_text} at {'least' if self.direction > 0 else 'most'} {self.bound:g}"


class Names:
    """Resolves what an objective or a constraint may name."""

    def __init__(self, columns: pd.DataFrame, electricity: Electricity, schema: Schema) -> None:
        self._columns, self._electricity, self._schema = columns, electricity, schema

    def find(self, name: str, setting: str) -> str:
        quantity, column = quantity_named(name), match_column(name, self._columns)
        if quantity and name not in self._columns:
            missing = self._electricity.missing_for(quantity)
            if not missing:
                return quantity
            if column is None and quantity != "removal":  # which is more likely a header
                raise StudyError(f"{setting}: {quantity} needs {', and '.join(missing)}.")
        if column is None and (result := match_column(name, self._schema.named("result"))):
            raise StudyError(
                f"{setting}: '{result}' is a result, so it must be predicted. "
                "List it under targets, with goal: none."
            )
        if column is None:
            hint = did_you_mean(
                name, [*self._columns, *(q for q in QUANTITY_HEADERS if q != quantity)]
            )
            raise StudyError(f"{setting}: there is no target, input or quantity '{name}'. {hint}")
        if not pd.api.types.is_float_dtype(self._columns[column]):
            raise StudyError(
                f"{setting}: '{column}' holds labels. optimization.categories limits those."
            )
        return column


def quantity_named(name: str) -> str | None:
    for quantity, header in QUANTITY_HEADERS.items():
        if header_key(name) in map(header_key, (quantity, quantity.replace("_", " "), header)):
            return quantity
    return None


def read_objectives(
    asked: Optimization, targets: dict[str, Target], names: Names, schema: Schema
) -> tuple[list[Objective], list[Finding]]:
    if asked.objectives:
        found = {names.find(n, "optimization.objectives"): g for n, g in asked.objectives.items()}
        return [Objective.of(name, goal) for name, goal in found.items()], []
    objectives, findings = [], []
    for name, (_, settings) in schema.as_asked(targets).items():
        goal = schema[name].goal
        if goal is None:
            objectives += [Objective(name, end, is_open=True) for end in _DIRECTIONS.values()]
        elif goal != "none":
            objectives.append(Objective.of(name, goal))
        if goal and settings.goal is None:
            message = f"The study gives no goal for '{name}', so it was taken as: {goal}."
            findings.append(about_columns("assumed_goal", message, name))
    return objectives, findings


def read_constraints(asked: Optimization, find: Callable[[str, str], str]) -> list[SumLimit]:
    constraints = []
    for constraint in asked.constraints:
        terms: Terms = {}
        for name, weight in constraint.terms.items():
            found = find(name, "optimization.constraints")
            terms[found] = terms.get(found, 0.0) + weight
        terms = {name: weight for name, weight in terms.items() if weight}
        if not terms:
            raise StudyError("optimization.constraints: the weights of one constraint cancel out.")
        sides = [(1, constraint.min), (-1, constraint.max)]
        constraints += [SumLimit(terms, side, end) for side, end in sides if end is not None]
    return constraints


def names_in(objectives: list[Objective], constraints: list[SumLimit]) -> list[str]:
    return [objective.name for objective in objectives] + [
        n for constraint in constraints for n in constraint.terms
    ]


def equalities(constraints: list[SumLimit]) -> list[SumLimit]:
    """Returns the lower sides of the sums that are held to one value."""
    return [c for c in constraints if c.direction > 0 and replace(c, direction=-1) in constraints]


def spread_of(values: np.ndarray) -> float:
    """Returns how much the values vary, to weigh one sum against another."""
    values = values[np.isfinite(values)]
    if not values.size:
        return 1.0
    return float(np.ptp(np.quantile(values, [0.1, 0.9])) or np.abs(values).max()) or 1.0
