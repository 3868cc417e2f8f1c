"""What was dropped, changed, noticed or left in doubt, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import yaml

Severity = Literal["question", "fault", "note"]

# What only the user can settle. Until then, the reading that cannot mislead is taken.
QUESTIONS = (
    *("doubtful_layout", "goal_contradicted", "goal_unknown", "role_contradicted"),
    *("doubtful_role", "doubtful_cells", "doubtful_row", "given_away"),
)
# What was wrong in the table, as against what was assumed or decided about it. Gravest first.
FAULTS = (
    *("impossible", "outlier", "censored", "hidden", "column_left_out", "too_small", "kind"),
    *("collapse", "current_mismatch", "power_mismatch", "conflicting_repeats", "drift"),
    *("not_a_number", "similar_labels", "unit_differs", "source_proxy", "duplicate_dropped"),
    *("no_target", "merged_spelling", "imputed", "blank_label", "filled_from_run", "summary_row"),
    *("repeated_header", "column_lacking", "above_faraday"),
)


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    rows: tuple[int, ...] = ()  # numbered as the user's spreadsheet shows them
    columns: tuple[str, ...] = ()
    setting: str = ""  # the line of a study file that answers it

    @property
    def severity(self) -> Severity:
        return "question" if self.kind in QUESTIONS else "fault" if self.kind in FAULTS else "note"


def about_rows(
    kind: str, message: str, rows: Iterable[int], *columns: object, setting: str = ""
) -> list[Finding]:
    """One finding, or none if it concerns no row."""
    numbers = tuple(sorted({int(row) for row in rows}))
    return [Finding(kind, message, numbers, tuple(map(str, columns)), setting)] if numbers else []


def about_columns(kind: str, message: str, *columns: object, setting: str = "") -> Finding:
    return Finding(kind, message, (), tuple(map(str, columns)), setting)


def setting_line(path: str, value: Any) -> str:
    """'columns: {keep: ["pH"]}' for the path "columns.keep"."""
    *parents, last = path.split(".")
    line = f"{last}: {flow_yaml(value)}"
    for parent in reversed(parents):
        line = f"{parent}: {{{line}}}"
    return line


def flow_yaml(value: Any) -> str:
    """On one line, with any text in quotes: a header may hold ':', '#' or a line break."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow_yaml(k)}: {flow_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    if isinstance(value, str):
        return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**9).strip()
    return f"{value:.15g}"


def listed(texts: Iterable[str], most: int = 4) -> str:
    """The first few distinct texts, for a message."""
    distinct = list(dict.fromkeys(texts))
    return ", ".join(distinct[:most]) + (", ..." if len(distinct) > most else "")


def quoted(values: Iterable[object], most: int = 4) -> str:
    return listed((f"'{value}'" for value in values), most)
