"""Works out inputs that follow from others: properties, formulas, and the rest of an exact sum."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.uncertainty.ranges import Ranges
from redoxlab.optimize.space.objectives import SumLimit
from redoxlab.optimize.space.parameters import NumericParameter, Parameter, significant, tidy
from redoxlab.schema.columns import Column, Product, Total, property_values

Rows = dict[str, np.ndarray]


@dataclass(frozen=True)
class ByLabel:
    """Gives a property the value that goes with each row's label."""

    column: Column

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        return {self.column.name: property_values(self.column, rows[str(self.column.label)])}


@dataclass(frozen=True)
class WorkedOut:
    """Computes an input from the others by a formula."""

    name: str
    formula: Product | Total

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        digits = 10 if isinstance(self.formula, Total) else 4  # a sum has no more than its parts
        return {self.name: significant(self.formula.of(rows), digits)}


@dataclass(frozen=True)
class Within:
    """Keeps a dose to the range of its reagent, or a current to what the cell gives."""

    ranges: Ranges
    parameter: NumericParameter  # what the study allows, whatever the other inputs are
    is_opened: tuple[bool, bool]  # whether the study takes each end beyond all that was measured

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        (name,), keys = self.ranges.names, pd.DataFrame({n: rows[n] for n in self.ranges.keys})
        low, high = (ends[:, 0] for ends in self.ranges.ends(keys))
        is_none = (low == 0) & (high == 0)
        low = np.where(np.isnan(low) | (self.is_opened[0] & ~is_none), -np.inf, low)
        high = np.where(np.isnan(high) | (self.is_opened[1] & ~is_none), np.inf, high)
        kept = np.clip(rows[name], low, high)
        if step := self.parameter.step:
            steps = ((kept - self.parameter.origin) / step).round(9)
            inwards = np.select(
                [kept > rows[name], kept < rows[name]], [np.ceil(steps), np.floor(steps)], steps
            )
            kept = tidy(self.parameter.origin + inwards * step, step)
        return {name: kept}


@dataclass(frozen=True)
class Balance:
    """Solves each exact sum for one of its inputs."""

    parameters: dict[str, NumericParameter]
    sums: list[SumLimit]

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


def balance(sums: list[SumLimit], parameters: dict[str, Parameter]) -> Balance | None:
    """Returns the balance in which the most finely set inputs take up the rest of each sum."""
    numbers = {n: d for n, d in parameters.items() if isinstance(d, NumericParameter)}
    names: list[str] = []
    for name in sorted(numbers, key=lambda n: (numbers[n].step or 0, -numbers[n].span)):
        if sums and np.linalg.matrix_rank(_weights(sums, [*names, name])) > len(names):
            names.append(name)
    return Balance({name: numbers[name] for name in names}, sums) if names else None


def _weights(sums: list[SumLimit], names: list[str]) -> np.ndarray:
    return np.array([[constraint.terms.get(name, 0.0) for name in names] for constraint in sums])
