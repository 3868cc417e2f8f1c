"""Writes an equation as a paper prints it, with its analysis of variance."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.designs.analysis.stationary import Stationary, stationary_point
from redoxlab.designs.least_squares import Equation, SumOfSquares
from redoxlab.designs.terms import Coding, Part, part_name, term_name

CONFIDENCE = 0.95
BLOCKS = "Blocks"


@dataclass(frozen=True)
class ResponseSurface:
    """Holds an equation's coefficients, its ANOVA and its measures of fit."""

    rows: int
    # term, symbol, actual, coded, and the error, interval and VIF of that
    coefficients: pd.DataFrame
    symbols: dict[str, str]
    anova: pd.DataFrame  # source, sum of squares, df, mean square, F, p
    coding: dict[str, tuple[float, float]]  # for each number, the values coded as -1 and 1
    aliased: list[str]  # terms that these rows cannot tell from earlier ones
    stationary: Stationary | None
    # Each is None where it is not defined.
    p: float | None
    lack_of_fit_p: float | None
    r2: float
    r2_within_blocks: float | None
    adjusted_r2: float | None
    predicted_r2: float | None
    adequate_precision: float | None
    variation: float | None  # the coefficient of variation, in percent
    lacks_fit: bool  # so plainly that it has no p value but that for the lack of fit
    mixture: tuple[str, ...]  # the parts, which are coded from 0 to 1
    holds_from: tuple[str, float] | None = None  # the time before which a removal follows a rule
    sampled_at: tuple[str, float] | None = None  # the point of each curve that was analysed

    @classmethod
    def of(cls, equation: Equation) -> Self:
        plain, coding = equation.with_plain_labels(), equation.coding
        if coding.mixture:  # Scheffé's form has every part, and no intercept
            terms = [*((name,) for name in coding.mixture), *filter(None, plain.terms)]
            plain = plain.with_terms(list(dict.fromkeys(terms)))
        actual, lacks_fit = _in_actual_units(plain), equation.plainly_lacks_fit
        used = list(dict.fromkeys(piece for part in actual for piece in part))
        used.sort(key=lambda piece: piece[0] == coding.block)
        symbols = {piece: f"x{number}" for number, piece in enumerate(used, 1)}
        lines = [(part_name(part), _symbol(part, symbols), value) for part, value in actual.items()]
        table = pd.DataFrame(lines, columns=["term", "symbol", "actual"])
        residual, within = equation.residual, equation.with_terms(coding.base).residual
        of_factors = [owner not in coding.base for owner in equation.owners]
        signal = np.ptp(equation.x[:, of_factors] @ equation.coefficients[of_factors])
        noise = math.sqrt(residual.mean * len(equation.parts) / len(equation.y))
        mean = abs(float(equation.y.mean()))
        return cls(
            rows=len(equation.y),
            coefficients=table.merge(_in_coded_units(plain, equation), "left", "term"),
            symbols={symbol: _meaning(piece, coding) for piece, symbol in symbols.items()},
            anova=_anova(equation),
            coding={
                _meaning((n, None), coding): ends
                for n, ends in (coding.ends | coding.covariates).items()
                if (n, None) in used
            },
            aliased=[part_name(part) for part in equation.aliased],
            stationary=stationary_point(equation),
            p=None if lacks_fit else defined(equation.p),
            lack_of_fit_p=defined(equation.lack_of_fit_p),
            r2=equation.r2,
            r2_within_blocks=1 - residual.total / within.total if coding.block else None,
            adjusted_r2=defined(equation.adjusted_r2),
            predicted_r2=defined(equation.predicted_r2),
            adequate_precision=defined(signal / noise) if noise > 0 else None,
            variation=defined(100 * math.sqrt(residual.mean) / mean) if mean else None,
            lacks_fit=lacks_fit,
            mixture=coding.mixture,
        )


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def inflation(equation: Equation) -> np.ndarray:
    """Returns how many times each coefficient's variance is that of an orthogonal design (VIF)."""
    return equation.unscaled.diagonal() * len(equation.y) * equation.x.var(axis=0)


