"""Defines the forms in which a model competes: what it is shown, and what it is asked to fit."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import log_decay, removal_slope, removed_at, removed_earlier
from redoxlab.models.preparation.preprocessing import Columns
from redoxlab.models.preparation.scales import Scale
from redoxlab.study import FormName

KINETIC_FORMS: tuple[FormName, ...] = ("kinetic", "rate")


@dataclass(frozen=True)
class Clock:
    """Says that a target is a removal which starts from nothing, at time zero or in the dark."""

    time: str
    complete: float  # the value of complete removal: 100, or 1 for a fraction
    origin: float = 0.0  # the time at which nothing is removed
    head_start: float = 0.0  # how long the treatment would take for what is gone by time zero

    def elapsed(self, times: Any) -> Any:
        """Returns the times since the origin, with the dark period worth its head start."""
        if not self.origin:
            return times
        return np.interp(times, [self.origin, 0], [0, self.head_start]) + np.maximum(times, 0)


@dataclass(frozen=True)
class Form:
    """Says how a model's inputs and response are transformed.

    Every form but `plain` puts inputs that span a decade on a log scale. Beyond that:
    `charge` adds current × time as an input, `kinetic` fits ln(-ln(1 - R)), and `rate` fits the
    logarithm of the apparent rate constant, -ln(1 - R) / t.
    """

    name: FormName = "plain"
    clock: Clock | None = None
    charge: tuple[str, str] | None = None  # the current's column and the time's
    neutral: bool = False  # free of the table's units. The models of format 1 were not


@dataclass(frozen=True)
class FittedForm:
    """Transforms inputs and results into one form, and predictions back from it."""

    form: Form
    scales: dict[str, Scale]
    earliest: float  # the first time after the origin that was trained on

    @classmethod
    def of(cls, form: Form, inputs: pd.DataFrame) -> Self:
        scales = {} if form.name == "plain" else log_scales(inputs.assign(**_derived(form, inputs)))
        modelled = inputs[needs_a_model(form.clock, inputs)]
        return cls(form, scales, float(modelled[form.clock.time].min()) if form.clock else np.nan)

    def inputs(self, imputed: Columns) -> Columns:
        shown = self.once_sampled(imputed)
        shown = shown | _derived(self.form, shown)
        return shown | {name: scale.warp(shown[name]) for name, scale in self.scales.items()}

    def response(self, imputed: Columns, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Returns what the model fits and, where rows differ in that, each row's precision."""
        clock = self.form.clock
        if clock is None or self.form.name not in KINETIC_FORMS:
            return y, None
        decays = log_decay(y / clock.complete)
        return decays - self._offset(imputed, clock), removal_slope(decays) ** 2

    def restore(self, imputed: Columns, response: np.ndarray) -> np.ndarray:
        """Converts the model's response back to the target's own units."""
        clock = self.form.clock
        if clock and self.form.name in KINETIC_FORMS:
            response = clock.complete * removed_at(response + self._offset(imputed, clock))
        return self.from_time_zero(imputed, response)

    def once_sampled(self, imputed: Columns) -> Columns:
        """Returns the rows, moved up to the earliest sample if the rule for time zero holds."""
        clock = self.form.clock
        return imputed | {clock.time: self._time(imputed, clock)} if clock else imputed

    def from_time_zero(self, imputed: Columns, sampled: np.ndarray) -> np.ndarray:
        """Scales the `sampled` removals down for times before the earliest sample.

        A model has no evidence there, and a tree would stay level.
        """
        clock = self.form.clock
        if clock is None:
            return sampled
        share = np.clip(clock.elapsed(imputed[clock.time]) / clock.elapsed(self.earliest), 0, 1)
        early = removed_earlier(np.clip(sampled / clock.complete, 0, 1), share)
        return np.where(share < 1, clock.complete * early, sampled)

    def _time(self, imputed: Columns, clock: Clock) -> np.ndarray:
        return np.maximum(imputed[clock.time], self.earliest)

    def _offset(self, imputed: Columns, clock: Clock) -> np.ndarray | float:
        unit = clock.elapsed(self.earliest) if self.form.neutral else 1.0
        return (
            np.log(clock.elapsed(self._time(imputed, clock)) / unit)
            if self.form.name == "rate"
            else 0.0
        )


def needs_a_model(clock: Clock | None, inputs: pd.DataFrame) -> np.ndarray:
    """Tells which rows need a model: all but those whose removal is known by rule."""
    return ~(inputs[clock.time] <= clock.origin).to_numpy() if clock else np.ones(len(inputs), bool)


def log_scales(inputs: pd.DataFrame) -> dict[str, Scale]:
    scales = {n: Scale.logarithmic(column) for n, column in inputs.select_dtypes("number").items()}
    return {name: scale for name, scale in scales.items() if scale.knee is not None}


def _derived(form: Form, inputs: pd.DataFrame | Columns) -> Columns:
    """Returns the inputs that a form adds or replaces."""
    if form.charge is None:
        return {form.clock.time: form.clock.elapsed(inputs[form.clock.time])} if form.clock else {}
    current, time = form.charge
    return {f"{current} × {time}": inputs[current] * inputs[time]}
