"""Edits the settings that say what one column is."""

from collections.abc import Collection, Iterable
from functools import reduce
from typing import Any, NamedTuple

from redoxlab.errors import StudyError
from redoxlab.optimize.space.objectives import quantity_named
from redoxlab.project.study_edits import Edits, differences
from redoxlab.project.yaml_text import load_yaml
from redoxlab.schema.columns import Column
from redoxlab.schema.names import match_column
from redoxlab.schema.overrides import goal_sought
from redoxlab.study import Goal, Study

INFERRED = "inferred"
_SINGLE = ("time", "sweep", "run", "source", "block", "split")
_LISTED = {
    "setting": ("optimization", "free"),
    "context": ("optimization", "context"),
    "observed": ("columns", "observed"),
    "unused": ("columns", "ignore"),
}
DECLARABLE = ("setting", "context", "observed", "target", "unused", *_SINGLE, INFERRED)


class ColumnFields(NamedTuple):
    """Holds what the app's form says of one column."""

    role: str
    measures: str  # one of `columns.roles`, or ""
    unit: str
    holds_labels: bool
    goal: str
    kind: str


def meaning_of(column: Column, study: Study) -> ColumnFields:
    roles = {
        role.column: (name, role) for name, role in study.columns.roles if role and role.column
    }
    measures, role = roles.get(spelt_in(roles, column.name) or "", ("", None))
    target = study.targets.get(spelt_in(study.targets, column.key or column.name) or "")
    return ColumnFields(
        column.role,
        measures,
        (role and role.unit) or column.unit or "",
        not column.numeric,
        goal_text(goal_sought(column, study.optimization)) if column.role == "target" else "",
        (target and target.kind) or "",
    )


def goal_text(goal: Goal | None) -> str:
    """Returns a goal as a form holds it."""
    return goal or "" if goal is None or isinstance(goal, str) else repr(goal)


def _goal_of(text: str) -> str | float | None:
    try:
        return float(text)
    except ValueError:
        return text or None


def column_edits(
    column: Column, study: Study, wanted: ColumnFields, settles: bool = False
) -> Edits:
    """Returns the edits for one column. With `settles`, even a role that was guessed is stated."""
    now, name, edits = meaning_of(column, study), column.name, Edits()
    key = spelt_in(study.targets, column.key or name) or name
    if wanted.role != now.role or (settles and wanted.role != "target"):
        edits |= _role_edits(column, study, wanted.role, key)
    elif now.role == "target":
        if wanted.kind != now.kind:
            edits["targets", key, "kind"] = wanted.kind or None
        if wanted.goal != now.goal:
            edits |= goal_edits(study, {name: wanted.goal}, {name: key})
    meant = ("columns", "meanings", spelt_in(study.columns.meanings, name) or name)
    if wanted.role != now.role or settles:
        edits[*meant, "role"] = None
    if wanted.unit != now.unit:
        edits[*meant, "unit"] = wanted.unit or None
    if (wanted.measures, wanted.unit) != (now.measures, now.unit):
        edits |= {("columns", "roles", now.measures): None} if now.measures else {}
        if wanted.measures:
            _check_no_constant(study, wanted.measures)
            unit = {"unit": wanted.unit} if wanted.unit else {}
            edits["columns", "roles", wanted.measures] = {"column": name} | unit
    if wanted.holds_labels != now.holds_labels:
        if now.holds_labels and not spelt_in(study.columns.categorical, name):
            raise StudyError(f"Most cells of '{name}' are text, so it can only hold labels.")
        edits |= _listed(study, ("columns", "categorical"), name, wanted.holds_labels)
    return edits


def goal_edits(study: Study, goals: dict[str, str], targets: dict[str, str]) -> Edits:
    """Takes the goals that change, and the study's key for each target. A blank goal is unknown.

    The targets' own goals serve until something else is sought too. Objectives then replace them.
    """
    sought: dict[str, object] = dict(study.optimization.objectives)
    if not sought and set(goals) <= set(targets):
        return {("targets", targets[name], "goal"): _goal_of(goal) for name, goal in goals.items()}
    edits = Edits()
    for name, goal in goals.items():
        spelt = (key for key in sought if quantity_named(key) == name and name not in targets)
        key = spelt_in(sought, name) or next(spelt, name)
        edits["optimization", "objectives", key] = None if goal == "none" else _goal_of(goal)
    after = sought | {key[-1]: goal for key, goal in edits.items()}
    if all(goal is None for goal in after.values()):
        raise StudyError("Keep at least one goal.")
    return edits


def _check_no_constant(study: Study, quantity: str) -> None:
    if (role := getattr(study.columns.roles, quantity, None)) and role.value:
        raise StudyError(
            f"The rig's {quantity.replace('_', ' ')} is given as {role.value:g} {role.unit}. "
            "Clear that first."
        )


def _check_not_limited(study: Study, name: str) -> None:
    limits = ("fixed", "bounds", "steps", "categories")
    if any(spelt_in(getattr(study.optimization, kind), name) for kind in limits):
        raise StudyError(f"'{name}' has limits. Clear them under Decide first.")


def spelt_in(names: Iterable[str], header: str) -> str | None:
    """Returns the study's own spelling of a header."""
    return match_column(header, list(names))


def _role_edits(column: Column, study: Study, role: str, target: str) -> Edits:
    name, edits = column.name, Edits()
    role = "unused" if role == "result" else role
    for each_role, key in _LISTED.items():
        edits |= _listed(study, key, name, each_role == role)
    if role not in ("setting", "context", "observed", "time", "sweep", INFERRED):
        _check_not_limited(study, name)
    becomes_an_input = role in ("setting", "context", "observed")
    if not (becomes_an_input and column.is_input):
        edits |= _listed(study, ("columns", "keep"), name, becomes_an_input)
    for each_role in (*_SINGLE, "day"):
        if each_role == role or spelt_in([getattr(study.columns, each_role) or ""], name):
            edits["columns", each_role] = name if each_role == role else None
    for label, properties in study.columns.properties.items():
        if spelt := spelt_in(properties, name):
            edits["columns", "properties", label] = [n for n in properties if n != spelt] or None
    if (role == "target") != (column.role == "target"):
        edits["targets", target] = {} if role == "target" else None
    return edits


def _listed(study: Study, key: tuple[str, str], name: str, is_in: bool) -> Edits:
    names: Any = reduce(getattr, key, study)
    spelt = spelt_in(names, name)
    if bool(spelt) == is_in:
        return {}
    return {key: [*names, name] if is_in else [other for other in names if other != spelt]}


def forgetting(names: Collection[str], text: str) -> Edits:
    """Returns the edits that take these columns, which the table no longer has, out of a study."""

    def is_of_one(value: Any) -> bool:
        named = (
            [value.get("column"), *value.get("terms", {})] if isinstance(value, dict) else [value]
        )
        return any(isinstance(name, str) and name in names for name in named)

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {n: without(v) for n, v in value.items() if not (n in names or is_of_one(v))}
        return [v for v in value if not is_of_one(v)] if isinstance(value, list) else value

    settings = load_yaml(text)
    kept = without({name: settings.get(name) for name in ("columns", "optimization")})
    return {key: value for key, _, value in differences(settings, settings | kept)}
