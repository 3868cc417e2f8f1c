"""Applies the settings that change a schema without training: roles, goals and what is searched."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from redoxlab.chemistry.units import ROLE_UNITS, convert, converts, unit_in_header
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, flow_yaml, question, setting_line
from redoxlab.schema.columns import Column, Meter, Quantity, Role, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import find_column, match_column
from redoxlab.study import Columns, Goal, Kind, Optimization, PhysicalRoles, Target
from redoxlab.study import Role as GivenRole

ROLE_QUANTITIES: dict[str, Quantity] = {
    "current": "current",
    "current_density": "current_density",
    "area": "area",
    "volume": "volume",
    "cell_voltage": "cell_voltage",
    "time": "time",
    "resistance": "load",
    "flow": "flow",
}
_ROLE_OF: dict[str, Role] = {"area": "rig", "volume": "rig", "time": "time"}
_GOAL_OF: dict[Kind | None, Goal] = {
    "removal": "maximize",
    "remaining": "minimize",
    "power_density": "maximize",
    "voltage": "none",
}
_BETTER = {"maximize": "Higher", "minimize": "Lower", "none": "Neither: only predict it"}
_ENDS = {"maximize": "highest", "minimize": "lowest"}


def overridden(
    schema: Schema, targets: dict[str, Target], named: Columns, optimization: Optimization
) -> Schema:
    """Returns what was inferred, under these settings. Those of an earlier study are taken back."""
    columns = dict(schema.inferred)
    meters, notes = _apply_roles(columns, named.roles)
    _apply_optimization(columns, optimization, meters)
    for header, (key, target) in schema.as_asked(targets).items():
        columns[header] = _with_goal(columns[header], key, target, optimization)
    return Schema(columns, schema.inferred, meters, notes)


def named_as_inputs(optimization: Optimization, headers: Collection[str]) -> set[str]:
    """Returns the headers that `optimization` treats as conditions."""
    named = [
        optimization.free,
        optimization.bounds,
        optimization.steps,
        optimization.log_scale,
        optimization.categories,
        optimization.fixed,
        optimization.context,
    ]
    return _matches((name for names in named for name in names), headers)


def weighed_in(optimization: Optimization, headers: Collection[str]) -> set[str]:
    """Returns the headers that stand in an objective or a constraint."""
    return _matches(
        [
            *optimization.objectives,
            *(n for constraint in optimization.constraints for n in constraint.terms),
        ],
        headers,
    )


def goal_sought(target: Column, optimization: Optimization) -> Goal | None:
    """Returns the goal for a target. Objectives replace the targets' own goals."""
    if not optimization.objectives:
        return target.goal
    return optimization.objectives.get(
        match_column(target.name, optimization.objectives) or "", "none"
    )


def _matches(names: Iterable[str], headers: Collection[str]) -> set[str]:
    return {header for name in names if (header := match_column(name, headers))}


def _apply_roles(
    columns: dict[str, Column], roles: PhysicalRoles
) -> tuple[dict[str, Meter], list[Finding]]:
    meters, notes = {}, []
    given_time = roles.time
    if given_time and (given_time.column or given_time.value):
        for name, column in columns.items():  # the study has answered which is the time
            if column.quantity == "duration" and column.role == "setting":
                columns[name] = replace(column, question=None)
    for role, given in roles:
        if given and given.value:
            _check_constant(columns, role)
            meters[role] = Meter(None, given.value, _unit(role, given, None))
        elif given and given.column:
            column = _numbers(columns, given.column, f"columns.roles.{role}")
            if any(meter.column == column.name for meter in meters.values()):
                raise StudyError(f"columns.roles: '{column.name}' is given two roles.")
            meters[role] = meter = Meter(column.name, None, _unit(role, given, column))
            notes += _against_the_header(role, column, meter)
            columns[column.name] = _in_role(column, role, meter)
    times = [column for column in columns.values() if column.quantity == "time"]
    if "time" not in meters and times and (meters or times[0].is_input):
        meters["time"] = Meter(times[0].name, None, _unit("time", given_time, times[0]))
        columns[times[0].name] = replace(times[0], unit=meters["time"].unit)
    return meters, notes


def _numbers(columns: dict[str, Column], name: str, setting: str) -> Column:
    column = columns[find_column(name, columns, setting)]
    if not column.numeric:
        raise StudyError(f"{setting}: '{column.name}' does not hold numbers.")
    return column


def _written_unit(column: Column, like: str) -> str | None:
    return column.unit if converts(column.unit, like) else unit_in_header(column.name, like)


def _unit(role: str, given: GivenRole | None, column: Column | None) -> str | None:
    setting, (like, usual) = f"columns.roles.{role}", ROLE_UNITS[role]
    unit = (given and given.unit) or (column and _written_unit(column, like)) or None
    if unit is None and column and role not in ("time", "resistance"):
        raise StudyError(
            f"The study lacks {setting}.unit, since the header '{column.name}' gives no unit such "
            f"as {usual}."
        )
    if unit and not converts(unit, like):
        noun = role.replace("_", " ")
        raise StudyError(f"{setting}.unit: '{unit}' is no unit of {noun}, such as {usual}.")
    return unit


