"""Shows a table as redoxlab reads it, before any model."""

from pathlib import Path
from typing import Any

from redoxlab.analysis.frames import Tables, Targets, apart_from_candidates, as_files
from redoxlab.findings import Finding
from redoxlab.models.preparation.outliers import slips_in
from redoxlab.report.text.findings import findings_table, questions_table
from redoxlab.schema.declared import expected_headers
from redoxlab.schema.names import match_column
from redoxlab.study import Study, parse_study
from redoxlab.tables.cleaning.candidates import CandidateList, read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_long_table


class Reading:
    """Holds what `read` made of a table.

    Attributes
    ----------
    table : DataFrame
        A row for each measurement, with its inputs and targets. No blank is imputed.
    columns, questions, findings : DataFrame
        As those of a `Result`.
    tables : list of dict
        Where the readings were found, as `data.tables` takes it.

    Examples
    --------
    >>> import pandas as pd, redoxlab
    >>> sheet = pd.DataFrame({"Current (mA)": [100, 200], "pH 3": [29, 50], "pH 7": [24, 40]})
    >>> redoxlab.read(sheet, "Removal (%)").tables[0]["above"]
    {1: ['pH']}
    """

    def __init__(self, cleaned: CleanTable, study: Study) -> None:
        findings = cleaned.origins.located(findings_on(cleaned, study))
        self.table, self.columns = cleaned.frame, cleaned.schema.frame
        self.findings, self.questions = findings_table(findings), questions_table(findings)
        self.tables = [
            rectangle.model_dump(exclude_defaults=True) for rectangle in cleaned.reshaping.tables
        ]


def read(table: Tables, targets: Targets, **settings: Any) -> Reading:
    """Read a table as `redoxlab new` does, and say what each column is. It trains nothing.

    Parameters
    ----------
    table, targets, **settings
        As for `analyse`.

    Returns
    -------
    Reading

    Raises
    ------
    StudyError
        If a setting or the table is wrong. The message says what to change.

    Examples
    --------
    >>> import pandas as pd, redoxlab
    >>> sheet = pd.DataFrame({"Current (mA)": [100, 200], "pH 3": [29, 50], "pH 7": [24, 40]})
    >>> reading = redoxlab.read(sheet, "Removal (%)")
    >>> reading.table.to_numpy().tolist()
    [[3.0, 100.0, 29.0], [3.0, 200.0, 50.0], [7.0, 100.0, 24.0], [7.0, 200.0, 40.0]]
    """
    cleaned, study, _ = cleaned_from(table, targets, settings, to_model=False)
    return Reading(cleaned, study)


def findings_on(table: CleanTable, study: Study) -> list[Finding]:
    """Returns all that is known of a table without a model, by the rows of the long table."""
    found = table.schema.findings + table.findings + slips_in(table, study.cleaning)
    return list(dict.fromkeys(found))


def cleaned_from(
    table: Tables, targets: Targets, settings: dict[str, Any], to_model: bool = True
) -> tuple[CleanTable, Study, CandidateList | None]:
    """Returns the clean table of a Python user's arguments, its study and any candidates."""
    files = as_files(table)
    study, candidates = study_from(files, targets, settings)
    raw = read_long_table(files, study)
    study = with_their_labels(study, files, raw)
    listed = read_list(candidates, study.data, list(raw.frame))
    return clean_table(raw, study, listed, to_model), study, listed


def study_from(
    files: list[TableFile], targets: Targets, settings: dict[str, Any]
) -> tuple[Study, TableFile | None]:
    """Returns the study of these arguments, and its list of candidates."""
    optimization, candidates = apart_from_candidates(settings.get("optimization"))
    named = {"study": Path(files[0].name).stem} if files else {}
    given = {"optimization": optimization, "targets": targets}
    return parse_study(named | settings | given), candidates


def with_their_labels(study: Study, files: list[TableFile], raw: RawTable) -> Study:
    labels = (name for file in files if isinstance(file, FrameTable) for name in file.categorical)
    return with_categorical(study, [name for name in dict.fromkeys(labels) if name in raw.frame])


def with_categorical(study: Study, names: list[str]) -> Study:
    """Returns the study in which these columns hold labels, unless it needs numbers of them."""
    numbers, columns = expected_headers(study.targets, study.columns), study.columns
    labels = [*columns.categorical, *(name for name in names if not match_column(name, numbers))]
    return study.model_copy(update={"columns": columns.model_copy(update={"categorical": labels})})
