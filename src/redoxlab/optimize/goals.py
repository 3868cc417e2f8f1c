"""What the study asks for: objectives and constraints, in the table's own spelling."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, about_columns
from redoxlab.optimize.electricity import Electricity
from redoxlab.schema.columns import Schema
from redoxlab.schema.names import header_key, match_column
from redoxlab.study import Study
from redoxlab.tables.added_columns import QUANTITY_HEADERS

Terms = dict[str, float]

_DIRECTIONS = {"maximize": 1, "minimize": -1}


@dataclass(frozen=True)
class Aim:
    name: str  # a target, an input or a quantity such as charge
    direction: int  # 1 for the highest, -1 for the lowest
    is_open: bool = False  # nobody has said which way is better, so both are sought

    @property
    def key(self) -> str:
        return f"{self.name} (lowest)" if self.is_open and self.direction < 0 else self.name


@dataclass(frozen=True)
class Limit:
    """One side of a constraint."""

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

    def __str__(self) -> str:
        return f"{self.sum_text} at {'least' if self.direction > 0 else 'most'} {self.bound:g}"


class Names:
    """Resolves what an objective or a constraint may name."""

    def __init__(self, columns: pd.DataFrame, electricity: Electricity, schema: Schema) -> None:
        self._columns, self._electricity, self._schema = columns, electricity, schema

    def find(self, name: str, setting: str) -> str:
        quantity = next((q for q in QUANTITY_HEADERS if _means(name, q)), None)
        column = match_column(name, self._columns)
        if quantity and name not in self._columns:
            missing = self._electricity.missing_for(quantity)
            if not missing:
                return quantity
            if column is None:
                raise StudyError(f"{setting}: {quantity} needs {', and '.join(missing)}.")
        if column is None and (result := match_column(name, self._schema.named("result"))):
            raise StudyError(
                f"{setting}: '{result}' is a result, so it must be predicted. "
                "List it under targets, with goal: none."
            )
        if column is None:
            hint = suggest(name, [*self._columns, *QUANTITY_HEADERS])
            raise StudyError(f"{setting}: there is no target, input or quantity '{name}'. {hint}")
        if not pd.api.types.is_float_dtype(self._columns[column]):
            raise StudyError(
                f"{setting}: '{column}' holds labels. optimization.categories limits those."
            )
        return column


def _means(name: str, quantity: str) -> bool:
    spellings = (quantity, quantity.replace("_", " "), QUANTITY_HEADERS[quantity])
    return header_key(name) in map(header_key, spellings)


def read_aims(study: Study, names: Names, schema: Schema) -> tuple[list[Aim], list[Finding]]:
    if objectives := study.optimization.objectives:
        found = {names.find(n, "optimization.objectives"): goal for n, goal in objectives.items()}
        return [Aim(name, _DIRECTIONS[goal]) for name, goal in found.items()], []
    aims, findings = [], []
    for key, settings in study.targets.items():
        name = str(match_column(key, schema.named("target")))
        goal = schema[name].goal
        if goal is None:
            aims += [Aim(name, direction, is_open=True) for direction in _DIRECTIONS.values()]
        elif goal in _DIRECTIONS:
            aims.append(Aim(name, _DIRECTIONS[goal]))
        if goal and settings.goal is None:
            message = f"The study gives no goal for '{name}', so it was taken as: {goal}."
            findings.append(about_columns("assumed_goal", message, name))
    return aims, findings


def read_limits(study: Study, names: Names) -> list[Limit]:
    limits = []
    for constraint in study.optimization.constraints:
        terms: Terms = {}
        for name, weight in constraint.terms.items():
            found = names.find(name, "optimization.constraints")
            terms[found] = terms.get(found, 0.0) + weight
        terms = {name: weight for name, weight in terms.items() if weight}
        if not terms:
            raise StudyError("optimization.constraints: the weights of one constraint cancel out.")
        sides = [(1, constraint.min), (-1, constraint.max)]
        limits += [Limit(terms, side, bound) for side, bound in sides if bound is not None]
    return limits


def names_in(aims: list[Aim], limits: list[Limit]) -> list[str]:
    return [aim.name for aim in aims] + [name for limit in limits for name in limit.terms]


def equalities(limits: list[Limit]) -> list[Limit]:
    """The lower sides of the sums that are held to one value."""
    return [a for a in limits if a.direction > 0 and Limit(a.terms, -1, a.bound) in limits]
