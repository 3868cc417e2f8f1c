"""Numbers the long table's rows, and says where each stood in the user's sheets."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from redoxlab.findings import Finding
from redoxlab.tables.files.frames import FIRST_ROW
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.origins import Origin
from redoxlab.tables.layout.sheets import Sheet
from redoxlab.tables.reshaping.part import PLACE, ROW, Part


def numbered_rows(
    table: pd.DataFrame, parts: Sequence[Part], every_part: Sequence[Part]
) -> tuple[pd.Index, dict[int, Origin], list[Finding]]:
    """Returns each row's number and origin, and the sheets' findings under those numbers.

    Rows keep their own numbers where they are all whole rows of one sheet.
    """
    sheets = list(dict.fromkeys(part.sheet for part in every_part))
    found = [(part.sheet, finding) for part in every_part for finding in part.findings]
    found += [(sheet, finding) for sheet in sheets for finding in sheet.findings]
    if not (sheets[1:] or any(part.holds for part in parts) or table[ROW].duplicated().any()):
        return pd.Index(table[ROW] + 1, int, name="row"), {}, [finding for _, finding in found]
    origins, are_runs = {}, [not part.has_a_run_in_each_row for part in parts]
    for number, (row, column, header, n) in enumerate(table[PLACE].to_numpy(), FIRST_ROW):
        sheet, letters = parts[n].sheet, column_letters(column) if header else ""
        origins[number] = Origin(sheet.place, row + 1, letters, header, are_runs[n], sheet.prefix)
    index = pd.Index(origins, int, name="row")
    numbers = {(place.sheet, place.row): n for n, place in origins.items() if not place.header}

    def number_of(sheet: Sheet, row: int) -> int:
        """Returns the number of a sheet's row.

        One that is no reading gets one after the table's.
        """
        number = numbers.setdefault((sheet.place, row), FIRST_ROW + len(origins))
        origins.setdefault(number, Origin(sheet.place, row))
        return number

    located = [
        replace(f, rows=tuple(number_of(sheet, row) for row in f.rows)) for sheet, f in found
    ]
    return index, origins, located
