"""Gives what the page's what-if panel reads, as plain values."""

from typing import Any

import pandas as pd

from redoxlab.explain.what_if import Start, WhatIf
from redoxlab.report.results import Results
from redoxlab.report.tables.curves import run_text
from redoxlab.report.text.advice import objective_text
from redoxlab.report.text.best_conditions import case_name
from redoxlab.schema.columns import conditions_text
from redoxlab.tables.layout.added_columns import DOMAIN_NOTE

_PARTS = ("predicted", "low", "high")


def panel_data(results: Results, found: WhatIf) -> dict[str, Any]:
    """Returns the data of the what-if panel.

    Each move is a list of columns: values, domain notes by number, and three for each target.
    """
    model, table, notes = results.model, results.model.table, {"": 0}

    def entry(start: Start, name: str, measured: list[float | None] | None) -> dict[str, Any]:
        moves = [
            [
                move["value"],
                [notes.setdefault(note, len(notes)) for note in move[DOMAIN_NOTE]],
                *(_short(move[f"{target} {part}"]) for target in model.targets for part in _PARTS),
            ]
            for move in (start.moves[column] for column in found.inputs)
        ]
        settings = [_known(start.settings[column]) for column in columns]
        return {"name": name, "settings": settings, "measured": measured, "moves": moves}

    columns = list(dict.fromkeys(found.inputs + model.inputs))
    advice, starts = results.recommendations, iter(found.optima)
    contexts = {
        objective_text(optima.objective, optima.header): optima.settings[optima.context]
        for optima in advice.optima.values()
    }
    if front := advice.front:
        contexts = {"Compromise": front.settings.loc[front.compromise, front.context]} | contexts
    groups = {
        goal: [
            entry(next(starts), ": ".join(filter(None, [case, goal])), None) | {"case": case}
            for context in cases.to_dict("index").values()
            for case in [case_name(context, table.schema)]
        ]
        for goal, cases in contexts.items()
    }
    runs, measured = results.measured.runs, []
    for start in found.measured:
        run, row = runs[table.runs.number[start.number]], table.origins.name(start.number)
        name = f"Row {row}, {run_text(run)}"
        if len(run.rows) == 1 and not table.schema.first("run"):
            name = f"Row {row}: {conditions_text(run.telling)}".removesuffix(": ")
        measured.append(entry(start, name, list(map(_known, table.targets.loc[start.number]))))
    units, scales = table.target_units, next(iter(model.targets.values())).scales
    return {
        "inputs": [table.with_unit(name) for name in columns],
        "knees": [scales[name].knee if name in scales else None for name in found.inputs],
        "properties": [
            [
                [columns.index(column.name), column.by_label]
                for column in table.schema.properties_of(name)
            ]
            for name in found.inputs
        ],
        "targets": [
            {"name": name, "unit": units[name], "verdict": target.verdict}
            | {"axis": table.with_unit(name)}
            for name, target in model.targets.items()
        ],
        "groups": [
            {"name": name, "starts": entries}
            for name, entries in [*groups.items(), ("Measured", measured)]
            if entries
        ],
        "notes": list(notes),
    }


def _short(values: list[float]) -> list[float | None]:
    return [_known(float(f"{value:.5g}")) for value in values]


def _known(value: Any) -> Any:
    return None if pd.isna(value) else value
