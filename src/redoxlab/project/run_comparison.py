"""Sets a study's runs side by side: the settings that differ, and the scores."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.project.records import CARD, RunRecord, run_records, versioned_path
from redoxlab.project.stages import flatten
from redoxlab.report.text.wording import number_text, r2_text

_NO_BEARING = ("study", "experiment", "output_dir", "compute.", "prediction.", "data.path")
# The first of these in which two headlines differ is why they cannot be compared.
_GROUNDS = {
    "level": "other things are held out (validation.by)",
    "scored_rows": "other rows are scored (another table, seed, split or cleaning)",
    "scored_folds": "the folds differ",
}


def compare_runs(study_dir: Path, model: dict[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """Returns a column for each run with a model, oldest first, and notes on the marked scores.

    `model` is the catalog's entry.
    """
    records = [
        record
        for record in run_records(study_dir)
        if "model" in record.datasets and record.pipelines != ["prediction"]
    ]
    if not records:
        raise StudyError(f"There is no complete run with a model under {study_dir}.")
    settings = pd.DataFrame([_settings(record) for record in records]).fillna("–")
    targets = [_targets(versioned_path(model, record.datasets["model"])) for record in records]
    scores: list[dict[str, str]] = [{} for _ in records]
    notes = []
    for name in dict.fromkeys(name for cards in targets for name in cards):
        known = {number: cards[name] for number, cards in enumerate(targets) if name in cards}
        assessments = {number: card["assessment"] for number, card in known.items()}
        marks, note = _marks(assessments)
        notes += [f"{name}: {note}"] if note else []
        for number, card in known.items():
            lines = {"best model": card["model"]} | _scores(card["assessment"], marks[number])
            scores[number] |= {f"{name}: {line}": text for line, text in lines.items()}
    names = pd.DataFrame(
        {"experiment": record.settings.get("experiment") or "–", "run": record.run_id}
        for record in records
    )
    differing = settings.loc[:, settings.nunique() > 1]
    table = pd.concat([names, differing, pd.DataFrame(scores).fillna("–")], axis=1)
    return table.set_axis(range(1, len(table) + 1)).T, notes


def _settings(record: RunRecord) -> dict[str, str]:
    paths = record.settings["data"]["path"] or "download"
    table = ", ".join(Path(path).name for path in (paths if isinstance(paths, list) else [paths]))
    return {"table": f"{table} ({record.data_sha256[:8]})"} | {
        key: f"[{', '.join(map(str, value))}]" if isinstance(value, list) else str(value)
        for key, value in flatten(record.settings)
        if not key.startswith(_NO_BEARING)
    }


def _targets(folder: Path) -> dict[str, Any]:
    """Returns a stored model's targets, or none if it was deleted.

    It reads the open formats, which need no modelling library.
    """
    try:
        return json.loads((folder / CARD).read_bytes())["targets"]
    except (OSError, ValueError, KeyError):
        return {}


def _scores(assessment: dict[str, Any], mark: str) -> dict[str, str]:
    result = assessment["results"][assessment["level"]]
    scores, spread = result["scores"], result["spread"]
    return {
        "scored on": f"new {assessment['level']}",
        "RMSE": number_text(scores["rmse"]) + mark,
        "its spread": f"{number_text(spread['rmse_low'])} to {number_text(spread['rmse_high'])}",
        "R²": r2_text(scores["r2"]) + mark,
        "beats the mean": "yes" if result["beats_the_mean"] else "no",
    }


def _marks(assessments: dict[int, dict[str, Any]]) -> tuple[dict[int, str], str]:
    """Returns a letter for each run, and a note, unless all their scores can be compared.

    Runs that can be compared share a letter.
    """
    bases = {
        n: tuple(assessment[ground] for ground in _GROUNDS) for n, assessment in assessments.items()
    }
    distinct = list(dict.fromkeys(bases.values()))
    if len(distinct) == 1:
        return dict.fromkeys(bases, ""), ""
    marks = {
        basis: f"[{chr(ord('a') + n % 26) * (1 + n // 26)}]" for n, basis in enumerate(distinct)
    }
    lines = ["scores with different letters are not comparable. Against [a],"]
    for basis in distinct[1:]:
        differs = [value != first for value, first in zip(basis, distinct[0], strict=True)]
        lines.append(f"  in {marks[basis]} {list(_GROUNDS.values())[differs.index(True)]}.")
    return {number: f" {marks[basis]}" for number, basis in bases.items()}, "\n".join(lines)
