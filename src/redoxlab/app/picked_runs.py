"""Makes the run sheet from the proposed batch and the picked points of the trade-off."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from redoxlab.app.open_study import OpenStudy
from redoxlab.optimize.experiments.batch import Batch, with_more_runs
from redoxlab.optimize.sheets import batch_sheet, run_names


@dataclass(frozen=True)
class NextRuns:
    """Holds the runs to make next, and their sheet."""

    batch: Batch
    sheet: pd.DataFrame
    names: list[str]  # of the runs, as the sheet has them
    picked: int  # how many of the last are the user's own choice


def next_runs(opened: OpenStudy) -> NextRuns | None:
    if not (opened.stored and (made := opened.advice)):
        return None
    batch, sheet, points = made.batch, made.batch_frame, picked_points(opened)
    if made.front and points:
        batch = with_more_runs(batch, made.front, points)
        sheet = batch_sheet(opened.stored.load("search_space"), batch)
    names = run_names(sheet, opened.reading.table)
    return NextRuns(batch, sheet, names, len(points)) if batch else None


def picked_points(opened: OpenStudy) -> list[int]:
    """Returns their places on the front. A pick lapses with the advice that it was made from."""
    file, version = _list_of(opened)
    return json.loads(file.read_bytes()).get(version, []) if file.exists() else []


def set_picked(opened: OpenStudy, point: int, is_picked: bool) -> None:
    file, version = _list_of(opened)
    others = [each for each in picked_points(opened) if each != point]
    file.write_text(json.dumps({version: others + [point] * is_picked}))


def _list_of(opened: OpenStudy) -> tuple[Path, str]:
    stored = opened.stored
    version = stored.record.datasets.get("recommendations", "") if stored else ""
    return opened.folder / "picked_runs.json", version
