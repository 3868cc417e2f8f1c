"""What the page's what-if panel reads, as plain values."""

from typing import Any

import pandas as pd

from redoxlab.explain.run_names import name_runs
from redoxlab.explain.what_if import Start
from redoxlab.report.advice_wording import aim_text
from redoxlab.report.curve_tables import conditions_text, run_text
from redoxlab.report.results import Results
from redoxlab.tables.added_columns import DOMAIN_NOTE
from redoxlab.tables.column_units import target_units, with_unit

_PARTS = ("predicted", "low", "high")


def panel_data(results: Results) -> dict[str, Any]:
    """Each move is a list of columns: values, domain notes by number, and three for each target."""
    model, found = results.model, results.what_if
    table, notes = model.table, {"": 0}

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
    optimum_names = [
        ": ".join(filter(None, [aim_text(own.aim, own.header), conditions_text(context)]))
        for own in results.recommendations.optima.values()
        for context in own.settings[own.context].to_dict("index").values()
    ]
    runs, measured = name_runs(table), []
    for start in found.measured:
        run = runs[table.runs.number[start.number]]
        name = f"Row {start.number}, {run_text(run)}"
        if len(run.rows) == 1 and not table.schema.first("run"):
            name = f"Row {start.number}: {conditions_text(run.telling)}".removesuffix(": ")
        measured.append(entry(start, name, list(map(_known, table.targets.loc[start.number]))))
    optima = [entry(s, name, None) for s, name in zip(found.optima, optimum_names, strict=True)]
    units, scales = target_units(table), next(iter(model.targets.values())).domain.scales
    return {
        "inputs": [with_unit(table, name) for name in columns],
        "knees": [scales[name].knee if name in scales else None for name in found.inputs],
        "properties": [
            [[columns.index(own.name), own.by_label] for own in table.schema.properties_of(name)]
            for name in found.inputs
        ],
        "targets": [
            {"name": name, "unit": units[name], "verdict": target.verdict}
            for name, target in model.targets.items()
        ],
        "groups": [
            {"name": name, "starts": starts}
            for name, starts in [("Optima", optima), ("Measured", measured)]
            if starts
        ],
        "notes": list(notes),
    }


def _short(values: list[float]) -> list[float]:
    return [float(f"{value:.5g}") for value in values]


def _known(value: Any) -> Any:
    return None if pd.isna(value) else value
