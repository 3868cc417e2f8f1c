"""Tabulates each step of the preparation for people. Modelling repeats them inside every fold."""

import pandas as pd

from redoxlab.models.preparation.preprocessing import Encoding, Preprocessor
from redoxlab.models.training import prepare
from redoxlab.models.validation.splits import Splits
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

STEPS = ("training", "test", "without_outliers", "imputed", "label_encoded", "one_hot", "scaled")


def preparation_steps(
    table: CleanTable, splits: Splits, cleaning: Cleaning
) -> dict[str, pd.DataFrame]:
    outliers = [
        row
        for target in table.targets
        for finding in prepare(table, target, splits.training_rows, cleaning).outliers
        for row in finding.rows
    ]
    training_rows = splits.training_rows.difference(outliers)
    preprocessor = Preprocessor(cleaning.neighbours).fit(table.inputs.loc[training_rows])
    rows = training_rows.union(splits.test_rows)
    imputed = preprocessor.impute(table.inputs.loc[rows])

    def published(inputs: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([splits.frame.loc[rows, "part"], inputs, table.targets.loc[rows]], axis=1)

    def encoded(encoding: Encoding) -> pd.DataFrame:
        names = [
            column if label is None else f"{column} = {label}"
            for column, label in preprocessor.origins(encoding)
        ]
        values = pd.DataFrame(preprocessor.encode(imputed, encoding))
        return published(values.set_axis(rows).set_axis(names, axis=1))

    return {
        "training": table.frame.loc[splits.training_rows],
        "test": table.frame.loc[splits.test_rows],
        "without_outliers": published(table.inputs.loc[rows]),
        "imputed": published(imputed),
        "label_encoded": encoded("label"),
        "one_hot": encoded("one_hot"),
        "scaled": encoded("scaled"),
    }
