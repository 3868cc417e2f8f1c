"""Proposes the next experiments alone, from a table of any length. No model is trained."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.findings import Finding
from redoxlab.optimize.experiments.batch import Batch
from redoxlab.optimize.experiments.first import first_batch
from redoxlab.optimize.experiments.without_model import batch_alone
from redoxlab.optimize.sheets import batch_sheet
from redoxlab.optimize.space.plan import make_plan
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table, declared_for
from redoxlab.tables.cleaning.targets import result_columns
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.raw_table import RawTable


@dataclass(frozen=True)
class Suggestion:
    """Holds the next experiments, with the table that they were chosen from."""

    sheet: pd.DataFrame  # next_experiments.csv
    findings: list[Finding]
    # Neither is there before the first result.
    table: CleanTable | None = None
    batch: Batch | None = None


def suggestion(raw: RawTable | None, study: Study, candidates: TableFile | None) -> Suggestion:
    cells = pd.DataFrame() if raw is None else raw.frame
    listed = read_list(candidates, study.data, list(cells))
    if raw is None or not has_results(raw, study):
        return Suggestion(*first_batch(cells, study, listed))
    table = clean_table(raw, study, listed, to_model=False)
    plan = make_plan(table, table.schema, study, listed)
    batch, findings = batch_alone(plan, study.cleaning)
    findings = list(dict.fromkeys(_bearing_on_a_batch(table, findings) + findings))
    return Suggestion(batch_sheet(plan, batch), table.origins.located(findings), table, batch)


def _bearing_on_a_batch(table: CleanTable, of_the_batch: list[Finding]) -> list[Finding]:
    """Returns those of the table's findings that bear on a batch.

    Here nothing is scored, and a pending row is not dropped.
    """
    pending = {row for finding in of_the_batch if finding.kind == "pending" for row in finding.rows}
    return [
        finding
        for finding in table.findings
        if not (finding.kind == "no_target" and pending >= set(finding.rows))
        and not (finding.kind == "runs" and not table.runs.curves)
    ]


def has_results(raw: RawTable, study: Study) -> bool:
    cells, targets = raw.frame, declared_for(raw, study).targets
    return bool((cells[result_columns(cells, targets)] != "").any(axis=None))
