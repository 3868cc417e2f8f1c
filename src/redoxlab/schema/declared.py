"""Reads what the study says of the columns, in the table's own spelling."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from redoxlab.chemistry.units import convert
from redoxlab.errors import StudyError
from redoxlab.schema.columns import Role
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import find_column, match_column
from redoxlab.study import Columns, Target


@dataclass(frozen=True)
class Declared:
    """Holds the roles that the study gives, which no inference may change."""

    targets: dict[str, Target]
    roles: dict[str, tuple[Role, str]]  # by column, with the setting that gives it
    label_of: dict[str, str]  # by property
    keep: set[str]
    categorical: set[str]
    source: str | None  # which may be the run column too
    day: str | None  # of operation, in a log

    def first(self, *roles: Role) -> str | None:
        return next((name for name, (role, _) in self.roles.items() if role in roles), None)

    def is_never_an_input(self, name: str) -> bool:
        return name in self.roles and self.roles[name][0] in _NO_INPUTS


_NO_INPUTS = ("target", "result", "run", "source", "split", "block", "unused")


def expected_headers(targets: dict[str, Target], columns: Columns) -> list[str]:
    """Returns the names by which the header row is known."""
    named = [columns.time, columns.sweep, columns.day, columns.run, columns.source, columns.split]
    for name, target in targets.items():
        named += target.product or target.quotient or [name]
    return [name for name in named if name]


def named_columns(columns: Columns) -> list[str]:
    """Returns the columns that the study gives a part of their own, but for an axis."""
    single = [columns.run, columns.source, columns.split, columns.block]
    properties = [name for names in columns.properties.values() for name in names]
    lists = [*columns.ignore, *columns.keep, *columns.categorical, *columns.observed, *properties]
    return [*filter(None, single), *lists]


def declared_units(columns: Columns, headers: Collection[str]) -> dict[str, str]:
    """Returns the units that the study gives, where the headers do not say the same."""
    given = [(name, meaning.unit, True) for name, meaning in columns.meanings.items()]
    # A role may be taken back without training, so its unit counts here only against a header's.
    given += [(role.column, role.unit, False) for _, role in columns.roles if role]
    units: dict[str, str] = {}
    for name, unit, is_enough in given:
        if unit and (header := name and match_column(name, set(headers))):
            written, wanted = read_header(header).unit, read_header(header, unit).unit
            factor = convert(1.0, written or "", wanted or "")
            is_another = written != wanted and (
                is_enough if factor is None else abs(factor - 1) > 1e-9
            )
            units |= {header: unit} if is_another else {}
    return units


def read_declared(
    headers: list[str],
    wanted: dict[str, Target],
    settings: Columns,
    by_layout: Mapping[str, Role] | None = None,
) -> Declared:
    roles: dict[str, tuple[Role, str]] = {}

    def take(name: str, role: Role, setting: str) -> str:
        header = find_column(name, headers, setting)
        if roles.setdefault(header, (role, setting))[1] != setting:
            raise StudyError(f"'{header}' is named by both {roles[header][1]} and {setting}.")
        return header

    def find_all(names: list[str], setting: str) -> set[str]:
        return {find_column(name, headers, setting) for name in names}

    targets = {}
    for name, target in wanted.items():
        if operands := target.product or target.quotient:
            if match_column(name, headers):
                raise StudyError(f"targets: '{name}' is to be computed, but the table has it.")
            find_all(list(operands), f"targets.{name}")
            targets[name] = target
        else:
            targets[take(name, "target", "targets")] = target
    single: list[Role] = ["run", "source", "split", "block", "time", "sweep"]
    for role in single:
        # One experiment for each paper makes the same column both the run and the source.
        if (name := getattr(settings, role)) and not (role == "source" and name == settings.run):
            take(name, role, f"columns.{role}")
    day = settings.day and take(settings.day, "observed", "columns.day")
    for name in settings.observed:
        if match_column(name, headers) != day:
            take(name, "observed", "columns.observed")
    label_of: dict[str, str] = {}
    for label, names in settings.properties.items():
        header = find_column(label, headers, "columns.properties")
        label_of |= {take(n, "property", f"columns.properties.{label}"): header for n in names}

    keep = find_all(settings.keep, "columns.keep")
    categorical = find_all(settings.categorical, "columns.categorical")
    ignored = find_all(settings.ignore, "columns.ignore")
    inputs = {name for name, (role, _) in roles.items() if role not in _NO_INPUTS}
    axes = {name for name, (role, _) in roles.items() if role in ("time", "sweep")}
    for clash, why in [
        (ignored & {*inputs, *targets, *keep}, "columns.ignore: the study uses '{}'."),
        (
            keep & (roles.keys() - inputs),
            "columns.keep: '{}' is a target, run, source, block or split: never an input.",
        ),
        (categorical & {*axes, *targets}, "columns.categorical: '{}' must hold numbers."),
    ]:
        if clash:
            raise StudyError(why.format(min(clash)))
    for name in ignored:
        roles.setdefault(name, ("unused", "columns.ignore"))
    source = settings.source and find_column(settings.source, headers, "columns.source")
    for name, role in (by_layout or {}).items():
        is_open = role in ("unused", "result") or not getattr(settings, role)
        if (
            is_open
            and name not in {*roles, *keep}
            and not (role in ("time", "sweep") and (axes or day))
        ):
            roles[name] = role, "the layout"
            source = name if role == "source" else source
    return Declared(targets, roles, label_of, keep, categorical, source, day)
