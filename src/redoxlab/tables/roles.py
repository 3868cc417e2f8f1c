"""Which column plays which part, from the study and the table's headers."""

from dataclasses import dataclass

from redoxlab.errors import StudyError
from redoxlab.study import Study, Target
from redoxlab.tables.names import find_column, match_column


@dataclass(frozen=True)
class Roles:
    """The study's column settings, in the table's own spelling."""

    targets: dict[str, Target]
    candidates: list[str]  # inputs, unless the audit leaves them out
    keep: set[str]
    categorical: set[str]
    axis: str | None
    run: str | None
    source: str | None
    split: str | None

    @property
    def target_words(self) -> list[str]:
        return [*self.targets, *(target.kind or "" for target in self.targets.values())]


def expected_headers(study: Study) -> list[str]:
    """The names by which the header row is known."""
    columns = study.columns
    named = [columns.time, columns.sweep, columns.run, columns.source, columns.split]
    for name, target in study.targets.items():
        named += target.product or target.quotient or [name]
    return [name for name in named if name]


def assign_roles(headers: list[str], study: Study) -> Roles:
    settings = study.columns
    taken: dict[str, str] = {}

    def take(name: str | None, setting: str) -> str | None:
        if name is None:
            return None
        header = find_column(name, headers, setting)
        if taken.setdefault(header, setting) != setting:
            raise StudyError(f"'{header}' is named by both {taken[header]} and {setting}.")
        return header

    def find_all(names: list[str], setting: str) -> set[str]:
        return {find_column(name, headers, setting) for name in names}

    targets = {}
    for name, target in study.targets.items():
        if operands := target.product or target.quotient:
            if match_column(name, headers):
                raise StudyError(f"targets: '{name}' is to be computed, but the table has it.")
            find_all(list(operands), f"targets.{name}")
            targets[name] = target
        else:
            targets[str(take(name, "targets"))] = target
    run = take(settings.run, "columns.run")
    # One experiment for each paper makes the same column both the run and the source.
    source = run if settings.source == settings.run else take(settings.source, "columns.source")
    split = take(settings.split, "columns.split")
    not_inputs = set(taken)
    axis = take(settings.time, "columns.time") or take(settings.sweep, "columns.sweep")
    keep = find_all(settings.keep, "columns.keep")
    categorical = find_all(settings.categorical, "columns.categorical")
    ignored = find_all(settings.ignore, "columns.ignore")
    for clash, why in [
        (ignored & {axis, *targets, *keep}, "columns.ignore: the study uses '{}'."),
        (
            keep & not_inputs,
            "columns.keep: '{}' is a target, run, source or split: never an input.",
        ),
        (categorical & {axis, *targets}, "columns.categorical: '{}' must hold numbers."),
    ]:
        if clash:
            raise StudyError(why.format(min(clash)))
    candidates = [h for h in headers if h not in not_inputs | ignored]
    return Roles(targets, candidates, keep, categorical, axis, run, source, split)
