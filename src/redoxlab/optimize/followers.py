"""Inputs that the schema says follow from others: a label's properties, and products."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from redoxlab.optimize.dials import four_digits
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
