"""Codes the factors, and builds the terms of an equation from them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import pandas as pd

Term = tuple[str, ...]  # the factors that are multiplied; none for the intercept
Part = tuple[tuple[str, str | None], ...]  # one column of a term: each factor, with its label
Coded = dict[str, np.ndarray]  # a number has one column, and so has each label but the first
Ends = dict[str, tuple[float, float]]

# The mean of all squares. Centre points among corners show this, but not whose it is.
CURVATURE: Term = ("",)


@dataclass(frozen=True)
class Coding:
    """Converts settings to coded units, and back."""

    factors: list[str]
    ends: Ends  # the values of each number that count as -1 and 1 or, in a mixture, as 0 and 1
    labels: dict[str, list[str]]  # of the other factors, and of the block
    curved: list[str]  # the numbers that have over two levels
    block: str | None
    mixture: tuple[str, ...] = ()
    knots: dict[str, list[float]] = field(default_factory=dict)  # of numbers that count as labels
    covariates: Ends = field(default_factory=dict)
    logarithmic: tuple[str, ...] = ()  # the numbers that enter as their log₁₀, as do their ends
    # Centred labels make each term's test one of its mean effect. Printed, they are 0 or 1.
    is_centred: bool = True

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        ends: Mapping[str, tuple[float, float]],
        block: str | None = None,
        mixture: Sequence[str] = (),
    ) -> Self:
        """Codes a number by its `ends` or its range, and a mixture as pseudo-components.

        Any other number that follows from those before it is left out.
        """
        rows = rows.loc[:, (rows.nunique() > 1) | rows.columns.isin(mixture)]
        numbers = rows.select_dtypes("number").drop(columns=list(mixture))
        units = (numbers - numbers.min()) / (numbers.max() - numbers.min())
        numbers = numbers.loc[:, independent(np.column_stack([np.ones(len(rows)), units]))[1:]]
        labels = {n: list(v.unique()) for n, v in rows.select_dtypes(exclude="number").items()}
        if block in labels:
            labels[block].sort()
        coding = {
            name: ends.get(name, (float(rows[name].min()), float(rows[name].max())))
            for name in [*mixture, *numbers]
        }
        free = rows[list(mixture)].sum(axis=1).median() - sum(coding[n][0] for n in mixture)
        return cls(
            [*coding, *(name for name in labels if name != block)],
            coding | {name: (coding[name][0], coding[name][0] + float(free)) for name in mixture},
            labels,
            list(numbers.columns[numbers.nunique() > 2]),
            block if block in labels else None,
            tuple(mixture),
        )

    def by_level(self, levels: Mapping[str, list[float]]) -> Self:
        """Gives each level of a number an effect of its own, and joins them by straight lines."""
        knots = {name: levels[name] for name in self.ends}
        labels = {name: [f"{level:g}" for level in values] for name, values in knots.items()}
        return replace(self, ends={}, curved=[], labels=labels | self.labels, knots=knots)

    def on_a_log_scale(self, names: Collection[str]) -> Self:
        logged = tuple(n for n in self.ends if n in names and n not in self.mixture)
        ends = {n: (math.log10(self.ends[n][0]), math.log10(self.ends[n][1])) for n in logged}
        return replace(self, ends=self.ends | ends, logarithmic=logged)

    def actual(self, name: str, coded: Any) -> Any:
        """Returns a number's values in the table's own unit."""
        middle, half = self.middle_and_half(name)
        values = middle + half * coded
        return 10**values if name in self.logarithmic else values

    def middle_and_half(self, name: str) -> tuple[float, float]:
        if name in self.labels:
            return (1 / len(self.labels[name]), 0.5) if self.is_centred else (0.0, 1.0)
        low, high = self.ends.get(name) or self.covariates[name]
        return (low, high - low) if name in self.mixture else ((low + high) / 2, (high - low) / 2)

    def coded(self, rows: Any) -> Coded:
        """Codes the rows. A label that is not known, or a column that they lack, is the mean."""
        coded, count = {}, next(len(rows[name]) for name in self.factors if name in rows)
        for name in [*self.ends, *self.labels, *self.covariates]:
            middle, half = self.middle_and_half(name)
            if name not in rows:
                values = np.full((count, len(self.parts((name,)))), middle)
            elif name in self.knots:
                knots, given = self.knots[name], np.asarray(rows[name], float)
                values = np.column_stack(
                    [np.interp(given, knots, k) for k in np.eye(len(knots))[1:]]
                )
            elif name in self.labels:
                is_it = np.asarray(rows[name], object)[:, None] == np.array(
                    self.labels[name], object
                )
                is_known = is_it.any(axis=1, keepdims=True)
                values = np.where(is_known, is_it, 1 / is_it.shape[1])[:, 1:]
            else:
                values = np.asarray(rows[name], float)[:, None]
                values = np.log10(values.clip(1e-300)) if name in self.logarithmic else values
            coded[name] = (values - middle) / half
        # Three thirds are typed as 99.9, and only the proportions count.
        total = np.sum([coded[name] for name in self.mixture], axis=0)
        return coded | {name: coded[name] / np.where(total > 0, total, 1) for name in self.mixture}

    def columns(self, coded: Coded, term: Term) -> np.ndarray:
        if term == CURVATURE:
            return np.mean([coded[name] ** 2 for name in self.curved], axis=0)
        columns = np.ones((len(coded[self.factors[0]]), 1))
        for name in term:
            wider = columns.shape[1] * coded[name].shape[1]
            columns = (columns[:, :, None] * coded[name][:, None]).reshape(len(columns), wider)
        return columns

    def matrix(self, coded: Coded, terms: list[Term]) -> np.ndarray:
        return np.hstack([self.columns(coded, term) for term in terms])

    def parts(self, term: Term) -> list[Part]:
        def of(name: str) -> list[tuple[str, str | None]]:
            labels = self.labels.get(name)
            return [(name, label) for label in labels[1:]] if labels else [(name, None)]

        return list(product(*map(of, term)))

    def size(self, terms: list[Term]) -> int:
        """Counts the coefficients of these terms."""
        return sum(len(self.parts(term)) for term in terms)

    @property
    def base(self) -> list[Term]:
        """Returns what is in every equation."""
        return [(), *([(self.block,)] if self.block else []), *((n,) for n in self.covariates)]

    @property
    def linear(self) -> list[Term]:
        """Returns the main effects. The intercept stands for the last part of a mixture."""
        return [*self.base, *((n,) for n in self.factors if n not in self.mixture[-1:])]

    @property
    def squares(self) -> list[Term]:
        return [(name, name) for name in self.curved]

    def pairs(self, with_labels: bool = False) -> list[Term]:
        all_pairs = combinations(self.factors if with_labels else self.ends, 2)
        return [pair for pair in all_pairs if pair[0] not in self.mixture[-1:]]

    def quadratic(self, with_labels: bool = False) -> list[Term]:
        """Returns the second-order terms. Unless `with_labels`, a label only shifts the surface."""
        return [*self.linear, *self.pairs(with_labels), *self.squares]


def independent(columns: np.ndarray) -> list[bool]:
    """Tells which columns are no combination of those before them."""
    columns = np.array(np.linalg.qr(columns, mode="r"))  # the same angles, in fewer rows
    basis, rank, kept = np.empty((len(columns), len(columns))), 0, []
    for column in columns.T:
        rest = column - basis[:rank].T @ (basis[:rank] @ column)
        rest -= basis[:rank].T @ (basis[:rank] @ rest)  # this takes out the first pass's rounding
        size = np.linalg.norm(rest)
        kept.append(bool(size > 1e-7 * np.linalg.norm(column)))
        if kept[-1]:
            basis[rank], rank = rest / size, rank + 1
    return kept


def term_name(term: Term) -> str:
    if term == CURVATURE:
        return "Curvature"
    return f"({term[0]})²" if len(set(term)) < len(term) else " × ".join(term) or "Intercept"


def part_name(part: Part) -> str:
    return term_name(tuple(n if label is None else f"[{n} = {label}]" for n, label in part))
