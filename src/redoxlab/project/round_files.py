"""Keeps the rounds of a campaign. A file that came back lies in a folder such as round_2."""

import json
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import pandas as pd

from redoxlab.analysis.row_changes import places_of
from redoxlab.tables.cleaning.clean_table import CleanTable

_ROUND = re.compile(r"round_(\d+)")


def round_of(file: Path) -> int:
    """Goes by its folder or, as release 0.2 stored it, by its own name."""
    named = _ROUND.match(file.parent.name) or _ROUND.match(file.name)
    return int(named[1]) if named else 1


def next_round(files: Sequence[Path]) -> int:
    return 1 + max(map(round_of, files))


def round_folder(study_folder: Path, number: int) -> Path:
    """Returns a folder that does not exist yet, so that no file is ever overwritten."""
    folders = (study_folder / (f"round_{number}" + f"_{n}" * (n > 1)) for n in count(1))
    return next(folder for folder in folders if not folder.exists())


def rounds_of_the_rows(table: CleanTable, files: Sequence[Path]) -> pd.Series:
    return _rounds_at(places_of(table.origins, table.inputs.index, [f.name for f in files]), files)


def earlier_rounds(
    name: str, number: int, twins: pd.DataFrame, files: Sequence[Path]
) -> dict[str, bytes]:
    """Returns the list, by its own name, of the rows that a whole table has from earlier rounds.

    `twins` has the earlier place of each row, by its place in that table.
    """
    rounds = _rounds_at(twins, files)
    earlier = rounds[rounds < number].to_dict()
    return {_list_beside(Path(name)).name: json.dumps(earlier).encode()} if earlier else {}


def _rounds_at(places: pd.DataFrame, files: Sequence[Path]) -> pd.Series:
    by_name = {file.name: (_earlier_rows(file), round_of(file)) for file in files}
    pairs = places[["file", "place"]].to_numpy()
    rounds = [by_name[name][0].get(place, by_name[name][1]) for name, place in pairs]
    return pd.Series(rounds, places.index, int)


def _earlier_rows(file: Path) -> dict[str, int]:
    return json.loads(_list_beside(file).read_bytes()) if _list_beside(file).exists() else {}


def _list_beside(file: Path) -> Path:
    return file.with_name(f"{file.name}.rounds.json")
