import pandas as pd

from redoxlab.models.preprocessing import Encoding, Preprocessor
from redoxlab.models.recipe import prepare
from redoxlab.models.splits import Splits, make_splits
from redoxlab.schema.columns import Schema
from redoxlab.schema.declared import expected_headers
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable, clean_table
from redoxlab.tables.files import TableFile
from redoxlab.tables.reading import RawTable, read_table


def read(file: TableFile, study: Study) -> RawTable:
    return read_table(file, study.data, expected_headers(study))


def clean(raw: RawTable, study: Study) -> tuple[CleanTable, Schema]:
    table = clean_table(raw, study)
    return table, table.schema


def split(table: CleanTable, study: Study) -> Splits:
    return make_splits(table, study.validation, study.seed)


def publish_split(table: CleanTable, splits: Splits) -> tuple[pd.DataFrame, pd.DataFrame]:
    return table.frame.loc[splits.training_rows], table.frame.loc[splits.test_rows]


def preprocess(table: CleanTable, splits: Splits, study: Study) -> dict[str, pd.DataFrame]:
    """Each step of the recipe, for people to inspect. Modelling repeats it inside every fold."""
    outliers = [
        row
        for target in table.targets
        for finding in prepare(table, target, splits.training_rows, study.cleaning).outliers
        for row in finding.rows
    ]
    training_rows = splits.training_rows.difference(outliers)
    preprocessor = Preprocessor(study.cleaning.neighbours).fit(table.inputs.loc[training_rows])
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
        "without_outliers": published(table.inputs.loc[rows]),
        "imputed": published(imputed),
        "label_encoded": encoded("label"),
        "one_hot": encoded("one_hot"),
        "scaled": encoded("scaled"),
    }
