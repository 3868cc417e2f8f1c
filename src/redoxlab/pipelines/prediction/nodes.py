import pandas as pd

from redoxlab.findings import about_rows
from redoxlab.models.fitted import FittedModel
from redoxlab.report.finding_lines import findings_table
from redoxlab.study import Study
from redoxlab.tables.added_columns import IN_DOMAIN
from redoxlab.tables.files import TableFile
from redoxlab.tables.new_rows import as_given, read_inputs
from redoxlab.tables.reading import read_table


def predict(file: TableFile, model: FittedModel, study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    # The model may be an earlier run's, with other aliases.
    given = model.study.model_copy(update={"prediction": study.prediction})
    raw = read_table(file, study.prediction, model.inputs, "prediction")
    inputs, findings = read_inputs(raw, model.table, model.labels, given)
    predicted = model.predict(inputs)
    message = "These rows lie outside the model's domain; the column domain_note says why."
    findings = (
        about_rows("out_of_domain", message, predicted.index[~predicted[IN_DOMAIN]]) + findings
    )
    table = pd.concat([as_given(raw, predicted.columns), predicted], axis=1)
    return table.reset_index(drop=True), findings_table([*model.findings, *findings])