def _in_role(column: Column, role: str, meter: Meter) -> Column:
    column = replace(column, quantity=ROLE_QUANTITIES[role], unit=meter.unit)
    if column.role not in ("setting", "context", "rig") or column.declared:
        return column
    why = f"columns.roles.{role} says so"
    return replace(column, role=_ROLE_OF.get(role, "setting"), why=why, question=None)


def _against_the_header(role: str, column: Column, meter: Meter) -> list[Finding]:
    """Returns findings where a column's header contradicts the role or unit that it is given.

    An earlier draft may have written the role, and its user may not have looked.
    """
    name, setting, findings = column.name, f"columns.roles.{role}", []
    written = _written_unit(column, ROLE_UNITS[role][0])
    if written and meter.unit and abs((convert(1.0, written, meter.unit) or 0) - 1) > 1e-6:
        message = f"'{name}' is taken in {meter.unit}, as {setting} says, against its header."
        findings.append(about_columns("unit_differs", message, name))
    header = read_header(name)
    is_a_dose = role == "volume" and header.quantity == "dose"
    if is_a_dose or (role == "time" and header.says("preparation")):
        what = "a dose" if is_a_dose else "a step before or after the treatment"
        message = (
            f"Is '{name}' really the {role} of the treatment? {setting} says so, and charge and "
            f"energy rest on it, but its header reads like {what}."
        )
        answers = {"No, it is not": setting_line(setting, None)}
        findings.append(question("role_contradicted", message, answers, name))
    return findings


def _check_constant(columns: dict[str, Column], role: str) -> None:
    """Raises an error if a role is given one value, although an input of that quantity varies.

    The removal of one setting must not be priced at another.
    """
    kin = ["current", "current_density"] if role.startswith("current") else [ROLE_QUANTITIES[role]]
    for column in columns.values():
        if column.quantity in kin and column.is_input and not column.question:
            raise StudyError(
                f"columns.roles.{role} gives one value, but the input '{column.name}' varies. Name "
                "a column as the role, and give your own value under optimization.fixed."
            )


def _apply_optimization(
    columns: dict[str, Column], optimization: Optimization, meters: dict[str, Meter]
) -> None:
    inputs = [name for name, c in columns.items() if c.is_input]
    context, fixed, free = (
        _matches(names, inputs)
        for names in (optimization.context, optimization.fixed, optimization.free)
    )
    bounded = _matches(optimization.bounds, inputs) - context - fixed
    tuned = (
        _matches([*optimization.steps, *optimization.log_scale, *optimization.objectives], inputs)
        - context
        - fixed
    )
    metered = {meter.column for meter in meters.values()}
    for name in inputs:
        column, is_given = columns[name], columns[name].role in ("context", "rig")
        # A declared property, or what arithmetic gives, may be bounded and still follow.
        may_be_set = is_given or not (column.declared or column.formula)
        if column.role in ("time", "sweep"):
            continue
        if name in context:
            column = _settled(column, "context", "optimization.context lists it")
        elif name in free or (name in bounded and may_be_set) or (name in tuned and is_given):
            if column.question and column.role == "rig" and name not in metered:
                column = replace(column, quantity=None)
            if column.role != "setting" or name in free:
                column = _settled(column, "setting", "the study has it searched")
        elif name in fixed and column.quantity not in ("volume", "area", "duration"):
            column = replace(column, question=None)
        columns[name] = column


def _settled(column: Column, role: Role, why: str) -> Column:
    return replace(column, role=role, why=why, question=None)


def _with_goal(column: Column, key: str, target: Target, optimization: Optimization) -> Column:
    name, plain = column.name, column.goal
    goal = _GOAL_OF.get(target.kind) or plain if target.goal is None else target.goal
    asked = None
    if optimization.objectives:
        pass  # they replace the goals
    elif goal is None:
        message = (
            f"Is a higher '{name}' better? Until the study says, both the highest and "
            "the lowest are given."
        )
        answers = {label: _goal_line(key, goal) for goal, label in _BETTER.items()}
        asked = question("goal_unknown", message, answers, name)
    elif goal != plain and goal in _ENDS and plain in _ENDS:
        message = (
            f"Do you really want the {_ENDS[goal]} '{name}'? The study says so, but of such a "
            f"result the {_ENDS[plain]} is usually best."
        )
        answers = {
            "Yes": setting_line("optimization.objectives", {name: goal}),
            f"No, the {_ENDS[plain]} (in place of the goal that it has)": _goal_line(key, plain),
        }
        asked = question("goal_contradicted", message, answers, name)
    origin = (
        "the study says" if target.goal is not None or target.kind else "its header and values show"
    )
    reasons: dict[Goal | None, str] = {
        None: "it is predicted; which way is better is not known",
        "none": f"it is only predicted, as {origin}",
        "maximize": f"higher is better, as {origin}",
        "minimize": f"lower is better, as {origin}",
    }
    why = reasons.get(goal) or f"{goal:g} is best, as the study says"
    return replace(column, goal=goal, why=why, question=asked)


def _goal_line(key: str, goal: str) -> str:
    return f"targets: {{{flow_yaml(key)}: {{goal: {goal}}}}}"
