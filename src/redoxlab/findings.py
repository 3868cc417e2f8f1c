"""Records what was dropped, changed, noticed or left in doubt, and where."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import yaml

from redoxlab.errors import StudyError

Severity = Literal["question", "fault", "note"]

# What only the user can settle. Until then, the reading that cannot mislead is taken.
QUESTIONS = (
    *("doubtful_layout", "unused_cells", "goal_contradicted", "goal_unknown", "role_contradicted"),
    *("doubtful_role", "doubtful_cells", "doubtful_row", "given_away"),
    *("maybe_a_control", "channels", "resistor"),
)
# What was wrong in the table, as against what was assumed or decided about it. Gravest first.
FAULTS = (
    *("impossible", "outlier", "censored", "hidden", "too_small", "kind"),
    *("collapse", "current_mismatch", "power_mismatch", "conflicting_repeats", "drift"),
    *("not_a_number", "similar_labels", "unit_differs", "source_proxy", "duplicate_dropped"),
    *("no_target", "no_setting", "merged_spelling", "imputed", "blank_label", "column_lacking"),
    "above_faraday",
)


TO_FILL_IN = "?"


@dataclass(frozen=True)
class Answer:
    """Holds one way to settle a question, and the one line of a study file that does so."""

    label: str
    setting: str

    @property
    def needs_a_value(self) -> bool:
        return flow_yaml(TO_FILL_IN) in self.setting

    def filled_in(self, value: str) -> str:
        """Returns the line, with what the user typed in place of its question marks."""
        if self.needs_a_value and not value.strip():
            raise StudyError("Type the value that goes with this answer.")
        return self.setting.replace(f": {flow_yaml(TO_FILL_IN)}", f": {flow_yaml(value)}")


@dataclass(frozen=True)
class Finding:
    """Holds one message about a table, with the rows and the columns that it concerns."""

    kind: str
    message: str
    rows: tuple[int, ...] = ()  # numbered as the user's spreadsheet shows them
    columns: tuple[str, ...] = ()
    setting: str = ""  # the line of a study file that acts on it, or that of its first answer
    answers: tuple[Answer, ...] = ()

    def __post_init__(self) -> None:
        if self.kind in QUESTIONS and self.setting and not self.answers:  # as format 2 stores it
            object.__setattr__(self, "answers", (Answer("Yes", self.setting),))

    @property
    def severity(self) -> Severity:
        return "question" if self.kind in QUESTIONS else "fault" if self.kind in FAULTS else "note"


def about_rows(
    kind: str, message: str, rows: Iterable[int], *columns: object, setting: str = ""
) -> list[Finding]:
    """Returns a list of one finding about these rows, or an empty list if there is no row."""
    numbers = tuple(sorted({int(row) for row in rows}))
    return [Finding(kind, message, numbers, tuple(map(str, columns)), setting)] if numbers else []


def about_columns(kind: str, message: str, *columns: object, setting: str = "") -> Finding:
    return Finding(kind, message, (), tuple(map(str, columns)), setting)


def question(
    kind: str, message: str, answers: Mapping[str, str], *columns: object, rows: Iterable[int] = ()
) -> Finding:
    """Returns a question, whose `answers` give each label its line of a study file."""
    choices = tuple(Answer(*answer) for answer in answers.items())
    numbers, first = tuple(sorted(map(int, rows))), next(iter(answers.values()), "")
    return Finding(kind, message, numbers, tuple(map(str, columns)), first, choices)


def setting_line(path: str, value: Any) -> str:
    """Returns a line of a study file, as 'columns: {keep: ["pH"]}' for the path "columns.keep"."""
    *parents, last = path.split(".")
    line = f"{last}: {flow_yaml(value)}"
    for parent in reversed(parents):
        line = f"{parent}: {{{line}}}"
    return line


def flow_yaml(value: Any) -> str:
    """Returns a value as YAML on one line.

    Any text is in quotes, since a header may hold ':', '#' or a line break.
    """
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow_yaml(k)}: {flow_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    if isinstance(value, str):
        return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**9).strip()
    return "null" if value is None else f"{value:.15g}"


def listed(texts: Iterable[str], most: int = 4) -> str:
    """Joins the first few distinct texts, for a message."""
    distinct = list(dict.fromkeys(texts))
    return ", ".join(distinct[:most]) + (", ..." if len(distinct) > most else "")


def quoted(values: Iterable[object], most: int = 4) -> str:
    return listed((f"'{value}'" for value in values), most)
