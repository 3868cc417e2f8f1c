"""Finds inputs that the table works out from others, such as a charge or a total of salts."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from redoxlab.findings import quoted
from redoxlab.schema.columns import Product, Total
from redoxlab.schema.inference.electrical import CURRENTS
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts

_EXACT = 0.02  # as a ratio: what rounding in the table may leave
_SPARE_ROWS = 8
_MANY_VALUES = 10
_MOST_FACTORS = 40
_LEAST_INFLATION = 5  # 1 / (1 - R²)
_NEVER_PRODUCTS = (*CURRENTS, "cell_voltage", "area", "volume", "concentration", "duration")


def worked_out(survey: Survey) -> Verdicts:
    """Returns the columns that are sums, products or ratios of others, and so follow those."""
    numbers, headers = survey.numbers, survey.headers
    currents = survey.measuring("current_density") and survey.measuring("current")
    open_to_it = [name for name in numbers if name not in survey.declared.roles]
    totals = find_totals(numbers)
    suspects = [name for name in open_to_it if headers[name].quantity not in _NEVER_PRODUCTS]
    products = find_products(numbers.drop(columns=[*{*currents, *totals}]), suspects)
    formulas: dict[str, Product | Total] = {**products, **totals}
    return {
        name: Verdict(
            "observed", f"it is worked out from {quoted(formula.parts, 10)}", formula=formula
        )
        for name, formula in formulas.items()
        if name in open_to_it
    }


def find_products(numbers: pd.DataFrame, suspects: list[str]) -> dict[str, Product]:
    """Finds the `suspects` that are products of the other `numbers`, in whole powers."""
    logs = np.log(numbers.where(numbers > 0))
    logs = logs.loc[:, (logs.notna().mean() > 0.5) & (logs.nunique() > 1)]
    products: dict[str, Product] = {}
    suspects = _nearly_determined(logs.dropna(), suspects)
    # A product takes more values than its factors, and tends to stand to the right of them.
    order = logs[logs.columns.intersection(suspects)[::-1]].nunique()
    for name in order.sort_values(ascending=False, kind="stable").index[:_MOST_FACTORS]:
        rows = logs.drop(columns=list(products)).dropna()
        y, x = rows[name], rows.drop(columns=name)
        if (
            len(y) < 2 * x.shape[1] + _SPARE_ROWS
            or x.empty
            or np.ptp(y.quantile([0.1, 0.9])) < 10 * _EXACT
        ):
            continue
        fitted = np.linalg.lstsq(x - x.mean(), y - y.mean())[0]
        # Two rigs tie their area to their volume, and the fit then splits a power between them.
        options = [fitted.round(), *([fitted.round(3)] if y.nunique() >= _MANY_VALUES else [])]
        for powers in options:
            rest = y - x @ powers
            if powers.any() and (rest - rest.median()).abs().quantile(0.9) < _EXACT:
                used = {str(n): float(p) for n, p in zip(x, powers, strict=True) if p}
                products[name] = Product(float(np.exp(rest.median())), used)
                break
    return products


def _nearly_determined(numbers: pd.DataFrame, names: list[str]) -> list[str]:
    """Returns the columns of which the others explain most. One inverse tells that of them all."""
    centred = numbers - numbers.mean()  # DataFrame.corr would walk each pair of columns
    units = (centred / np.sqrt((centred**2).sum()).where(numbers.max() > numbers.min())).fillna(0)
    ties = units.to_numpy().T @ units.to_numpy() + 1e-6 * np.eye(numbers.shape[1])
    inflation = pd.Series(np.linalg.inv(ties).diagonal(), numbers.columns)
    return [name for name in names if inflation.get(name, 0) > _LEAST_INFLATION]


def find_totals(numbers: pd.DataFrame) -> dict[str, Total]:
    """Returns the columns that are sums of others in whole multiples, as an ionic strength is."""
    numbers = numbers.loc[:, numbers.notna().mean() > 0.5].dropna().drop_duplicates()
    numbers = numbers.loc[:, (numbers.min() >= 0) & (numbers.nunique() > 1)]
    totals: dict[str, Total] = {}
    suspects = _nearly_determined(numbers, list(numbers))
    for name in suspects[:_MOST_FACTORS]:
        y, x = numbers[name], numbers[suspects].drop(columns=[name, *totals])
        if x.empty or len(y) < _SPARE_ROWS:
            continue
        weights = nnls(x.to_numpy(), y.to_numpy())[0]
        weights *= weights * x.max().to_numpy() > _EXACT * y.max()
        unit = 10 ** np.log10(weights.min(where=weights > 0, initial=1e9)).round()  # as of M and mM
        weights = (weights / unit).round() * unit
        is_exact = ((y - x @ weights).abs() <= _EXACT * y).mean() >= 0.9
        if is_exact and np.count_nonzero(weights) > 1:
            totals[name] = Total({str(n): float(w) for n, w in zip(x, weights, strict=True) if w})
    return totals
