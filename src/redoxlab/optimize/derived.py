"""Inputs that the table works out from others, such as a charge or an area over a volume."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.optimize.dials import four_digits

_EXACT = 0.02  # as a ratio: what rounding in the table may leave
_SPARE_ROWS = 8
_MANY_VALUES = 10
_MOST_FACTORS = 40


@dataclass(frozen=True)
class Product:
    """A constant times powers of other conditions."""

    name: str
    constant: float
    powers: dict[str, float]

    def values(self, rows: dict[str, np.ndarray], case: np.ndarray) -> dict[str, np.ndarray]:
        with np.errstate(all="ignore"):
            factors = [np.abs(rows[name]) ** power for name, power in self.powers.items()]
        values = self.constant * np.prod(factors, axis=0)
        return {self.name: four_digits(np.where(np.isfinite(values), values, np.nan))}


def find_products(numbers: pd.DataFrame, suspects: list[str]) -> list[Product]:
    """Those of the `suspects` that are products of the other `numbers`, in whole powers."""
    logs = np.log(numbers.where(numbers > 0))
    logs = logs.loc[:, (logs.notna().mean() > 0.5) & (logs.nunique() > 1)]
    products: list[Product] = []
    # A product takes more values than its factors, and tends to stand to the right of them.
    order = logs[logs.columns.intersection(suspects)[::-1]].nunique()
    for name in order.sort_values(ascending=False, kind="stable").index[:_MOST_FACTORS]:
        rows = logs.drop(columns=[product.name for product in products]).dropna()
        y, x = rows[name], rows.drop(columns=name)
        if len(y) < 2 * x.shape[1] + _SPARE_ROWS or x.empty or y.std() < 5 * _EXACT:
            continue
        fitted = np.linalg.lstsq(x - x.mean(), y - y.mean())[0]
        # Two rigs tie their area to their volume, and the fit then splits a power between them.
        options = [fitted.round(), *([fitted.round(3)] if y.nunique() >= _MANY_VALUES else [])]
        for powers in options:
            rest = y - x @ powers
            if (rest - rest.median()).abs().quantile(0.9) < _EXACT:
                used = {str(n): float(p) for n, p in zip(x, powers, strict=True) if p}
                products.append(Product(name, float(np.exp(rest.median())), used))
                break
    return products[::-1]  # an earlier find may be made of a later one
