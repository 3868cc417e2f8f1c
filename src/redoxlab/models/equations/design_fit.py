"""The equation that a design supports, and whether its tests show anything but noise."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.models.equations.least_squares import Equation, Squares
from redoxlab.models.equations.run_values import run_values, shared_points
from redoxlab.models.equations.terms import CURVATURE, Coding, Term, aliases, clear_among
from redoxlab.schema.designs import TWO_LEVELS, Design, Kind
from redoxlab.tables.cleaning.clean_table import CleanTable

SIGNIFICANT = 0.05
_ALSO_SIGNIFICANT = 0.015  # for each further chance that a table is given
SPARE_FOR_LABELS = 3  # degrees of freedom, for labels to get interactions
FEWEST_FOR_AN_ERROR = 2
_MOST_FOR_ALL_ORDERS = 6  # factors
_SCREENING: tuple[Kind, ...] = (*TWO_LEVELS, "orthogonal_array", "one_at_a_time")


@dataclass(frozen=True)
class DesignFit:
    design: Design
    equation: Equation  # the one that predicts
    tested: Equation  # with every term that was tested
    error: Squares  # against which they were
    is_by_lenth: bool
    is_whole: bool  # the full quadratic, with no term chosen by the results
    is_significant: bool
    # Of curves, all the above is at the last sample. Each earlier one has a fit of its own.
    time: str | None = None
    by_time: dict[float, "DesignFit"] = field(default_factory=dict)

    @property
    def is_untested(self) -> bool:
        """Lenth's method needs effects that are estimated independently."""
        return self.is_by_lenth and self.design.kind == "one_at_a_time"

    def p_of(self, term: Term) -> float:
        return self.tested.lost_without(term).test(self.error)[1]

    @property
    def scatter(self) -> Squares:
        """Of a new run. Terms that were chosen by the results leave too small a residual."""
        own = self.equation.residual
        df = max(own.df, self.error.df)
        return Squares(float(np.fmax(own.mean, self.error.mean)) * df, df)

    def predict(self, rows: Any) -> np.ndarray:
        return self._along_time(rows, lambda own: own.equation.predict(rows))

    def half_widths(self, rows: Any, coverage: float) -> np.ndarray:
        """Of the prediction interval for one new run."""
        return self._along_time(rows, lambda own: own._half_widths(rows, coverage))

    def _along_time(self, rows: Any, answer: Callable[["DesignFit"], np.ndarray]) -> np.ndarray:
        """Straight lines join the samples."""
        if not self.by_time:
            return answer(self)
        times, fits = list(self.by_time), self.by_time.values()
        shares = [
            np.interp(np.asarray(rows[self.time], float), times, own) for own in np.eye(len(times))
        ]
        return np.sum(
            [share * answer(own) for share, own in zip(shares, fits, strict=True)], axis=0
        )

    def _half_widths(self, rows: Any, coverage: float) -> np.ndarray:
        equation = self.equation
        half = self.scatter.margin(1 + equation.unscaled_variance(rows), coverage)
        coding, coded = equation.coding, equation.coding.coded(rows)
        # Off the runs of a fraction, it matters which of two aliased interactions is at work.
        for term, twins in self._twins.items():
            own, size = (
                coding.columns(coded, term),
                equation.coefficients[equation.owners.index(term)],
            )
            gaps = [np.abs(own - sign * coding.columns(coded, twin)) for twin, sign in twins]
            half += abs(size) * np.max(gaps, axis=(0, 2))
        return half

    @cached_property
    def _twins(self) -> dict[Term, list[tuple[Term, float]]]:
        own = self.equation
        twins: dict[Term, list[tuple[Term, float]]] = {
            term: [
                (other, tie) for other, tie in others.items() if len(other) == 2 and abs(tie) == 1
            ]
            for term, others in aliases(own.coding, own.coded, own.terms).items()
            if len(term) == 2
        }
        return {term: others for term, others in twins.items() if others}

    def standard_errors(self, rows: Any) -> np.ndarray:
        return self._along_time(
            rows, lambda own: np.sqrt(own.scatter.mean * own.equation.unscaled_variance(rows))
        )

    def shifts(self, rows: pd.DataFrame, block: pd.Series) -> pd.Series:
        """How far each row's block lies above the mean of the blocks."""
        filled = rows.fillna(0)
        return pd.Series(self.predict(filled.join(block)) - self.predict(filled), rows.index)

    @property
    def block_shifts(self) -> dict[str, float]:
        coding = self.equation.coding
        if not coding.block:
            return {}
        labels = coding.labels[coding.block]
        each = self.equation.predict(
            dict.fromkeys(coding.factors, np.zeros(len(labels))) | {coding.block: labels}
        )
        return dict(zip(labels, (each - each.mean()).tolist(), strict=True))

    def beyond_the_design(self, rows: pd.DataFrame) -> tuple[np.ndarray, str]:
        """The rows on which the design has no say although they are in range, and why."""
        coding, runs = self.equation.coding, self.equation.coded
        coded = coding.coded(rows)
        if self.design.kind == "one_at_a_time":
            usual = {name: pd.DataFrame(runs[name]).mode().iloc[0] for name in coding.factors}
            moved = [~np.isclose(coded[name], own).all(axis=1) for name, own in usual.items()]
            return np.sum(moved, axis=0) > 1, "no run changed more than one factor at a time"
        if CURVATURE in self.equation.terms:
            sizes = np.abs(np.hstack([coded[name] for name in coding.curved]))
            why = "the result curves between the corners, and the design cannot tell how"
            return sizes.min(axis=1) < 0.999, why
        if self.design.kind == "central_composite":
            new, old = (np.hstack([own[name] for name in coding.ends]) for own in (coded, runs))
            is_far = np.linalg.norm(new, axis=1) > 1.01 * np.linalg.norm(old, axis=1).max()
            return is_far, "it lies further from the centre than any run of the design"
        return np.zeros(len(rows), bool), ""


