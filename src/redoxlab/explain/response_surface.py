"""The quadratic model as reviewers expect it: its equation and its analysis of variance."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import stats

from redoxlab.errors import Unsupported
from redoxlab.models.estimators.quadratic import Quadratic, Term
from redoxlab.models.recipe import Recipe, TrainingSet
from redoxlab.schema.groups import numbered

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults

_EXACT = 1e-20  # a sum of squares below this share of the total is rounding
_COEFFICIENT_COLUMNS = ["term", "symbol", "actual", "coded", "coded standard error"]


@dataclass(frozen=True)
class ResponseSurface:
    rows: int
    holds_from: tuple[str, float] | None  # the time before which removal follows a rule instead
    coefficients: pd.DataFrame  # term, symbol, actual, coded, and the standard error of that
    symbols: dict[str, str]
    anova: pd.DataFrame  # source, sum of squares, df, mean square, F, p
    coding: dict[str, tuple[float, float]]  # for each number, the values coded as -1 and 1
    aliased: list[str]  # terms that these rows cannot tell from earlier ones
    r2: float
    adjusted_r2: float
    predicted_r2: float | None  # None where a row cannot be predicted from the others

    @property
    def lack_of_fit_p(self) -> float | None:
        """None without replicates that differ."""
        p = self.anova["p"][self.anova["source"] == "Lack of fit"].tail(1).dropna()
        return None if p.empty else float(p.iloc[0])


def analyse_surface(recipe: Recipe | None, training: TrainingSet) -> ResponseSurface | None:
    """None where these rows, with labels that the folds lacked, do not support a quadratic."""
    if recipe is None:
        return None
    from statsmodels.regression.linear_model import OLS  # slow to import

    try:
        fitted = recipe.fit(training)
    except Unsupported:
        return None
    quadratic: Quadratic = fitted.estimator
    inputs = training.inputs[fitted.form.informative(training.inputs)]
    y = training.y[inputs.index]
    if y.nunique() < 2:
        return None
    fit = OLS(y.to_numpy(), quadratic.design(np.asarray(fitted.encode(inputs)))).fit()
    origins = fitted.encoder.origins("one_hot")
    names = [column if label is None else f"[{column} = {label}]" for column, label in origins]
    actual = _in_actual_units(quadratic)
    used = sorted({column for term in actual for column in term})
    symbols = {column: f"x{number}" for number, column in enumerate(used, 1)}
    coded = dict(zip(quadratic.terms_, zip(fit.params, fit.bse, strict=True), strict=True))
    coefficients = [
        (_name(term, names), _symbol(term, symbols), value, *coded.get(term, (np.nan, np.nan)))
        for term, value in actual.items()
    ]
    columns = [column for column, _ in origins]
    references = {(columns.index(column),) for column in fitted.encoder.labels_}
    centres, halves = quadratic.centres_, quadratic.half_ranges_
    return ResponseSurface(
        rows=len(y),
        holds_from=(recipe.clock.time, fitted.form.earliest) if recipe.clock else None,
        coefficients=pd.DataFrame(coefficients, columns=_COEFFICIENT_COLUMNS),
        symbols={symbol: names[column] for column, symbol in symbols.items()},
        anova=_anova(fit, [_name(term, columns) for term in quadratic.terms_], y, inputs),
        coding={
            names[i]: (float(centres[i] - halves[i]), float(centres[i] + halves[i]))
            for i in range(quadratic.numbers_)
            if (i,) in actual
        },
        aliased=[_name(term, names) for term in quadratic.aliased_ if term not in references],
        r2=float(fit.rsquared),
        adjusted_r2=float(fit.rsquared_adj),
        predicted_r2=_predicted_r2(fit),
    )


def _name(term: Term, columns: list[str]) -> str:
    if len(set(term)) < len(term):
        return f"({columns[term[0]]})²"
    return " × ".join(columns[column] for column in term) or "Intercept"


def _symbol(term: Term, symbols: dict[int, str]) -> str:
    is_square = len(set(term)) < len(term)
    return f"{symbols[term[0]]}²" if is_square else " ".join(symbols[column] for column in term)


def _in_actual_units(quadratic: Quadratic) -> dict[Term, float]:
    """Multiply out each product of (x - centre) / half range."""
    actual: dict[Term, float] = defaultdict(float, dict.fromkeys(quadratic.terms_, 0.0))
    for term, coefficient in zip(quadratic.terms_, quadratic.coefficients_, strict=True):
        scaled = coefficient / quadratic.half_ranges_[list(term)].prod()
        for takes_x in product([True, False], repeat=len(term)):
            factors = list(zip(term, takes_x, strict=True))
            constant = math.prod(-quadratic.centres_[i] for i, is_x in factors if not is_x)
            actual[tuple(i for i, is_x in factors if is_x)] += float(scaled * constant)
    return dict(actual)


def _anova(
    fit: "RegressionResults", sources: list[str], y: pd.Series, inputs: pd.DataFrame
) -> pd.DataFrame:
    """Each term's sum of squares is what the fit would lose without it (type III)."""
    total = fit.centered_tss
    residual = (fit.ssr, int(fit.df_resid))

    def line(
        source: str, squares: float, df: int, error: tuple[float, int] | None = None
    ) -> tuple[str, float, int, float, float, float]:
        if error is None or df == 0 or error[0] <= _EXACT * total:
            return source, squares, df, squares / df if df else np.nan, np.nan, np.nan
        f = (squares / df) / (error[0] / error[1])
        return source, squares, df, squares / df, f, stats.f.sf(f, df, error[1])

    lines = [line("Model", fit.ess, int(fit.df_model), residual)]
    for source in dict.fromkeys(sources[1:]):
        own = 1 + np.flatnonzero([other == source for other in sources[1:]])
        unscaled = fit.normalized_cov_params[np.ix_(own, own)]
        squares = fit.params[own] @ np.linalg.solve(unscaled, fit.params[own])
        lines.append(line(source, squares, len(own), residual))
    lines.append(line("Residual", *residual))
    replicates = y.groupby(numbered(inputs))
    pure = (((y - replicates.transform("mean")) ** 2).sum(), len(y) - replicates.ngroups)
    if 0 < pure[1] < residual[1]:
        lines.append(
            line("Lack of fit", max(0, residual[0] - pure[0]), residual[1] - pure[1], pure)
        )
        lines.append(line("Pure error", *pure))
    lines.append(("Total", total, len(y) - 1, np.nan, np.nan, np.nan))
    return pd.DataFrame(lines, columns=["source", "sum of squares", "df", "mean square", "F", "p"])


def _predicted_r2(fit: "RegressionResults") -> float | None:
    """1 - PRESS / SST, where PRESS sums the squared errors of leaving out each row in turn."""
    influence = fit.get_influence()
    if influence.hat_matrix_diag.max() > 1 - 1e-9:
        return None
    return float(1 - influence.ess_press / fit.centered_tss)
