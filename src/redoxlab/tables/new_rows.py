"""Read a file to predict on, the same way as the table that the model was trained on."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from redoxlab.chemistry.units import unit_in_header
from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.names import match_column
from redoxlab.study import Study
from redoxlab.tables.aliases import merge_aliases
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.input_columns import describe_blanks, fill_from_labels
from redoxlab.tables.labels import label_texts, match_label
from redoxlab.tables.numbers import NumberReader, cell_text
from redoxlab.tables.reading import RawTable
from redoxlab.tables.typed_units import in_unit


def read_inputs(
    raw: RawTable, table: CleanTable, labels: Mapping[str, Sequence[str]], study: Study
) -> tuple[pd.DataFrame, list[Finding]]:
    """The `table`'s inputs for every row, in its units and in its spelling of the `labels`."""
    names = list(table.inputs)
    # With inputs 't' and 'T', one must not stand in for the other.
    spare = [header for header in raw.frame.columns if header not in names]
    headers = {n: n if n in raw.frame.columns else match_column(n, spare) for n in names}
    if missing := [name for name, header in headers.items() if header is None]:
        unused = [header for header in spare if header not in headers.values()]
        hint = suggest(missing[0], unused)
        raise StudyError(
            f"prediction.path: {raw.file_name} lacks the input {quoted(missing, most=10)}. "
            + (hint if hint.endswith("?") else "Add it; cells that you do not know may be blank.")
        )
    units = {str(headers[name]): unit for name, unit in table.units.items() if name in headers}
    reader = NumberReader(
        raw.frame, study.prediction.decimal, "prediction", table.decimal, units | raw.units
    )
    columns = {}
    cells, findings = merge_aliases(raw.frame, study.columns.aliases)
    for name, header in headers.items():
        if name in labels:
            typed = label_texts(cells[header])
            known = {label: match_label(label, labels[name]) or label for label in typed.unique()}
            columns[name] = typed.map(known)
            respelt = typed[typed != columns[name]]
            message = f"In '{name}', {quoted(respelt)} was read in the training table's spelling."
            findings += about_rows("merged_spelling", message, respelt.index, name)
        else:
            columns[name], unread = reader.read(cells[header])
            findings += unread
            columns[name] = _in_the_tables_unit(
                columns[name], name, raw.units.get(str(header)), table
            )
    inputs, filled = fill_from_labels(pd.DataFrame(columns), table.schema)
    return inputs, raw.findings + findings + filled + describe_blanks(inputs)


def _in_the_tables_unit(
    values: pd.Series, name: str, unit: str | None, table: CleanTable
) -> pd.Series:
    own = unit and (table.units.get(name) or unit_in_header(name, unit) or table.schema[name].unit)
    if not (unit and own):
        return values
    converted = in_unit(values.to_numpy(), unit, own)
    if converted is None:
        raise StudyError(f"prediction.path: '{name}' is in {unit}, but was trained in {own}.")
    return pd.Series([float(f"{number:.15g}") for number in converted], values.index)


def as_given(raw: RawTable, reserved: Collection[str]) -> pd.DataFrame:
    """The user's cells, to pass through. Columns with a `reserved` name are renamed, not lost."""
    taken = {*reserved, *raw.frame.columns}
    renamed = {}
    for header in raw.frame.columns.intersection(list(reserved)):
        renamed[header] = header
        while renamed[header] in taken:
            renamed[header] += " (earlier)"
    return raw.frame.map(cell_text).rename(columns=renamed)
