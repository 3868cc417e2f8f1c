"""Writes the next experiments of a study file, in a folder of their own."""

from pathlib import Path

import pandas as pd
from kedro.io.core import generate_timestamp

from redoxlab.analysis.suggestion import suggestion
from redoxlab.errors import StudyError
from redoxlab.project.datasets.tables import CsvDataset
from redoxlab.report.tables.csv_file import csv_bytes
from redoxlab.report.text.findings import finding_lines, findings_table, question_lines
from redoxlab.report.text.terminal import sheet_lines
from redoxlab.report.text.wording import SIMULATED
from redoxlab.study import Study
from redoxlab.tables.files.opening import TableFile, download_file, open_file
from redoxlab.tables.reshaping.reading import read_long_table


def write_next_batch(study: Study, study_dir: Path) -> list[str]:
    """Writes the next experiments, and returns the lines for the terminal.

    No earlier batch is replaced: it may hold results.
    """
    listed = study.optimization.candidates
    raw = read_long_table(_tables_of(study), study, may_be_empty=True)
    found = suggestion(raw, study, open_file(listed, "optimization.candidates") if listed else None)
    noted = [finding for finding in found.findings if finding.severity != "question"]
    lines = [
        *question_lines(found.findings),
        found.table.description if found.table else f"{raw.file_name} has no results yet.",
        *finding_lines(findings_table(noted)),
        *[SIMULATED] * study.data.simulated,
        "",
    ]
    if found.sheet.empty:
        return [*lines, "No experiment is proposed."]
    path = study_dir / "next" / generate_timestamp() / "next_experiments.csv"
    try:
        path.parent.mkdir(parents=True)
    except OSError as error:
        raise StudyError(f"output_dir: cannot write to {study_dir}: {error.strerror}.") from None
    CsvDataset(str(path)).save(found.sheet)
    return [*lines, *sheet_lines(found.sheet, found.batch), "", f"Next experiments: {path}"]


def _tables_of(study: Study) -> list[TableFile]:
    """Returns the study's tables.

    If the study has factors, headers alone stand in for a table that is still to be made.
    """
    data, asked = study.data, study.optimization
    factors = [*asked.bounds, *asked.categories]
    if factors and isinstance(data.path, Path) and not data.path.exists():
        headers = pd.DataFrame(
            columns=list(dict.fromkeys([*factors, *asked.fixed, *study.targets]))
        )
        return [TableFile(f"{data.path.name}, which does not exist,", csv_bytes(headers))]
    if data.download and not data.paths:
        folder = study.output_dir / "downloads" / data.download.sha256[:12]
        return [download_file(data.download, folder)]
    return [open_file(path) for path in data.paths]
