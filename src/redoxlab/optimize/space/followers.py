"""Inputs that follow from others: a label's properties, products, and the rest of an exact sum."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from redoxlab.optimize.space.objectives import Constraint
from redoxlab.optimize.space.parameters import NumericParameter, Parameter, four_digits, tidy
from redoxlab.schema.columns import Column, Product, Schema, property_values

Rows = dict[str, np.ndarray]


@dataclass(frozen=True)
class ByLabel:
    column: Column

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        return {self.column.name: property_values(self.column, rows[str(self.column.label)])}


@dataclass(frozen=True)
class WorkedOut:
    name: str
    product: Product

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        with np.errstate(all="ignore"):
            factors = [np.abs(rows[name]) ** power for name, power in self.product.powers.items()]
        values = self.product.constant * np.prod(factors, axis=0)
        return {self.name: four_digits(np.where(np.isfinite(values), values, np.nan))}


def worked_out(schema: Schema, stated: Collection[str]) -> list[WorkedOut]:
    """Each after those that it is made of."""
    products = {n: own for n in schema.named("observed") if (own := schema[n].product)}

    def depth(name: str) -> int:
        return 1 + max(map(depth, products[name].powers)) if name in products else 0

    return [WorkedOut(n, products[n]) for n in sorted(products, key=depth) if n not in stated]


@dataclass(frozen=True)
class Balance:
    """One input for each sum is solved for."""

    parameters: dict[str, NumericParameter]
    sums: list[Constraint]

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        rests = [
            np.full(len(case), constraint.bound)
            - sum(
                w * rows[name]
                for name, w in constraint.terms.items()
                if name not in self.parameters
            )
            for constraint in self.sums
        ]
        solved = np.linalg.lstsq(_weights(self.sums, list(self.parameters)), np.array(rests))[0]
        return {
            name: parameter.rounded(values)
            if parameter.step
            else tidy(values, 1e-6 * (parameter.span or 1.0))
            for (name, parameter), values in zip(self.parameters.items(), solved, strict=True)
        }


def balance(sums: list[Constraint], parameters: dict[str, Parameter]) -> Balance | None:
    """The inputs that can be set most finely take up the rest."""
    numbers = {n: d for n, d in parameters.items() if isinstance(d, NumericParameter)}
    names: list[str] = []
    for name in sorted(numbers, key=lambda n: (numbers[n].step or 0, -numbers[n].span)):
        if sums and np.linalg.matrix_rank(_weights(sums, [*names, name])) > len(names):
            names.append(name)
    return Balance({name: numbers[name] for name in names}, sums) if names else None


def _weights(sums: list[Constraint], names: list[str]) -> np.ndarray:
    return np.array([[constraint.terms.get(name, 0.0) for name in names] for constraint in sums])
