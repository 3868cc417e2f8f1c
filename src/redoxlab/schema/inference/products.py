"""Inputs that the table works out from others, such as a charge or an area over a volume."""

import numpy as np
import pandas as pd

from redoxlab.schema.columns import Product

_EXACT = 0.02  # as a ratio: what rounding in the table may leave
_SPARE_ROWS = 8
_MANY_VALUES = 10
_MOST_FACTORS = 40
_LEAST_INFLATION = 5  # 1 / (1 - R²)


def find_products(numbers: pd.DataFrame, suspects: list[str]) -> dict[str, Product]:
    """Those of the `suspects` that are products of the other `numbers`, in whole powers."""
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


def _nearly_determined(logs: pd.DataFrame, names: list[str]) -> list[str]:
    """Those of which the others explain most. One inverse tells that of every column."""
    centred = logs - logs.mean()  # DataFrame.corr would walk each pair of columns
    units = (centred / np.sqrt((centred**2).sum()).where(logs.max() > logs.min())).fillna(0)
    ties = units.to_numpy().T @ units.to_numpy() + 1e-6 * np.eye(logs.shape[1])
    inflation = pd.Series(np.linalg.inv(ties).diagonal(), logs.columns)
    return [name for name in names if inflation.get(name, 0) > _LEAST_INFLATION]
