"""The files of a campaign. One that came back is named for its round: round_2.xlsx."""

import json
import re
from collections.abc import Collection, Mapping, Sequence, Sized
from pathlib import Path

import pandas as pd

from redoxlab.analysis.returned_files import Overlap, places_of
from redoxlab.project.study_edits import Edits
from redoxlab.study import Data
from redoxlab.tables.cleaning.clean_table import CleanTable


def round_of(file: Path) -> int:
    named = re.match(r"round_(\d+)", file.name)
    return int(named[1]) if named else 1


def next_round(files: Sequence[Path]) -> int:
    return 1 + max(map(round_of, files))


def rounds_of_the_rows(table: CleanTable, files: Sequence[Path]) -> pd.Series:
    by_name = {file.name: (_earlier_rows(file), round_of(file)) for file in files}
    places = places_of(table.origins, table.inputs.index, list(by_name))
    rounds = [by_name[name][0].get(place, by_name[name][1]) for name, place in places.to_numpy()]
    return pd.Series(rounds, places.index)


def note_earlier_rows(file: Path, replaced: Mapping[Path, Overlap]) -> None:
    """A whole table has the rows of earlier rounds too. A list beside it says which."""
    rounds: dict[str, int] = {}
    for old in sorted(replaced, key=round_of, reverse=True):
        known = _earlier_rows(old)
        rounds |= {new: known.get(own, round_of(old)) for new, own in replaced[old].twins.items()}
    if earlier := {place: number for place, number in rounds.items() if number < round_of(file)}:
        _list_beside(file).write_text(json.dumps(earlier))


def _earlier_rows(file: Path) -> dict[str, int]:
    return json.loads(_list_beside(file).read_bytes()) if _list_beside(file).exists() else {}


def _list_beside(file: Path) -> Path:
    return file.with_name(f"{file.name}.rounds.json")


def without_the_reading_of(names: Collection[str], data: Data) -> Edits:
    """Returns the edits that take out what a study says of the cells of files that are replaced."""
    files = [path.name for path in data.paths]

    def stays(place: str | None) -> bool:
        return (place if place in files else files[0]) not in names

    kept: dict[str, Sized] = {
        "tables": [
            each.model_dump(exclude_defaults=True) for each in data.tables if stays(each.file)
        ],
        "exclude": [address for address in data.exclude if stays(address.split("!")[0])],
        "corrections": {
            n: value for n, value in data.corrections.items() if stays(n.split("!")[0])
        },
    }
    return {
        ("data", key): entries or None
        for key, entries in kept.items()
        if len(entries) < len(getattr(data, key))
    }
