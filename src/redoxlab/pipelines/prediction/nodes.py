"""Holds the node that predicts a file of new conditions."""

import pandas as pd

from redoxlab.findings import Finding, about_rows
from redoxlab.models.fitted import FittedModel
from redoxlab.report.text.findings import findings_table
from redoxlab.study import Prediction
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.cleaning.new_rows import beside, read_inputs
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.added_columns import IN_DOMAIN
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_table


def predict(
    file: TableFile, model: FittedModel, form: Prediction
) -> tuple[pd.DataFrame, pd.DataFrame]:
    raw = read_table(file, form, model.inputs, "prediction")
    predicted, findings = predict_cells(raw, model, form.decimal)
    given = raw.frame.map(cell_text).reset_index(drop=True)
    return beside(given, predicted), findings_table(findings)


def predict_cells(
    raw: RawTable, model: FittedModel, decimal: str | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Returns the prediction columns, by spreadsheet row."""
    inputs, findings = read_inputs(raw, model.table, model.study.columns.aliases, decimal)
    predicted = model.predict(inputs)
    message = "These rows lie outside the model's domain; the column domain_note says why."
    outside = about_rows("out_of_domain", message, predicted.index[~predicted[IN_DOMAIN]])
    return predicted, [*model.findings, *outside, *findings]
