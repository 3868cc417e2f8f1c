"""Stores a model in open formats: enough to rebuild it with one fit, under any later release."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, Field

from redoxlab.compute.environment import environment
from redoxlab.designs.fitting import fit_design
from redoxlab.findings import Finding
from redoxlab.models.blend import Choice, fit_choice
from redoxlab.models.fitted import Blueprint, FittedModel, TargetModel
from redoxlab.models.predictor import Uncertainty
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import prepare_without
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import HeldOutUncertainty, fit_process
from redoxlab.models.validation.assessment import Assessment
from redoxlab.project.datasets import cleaned
from redoxlab.project.datasets.cleaned import TableCard, read_frame, write_frame
from redoxlab.project.datasets.earlier_designs import fit_as_in_format_2
from redoxlab.project.datasets.earlier_intervals import EarlierUncertainty
from redoxlab.project.records import CARD
from redoxlab.schema.declared import read_declared
from redoxlab.schema.inference.infer import schema_of_inputs
from redoxlab.schema.inference.survey import TypedTable
from redoxlab.schema.runs import Runs
from redoxlab.study import Cleaning, parse_study
from redoxlab.tables.cells.numbers import holds_numbers
from redoxlab.tables.cleaning.clean_table import CleanTable

MODEL_FORMAT = 3


class _TargetCard(BaseModel):
    model: str
    choice: Choice
    process: Recipe
    assessment: Assessment
    limits: tuple[float | None, float | None]  # JSON has no infinity
    outliers: list[Finding]
    second_opinion: bool = Field(default=False, exclude=True)  # of format 2, for its intervals


class Card(TableCard):
    """Holds the content of `model.json`."""

    format: int = MODEL_FORMAT
    libraries: dict[str, str]
    environment: dict[str, str]
    settings: dict[str, Any]
    targets: dict[str, _TargetCard]


def write_open_formats(model: FittedModel, folder: Path) -> None:
    card = Card(
        libraries=model.libraries,
        environment=environment(),
        settings=model.study.model_dump(mode="json"),
        targets={name: _target_card(target) for name, target in model.targets.items()},
        **dict(cleaned.write_clean_table(model.table, folder)),
    )
    (folder / CARD).write_text(card.model_dump_json(indent=2, by_alias=True), encoding="utf-8")
    targets = model.targets.items()
    frames = {
        "held_out": pd.concat(t.blueprint.held_out.assign(target=name) for name, t in targets),
        "fitted": pd.concat(
            _on_its_rows(t).to_frame("predicted").assign(target=name) for name, t in targets
        ),
    }
    for name, frame in frames.items():
        write_frame(frame, folder, name)


def migrated(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Returns the card in the present format. Format 1 has no schema, so its table is given one.

    Its inputs and runs stay as they were, whatever would be made of that table today.
    """
    for target in content["targets"].values():
        if target["process"]["form"].pop("log_response", False):  # format 2 kept it in the form
            target["process"]["params"]["log_result"] = True
    if content["format"] > 1:
        return content
    study, table = parse_study(content["settings"]), content["table"]
    frame, cells = read_frame(folder, "training_table"), cleaned.read_cells(folder)
    inputs, targets = frame[content["inputs"]], frame[list(content["targets"])]
    numeric = {name: holds_numbers(column) for name, column in cells.items()}
    numeric |= {name: pd.api.types.is_float_dtype(column) for name, column in inputs.items()}
    unused = dict.fromkeys(
        cells.columns.difference(list(frame)), "the model was trained without it"
    )
    typed = TypedTable(numeric, inputs, targets, table["units"], unused, cells.__getitem__)
    runs = Runs(read_frame(folder, "runs")["run"], **content["runs"])
    declared = read_declared(list(cells), study.targets, study.columns)
    schema = schema_of_inputs(typed, declared, study, runs, table["roles"]["run"])
    return content | {"table": table | {"schema": schema}}


def rebuild(card: Card, folder: Path) -> tuple[FittedModel, dict[str, float]]:
    """Refits the model, and returns it with each target's largest change on its training rows."""
    study, table = parse_study(card.settings), cleaned.read_clean_table(card, folder)
    held_out, fitted = (read_frame(folder, n).groupby("target") for n in ("held_out", "fitted"))
    targets, changes = {}, {}
    for name, target_card in card.targets.items():
        before, forecasts = fitted.get_group(name), held_out.get_group(name).drop(columns="target")
        blueprint = Blueprint(
            target_card.choice, target_card.process, target_card.assessment, forecasts
        )
        targets[name] = _refit(name, target_card, blueprint, table, study.cleaning, card.format)
        changes[name] = float((_on_its_rows(targets[name]) - before["predicted"]).abs().max())
    return FittedModel(targets, table, study, card.libraries), changes


def _target_card(target: TargetModel) -> _TargetCard:
    plan = target.blueprint
    low, high = (end if math.isfinite(end) else None for end in target.training.transform.limits)
    return _TargetCard(
        model=plan.choice.model,
        choice=plan.choice,
        process=plan.process,
        assessment=plan.assessment,
        limits=(low, high),
        outliers=target.outliers,
    )


def _on_its_rows(target: TargetModel) -> pd.Series:
    rows = target.inputs
    return pd.Series(target.predictor.fitted.predict(rows), rows.index)


def _refit(
    name: str,
    card: _TargetCard,
    blueprint: Blueprint,
    table: CleanTable,
    cleaning: Cleaning,
    stored_format: int,
) -> TargetModel:
    """Refits a target on the very rows of its first fit, whatever would be an outlier today."""
    low, high = card.limits
    limits = (-math.inf if low is None else low, math.inf if high is None else high)
    y, fitter = (
        table.targets[name].dropna(),
        fit_design if stored_format > 2 else fit_as_in_format_2,
    )
    training = prepare_without(card.outliers, table, y, limits, cleaning, fitter)
    training = training if stored_format > 2 else replace(training, current=None)
    domain, fitted = Domain(table, training), fit_choice(blueprint.choice, training)
    uncertainty: Uncertainty = (
        HeldOutUncertainty(fit_process(blueprint.process, training), blueprint.held_out)
        if stored_format > 2
        else EarlierUncertainty(blueprint, table, training, domain, card.second_opinion)
    )
    for_the_laws = cleaning if stored_format > 2 else None
    return TargetModel(blueprint, table, training, fitted, domain, uncertainty, for_the_laws)
