"""Reads the factors of a design, as a study declares them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.designs.planning.factors import Factors, Mixture
from redoxlab.errors import StudyError
from redoxlab.optimize.space.declared import declared_space
from redoxlab.optimize.space.objectives import equalities
from redoxlab.optimize.space.parameters import CategoricalParameter, NumericParameter
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.inference.targets import limits_by_header
from redoxlab.study import Constraint, Optimization
from redoxlab.tables.cells.labels import match_label

_MOST = 23
_STEPS_IN_A_MIXTURE = 1000


class DeclaredFactors(Factors):
    """Gives the planning of a design the bounds, labels and constraints of a study."""

    def __init__(self, asked: Optimization, targets: Collection[str]) -> None:
        """Reads the factors, and takes a context such as the pollutant for one like any other."""
        if not (asked.bounds or asked.categories):
            raise StudyError(
                "A design needs its factors: give optimization.bounds, as {pH: [3, 9]}, or "
                "optimization.categories."
            )
        if asked.candidates:
            raise StudyError("optimization.candidates: to choose from a list, use redoxlab next.")
        _check_levels(asked)
        single = {name: labels[0] for name, labels in asked.categories.items() if not labels[1:]}
        asked = asked.model_copy(update={"context": [], "fixed": single | asked.fixed})
        self._space = declared_space(asked, targets, keeps_the_ends=True)
        self.mixture = self._mixture()
        if mixture := self.mixture:  # a third is 33.3, and not 33
            finer = {"steps": dict.fromkeys(mixture.bounds, mixture.step) | asked.steps}
            self._space = declared_space(
                asked.model_copy(update=finer), targets, keeps_the_ends=True
            )
        self._case, self.is_constrained = self._space.cases[0], bool(self._space.constraints)
        self.names = [n for n, part in self._space.parts.items() if part in ("free", "follows")]
        if not 0 < len(self.names) <= _MOST:
            raise StudyError(
                f"A design takes 1 to {_MOST} factors, and this has {len(self.names)}."
            )
        free = self._case.parameters.items()
        self._numbers = {n: p for n, p in free if isinstance(p, NumericParameter)}
        self.labels = {n: p.labels for n, p in free if isinstance(p, CategoricalParameter)}
        self.steps = {n: 2 * (p.step or 0) / p.span for n, p in self._numbers.items()}

    def rows(self, coded: pd.DataFrame) -> pd.DataFrame:
        rows = self._space.rows((coded[list(self._case.parameters)].to_numpy()[None] + 1) / 2)
        for name, parameter in self._numbers.items():
            if (beyond := coded[name].abs().to_numpy() > 1 + 1e-9).any():
                rows.loc[beyond, name] = _beyond(name, parameter, coded[name].to_numpy()[beyond])
        return rows.infer_objects()

    def coded(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(2 * self._case.units(rows) - 1, columns=list(self._case.parameters))

    def allows(self, rows: pd.DataFrame) -> np.ndarray:
        return self._space.allows(rows)

    def sample(self, count: int, seed: int) -> pd.DataFrame:
        return self._space.sample(count, seed)

    def room_within(self, bounds: dict[str, tuple[float, float]]) -> dict[str, float]:
        """Returns how far each number can go to both sides of its centre, in coded units."""
        reach = dict.fromkeys(self._numbers, 1.0)
        for name in reach.keys() & bounds.keys():
            low, high = 2 * self._numbers[name].scale.to_unit(bounds[name]) - 1
            reach[name] = float(min(-low, high))
        return reach

    def _mixture(self) -> Mixture | None:
        ranges = self._space.cases[0].parameters | self._space.following
        for total in equalities(self._space.constraints):
            parts = {
                n: p
                for n, p in ranges.items()
                if n in total.terms and isinstance(p, NumericParameter)
            }
            if len(parts) > 2 and set(total.terms.values()) == {1}:
                held = sum(
                    float(self._space.cases[0].constants[n]) for n in total.terms if n not in parts
                )
                step = max(p.step or total.bound / _STEPS_IN_A_MIXTURE for p in parts.values())
                bounds = {n: (p.scale.low, p.scale.high) for n, p in parts.items()}
                return Mixture(bounds, total.bound - held, step)
        return None


def _check_levels(asked: Optimization) -> None:
    for name, (low, high) in asked.bounds.items():
        if low == high:
            raise StudyError(
                f"optimization.bounds.{name}: both ends are {low:g}. Give a range, or list it "
                "under optimization.fixed."
            )
    for name, labels in asked.categories.items():
        texts = [f"{label:g}" if isinstance(label, float) else str(label) for label in labels]
        for position, text in enumerate(texts):
            if match_label(text, texts[:position]):
                raise StudyError(f"optimization.categories.{name}: '{text}' is given twice.")


def _beyond(name: str, parameter: NumericParameter, coded: np.ndarray) -> np.ndarray:
    scale = parameter.scale
    start, end = scale.warp([scale.low, scale.high])
    warped = start + (coded + 1) / 2 * (end - start)
    values = parameter.rounded(warped if scale.knee is None else scale.knee * np.sinh(warped))
    low, high = limits_by_header(name, (scale.low, scale.high))
    impossible = values[(values < max(low, 0 if scale.low >= 0 else low)) | (values > high)]
    if impossible.size:
        raise StudyError(
            f"design.star_points: outside its bounds, '{name}' would be {impossible[0]:g}. Narrow "
            "them, or leave the star points inside."
        )
    return values


def with_their_sum(asked: Optimization) -> Optimization:
    """Adds the sum of a mixture that states none, if all ranges are percentages or fractions."""
    ranges = asked.bounds.items()
    whole = 1.0 if all(high <= 1 for _, (_, high) in ranges) else 100.0
    are_shares = whole == 1 or all("%" in name or high == whole for name, (_, high) in ranges)
    if not (ranges and are_shares) or any(
        constraint.min == constraint.max for constraint in asked.constraints
    ):
        return asked
    total = Constraint(terms=dict.fromkeys(asked.bounds, 1.0), min=whole, max=whole)
    return asked.model_copy(update={"constraints": [*asked.constraints, total]})


def of_the_table(
    made: pd.DataFrame, plan: Plan, ends: dict[str, tuple[float, float]]
) -> DeclaredFactors:
    """Spans each factor's `ends` or, with none, what the study allows or else the table has."""
    choices, numbers = plan.choices, made.select_dtypes("number")
    bounds = {name: (values.min(), values.max()) for name, values in numbers.items()}
    bounds |= {name: span for name, span in choices.bounds.items() if name in made} | ends
    labels: dict[str, list[Any]] = {n: list(made[n].unique()) for n in made if n not in numbers}
    fixed = {name: low for name, (low, high) in bounds.items() if low == high}
    sums = [limit for limit in equalities(plan.constraints) if set(limit.terms) <= set(bounds)]
    asked = Optimization(
        bounds={name: span for name, span in bounds.items() if name not in fixed},
        categories=labels if ends else {**labels, **choices.categories},
        fixed=fixed | ({} if ends else {n: v for n, v in choices.fixed.items() if n in made}),
        steps={n: step for n, step in choices.steps.items() if n in made and n not in fixed},
        log_scale=[name for name in choices.log_scale if name in made and name not in fixed],
        constraints=[
            *plan.settings.constraints,
            *(Constraint(terms=limit.terms, min=limit.bound, max=limit.bound) for limit in sums),
        ],
    )
    return DeclaredFactors(asked, list(plan.table.targets))