def _meaning(piece: tuple[str, str | None], coding: Coding) -> str:
    return f"log₁₀ of {piece[0]}" if piece[0] in coding.logarithmic else part_name((piece,))


def _symbol(part: Part, symbols: dict[tuple[str, str | None], str]) -> str:
    is_square = len(set(part)) < len(part)
    return f"{symbols[part[0]]}²" if is_square else " ".join(symbols[piece] for piece in part)


def _in_actual_units(equation: Equation) -> dict[Part, float]:
    """Multiplies out each product of (x - middle) / half range."""
    actual: dict[Part, float] = defaultdict(float, dict.fromkeys(equation.parts, 0.0))
    for part, coefficient in zip(equation.parts, equation.coefficients, strict=True):
        scales = [equation.coding.middle_and_half(name) for name, _ in part]
        scaled = coefficient / math.prod(half for _, half in scales)
        for takes_x in product([True, False], repeat=len(part)):
            factors = list(zip(part, scales, takes_x, strict=True))
            if constant := math.prod(-middle for _, (middle, _), is_x in factors if not is_x):
                actual[tuple(piece for piece, _, is_x in factors if is_x)] += scaled * constant
    if parts := equation.coding.mixture:  # the parts add up to the whole, and share the constant
        low, high = np.transpose([equation.coding.ends[name] for name in parts])
        share = actual.pop((), 0.0) / (low.sum() + high[0] - low[0])
        for name in parts:
            actual[(name, None),] += share
    return dict(actual)


def _in_coded_units(plain: Equation, centred: Equation) -> pd.DataFrame:
    variances = plain.unscaled.diagonal()
    margins = plain.residual.margin(variances, CONFIDENCE)
    by_part = dict(zip(centred.parts[1:], inflation(centred)[1:], strict=True))
    by_part |= {((name, None),): np.nan for name in centred.coding.mixture}
    columns = {
        "term": [part_name(part) for part in plain.parts],
        "coded": plain.coefficients,
        "coded standard error": np.sqrt(plain.residual.mean * variances),
        "coded low": plain.coefficients - margins,
        "coded high": plain.coefficients + margins,
        "VIF": [by_part.get(part, np.nan) for part in plain.parts],
    }
    return pd.DataFrame(columns)


def _anova(equation: Equation) -> pd.DataFrame:
    """Returns the analysis of variance.

    The blocks come first, with no test: runs were not dealt to them at random.
    """
    coding, residual, pure = equation.coding, equation.residual, equation.pure_error
    lines, untested = [], SumOfSquares(0, 0)
    if coding.block:
        within = equation.with_terms([(), (coding.block,)]).residual
        lines.append((BLOCKS, equation.total.less(within), untested))
    lines += [(name, equation.lost_without((name,)), residual) for name in coding.covariates]
    lines.append(("Model", equation.lost_without(*equation.effects), residual))
    if parts := [(name,) for name in coding.mixture]:  # one cannot be left out alone
        linear = equation.with_terms(coding.linear)
        lines.append(("Linear mixture", linear.lost_without(*parts), residual))
    terms = [term for term in equation.effects if term not in parts]
    lines += [(term_name(term), equation.lost_without(term), residual) for term in terms]
    lines.append(("Residual", residual, untested))
    rows = [
        (source, *squares, squares.mean, *squares.test(error)) for source, squares, error in lines
    ]
    if equation.plainly_lacks_fit:
        rows = [(*row[:-1], np.nan) for row in rows]
    if 0 < pure.df < residual.df:
        misfit = residual.less(pure)
        rows.append(("Lack of fit", *misfit, misfit.mean, *misfit.test(pure)))
        rows.append(("Pure error", *pure, pure.mean, np.nan, np.nan))
    rows.append(("Total", *equation.total, np.nan, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["source", "sum of squares", "df", "mean square", "F", "p"])
