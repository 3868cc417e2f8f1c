"""Reads a file to predict on, the same way as the table that the model was trained on."""

import pandas as pd

from redoxlab.chemistry.units import unit_in_header
from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding, about_columns, about_rows, quoted
from redoxlab.schema.columns import BLANK
from redoxlab.schema.names import match_column
from redoxlab.schema.words import cell_says
from redoxlab.tables.cells.labels import Aliases, label_texts, match_label, merge_aliases
from redoxlab.tables.cells.numbers import NumberReader
from redoxlab.tables.cells.typed_units import in_unit
from redoxlab.tables.cleaning.apparatus import SIZES
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.input_columns import describe_blanks, fill_from_labels
from redoxlab.tables.layout.raw_table import RawTable


def read_inputs(
    raw: RawTable, table: CleanTable, aliases: Aliases, decimal: str | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Returns the `table`'s inputs for every row, in its units and its spelling of the labels.

    A volume, an area, a current or a time that the table never varied comes too, if it is given.
    """
    names, labels = list(table.inputs), table.labels
    # With inputs 't' and 'T', one must not stand in for the other.
    spare = [header for header in raw.frame.columns if header not in names]
    headers = {n: n if n in raw.frame.columns else match_column(n, spare) for n in names}
    if missing := [name for name, header in headers.items() if header is None]:
        unused = [header for header in spare if header not in headers.values()]
        hint = did_you_mean(missing[0], unused)
        raise StudyError(
            f"{raw.file_name} lacks the input {quoted(missing, most=10)}. "
            + (hint if hint.endswith("?") else "Add it; cells that you do not know may be blank.")
        )
    apparatus = table.apparatus
    others = [
        h
        for h in spare
        if h not in headers.values() and (h in apparatus.constants or h not in table.cells)
    ]
    of_the_rig = apparatus.constants_among(others)
    # By the model's own names, whose units a header in another spelling may not show.
    stated = {
        name: raw.units[str(column)] for name, column in headers.items() if column in raw.units
    }
    reader = NumberReader(raw.frame, decimal, "prediction", table.decimal, table.units | stated)
    columns = {}
    cells, findings = merge_aliases(raw.frame, aliases)
    for name, header in headers.items():
        if name in labels:
            typed = label_texts(cells[header])
            gaps = {label: BLANK for label in typed.unique() if cell_says(label) == "missing"}
            known = {
                label: match_label(label, labels[name]) or gaps.get(label, label)
                for label in typed.unique()
            }
            columns[name] = typed.map(known)
            respelt = typed[typed != columns[name]]
            message = f"In '{name}', {quoted(respelt)} was read in the training table's spelling."
            findings += about_rows("merged_spelling", message, respelt.index, name)
        else:
            columns[name], unread = reader.read(cells[header].rename(name))
            findings += unread
            columns[name] = _in_the_tables_unit(columns[name], name, stated.get(name), table)
    inputs, filled = fill_from_labels(pd.DataFrame(columns), table.schema)
    findings += filled + describe_blanks(inputs)
    for name, (header, unit) in of_the_rig.items():
        values, unread = reader.read(cells[header])
        inputs[name] = apparatus.in_its_unit(name, values, raw.units.get(header, unit))
        findings += unread
    for header in apparatus.unplaced(others):
        message = (
            f"'{header}' was not used. If it is the size of another rig, call it as the model "
            f"does: {quoted(apparatus.holding(*SIZES))}."
        )
        findings.append(about_columns("column_left_out", message, header))
    return inputs, raw.findings + findings


def _in_the_tables_unit(
    values: pd.Series, name: str, unit: str | None, table: CleanTable
) -> pd.Series:
    trained_unit = unit and (
        table.units.get(name) or unit_in_header(name, unit) or table.schema[name].unit
    )
    if not (unit and trained_unit):
        return values
    converted = in_unit(values.to_numpy(), unit, trained_unit)
    if converted is None:
        raise StudyError(f"'{name}' is in {unit}, but the model was trained in {trained_unit}.")
    return pd.Series([float(f"{number:.15g}") for number in converted], values.index)


def beside(given: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Returns the user's rows with their predictions.

    A column with a name of ours is renamed, not lost.
    """
    taken, renamed = {*given, *predicted}, {}
    for header in given.columns.intersection(predicted.columns):
        renamed[header] = header
        while renamed[header] in taken:
            renamed[header] += " (earlier)"
    return given.rename(columns=renamed).assign(
        **{n: column.array for n, column in predicted.items()}
    )
