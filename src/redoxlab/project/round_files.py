"""The files of a campaign. One that came back is named for its round: round_2.xlsx."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from redoxlab.analysis.returned_files import Overlap, places_of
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
