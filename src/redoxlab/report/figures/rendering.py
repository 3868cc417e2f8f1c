"""Draws figures on the workers, for the report or for a journal."""

from collections.abc import Callable
from functools import partial
from typing import Any

from redoxlab.compute.queue import off_the_cluster, run_tasks, running_on
from redoxlab.report.figures.charts import Chart, Picture, file_stem, on_a_page_of
from redoxlab.report.figures.journal import journal_files
from redoxlab.report.figures.style import FONTS, styled
from redoxlab.study import Journal

# One of `drawing.KINDS`, a function that draws some charts, and then its arguments.
Job = tuple[str, Callable[..., list[Chart]], *tuple[Any, ...]]
Pictures = dict[str, list[Picture]]


def rendered(jobs: list[Job], kinds: tuple[str, ...]) -> Pictures:
    """Returns the pictures by their kind."""
    pictures: Pictures = {kind: [] for kind in kinds}
    for job, drawn in zip(jobs, _on_the_workers(jobs, None), strict=True):
        pictures[job[0]] += drawn
    return pictures


def for_a_journal(jobs: list[Job], journal: Journal | None) -> dict[str, bytes]:
    """Returns each file's content by its name, and nothing unless the study asks for them."""
    files, counts = dict[str, bytes](), dict.fromkeys((job[0] for job in jobs), 0)
    for job, drawn in zip(jobs, _on_the_workers(jobs, journal), strict=True) if journal else []:
        for title, by_ending in drawn:
            counts[job[0]] += 1
            stem = f"{job[0]}_{file_stem(title, counts[job[0]])}"
            files |= {f"{stem}.{ending}": content for ending, content in by_ending.items()}
    return files


def _on_the_workers(jobs: list[Job], journal: Journal | None) -> list[Any]:
    with running_on(off_the_cluster()):  # its workers may lack this machine's fonts
        return run_tasks([partial(_render, FONTS, journal, *job[1:]) for job in jobs], "Figures")


def _render(
    fonts: tuple[str, ...], journal: Journal | None, draw: Callable[..., list[Chart]], *given: Any
) -> list[Any]:
    """Draws one job's charts, and renders them for the report or for a journal.

    It takes `fonts` for the cache alone: a figure is drawn again once a font is installed.
    """
    with styled(), on_a_page_of(journal.width / 25.4 if journal else None):
        if journal:
            return [(chart.title, journal_files(chart, journal)) for chart in draw(*given)]
        return [chart.render() for chart in draw(*given)]
