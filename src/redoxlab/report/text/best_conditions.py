"""Writes each case's advice, with its place among the measured rows. The reader picks a case."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from redoxlab.models.fitted import FittedModel
from redoxlab.models.preparation.scales import Scale
from redoxlab.optimize.evidence import rows_of_its_case
from redoxlab.optimize.recommend import Recommendations
from redoxlab.optimize.space.search_space import Part
from redoxlab.report.text.advice import (
    PART_NOTES,
    front_text,
    hazard_text,
    objective_text,
    outcome_text,
)
from redoxlab.report.text.wording import number_text
from redoxlab.schema.columns import Schema, conditions_text, setting_text

_MOST_GAUGES, _MOST_OTHERS = 8, 12


@dataclass(frozen=True)
class Gauge:
    """Places a value on the measured range of its column. Places run from 0 to 100."""

    name: str
    value: str
    ends: tuple[str, str]
    is_logarithmic: bool
    place: float
    case_rows: list[float]  # the places of the rows of this case
    others: list[float]
    interval: list[float]  # of a prediction; empty for a setting


@dataclass(frozen=True)
class CaseAdvice:
    """Holds the recommended settings of one case, and what to expect of them."""

    number: int  # of the optimum, or of the front's case
    name: str
    context: dict[str, object]
    runs: int
    text: str
    hazard: str
    settings: pd.Series
    outcomes: pd.Series
    gauges: list[Gauge]
    others: list[tuple[str, str, str]]  # a name, a value, and why it has that value
    unshown: int


@dataclass(frozen=True)
class Advice:
    """Holds the advice on every case, for one aim."""

    title: str
    cases: list[CaseAdvice]  # by name

    @property
    def usual(self) -> CaseAdvice:
        """Returns the case that was run most. The one with the best result is only the easiest."""
        return max(self.cases, key=lambda case: (case.runs, -case.number))


def best_conditions(
    model: FittedModel, recommendations: Recommendations, ranked: Sequence[str] = ()
) -> list[Advice]:
    """Returns the advice of the compromise if goals compete, and otherwise of each optimum."""
    units, found = model.table.target_units, []
    writer = _AdviceWriter(model, recommendations, list(dict.fromkeys([*ranked, *model.inputs])))
    if front := recommendations.front:
        cases = [
            writer.case(
                int(front.case[position]),
                front_text(front, units, front.case[position]),
                front.settings.iloc[position],
                front.outcomes.iloc[position],
                front.parts,
            )
            for position in np.flatnonzero(front.compromise)
        ]
        found.append(Advice("Compromise", cases))
    for optima in recommendations.optima.values():
        if optima.objective.is_open or not front:
            cases = [
                writer.case(n, outcome_text(optima, units, n), row, outcomes, optima.parts)
                for (n, row), (_, outcomes) in zip(
                    optima.settings.iterrows(), optima.outcomes.iterrows(), strict=True
                )
            ]
            found.append(Advice(objective_text(optima.objective, optima.header), cases))
    return [replace(advice, cases=sorted(advice.cases, key=_by_context)) for advice in found]


def case_name(context: Mapping[str, object], schema: Schema) -> str:
    """Returns a case's short name, such as 'Phenol, 20 mg/L'.

    Its labels come first, since a narrow screen cuts off the end.
    """
    labels = {name: value for name, value in _labels_first(context) if isinstance(value, str)}
    amounts = [schema[name] for name in context if name not in labels]
    if len(amounts) == 1 and amounts[0].quantity == "concentration" and amounts[0].unit:
        amount = f"{setting_text(context[amounts[0].name])} {amounts[0].unit}"
        return ", ".join(filter(None, [conditions_text(labels), amount]))
    return conditions_text(dict(_labels_first(context)))


def _labels_first(context: Mapping[str, object]) -> list[tuple[str, object]]:
    return sorted(context.items(), key=lambda item: (not isinstance(item[1], str), item[0]))


def _by_context(case: CaseAdvice) -> list[object]:
    values = [value for _, value in _labels_first(case.context)]
    return [value.casefold() if isinstance(value, str) else value for value in values]


class _AdviceWriter:
    def __init__(
        self, model: FittedModel, recommendations: Recommendations, ranked: list[str]
    ) -> None:
        self._model, self._recommendations, self._ranked = model, recommendations, ranked
        self._table = model.table
        self._rows = model.table.inputs.loc[model.trained_on]

    def case(
        self, number: int, text: str, row: pd.Series, outcomes: pd.Series, parts: dict[str, Part]
    ) -> CaseAdvice:
        table, given = self._table, [name for name, part in parts.items() if part == "context"]
        context, case_rows = (
            row[given].to_dict(),
            rows_of_its_case(row, parts, self._rows, table.schema),
        )
        chosen = [n for n in self._ranked if parts[n] == "free" and n not in table.labels]
        chosen = chosen[:_MOST_GAUGES]
        gauges = [
            self._result(name, outcomes, case_rows)
            for name, target in self._model.targets.items()
            if target.predictable
        ]
        for name in chosen:
            scale = Scale.of(self._rows[name])
            gauges.append(self._gauge(self._rows[name], case_rows, scale, row[name], setting_text))
        fixed = [name for name, part in parts.items() if part == "fixed"]
        rest = [name for name in dict.fromkeys(given + self._ranked + fixed) if name not in chosen]
        rest.sort(key=lambda name: parts[name] not in ("context", "fixed", "free"))
        others = [
            (table.with_unit(name), setting_text(row[name]), PART_NOTES[parts[name]])
            for name in rest[:_MOST_OTHERS]
        ]
        hazards = self._recommendations.chloride.notes(row.to_frame().T.infer_objects())
        return CaseAdvice(
            number,
            case_name(context, table.schema),
            context,
            table.runs.number[case_rows].nunique(),
            text,
            hazard_text(hazards, ""),
            row,
            outcomes,
            gauges,
            others,
            len(rest) - len(others),
        )

    def _result(self, name: str, outcomes: pd.Series, case_rows: pd.Index) -> Gauge:
        measured = self._table.targets.loc[self._model.targets[name].measured.index, name]
        value, *interval = (outcomes[f"{name} {part}"] for part in ("predicted", "low", "high"))
        scale = Scale(float(measured.min()), float(measured.max()))
        return self._gauge(measured, case_rows, scale, value, number_text, interval)

    def _gauge(
        self,
        measured: pd.Series,
        case_rows: pd.Index,
        scale: Scale,
        value: float,
        as_text: Callable[[float], str],
        interval: Sequence[float] = (),
    ) -> Gauge:
        reach = [scale.low, scale.high, value, *interval]
        scale = scale.between(np.nanmin(reach), np.nanmax(reach))

        def places(values: ArrayLike) -> list[float]:
            shares = scale.to_unit(values)
            return np.unique((200 * shares[~np.isnan(shares)]).round() / 2).tolist()

        of_the_case = places(measured[measured.index.isin(case_rows)])
        return Gauge(
            self._table.with_unit(str(measured.name)),
            as_text(value),
            (number_text(scale.low), number_text(scale.high)),
            scale.knee is not None,
            round(100 * float(scale.to_unit(value)), 1),
            of_the_case,
            [place for place in places(measured) if place not in of_the_case],
            (100 * scale.to_unit(interval)).round(1).tolist(),
        )