def fit_design(
    design: Design, rows: pd.DataFrame, y: pd.Series, block: pd.Series | None
) -> DesignFit | None:
    """None if the runs that have a result are too few or too alike."""
    rows = rows[design.factors]
    if y.nunique() < 2 or len(rows.drop_duplicates()) < 3:
        return None
    name = None if block is None else str(block.name)
    rows = rows if block is None else rows.join(block)
    coding = Coding.of(rows, design.coding, name)
    terms = main_terms(coding, design.kind)
    main = Equation(coding, terms, coding.coded(rows), y.to_numpy(float))
    if len(main.effects) < 2 - bool(main.residual.df):
        return None
    if design.kind not in TWO_LEVELS and (whole := whole_quadratic(main)):
        found = _is_significant(main, whole, whole.residual)
        return DesignFit(design, whole, whole, whole.residual, False, True, found)
    if (
        design.kind in _SCREENING
        or main.with_terms(coding.linear).residual.df <= FEWEST_FOR_AN_ERROR
    ):
        return _screened(design, main)
    widest, chosen = main.with_terms(coding.quadratic(with_labels=True)), _forward(main)
    found = _is_significant(main, widest, widest.residual)
    # What no term at all could explain is an error that the choice has not flattered.
    is_fair = widest.residual.df >= FEWEST_FOR_AN_ERROR and widest.residual.total
    error = widest.residual if is_fair else chosen.residual
    return DesignFit(design, chosen, chosen, error, False, False, found)


def fit_curves(
    design: Design, table: CleanTable, rows: pd.DataFrame, y: pd.Series
) -> DesignFit | None:
    time, fits = str(table.runs.time), {}
    for at in shared_points(table):
        own = rows[rows[time] == at]
        if fit := fit_design(design, *run_values(table, own, y[own.index]), table.block):
            fits[at] = fit
    return replace(fits[max(fits)], time=time, by_time=fits) if fits else None


def main_terms(coding: Coding, kind: Kind) -> list[Term]:
    """Without interactions."""
    bends = [CURVATURE] * bool(coding.curved) if kind in TWO_LEVELS else coding.squares
    return [*coding.linear, *bends]


