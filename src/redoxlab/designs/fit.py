"""Holds a design's fitted equation: what it predicts, how surely, and where it has a say."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.designs.aliasing import twins
from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.designs.least_squares import Equation, SumOfSquares
from redoxlab.designs.significance import SIGNIFICANT, chance_of_noise
from redoxlab.designs.support import FEWEST_FOR_AN_ERROR, SupportedTerms
from redoxlab.designs.terms import CURVATURE, Term


@dataclass(frozen=True)
class DesignFit:
    """Holds the equation of one target, and the tests of its terms."""

    design: RecognisedDesign
    support: SupportedTerms
    equation: Equation  # the one that predicts
    tested: Equation  # with every term that was tested
    error: SumOfSquares  # against which they were
    is_by_lenth: bool = False
    # Of curves, all the above is at the last sample. Each earlier one has a fit of its own.
    time: str | None = None
    by_time: dict[float, "DesignFit"] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        """Tells whether it is the full quadratic, or one of Scheffé's models."""
        return self.support.form in ("surface", "mixture")

    @property
    def is_saturated(self) -> bool:
        """Tells whether no runs show the scatter yet, so that its best levels are only a guess."""
        has_no_error = self.tested.residual.df < FEWEST_FOR_AN_ERROR
        return bool(self.support.lost) or (self.support.is_saturated and has_no_error)

    @cached_property
    def is_significant(self) -> bool:
        widest = self.tested.with_terms(self.support.terms)
        return not self.is_saturated and chance_of_noise(self.support, widest) < SIGNIFICANT

    @property
    def gives_advice(self) -> bool:
        return not self.support.lost and (self.is_saturated or self.is_significant)

    @property
    def added_runs(self) -> int:
        return len(self.equation.y) - self.support.planned_runs

    def p_of(self, term: Term) -> float:
        return self.tested.lost_without(term).test(self.error)[1]

    @property
    def scatter(self) -> SumOfSquares:
        """Returns that of a new run. Terms chosen by the results leave too small a residual."""
        residual = self.equation.residual
        if not self.error.df:  # for all that the runs show, they differ by nothing else
            return self.equation.with_terms(self.equation.coding.base).residual
        df = max(residual.df, self.error.df)
        return SumOfSquares(float(np.fmax(residual.mean, self.error.mean)) * df, df)

    def predict(self, rows: Any) -> np.ndarray:
        return self._along_time(rows, lambda fit: fit.equation.predict(rows))

    def half_widths(self, rows: Any, coverage: float) -> np.ndarray:
        """Returns half of the prediction interval for one new run."""
        return self._along_time(rows, lambda fit: fit._half_widths(rows, coverage))

    def standard_errors(self, rows: Any) -> np.ndarray:
        return self._along_time(
            rows, lambda fit: np.sqrt(fit.scatter.mean * fit.equation.unscaled_variance(rows))
        )

    def _along_time(self, rows: Any, answer: Callable[["DesignFit"], np.ndarray]) -> np.ndarray:
        """Joins the answers at the samples by straight lines."""
        if not self.by_time:
            return answer(self)
        times, asked = list(self.by_time), np.asarray(rows[self.time], float)
        shares = [np.interp(asked, times, indicator) for indicator in np.eye(len(times))]
        weighted_fits = zip(shares, self.by_time.values(), strict=True)
        return np.sum([share * answer(fit) for share, fit in weighted_fits], axis=0)

    def _half_widths(self, rows: Any, coverage: float) -> np.ndarray:
        equation = self.equation
        half = self.scatter.margin(1 + equation.unscaled_variance(rows), coverage)
        coding, coded = equation.coding, equation.coding.coded(rows)
        # Off the runs of a fraction, it matters which of two aliased interactions is at work.
        for term, others in self._twins.items():
            columns, size = coding.columns(coded, term), equation.coefficient(term)
            gaps = [columns - sign * coding.columns(coded, twin) for twin, sign in others.items()]
            half += abs(size) * np.abs(gaps).max(axis=(0, 2))
        return half

    @cached_property
    def _twins(self) -> dict[Term, dict[Term, float]]:
        found = twins(self.equation.coding, self.equation.coded, self.equation.terms)
        return {term: others for term, others in found.items() if others and len(term) == 2}

    def shifts(self, rows: pd.DataFrame, block: pd.Series) -> pd.Series:
        """Returns how far each row's block lies above the mean of the blocks."""
        filled = rows.fillna(0)
        return pd.Series(self.predict(filled.join(block)) - self.predict(filled), rows.index)

    @property
    def block_shifts(self) -> dict[str, float]:
        coding = self.equation.coding
        if not coding.block:
            return {}
        labels = coding.labels[coding.block]
        at_centre = self.equation.predict(
            dict.fromkeys(coding.factors, np.zeros(len(labels))) | {coding.block: labels}
        )
        return dict(zip(labels, (at_centre - at_centre.mean()).tolist(), strict=True))

    def beyond_the_design(self, rows: pd.DataFrame) -> tuple[np.ndarray, str]:
        """Returns the rows on which the design has no say although they are in range, and why."""
        coding, runs = self.equation.coding, self.equation.coded
        coded = coding.coded(rows)
        if self.design.kind == "one_at_a_time":
            usual = {name: pd.DataFrame(runs[name]).mode().iloc[0] for name in coding.factors}
            moved = [~np.isclose(coded[name], level).all(axis=1) for name, level in usual.items()]
            return np.sum(moved, axis=0) > 1, "no run changed more than one factor at a time"
        if CURVATURE in self.equation.terms:
            sizes = np.abs(np.hstack([coded[name] for name in coding.curved]))
            why = "the result curves between the corners, and the design cannot tell how"
            return sizes.min(axis=1) < 0.999, why
        if self.design.kind == "central_composite":
            new, old = (
                np.hstack([points[name] for name in coding.ends]) for points in (coded, runs)
            )
            is_far = np.linalg.norm(new, axis=1) > 1.01 * np.linalg.norm(old, axis=1).max()
            return is_far, "it lies further from the centre than any run of the design"
        return np.zeros(len(rows), bool), ""
