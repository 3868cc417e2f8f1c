"""The factors in coded units, and the terms that are built of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Self

import numpy as np
import pandas as pd

Term = tuple[str, ...]  # the factors that are multiplied; none for the intercept
Part = tuple[tuple[str, str | None], ...]  # one column of a term: each factor, with its label
Coded = dict[str, np.ndarray]  # a number has one column, and so has each label but the first

# The mean of all squares. Centre points among corners show this, but not whose it is.
CURVATURE: Term = ("",)
_CLEAR = 0.25  # the correlation below which a design tells two terms apart
_MOST_FOR_TRIPLES = 8  # factors


@dataclass(frozen=True)
class Coding:
    factors: list[str]
    ends: dict[str, tuple[float, float]]  # for each number, the values that count as -1 and 1
    labels: dict[str, list[str]]  # of the other factors, and of the block
    curved: list[str]  # the numbers that have over two levels
    block: str | None
    # Centred labels make each term's test one of its mean effect. Printed, they are 0 or 1.
    is_centred: bool = True

    @classmethod
    def of(
        cls, rows: pd.DataFrame, ends: Mapping[str, tuple[float, float]], block: str | None = None
    ) -> Self:
        """A number with no `ends` is coded by its range. The rest of a mixture is left out."""
        rows = rows.loc[:, rows.nunique() > 1]
        numbers = rows.select_dtypes("number")
        units = (numbers - numbers.min()) / (numbers.max() - numbers.min())
        numbers = numbers.loc[:, independent(np.column_stack([np.ones(len(rows)), units]))[1:]]
        labels = {n: list(own.unique()) for n, own in rows.select_dtypes(exclude="number").items()}
        if block in labels:
            labels[block].sort()
        return cls(
            [*numbers, *(name for name in labels if name != block)],
            {n: ends.get(n, (float(own.min()), float(own.max()))) for n, own in numbers.items()},
            labels,
            list(numbers.columns[numbers.nunique() > 2]),
            block if block in labels else None,
        )

    def middle_and_half(self, name: str) -> tuple[float, float]:
        if name in self.ends:
            low, high = self.ends[name]
            return (low + high) / 2, (high - low) / 2
        return (1 / len(self.labels[name]), 0.5) if self.is_centred else (0.0, 1.0)

    def coded(self, rows: Any) -> Coded:
        """`rows` has a column for each factor. A block or a label that is not known is the mean."""
        coded, count = {}, len(rows[self.factors[0]])
        for name in [*self.ends, *self.labels]:
            middle, half = self.middle_and_half(name)
            if name in self.ends:
                values = np.asarray(rows[name], float)[:, None]
            else:
                given = np.asarray(rows[name], object) if name in rows else np.full(count, None)
                is_it = given[:, None] == np.array(self.labels[name], object)
                is_known = is_it.any(axis=1, keepdims=True)
                values = np.where(is_known, is_it, 1 / is_it.shape[1])[:, 1:]
            coded[name] = (values - middle) / half
        return coded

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
            return [(name, own) for own in labels[1:]] if labels else [(name, None)]

        return list(product(*map(of, term)))

    @property
    def base(self) -> list[Term]:
        """What is in every equation."""
        return [(), *([(self.block,)] if self.block else [])]

    @property
    def linear(self) -> list[Term]:
        return [*self.base, *((name,) for name in self.factors)]

    @property
    def squares(self) -> list[Term]:
        return [(name, name) for name in self.curved]

    def pairs(self, with_labels: bool = False) -> list[Term]:
        return list(combinations(self.factors if with_labels else self.ends, 2))

    def quadratic(self, with_labels: bool = False) -> list[Term]:
        """Unless `with_labels`, a label only shifts the surface."""
        return [*self.linear, *self.pairs(with_labels), *self.squares]


def independent(columns: np.ndarray) -> list[bool]:
    """Tells which columns are no combination of those before them."""
    basis = np.empty((len(columns), 0))
    kept = []
    for column in columns.T:
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # a second pass takes out the first one's rounding
        size = np.linalg.norm(rest)
        kept.append(bool(size > 1e-7 * np.linalg.norm(column)))
        if kept[-1]:
            basis = np.column_stack([basis, rest / size])
    return kept


def correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each column with each. A constant one cannot be told from anything."""
    a, b = first - first.mean(axis=0), second - second.mean(axis=0)
    sizes = np.outer(np.linalg.norm(a, axis=0), np.linalg.norm(b, axis=0))
    return np.divide(a.T @ b, sizes, out=np.ones(sizes.shape), where=sizes > 1e-9)


def clear_among(
    coding: Coding, coded: Coded, terms: list[Term], more: Iterable[Term]
) -> list[Term]:
    """The terms, and each of `more` in turn that the runs tell apart from those before it."""
    terms, known = list(terms), coding.matrix(coded, terms[1:])
    for term in more:
        columns = coding.columns(coded, term)
        has_room = known.shape[1] + columns.shape[1] < len(known)
        if has_room and np.abs(correlations(known, columns)).max() < _CLEAR:
            terms.append(term)
            known = np.hstack([known, columns])
    return terms


def aliases(coding: Coding, coded: Coded, terms: list[Term]) -> dict[Term, dict[Term, float]]:
    """For each term, the interactions left out that go with it, and their correlation with it."""
    triples = combinations(coding.factors, 3) if len(coding.factors) <= _MOST_FOR_TRIPLES else []
    others = [own for own in [*coding.pairs(with_labels=True), *triples] if own not in terms]
    others = [own for own in others if np.ptp(coding.columns(coded, own)) > 1e-9]
    owners = [own for own in others for _ in coding.parts(own)]
    found: dict[Term, dict[Term, float]] = {term: {} for term in terms if term}
    columns = coding.matrix(coded, others) if others else None
    for term in found if columns is not None else []:
        ties = correlations(coding.columns(coded, term), np.asarray(columns))
        strongest = ties[np.abs(ties).argmax(axis=0), range(len(owners))]
        for other, tie in zip(owners, strongest, strict=True):
            if abs(tie) > (_CLEAR if len(other) == 2 else 0.99):
                found[term][other] = round(float(tie), 2)
    return found


def alias_text(others: dict[Term, float]) -> str:
    whole = [f"{'−' * (tie < 0)}{term_name(term)}" for term, tie in others.items() if abs(tie) == 1]
    partly = [term_name(term) for term, tie in others.items() if abs(tie) < 1]
    some = "; ".join(partly) if len(partly) < 3 else f"{len(partly)} interactions"
    return "; ".join([*whole, *[f"partly {some}"] * bool(partly)])


def term_name(term: Term) -> str:
    if term == CURVATURE:
        return "Curvature"
    return f"({term[0]})²" if len(set(term)) < len(term) else " × ".join(term) or "Intercept"


def part_name(part: Part) -> str:
    return term_name(tuple(n if label is None else f"[{n} = {label}]" for n, label in part))
