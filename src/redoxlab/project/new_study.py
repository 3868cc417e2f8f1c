"""Drafts a study file from a table alone. The draft states only what the schema is sure of."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from redoxlab.chemistry.units import ROLE_UNITS, converts
from redoxlab.errors import StudyError, WrongKind
from redoxlab.findings import Finding, about_columns, flow_yaml
from redoxlab.models.preparation.outliers import slips_in
from redoxlab.models.validation.splits import make_splits
from redoxlab.project.study_edits import rectangle_settings, yaml_line
from redoxlab.report.text.findings import question_lines
from redoxlab.schema.columns import Column, Schema
from redoxlab.schema.inference.bookkeeping import EMPTY
from redoxlab.schema.inference.targets import KINDS
from redoxlab.schema.names import find_column
from redoxlab.study import Rectangle, StatedRole, Target, parse_study
from redoxlab.tables.audit.physical import check_course
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.cleaning.targets import check_values
from redoxlab.tables.files.opening import open_file
from redoxlab.tables.instruments.feeds import reactors_of
from redoxlab.tables.instruments.recordings import read_recordings
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_long_table

Settings = dict[str, Any]

_MEANINGS = {
    "time": "along which a run is sampled",
    "sweep": "along which a curve is sampled",
    "day": "of operation, in a log",
    "run": "rows of one experiment",
    "source": "rows of one paper or laboratory",
    "split": "a given train/test split",
}


@dataclass(frozen=True)
class Draft:
    """Holds the text of a new study file, and the table as that text reads it."""

    text: str
    table: CleanTable
    findings: list[Finding]


def draft_study(paths: list[Path], targets: list[str], form: Settings, folder: Path) -> Draft:
    """Drafts a study file for `folder`. `form` holds any of sheet, encoding and decimal."""
    routes = [_route(path, folder) for path in paths]
    files = [open_file(path, "FILE") for path in paths]
    data = {"path": routes if routes[1:] else routes[0]} | form
    settings: Settings = {"data": data, "targets": targets}
    raw = read_long_table(files, parse_study(settings))
    settings["targets"] = _plainest_names(targets, raw)
    study = parse_study(settings)
    raw = raw if settings["targets"] == targets else read_long_table(files, study)
    table = clean_table(raw, study)
    kinds, findings = _kinds(table)
    if splits := [c.name for c in table.schema.columns.values() if c.quantity == "split"]:
        settings["columns"] = {"split": splits[0]}
        study = parse_study(settings)
        table = clean_table(raw, study)
    findings = table.schema.findings + findings + table.findings + slips_in(table, study.cleaning)
    try:
        findings += make_splits(table, study.validation, study.seed).findings
    except StudyError as error:
        findings.append(Finding("too_small", str(error)))
    text = _as_text(settings["data"], kinds, table)
    return Draft(text, table, table.origins.located(dict.fromkeys(findings)))


def draft_for_an_instrument(
    paths: list[Path], targets: list[str], form: Settings, folder: Path
) -> tuple[str, list[str]] | None:
    """Returns the study of a logger's or a potentiostat's files, and what to tell the user."""
    routes = [_route(path, folder) for path in paths]
    study = parse_study({"data": form, "targets": targets})
    if not (found := read_recordings([open_file(path, "FILE") for path in paths], study)):
        return None
    reactors, findings = reactors_of(found, study) if len(found.log) else ([], [])
    lines = [
        "# A redoxlab study of an instrument's files. Complete it before you run it.",
        "# To use a line that begins with '# ', delete those two characters.",
        "data:",
        f"  path: {_as_typed(routes if routes[1:] else routes[0])}",
        *(f"  {key}: {flow_yaml(value)}" for key, value in form.items()),
        f"targets: {flow_yaml(targets)}",
        "columns:",
        "  roles:",
        *["    # resistance: {value: 1000, unit: ohm}  # for the charge"] * bool(reactors),
        *["    # volume: {value: 28, unit: mL}  # for the coulombic efficiency"] * bool(reactors),
        *["    # area: {value: 7, unit: cm2}  # for power densities"] * bool(found.sweeps),
    ]
    if reactors:
        lines += [
            "description:",
            "  channels:  # add each one's conditions, as {reactor: R1, Anode: Felt}",
        ]
        # A guess that is still a question is not written down.
        lines += [
            f"    {'# ' * bool(findings)}{yaml_line(r.channel, {'reactor': r.name})}"
            for r in reactors
        ]
    return "\n".join(lines) + "\n", [*question_lines(findings), found.description]


def _plainest_names(targets: list[str], raw: RawTable) -> list[str]:
    """Names each target by what its columns hold, where that is known."""
    doubts = [finding for finding in raw.findings if finding.kind == "doubtful_layout"]
    unknown = [name for doubt in doubts for name in doubt.columns]
    names = []
    for target in targets:
        name = find_column(raw.reshaping.targets.get(target, target), raw.frame.columns, "--target")
        names.append(target if name in unknown else name)
    return names + raw.reshaping.also


def _route(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _kinds(table: CleanTable) -> tuple[Settings, list[Finding]]:
    """Returns each target's kind, where its column behaves as that kind does."""
    kinds: Settings = {}
    findings = []
    for name, y in table.targets.items():
        column = table.schema[name]
        for kind in (kind for kind, quantity in KINDS.items() if quantity == column.quantity):
            try:
                check_values(name, Target(kind=kind), y.dropna().to_numpy())
                if kind == "removal" and table.time:
                    check_course(y.dropna(), table.inputs[table.time], table.runs, 100)
            except WrongKind as error:
                message = f"No kind was written, since it does not fit. {error}"
                findings.append(about_columns("kind", message, name))
            else:
                is_known = column.start if kind == "remaining" else column.goal
                kinds |= {name: kind} if is_known else {}
    return kinds, findings


