"""Draft a study file from a table alone."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from redoxlab.chemistry.limits import reads_like_removal, target_limits
from redoxlab.chemistry.units import ROLE_UNITS, written_unit
from redoxlab.errors import StudyError
from redoxlab.models.outliers import find_outliers
from redoxlab.models.splits import make_splits
from redoxlab.study import Study, parse_study
from redoxlab.tables.bookkeeping import holds_a_split, names_sources
from redoxlab.tables.cleaning import CleanTable, clean_table
from redoxlab.tables.files import open_file
from redoxlab.tables.findings import Finding
from redoxlab.tables.headers import read_headers, reading_like
from redoxlab.tables.names import find_column
from redoxlab.tables.numbers import holds_numbers
from redoxlab.tables.reading import RawTable, read_table

Settings = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    text: str
    table: CleanTable
    findings: list[Finding]


def draft_study(path: Path, targets: list[str], form: Settings, folder: Path) -> Draft:
    """The study file will lie in `folder`. `form` holds any of sheet, encoding and decimal."""
    settings: Settings = {"data": {"path": _route(path, folder)} | form, "targets": targets}
    raw = read_table(open_file(path, "FILE"), parse_study(settings).data, targets)
    names = [find_column(name, raw.frame.columns, "--target") for name in targets]
    if raw.sheet:
        settings["data"]["sheet"] = raw.sheet
    settings["targets"] = {name: _kind_of(name, raw.units.get(name, "")) for name in names}
    settings["columns"] = _bookkeeping(raw, names)
    findings = [
        Finding("runs", f"'{name}' was taken as columns.{key}, so it is no input.")
        for key, name in settings["columns"].items()
    ]
    table = None
    while table is None:
        try:
            table = clean_table(raw, parse_study(settings))
        except StudyError as error:
            unfit = [name for name in names if str(error).startswith(f"targets.{name}.kind")]
            if not unfit:
                raise
            findings.append(Finding("kind", f"No kind was written, since it does not fit. {error}"))
            settings["targets"][unfit[0]] = {}
    study = parse_study(settings)
    findings += table.findings + _slips(table, study)
    try:
        findings += make_splits(table, study.validation, study.seed).findings
    except StudyError as error:
        findings.append(Finding("too_small", str(error)))
    return Draft(_as_text(settings, study, table), table, list(dict.fromkeys(findings)))


def _route(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _kind_of(name: str, unit: str) -> Settings:
    words = name.lower().replace("_", " ")
    if reads_like_removal(f"{name} ({unit})" if unit else name):
        return {"kind": "removal"}
    kinds = [kind for kind in ("power_density", "voltage") if kind.replace("_", " ") in words]
    return {"kind": kinds[0]} if kinds else {}


def _bookkeeping(raw: RawTable, targets: list[str]) -> Settings:
    others = raw.frame.drop(columns=targets)
    sources = [name for name, cells in others.items() if names_sources(cells)]
    splits = [name for name, cells in others.items() if holds_a_split(cells)]
    return {key: found[0] for key, found in [("source", sources), ("split", splits)] if found}


def _slips(table: CleanTable, study: Study) -> list[Finding]:
    findings = []
    for name, target in table.target_settings.items():
        y = table.targets[name].dropna()
        limits = target_limits(name, target, y.to_numpy())
        findings += find_outliers(table, y, limits, study.cleaning)
    return findings


def _yaml(value: Any) -> str:
    """On one line, with any text in quotes: a header may hold ':', '#' or a line break."""
    text = yaml.safe_dump(
        [value], default_style='"', default_flow_style=True, allow_unicode=True, width=10**9
    )
    return text.strip()[1:-1]


def _as_text(settings: Settings, study: Study, table: CleanTable) -> str:
    headers = read_headers(table.inputs, table.time, table.target_settings, {})
    axis = {"time" if table.runs.time else "sweep": table.runs.axis} if table.runs.curves else {}
    columns = {key: name for key, name in (axis | {"run": table.roles.run}).items() if name}
    target = next(iter(study.targets))
    lines = [
        "# A redoxlab study, drafted from the table's headers. Check it before you run it.",
        "# To use a line that begins with '# ', delete those two characters.",
        "data:",
        *(f"  {key}: {_yaml(value)}" for key, value in settings["data"].items()),
        "",
        "# goal: maximize, minimize, or none to predict only.",
        "# kind: removal (0-100 %), power_density or voltage. Others may have range: [low, high].",
        "targets:",
        *(
            f"  {_yaml(name)}: {{goal: {t.goal_for(name)}{f', kind: {t.kind}' * bool(t.kind)}}}"
            for name, t in study.targets.items()
        ),
        "",
        "# Every other column is an input, unless the audit left it out. The inputs are:",
        *(f"#   {_yaml(name)}" for name in table.inputs),
        "columns:",
        *(
            f"  {key}: {_yaml(name)}  # {_MEANINGS[key]}"
            for key, name in (columns | settings["columns"]).items()
        ),
        "  ignore: []  # list any input that is a result, such as a final pH",
        "  keep: []  # columns to use although the audit leaves them out",
        "  roles:  # for charge and energy",
        *_role_lines(table),
        "",
        "optimization:",
        *_given_lines(headers.pollutants, headers.concentrations, headers.rig),
        "  fixed: {}  # inputs that your lab cannot change, as {name: value}",
        "  bounds: {}  # as {name: [low, high]}",
        "  steps: {}  # what you can dial, as {name: 0.1}",
        "  batch_size: 5  # next experiments to propose",
    ]
    if study.targets[target].kind == "removal":
        lines += [
            "  # For the least charge that removes 90 %, complete the roles and use these lines:",
            "  # objectives: {charge: minimize}",
            f"  # constraints: [{{terms: {{{_yaml(target)}: 1}}, min: 90}}]",
        ]
    return "\n".join(lines) + "\n"


_MEANINGS = {
    "time": "along which a run is sampled",
    "sweep": "along which a curve is sampled",
    "run": "rows of one experiment",
    "source": "rows of one paper or laboratory",
    "split": "a given train/test split",
}


def _role_lines(table: CleanTable) -> list[str]:
    """A role is written only if one column reads like it and gives its unit."""
    lines = []
    for role, (like, _) in ROLE_UNITS.items():
        names = [table.time] if role == "time" else reading_like(role, table.cells)
        found = [name for name in names if name and holds_numbers(table.cells[name])]
        for name in found:
            unit = written_unit(name, table.units.get(name), like)
            line = f"{role}: {{column: {_yaml(name)}, unit: {_yaml(unit) if unit else 'UNIT'}}}"
            doubts = ["choose one"] * (len(found) > 1) + ["give its unit"] * (unit is None)
            lines.append(f"    # {line}  # {', and '.join(doubts)}" if doubts else f"    {line}")
    return lines or ['    # volume: {value: 250, unit: "mL"}']


def _given_lines(pollutants: list[str], amounts: list[str], rig: list[str]) -> list[str]:
    lines = []
    if pollutants + amounts + rig:
        lines.append(f"  # Taken as given, and not optimised: {_yaml(pollutants + amounts + rig)}")
    return [*lines, "  context: []  # more that are given, with one optimum for each value"]
