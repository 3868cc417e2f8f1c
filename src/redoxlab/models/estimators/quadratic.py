"""Fits the second-order polynomial of response-surface methodology, as a model of the zoo."""

from typing import Self

import numpy as np
import pandas as pd

from redoxlab.designs.fit import DesignFit
from redoxlab.designs.least_squares import Equation
from redoxlab.designs.support import FEWEST_FOR_AN_ERROR
from redoxlab.designs.terms import Coding
from redoxlab.errors import Unsupported

MOST_TERMS = 500


class Quadratic:
    """Fits a quadratic to rows under the user's column names, or takes a design's equation."""

    def __init__(self, design: DesignFit | None = None) -> None:
        self._design = design

    def fit(self, rows: pd.DataFrame, y: np.ndarray) -> Self:
        self.equation_ = self._design or full_quadratic(rows, y)
        return self

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.equation_.predict(rows)


def full_quadratic(rows: pd.DataFrame, y: np.ndarray, most_terms: int = MOST_TERMS) -> Equation:
    """Fits each number, its square and its products. A label shifts the surface."""
    coding = Coding.of(rows, {})
    if not coding.factors:
        raise Unsupported("no input varies.")
    terms = coding.quadratic()
    count = coding.size(terms)
    if count > most_terms:
        raise Unsupported(f"it would have {count} terms, and may have {most_terms}.")
    if len(y) < count + FEWEST_FOR_AN_ERROR:
        raise Unsupported(
            f"its {count} terms need {count + FEWEST_FOR_AN_ERROR} training rows in every fold, "
            f"and one has {len(y)}."
        )
    return Equation(coding, terms, coding.coded(rows), y)
