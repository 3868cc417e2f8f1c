"""An equation as a paper prints it, with its analysis of variance."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.explain.equations.stationary import Stationary, stationary_point
from redoxlab.models.equations.least_squares import Equation, Squares
from redoxlab.models.equations.terms import Part, part_name, term_name

CONFIDENCE = 0.95
BLOCKS = "Blocks"


@dataclass(frozen=True)
class ResponseSurface:
    rows: int
    coefficients: (
        pd.DataFrame
    )  # term, symbol, actual, coded, and the error, interval and VIF of that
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
    holds_from: tuple[str, float] | None = None  # the time before which a removal follows a rule
    sampled_at: tuple[str, float] | None = None  # the point of each curve that was analysed

    @classmethod
    def of(cls, equation: Equation) -> Self:
        plain, coding = equation.with_plain_labels(), equation.coding
        actual = _in_actual_units(plain)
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
            symbols={symbol: part_name((piece,)) for piece, symbol in symbols.items()},
            anova=_anova(equation),
            coding={name: ends for name, ends in coding.ends.items() if (name, None) in used},
            aliased=[part_name(part) for part in equation.aliased],
            stationary=stationary_point(equation),
            p=defined(equation.p),
            lack_of_fit_p=defined(equation.lack_of_fit_p),
            r2=equation.r2,
            r2_within_blocks=1 - residual.total / within.total if coding.block else None,
            adjusted_r2=defined(equation.adjusted_r2),
            predicted_r2=defined(equation.predicted_r2),
            adequate_precision=defined(signal / noise) if noise else None,
            variation=defined(100 * math.sqrt(residual.mean) / mean) if mean else None,
        )


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def inflation(equation: Equation) -> np.ndarray:
    """How many times each coefficient's variance is that of an orthogonal design (VIF)."""
    return equation.unscaled.diagonal() * len(equation.y) * equation.x.var(axis=0)


def _symbol(part: Part, symbols: dict[tuple[str, str | None], str]) -> str:
    is_square = len(set(part)) < len(part)
    return f"{symbols[part[0]]}²" if is_square else " ".join(symbols[piece] for piece in part)


def _in_actual_units(equation: Equation) -> dict[Part, float]:
    """Multiply out each product of (x - middle) / half range."""
    actual: dict[Part, float] = defaultdict(float, dict.fromkeys(equation.parts, 0.0))
    for part, coefficient in zip(equation.parts, equation.coefficients, strict=True):
        scales = [equation.coding.middle_and_half(name) for name, _ in part]
        scaled = coefficient / math.prod(half for _, half in scales)
        for takes_x in product([True, False], repeat=len(part)):
            factors = list(zip(part, scales, takes_x, strict=True))
            if constant := math.prod(-middle for _, (middle, _), is_x in factors if not is_x):
                actual[tuple(piece for piece, _, is_x in factors if is_x)] += scaled * constant
    return dict(actual)


def _in_coded_units(plain: Equation, centred: Equation) -> pd.DataFrame:
    variances = plain.unscaled.diagonal()
    margins = plain.residual.margin(variances, CONFIDENCE)
    by_part = dict(zip(centred.parts[1:], inflation(centred)[1:], strict=True))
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
    """The blocks come first, and get no test: runs were not dealt to them at random."""
    residual, pure, untested = equation.residual, equation.pure_error, Squares(0, 0)
    lines = []
    if equation.coding.block:
        within = equation.with_terms(equation.coding.base).residual
        lines.append((BLOCKS, equation.total.less(within), untested))
    lines.append(("Model", equation.lost_without(*equation.effects), residual))
    lines += [(term_name(own), equation.lost_without(own), residual) for own in equation.effects]
    lines.append(("Residual", residual, untested))
    if 0 < pure.df < residual.df:
        lines += [("Lack of fit", residual.less(pure), pure), ("Pure error", pure, untested)]
    rows = [(source, *own, own.mean, *own.test(error)) for source, own, error in lines]
    rows.append(("Total", *equation.total, np.nan, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["source", "sum of squares", "df", "mean square", "F", "p"])