def _as_text(data: Settings, kinds: Settings, table: CleanTable) -> str:
    schema = table.schema
    targets = [schema[name] for name in table.targets]
    lines = [
        "# A redoxlab study, drafted from the table. Check it before you run it.",
        "# To use a line that begins with '# ', delete those two characters.",
        "data:",
        f"  path: {_as_typed(data['path'])}",
        *(f"  {key}: {flow_yaml(value)}" for key, value in data.items() if key != "path"),
        "  # Where the readings are. A range with no end takes the rows that you add below.",
        "  tables:",
        *(line for area in table.reshaping.tables for line in _table_lines(area)),
        "  exclude: []  # rows or cells not to use, as [12, C9]",
        "  corrections: {}  # as {D12: 25.5}. Your file is never changed",
        "",
        "# goal: maximize, minimize, a value to aim at, or none to predict only.",
        "# kind: removal (0-100 %), remaining (a concentration or C/C0), power_density or voltage.",
        "# Others may have range: [low, high].",
        "targets:",
        *(_target_line(column, kinds.get(column.name)) for column in targets),
        "",
        "columns:",
        "  # role: setting, context, rig, observed, result or unused. Correct any that is wrong.",
        "  meanings:",
        *(_meaning_line(column, table) for column in schema.columns.values()),
        *(
            f"  {key}: {flow_yaml(name)}  # {_MEANINGS[key]}"
            for key, name in _structure(table).items()
        ),
        "  ignore: []  # columns not to use",
        "  keep: []  # columns to use although they were left out",
        "  observed: []  # inputs that nobody sets, such as the room's temperature",
        "  roles:  # for charge and energy",
        *_role_lines(schema),
        "",
        "optimization:",
        "  context: []  # more inputs that are given, with one optimum for each value",
        "  free: []  # inputs to search although they were taken as given or measured",
        "  fixed: {}  # inputs that your lab cannot change, as {name: value}",
        "  bounds: {}  # as {name: [low, high]}",
        "  steps: {}  # what you can set, as {name: 0.1}",
        "  batch_size: 5  # next experiments to propose",
    ]
    if (kind := kinds.get(targets[0].name)) in ("removal", "remaining"):
        first = (targets[0].key or targets[0].name) if kind == "removal" else "removal"
        lines += [
            "  # For the least charge that removes 90 %, complete the roles and use these lines:",
            "  # objectives: {charge: minimize}",
            f"  # constraints: [{{terms: {{{flow_yaml(first)}: 1}}, min: 90}}]",
        ]
    return "\n".join(lines) + "\n"


def _as_typed(path: str | list[str]) -> str:
    """Puts a path in single quotes, so that a pasted Windows path keeps its backslashes."""
    if isinstance(path, list):
        return f"[{', '.join(map(_as_typed, path))}]"
    return "'{}'".format(path.replace("'", "''")) if path.isprintable() else flow_yaml(path)


def _table_lines(table: Rectangle) -> list[str]:
    lines = [yaml_line(key, value) for key, value in rectangle_settings(table).items()]
    return [f"    - {lines[0]}", *(f"      {line}" for line in lines[1:])]


def _meaning_line(column: Column, table: CleanTable) -> str:
    """States a role only where it is sure, and more rows would not change it."""
    is_steady = column.name not in table.constants
    is_sure = column.role in get_args(StatedRole) and is_steady and not column.question
    is_sure = is_sure and bool(column.why) and column.name not in table.reshaping.worked_out
    is_sure = is_sure and column.why != EMPTY
    meaning: dict[str, str] = {"role": column.role} if is_sure else {}
    meaning |= {"unit": column.unit} if column.unit else {}
    line = f"    {yaml_line(column.name, meaning)}"
    return line if is_sure else f"{line}  # {'taken for ' * bool(column.question)}{column.role}"


def _target_line(column: Column, kind: str | None) -> str:
    key = flow_yaml(column.key or column.name)
    if column.goal is None:
        return f"  {key}: {{}}  # write {{goal: maximize}} or {{goal: minimize}}"
    return f"  {key}: {{goal: {column.goal}{f', kind: {kind}' * bool(kind)}}}"


def _structure(table: CleanTable) -> dict[str, str]:
    """Names the columns that surely shape the table. A guess is made afresh in each run."""
    schema, runs = table.schema, table.runs
    named = {"time" if runs.time else "sweep": runs.axis} if runs.curves else {}
    named = {key: name for key, name in named.items() if name and schema[name].role == key}
    named |= {"day": runs.day}
    named |= {role: schema.first(role) for role in ("run", "source", "split")}
    return {key: name for key, name in named.items() if name and not schema[name].question}


def _role_lines(schema: Schema) -> list[str]:
    """Writes a role only if one column surely holds it and gives its unit."""
    lines = []
    for role, (like, _) in ROLE_UNITS.items():
        found = [column for column in schema.columns.values() if column.quantity == role]
        # A load is found by its header. What has the quantity "resistance" is the cell's own.
        for column in found if role != "resistance" else []:
            has_a_unit = converts(column.unit, like)  # which stands under meanings
            unit = "" if has_a_unit else ", unit: UNIT"
            line = f"{role}: {{column: {flow_yaml(column.name)}{unit}}}"
            doubts = ["choose one"] * (len(found) > 1) + ["give its unit"] * (not has_a_unit)
            doubts += ["check that it is meant"] * bool(column.question)
            lines.append(f"    # {line}  # {', and '.join(doubts)}" if doubts else f"    {line}")
    return lines or ['    # volume: {value: 250, unit: "mL"}']
