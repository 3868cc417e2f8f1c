"""The recommended conditions for each target that has a goal and can be predicted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.dials import NumberDial
from redoxlab.optimize.search import find_optima
from redoxlab.optimize.space import Case, define_cases, matching, under_way
from redoxlab.study import Study
from redoxlab.tables.findings import Finding
from redoxlab.tables.names import find_column
from redoxlab.tables.runs import Runs


@dataclass(frozen=True)
class Optima:
    """One target's recommendations: a row for each case, best first."""

    direction: int
    given: list[str]
    settings: pd.DataFrame
    predictions: pd.DataFrame
    evidence: pd.DataFrame
    convergence: np.ndarray  # mean over the cases, by (best, median particle), restart, iteration


@dataclass(frozen=True)
class Recommendations:
    optima: dict[str, Optima]
    frame: pd.DataFrame
    findings: list[Finding]


def recommend(model: FittedModel, study: Study) -> Recommendations:
    optima, findings = {}, []
    for name, settings in study.targets.items():
        target = model.targets[find_column(name, model.targets, "targets")]
        goal = settings.goal_for(name)
        if settings.goal is None:
            message = f"The study gives no goal for '{target.name}', so it was taken as: {goal}."
            findings.append(Finding("assumed_goal", message))
        direction = {"maximize": 1, "minimize": -1, "none": 0}[goal]
        if direction and target.assessment.predictable:
            measured = model.table.inputs.loc[target.training.inputs.index]
            cases, narrowed = define_cases(measured, model.table.runs, study.optimization)
            optima[target.name] = _solve(model, target, direction, cases, study)
            findings += narrowed
    return Recommendations(optima, _as_table(model, optima), list(dict.fromkeys(findings)))


def _solve(
    model: FittedModel, target: TargetModel, direction: int, cases: list[Case], study: Study
) -> Optima:
    runs = model.table.runs
    solution = find_optima(target, direction, cases, runs.time, study.optimization, study.seed)
    settings = solution.settings
    for name, column in model.table.inputs.loc[target.training.y.index].items():
        if name not in cases[0].given and column.isna().all():
            settings[name] = np.nan  # never recorded for this target, so there is nothing to advise
    predictions = model.predict(settings)
    predicted, low, high = (predictions[f"{target.name} {p}"] for p in ("predicted", "low", "high"))
    order = np.argsort(-direction * predicted.to_numpy(), kind="stable")
    best_measured = np.array([_best_measured(target, direction, case, runs) for case in cases])
    evidence = pd.DataFrame(
        {
            "best_measured": best_measured,
            "beyond_measured": low > best_measured if direction > 0 else high < best_measured,
            "nearest_row": target.domain.nearest(settings)[0],
            "on_a_bound": [_on_a_bound(case, settings.iloc[i]) for i, case in enumerate(cases)],
        }
    )
    settings, predictions, evidence = (
        part.iloc[order].reset_index(drop=True) for part in (settings, predictions, evidence)
    )
    convergence = solution.convergence.mean(axis=0)
    given = list(cases[0].given)
    return Optima(direction, given, settings, predictions, evidence, convergence)


def _best_measured(target: TargetModel, direction: int, case: Case, runs: Runs) -> float:
    """The best result among the rows that share the case's given inputs."""
    rows = target.training.inputs
    y = target.training.y[matching(rows, case.given) & under_way(rows, runs)]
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
