"""Draws a page's figures for the screen, and each for a journal on request."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from redoxlab.errors import StudyError
from redoxlab.report.figures.charts import Chart, Picture, file_stem, on_a_page_of
from redoxlab.report.figures.journal import journal_files
from redoxlab.report.figures.rendering import Job
from redoxlab.report.figures.style import styled
from redoxlab.study import Journal

WIDTHS = {"90": 90, "140": 140, "190": 190}  # in millimetres
Numbered = list[tuple[str, int, Picture]]  # with its kind, and its number among those


def on_screen(jobs: Sequence[Job]) -> Numbered:
    with styled():
        return [(kind, number, chart.on_screen()) for kind, number, chart in _charts(jobs)]


def for_a_journal(jobs: Sequence[Job], kind: str, number: int, width: str) -> tuple[str, bytes]:
    """Returns the name and the content of a ZIP file with one figure, in every format."""
    journal = Journal.model_validate(
        {"width": WIDTHS.get(width, 140), "formats": ["pdf", "svg", "tiff"]}
    )
    with styled(), on_a_page_of(journal.width / 25.4):
        charts = _charts([job for job in jobs if job[0] == kind])
        if (chart := next((each for _, n, each in charts if n == number), None)) is None:
            raise StudyError("That figure is of earlier settings. Load its page again.")
        files, stem = journal_files(chart, journal), file_stem(chart.title, number)
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for ending, data in files.items():
            archive.writestr(f"{stem}.{ending}", data)
    return f"{stem}_{journal.width}mm.zip", content.getvalue()


def _charts(jobs: Sequence[Job]) -> Iterator[tuple[str, int, Chart]]:
    counts = Counter[str]()
    for job in jobs:
        for chart in job[1](*job[2:]):
            counts[job[0]] += 1
            yield job[0], counts[job[0]], chart