def _interactions(coding: Coding) -> list[Term]:
    """The simplest first."""
    count = len(coding.factors)
    orders = range(2, 1 + (count if count <= _MOST_FOR_ALL_ORDERS else 3))
    return [term for order in orders for term in combinations(coding.factors, order)]


def whole_quadratic(like: Equation) -> Equation | None:
    """Labels get interactions if the runs can spare them. None if no quadratic can be tested."""
    for with_labels, spare in [(True, SPARE_FOR_LABELS), (False, 1)]:
        terms = like.coding.quadratic(with_labels)
        if len(terms) < len(like.y):
            whole = like.with_terms(terms)
            if not whole.aliased and whole.residual.df >= spare:
                return whole
    return None


def _screened(design: Design, main: Equation) -> DesignFit:
    """Of interactions that the design cannot tell apart, that of the strongest factors is named."""
    coding, is_additive = main.coding, design.kind == "one_at_a_time"
    strength = {name: main.lost_without((name,)).total for name in coding.factors}
    products = [] if is_additive else _interactions(coding)
    products.sort(key=lambda term: (len(term), -np.prod([strength[name] for name in term])))
    tested = main.with_terms(clear_among(coding, main.coded, main.terms, products))
    is_by_lenth = tested.residual.df < FEWEST_FOR_AN_ERROR or not tested.residual.total
    error = _pseudo_error(tested) if is_by_lenth else tested.residual
    active = [t for t in tested.effects if tested.lost_without(t).test(error)[1] < SIGNIFICANT]
    kept = main.terms if is_additive else coding.linear
    terms = [term for term in tested.terms if term in kept or (term in active and len(term) < 3)]
    found = _is_significant(main, tested, error)
    return DesignFit(design, tested.with_terms(terms), tested, error, is_by_lenth, False, found)


def _pseudo_error(tested: Equation) -> Squares:
    """From the small effects, where no run is left to show the scatter (Lenth 1989)."""
    sizes = np.sqrt([tested.lost_without(term).mean for term in tested.effects])
    sizes = sizes.clip(1e-9 * sizes.max())
    deviation, df = 1.5 * np.median(sizes[sizes <= 3.75 * np.median(sizes)]), len(sizes) / 3
    return Squares(float(deviation**2 * df), df)


def _forward(main: Equation) -> Equation:
    """Add the second-order term that helps most, again and again, and keep the best by AICc."""
    coding, count = main.coding, len(main.y)
    path = [main.with_terms(coding.linear)]
    while path[-1].residual.total:
        rest = [term for term in coding.quadratic(with_labels=True) if term not in path[-1].terms]
        larger = [path[-1].with_terms([*path[-1].terms, term]) for term in rest]
        if not (larger := [own for own in larger if not own.aliased and own.residual.df > 2]):
            break
        path.append(min(larger, key=lambda own: own.residual.mean))

    def aicc(own: Equation) -> float:
        misfit, size = max(own.residual.total, 1e-20 * own.total.total), len(own.parts) + 1
        return count * np.log(misfit) + 2 * size * count / max(count - size - 1, 1e-9)

    return min(path, key=aicc)


def _is_significant(main: Equation, widest: Equation, error: Squares) -> bool:
    """By tests whose terms were not chosen by the results."""
    if widest.residual.df and not widest.residual.total:
        return True
    each = [widest.lost_without(term).test(error)[1] for term in widest.effects]
    if main.residual.df < FEWEST_FOR_AN_ERROR:
        main = main.with_terms([*main.coding.linear, *[CURVATURE] * bool(main.coding.curved)])
    has_an_error = widest.residual.df >= FEWEST_FOR_AN_ERROR
    first, second = (widest.p, main.p) if has_an_error else (main.p, widest.p)
    others = [second, *(p * len(each) for p in each)]
    return bool(first < SIGNIFICANT or any(p < _ALSO_SIGNIFICANT for p in others))
