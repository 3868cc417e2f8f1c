"""A model in open formats: enough to rebuild it with one fit, under any later release."""

import math
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, Field

from redoxlab.compute.environment import environment
from redoxlab.findings import Finding
from redoxlab.models.blend import Choice
from redoxlab.models.fitted import Blueprint, FittedModel, TargetModel, domain_of
from redoxlab.models.recipe import Recipe, without
from redoxlab.models.validation import Assessment
from redoxlab.schema.columns import Schema
from redoxlab.schema.declared import read_declared
from redoxlab.schema.infer import TypedTable, schema_of_inputs
from redoxlab.schema.runs import Runs
from redoxlab.study import Study, parse_study
from redoxlab.tables.audit import Audit
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.numbers import holds_numbers

MODEL_FORMAT = 2
CARD = "model.json"


class _TableCard(BaseModel):
    """The fields of a `CleanTable` that are no columns."""

    # BaseModel has a `schema` of its own.
    columns: Schema = Field(validation_alias="schema", serialization_alias="schema")
    findings: list[Finding]
    units: dict[str, str]
    decimal: str | None
    audit: Audit
    rows_read: int
    file_name: str
    sha256: str


class _TargetCard(BaseModel):
    model: str
    choice: Choice
    process: Recipe
    assessment: Assessment
    limits: tuple[float | None, float | None]  # JSON has no infinity
    outliers: list[Finding]


class Card(BaseModel):
    format: int = MODEL_FORMAT
    libraries: dict[str, str]
    environment: dict[str, str]
    settings: dict[str, Any]
    inputs: list[str]
    runs: dict[str, Any]
    table: _TableCard
    targets: dict[str, _TargetCard]


class _Cells(BaseModel):
    index: list[int]
    columns: list[str]
    data: list[list[str | float]]


def write_open_formats(model: FittedModel, folder: Path) -> None:
    table = model.table
    card = Card(
        libraries=model.libraries,
        environment=environment(),
        settings=model.study.model_dump(mode="json"),
        inputs=model.inputs,
        runs={key: value for key, value in vars(table.runs).items() if key != "number"},
        table=_TableCard.model_validate(table, from_attributes=True),
        targets={name: _target_card(target) for name, target in model.targets.items()},
    )
    (folder / CARD).write_text(card.model_dump_json(indent=2, by_alias=True), encoding="utf-8")
    cells = _Cells(**table.cells.to_dict("split"))
    (folder / "cells.json").write_text(cells.model_dump_json(), encoding="utf-8")
    grouping = {"group": table.group, "source": table.source, "given_test": table.given_test}
    targets = model.targets.items()
    frames = {
        "training_table": table.frame,
        "runs": pd.DataFrame(
            {"run": table.runs.number} | {n: own for n, own in grouping.items() if own is not None}
        ),
        "held_out": pd.concat(t.blueprint.held_out.assign(target=name) for name, t in targets),
        "fitted": pd.concat(
            t.blueprint.fold.to_frame("fold").assign(predicted=_on_its_rows(t), target=name)
            for name, t in targets
        ),
    }
    for name, frame in frames.items():
        frame.rename_axis(None).to_parquet(folder / f"{name}.parquet", index=True)


def migrated(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The card in the present format. Format 1 has no schema, so its table is given one.

    Its inputs and runs stay as they were, whatever would be made of that table today.
    """
    if content["format"] > 1:
        return content
    study, table = parse_study(content["settings"]), content["table"]
    frame, cells = _read(folder, "training_table"), _read_cells(folder)
    inputs, targets = frame[content["inputs"]], frame[list(content["targets"])]
    numeric = {name: holds_numbers(own) for name, own in cells.items()}
    numeric |= {name: pd.api.types.is_float_dtype(own) for name, own in inputs.items()}
    unused = dict.fromkeys(
        cells.columns.difference(list(frame)), "the model was trained without it"
    )
    typed = TypedTable(numeric, inputs, targets, table["units"], unused, cells.__getitem__)
    runs = Runs(_read(folder, "runs")["run"], **content["runs"])
    declared = read_declared(list(cells), study)
    schema = schema_of_inputs(typed, declared, study, runs, table["roles"]["run"])
    return content | {"table": table | {"schema": schema}}


def rebuild(card: Card, folder: Path) -> tuple[FittedModel, dict[str, float]]:
    """The model, and for each target the largest change in a prediction of its training rows."""
    study, table = parse_study(card.settings), _read_table(card, folder)
    held_out, fitted = (_read(folder, name).groupby("target") for name in ("held_out", "fitted"))
    targets, changes = {}, {}
    for name, own in card.targets.items():
        before, forecasts = fitted.get_group(name), held_out.get_group(name).drop(columns="target")
        blueprint = Blueprint(own.choice, own.process, own.assessment, forecasts, before["fold"])
        targets[name] = _refit(name, own, blueprint, table, study)
        changes[name] = float((_on_its_rows(targets[name]) - before["predicted"]).abs().max())
    return FittedModel(targets, table, study, card.libraries), changes


def _target_card(target: TargetModel) -> _TargetCard:
    plan = target.blueprint
    low, high = (end if math.isfinite(end) else None for end in target.training.limits)
    return _TargetCard(
        model=plan.choice.model,
        choice=plan.choice,
        process=plan.process,
        assessment=plan.assessment,
        limits=(low, high),
        outliers=target.training.outliers,
    )


def _on_its_rows(target: TargetModel) -> pd.Series:
    rows = target.training.inputs
    return pd.Series(target.predict(rows), rows.index)


def _refit(
    name: str, card: _TargetCard, blueprint: Blueprint, table: CleanTable, study: Study
) -> TargetModel:
    """On the very rows of the first fit, whatever a later release would call an outlier."""
    low, high = card.limits
    limits = (-math.inf if low is None else low, math.inf if high is None else high)
    training = without(card.outliers, table, table.targets[name].dropna(), limits, study.cleaning)
    domain, fitted = domain_of(table, training), blueprint.choice.fit(training)
    return TargetModel(blueprint, table, study.cleaning, training, domain, fitted)


def _read(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(folder / f"{name}.parquet").rename_axis("row")


def _read_cells(folder: Path) -> pd.DataFrame:
    cells = _Cells.model_validate_json((folder / "cells.json").read_bytes())
    return pd.DataFrame(**dict(cells), dtype=object).rename_axis("row")


def _read_table(card: Card, folder: Path) -> CleanTable:
    frame, runs = _read(folder, "training_table"), _read(folder, "runs")
    fields = dict(card.table)
    return CleanTable(
        inputs=frame[card.inputs],
        targets=frame[list(card.targets)],
        runs=Runs(runs["run"], **card.runs),
        group=runs["group"],
        source=runs.get("source"),
        given_test=runs.get("given_test"),
        cells=_read_cells(folder),
        schema=fields.pop("columns"),
        **fields,
    )
