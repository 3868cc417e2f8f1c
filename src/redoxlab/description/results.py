"""Finds the replicates of a table whose results form no removal curves."""

import pandas as pd

from redoxlab.description.conditions import Replicates, without_reactors
from redoxlab.schema.columns import Schema
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.controls import Controls
from redoxlab.tables.cleaning.run_names import NamedRun


def single_results(
    table: CleanTable,
    schema: Schema,
    named: dict[int, NamedRun],
    sound: pd.DataFrame,
    controls: Controls,
) -> Replicates:
    """Counts each row once or, where rows are readings of one run or reactor, their mean."""
    rows = sound.dropna(how="all").index
    settings = table.inputs.loc[rows].drop(
        columns=schema.named("observed", "property"), errors="ignore"
    )
    is_a_run = table.runs.method == "run column" and table.replicate is None
    experiment = table.runs.number[rows] if is_a_run else rows.to_series()
    units = (
        pd.DataFrame({"": experiment})
        .join(settings)
        .groupby(["", *settings], dropna=False, sort=False)
        .ngroup()
    )
    is_first, values = ~units.duplicated(), sound.loc[rows].groupby(units).transform("mean")
    names = {
        "run names": [named[number].name for number in table.runs.number[rows[is_first]]],
        "cells": [table.origins.text(readings.index) for _, readings in units.groupby(units)],
    }
    settings = without_reactors(settings[is_first].reset_index(drop=True))
    drive = table.apparatus.drive
    is_a_test = controls.among(settings) | (settings[drive] == 0 if drive in settings else False)
    shown = names if table.schema.first("run") else {"cells": names["cells"]}
    return Replicates(
        settings, values[is_first].reset_index(drop=True), pd.DataFrame(shown), is_a_test
    )
