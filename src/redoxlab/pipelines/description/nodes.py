"""Holds the nodes that read, tabulate, draw and write up what was measured."""

from typing import Any

import pandas as pd

from redoxlab.description.measured import Measured
from redoxlab.findings import Finding
from redoxlab.models.preparation.outliers import slips_in
from redoxlab.report.document import measured_passages, write_document
from redoxlab.report.figures.charts import Picture
from redoxlab.report.figures.measured import MEASURED_KINDS, measured_jobs
from redoxlab.report.figures.rendering import Pictures, for_a_journal, rendered
from redoxlab.report.page import render_description
from redoxlab.report.text.findings import findings_table
from redoxlab.report.text.measured import methods_text
from redoxlab.study import Reporting, Study
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.instruments.recordings import Recordings, read_recordings
from redoxlab.tables.reshaping.reading import read_long_table


def read_measurements(files: list[TableFile], study: Study) -> CleanTable | Recordings:
    """Reads an instrument's files, or else cleans a table however small."""
    return read_recordings(files, study) or clean_table(
        read_long_table(files, study), study, to_model=False
    )


def tabulate(measured: Measured) -> dict[str, pd.DataFrame]:
    return {
        name: getattr(measured, name)
        for name in ("conditions", "comparisons", "cycles", "scale_up")
    }


def findings_of(measured: Measured, study: Study) -> list[Finding]:
    """Returns all that was noticed, by the rows of the user's own sheets."""
    if (table := measured.table) is None:
        return measured.findings
    found = table.schema.findings + table.findings + slips_in(table, study.cleaning)
    return table.origins.located(dict.fromkeys(found + measured.findings))


def draw(measured: Measured) -> Pictures:
    return rendered(measured_jobs(measured, {}), MEASURED_KINDS)


def draw_for_a_journal(measured: Measured, reporting: Reporting) -> dict[str, bytes]:
    return for_a_journal(measured_jobs(measured, {}), reporting.journal)


def write_pages(measured: Measured, study: Study, **pictures: list[Picture]) -> dict[str, Any]:
    """Returns the findings, the page and the Word file. `pictures` are given by their kind."""
    findings, methods = findings_of(measured, study), methods_text(measured, study.description)
    return {
        "findings": findings_table(findings),
        "report": render_description(measured, study, findings, methods, pictures),
        "document": write_document(study, measured_passages(measured, study), pictures, methods),
    }
