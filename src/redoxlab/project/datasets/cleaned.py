"""Stores the raw table, the clean one and the splits in open formats.

A stored model holds the clean table too.
"""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.findings import Finding
from redoxlab.models.validation.splits import Splits
from redoxlab.project.datasets.base import TabularDataset
from redoxlab.schema.columns import Schema
from redoxlab.schema.runs import Runs
from redoxlab.tables.audit.checks import Audit
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.raw_table import RawTable, Reshaping

_CELLS = "cells.json"
_FINDINGS = TypeAdapter(list[Finding])


class _Facts(BaseModel):
    """Holds the fields of a `CleanTable` that are no columns."""

    # BaseModel has a `schema` of its own.
    columns: Schema = Field(validation_alias="schema", serialization_alias="schema")
    findings: list[Finding]
    units: dict[str, str]
    decimal: str | None
    audit: Audit
    rows_read: int
    file_name: str
    sha256: str
    design: RecognisedDesign | None = None
    reshaping: Reshaping = Reshaping()


class TableCard(BaseModel):
    """Holds, as JSON, what a clean table knows besides its cells."""

    inputs: list[str]
    runs: dict[str, Any]
    table: _Facts


def write_clean_table(table: CleanTable, folder: Path) -> TableCard:
    """Writes the table's columns into the folder, and returns the rest as a card."""
    (folder / _CELLS).write_bytes(to_json(table.cells.to_dict("split")))
    grouping = {
        "group": table.group,
        "source": table.source,
        "given_test": table.given_test,
        "block": table.block,
        "replicate": table.replicate,
    }
    runs = {"run": table.runs.number} | {
        n: column for n, column in grouping.items() if column is not None
    }
    write_frame(table.frame, folder, "training_table")
    write_frame(pd.DataFrame(runs), folder, "runs")
    return TableCard(
        inputs=list(table.inputs),
        runs={key: value for key, value in vars(table.runs).items() if key != "number"},
        table=_Facts.model_validate(table, from_attributes=True),
    )


def read_clean_table(card: TableCard, folder: Path) -> CleanTable:
    frame, runs = read_frame(folder, "training_table"), read_frame(folder, "runs")
    facts = dict(card.table)
    return CleanTable(
        inputs=frame[card.inputs],
        targets=frame.drop(columns=card.inputs),
        runs=Runs(runs["run"], **card.runs),
        group=runs["group"],
        source=runs.get("source"),
        given_test=runs.get("given_test"),
        replicate=runs.get("replicate"),
        block=runs["block"].rename(facts["columns"].first("block")) if "block" in runs else None,
        cells=read_cells(folder),
        schema=facts.pop("columns"),
        **facts,
    )


def write_frame(frame: pd.DataFrame, folder: Path, name: str) -> None:
    frame.rename_axis(None).to_parquet(folder / f"{name}.parquet", index=True)


def read_frame(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(folder / f"{name}.parquet").rename_axis("row")


def read_cells(folder: Path) -> pd.DataFrame:
    """Reads the table's cells. They are JSON, since one column may hold both numbers and text."""
    cells = json.loads((folder / _CELLS).read_bytes())
    return pd.DataFrame(**cells, dtype=object).rename_axis("row")


class RawTableDataset(TabularDataset[RawTable]):
    """Stores the long table with its cells as they were typed."""

    def save(self, data: RawTable) -> None:
        folder = self.folder_to_save()
        (folder / _CELLS).write_bytes(to_json(data.frame.to_dict("split")))
        (folder / "table.json").write_bytes(to_json(vars(data), exclude={"frame"}))

    def load(self) -> RawTable:
        facts = json.loads((self.path_to_load() / "table.json").read_bytes())
        facts["findings"] = _FINDINGS.validate_python(facts["findings"])
        facts["reshaping"] = TypeAdapter(Reshaping).validate_python(facts.get("reshaping", {}))
        known = {field.name for field in fields(RawTable)}  # format 2 has more
        return RawTable(read_cells(self.path_to_load()), **{n: facts[n] for n in known & {*facts}})


class CleanTableDataset(TabularDataset[CleanTable]):
    """Stores the clean table with its schema and its runs."""

    def save(self, data: CleanTable) -> None:
        folder = self.folder_to_save()
        (folder / "table.json").write_bytes(to_json(write_clean_table(data, folder), by_alias=True))

    def load(self) -> CleanTable:
        card = TableCard.model_validate_json((self.path_to_load() / "table.json").read_bytes())
        return read_clean_table(card, self.path_to_load())


class SplitsDataset(TabularDataset[Splits]):
    """Stores the test rows and the folds."""

    def save(self, data: Splits) -> None:
        frame = data.frame
        frame.attrs = json.loads(to_json(vars(data), exclude={"group", "fold", "test_rows"}))
        frame.to_parquet(self.path_to_save())

    def load(self) -> Splits:
        frame = pd.read_parquet(self.path_to_load())
        facts, frame.attrs = frame.attrs, {}
        facts["findings"] = _FINDINGS.validate_python(facts["findings"])
        fold, test_rows = frame["fold"].dropna().astype(int), frame.index[frame["part"] == "test"]
        return Splits(group=frame["group"], fold=fold, test_rows=test_rows, **facts)
