"""Finds controls and scavenger tests, which are evidence and no options."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, question, quoted, setting_line
from redoxlab.schema.columns import BLANK, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import find_column
from redoxlab.schema.words import cell_says, found_under
from redoxlab.study import Value
from redoxlab.tables.cells.labels import match_label


@dataclass(frozen=True)
class Controls:
    """Holds the sure and the doubted tests. Each maps a column to the values that mark a test."""

    sure: dict[str, list[Value]]
    doubted: dict[str, list[Value]]

    def among(self, rows: pd.DataFrame) -> pd.Series:
        """Tells which rows are surely tests."""
        marks = {name: rows[name].isin(tests) for name, tests in self.sure.items() if name in rows}
        return pd.DataFrame(marks, rows.index, dtype=bool).any(axis=1)

    @property
    def questions(self) -> list[Finding]:
        return [
            question(
                "maybe_a_control",
                f"Under '{name}', do {quoted(map(str, labels))} mark controls or scavenger tests? "
                "Until you say, they are compared as any other level, but are not advised.",
                {
                    "Yes": setting_line("columns.controls", {name: labels}),
                    "No, they are options": setting_line("columns.controls", {name: []}),
                },
                name,
            )
            for name, labels in self.doubted.items()
        ]


def find_controls(inputs: pd.DataFrame, schema: Schema, stated: dict[str, list[Value]]) -> Controls:
    """Finds the tests by the user's word or by their column's header, and doubts a likely label."""
    sure = {}
    for key, values in stated.items():
        name = find_column(key, inputs.columns, "columns.controls", "input")
        sure[name] = [_as_in(inputs[name], value) for value in values]
    doubted: dict[str, list[Value]] = {}
    if not any(
        schema[name].quantity in ("removal", "remaining") for name in schema.named("target")
    ):
        return Controls(sure, doubted)
    for name in inputs.columns.difference(list(sure), sort=False):
        values = list(inputs[name].dropna().unique())
        if read_header(name).is_about("scavenging"):
            sure[name] = [value for value in values if not _is_none(value)]
        elif not schema[name].numeric and schema[name].quantity != "pollutant":
            topics = {label: found_under("topics", label) for label in values if label != BLANK}
            # Beside scavengers, "Control" is the run without any.
            named = ([n for n in topics if kind in topics[n]] for kind in ("scavenger", "control"))
            doubted |= {name: labels} if (labels := next(filter(None, named), [])) else {}
    return Controls(
        *({n: v for n, v in tests.items() if _is_some(v, inputs[n])} for tests in (sure, doubted))
    )


def _is_some(values: list[Value], column: pd.Series) -> bool:
    return 0 < len(values) < column.nunique()


def _is_none(value: Value) -> bool:
    if not isinstance(value, str):
        return not value
    is_plain = (
        value == BLANK or not value.strip("0.-–— ") or "absent" in found_under("topics", value)
    )
    return is_plain or cell_says(value) in ("none", "missing")


def _as_in(column: pd.Series, value: Value) -> Value:
    known = list(column.dropna().unique())
    found = value if value in known else match_label(str(value), map(str, known))
    if found is None:
        raise StudyError(f"columns.controls.{column.name}: no row has '{value}'.")
    return found
