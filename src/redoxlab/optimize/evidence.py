"""Gathers what stands beside a set of conditions: its predictions, and the rows behind it."""

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.models.predictor import Predictor
from redoxlab.optimize.estimates import meets, total
from redoxlab.optimize.problem import Problem
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.parameters import CategoricalParameter, NumericParameter
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, Part
from redoxlab.schema.columns import Schema
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS, removal_header, unclashing_header
from redoxlab.tables.quantities.electricity import Removed, numbers_of

NEIGHBOURS = 3
_OTHER_END = {"low": "high", "high": "low", "predicted": "predicted"}


def header_of(name: str, plan: Plan) -> str:
    """Returns the header of the column that holds a target, an input or a quantity."""
    if plan.is_computed(name) and name == "removal":
        return removal_header(plan.electricity.removals[name].target.name)
    if plan.is_computed(name):
        return unclashing_header(QUANTITY_HEADERS[name], [*plan.table.headers, *plan.table.targets])
    return f"{name} predicted" if name in plan.table.targets else name


def outcomes(model: FittedModel, plan: Plan, settings: pd.DataFrame) -> pd.DataFrame:
    """Returns the prediction columns, and charge and energy where the study allows."""
    return with_quantities(model.predict(settings), plan, settings)


def with_quantities(frame: pd.DataFrame, plan: Plan, settings: pd.DataFrame) -> pd.DataFrame:
    def at(part: str, of_the_removal: str, removed: Removed | None) -> dict[str, np.ndarray]:
        parts = dict.fromkeys(plan.table.targets, part)
        if removed:
            is_what_remains = removed.target.start is not None
            parts[removed.target.name] = (
                _OTHER_END[of_the_removal] if is_what_remains else of_the_removal
            )
        return numbers_of(settings) | {
            n: frame[f"{n} {p}"].to_numpy(float) for n, p in parts.items()
        }

    for quantity in plan.quantities:
        removed, is_a_cost = plan.electricity.removals.get(quantity), quantity.startswith("energy")
        scenarios = {"": at("predicted", "predicted", removed)}
        for end in ["low", "high"] if plan.targets_behind([quantity]) else []:
            scenarios[f" {end}"] = at(end, _OTHER_END[end] if is_a_cost else end, removed)
        for suffix, columns in scenarios.items():
            # 0.8, not 0.8000000000000002.
            values = np.broadcast_to(plan.electricity.compute(quantity, columns), len(frame))
            frame[header_of(quantity, plan) + suffix] = [float(f"{v:.12g}") for v in values]
    return frame


def nearest_rows(problem: Problem, settings: pd.DataFrame) -> list[str]:
    nearest = problem.guides[0].neighbours(settings, NEIGHBOURS)
    return [problem.plan.table.origins.each(rows) for rows in nearest]


def allowed_rows(plan: Plan, case: Case) -> pd.Index:
    """Returns the case's rows that keep to what the study fixes, bounds and lists as categories."""
    rows = plan.conditions.loc[case.measured_rows]
    allowed = plan.choices.allow(rows) & matching(rows, plan.choices.fixed)
    for name in (plan.schema.only("time"), plan.schema.drive):
        # A run of no length or no current is no recommendation, whatever the table claims.
        parameter = case.parameters.get(name or "")
        if isinstance(parameter, NumericParameter) and parameter.scale.low > 0:
            allowed &= ~(rows[name] <= 0)
    return rows.index[allowed]


def repeatable(problem: Problem, case: Case) -> pd.DataFrame:
    """Returns the case's rows that the lab could run again as they stand, each on its own rig."""
    plan = problem.plan
    rows = plan.conditions.loc[allowed_rows(plan, case)]
    for name, parameter in case.parameters.items():
        if isinstance(parameter, CategoricalParameter):
            rows = rows[rows[name].isin(parameter.labels)]
        else:
            values = rows[name].to_numpy()
            rows = rows[np.isclose(parameter.rounded(values) if parameter.step else values, values)]
    given = [name for name in case.constants if plan.schema[name].role != "rig"]
    return problem.space.completed(rows.drop(columns=given), case)


def qualified_rows(plan: Plan, targets: list[Predictor], case: Case) -> pd.DataFrame:
    """Returns the case's own rows that meet the study's demands, with their results."""
    rows = plan.values.loc[allowed_rows(plan, case)]
    for target in targets:
        rows[target.name] = target.comparable(rows[target.name])
    met = [meets(limit, numbers_of(rows), plan.electricity) for limit in plan.constraints]
    return rows[np.logical_and.reduce([np.ones(len(rows), bool), *met])]


def best_measured(problem: Problem, case: Case) -> tuple[float, int | None]:
    """Returns the best value among the qualified rows, and its row."""
    (objective,), plan = problem.objectives, problem.plan
    rows = qualified_rows(plan, problem.targets, case)
    values = pd.Series(
        total(objective.terms, numbers_of(rows), plan.electricity), rows.index
    ).dropna()
    if values.empty:
        return np.nan, None
    row = objective.merit(values).idxmax()
    return float(f"{values[row]:.12g}"), int(row)


def on_a_bound(case: Case, row: pd.Series) -> list[str]:
    return [
        name
        for name, value in row.items()
        if isinstance(parameter := case.parameters.get(name), NumericParameter)
        and parameter.span
        and value in (parameter.scale.low, parameter.scale.high)
    ]


def usual_case(model: FittedModel, settings: pd.DataFrame, parts: dict[str, Part]) -> int:
    """Returns the position of the case that was run most. The best is only the easiest."""
    table = model.table
    rows = table.inputs.loc[model.trained_on]
    rows_by_case = (
        rows_of_its_case(setting, parts, rows, table.schema) for _, setting in settings.iterrows()
    )
    return int(np.argmax([table.runs.number[case_rows].nunique() for case_rows in rows_by_case]))


def rows_of_its_case(
    setting: pd.Series, parts: dict[str, Part], rows: pd.DataFrame, schema: Schema
) -> pd.Index:
    """Returns those of the measured `rows` that share the setting's context."""
    held = [name for name in schema.named("context") if parts.get(name) == "fixed"]
    given = [name for name, part in parts.items() if part == "context"]
    return rows.index[matching(rows, setting[given + held].to_dict())]
