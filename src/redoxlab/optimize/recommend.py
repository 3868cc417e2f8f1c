"""The recommended conditions for each target that has a goal and can be predicted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.dials import NumberDial
from redoxlab.optimize.search import find_optima
from redoxlab.optimize.space import Case, define_cases, matching
from redoxlab.study import Study
from redoxlab.tables.findings import Finding
from redoxlab.tables.names import find_column


@dataclass(frozen=True)
class Optima:
    """One target's recommendations: a row for each case, best first."""

    direction: int
    given: list[str]
    settings: pd.DataFrame
    predictions: pd.DataFrame
    evidence: pd.DataFrame
    convergence: np.ndarray  # of the best case, by restart and iteration


@dataclass(frozen=True)
class Recommendations:
    optima: dict[str, Optima]
    frame: pd.DataFrame
    findings: list[Finding]


def recommend(model: FittedModel, study: Study) -> Recommendations:
    optima, findings = {}, []
    for name, settings in study.targets.items():
        target = model.targets[find_column(name, model.targets, "targets")]
        if settings.direction and target.assessment.predictable:
            measured = model.table.inputs.loc[target.training.inputs.index]
            cases, narrowed = define_cases(measured, model.table.runs, study.optimization)
            optima[target.name] = _solve(model, target, settings.direction, cases, study)
            findings += narrowed
    return Recommendations(optima, _as_table(model, optima), list(dict.fromkeys(findings)))


def _solve(
    model: FittedModel, target: TargetModel, direction: int, cases: list[Case], study: Study
) -> Optima:
    axis = model.table.runs.axis
    solution = find_optima(target, direction, cases, axis, study.optimization, study.seed)
    settings = solution.settings
    order = np.argsort(-direction * target.predict(settings), kind="stable")
    evidence = pd.DataFrame(
        {
            "best_measured": [_best_measured(target, direction, case) for case in cases],
            "nearest_row": target.domain.nearest(settings)[0],
            "on_a_bound": [_on_a_bound(case, settings.iloc[i]) for i, case in enumerate(cases)],
        }
    )
    settings, evidence = (part.iloc[order].reset_index(drop=True) for part in (settings, evidence))
    convergence = solution.convergence[order[0]]
    given = list(cases[0].given)
    return Optima(direction, given, settings, model.predict(settings), evidence, convergence)


def _best_measured(target: TargetModel, direction: int, case: Case) -> float:
    """The best result among the rows that share the case's given inputs."""
    y = target.training.y[matching(target.training.inputs, case.given)]
    return float(direction * (direction * y).max())


def _on_a_bound(case: Case, row: pd.Series) -> str:
    return "; ".join(
        name
        for name, dial in case.dials.items()
        if isinstance(dial, NumberDial)
        and dial.scale.low < dial.scale.high
        and row[name] in (dial.scale.low, dial.scale.high)
    )


def _as_table(model: FittedModel, optima: dict[str, Optima]) -> pd.DataFrame:
    tables = [
        pd.concat(
            [
                pd.Series(name, o.settings.index, name="objective"),
                o.settings,
                o.predictions,
                o.evidence,
            ],
            axis=1,
        )
        for name, o in optima.items()
    ]
    if tables:
        return pd.concat(tables, ignore_index=True)
    predicted = model.predict(model.table.inputs.iloc[:0])
    return pd.DataFrame(columns=["objective", *model.inputs, *predicted.columns])
