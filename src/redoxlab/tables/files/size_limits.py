"""Limits the size of a table. Past these limits, a run would exhaust the memory or never end."""

from redoxlab.errors import StudyError

MOST_ROWS = 200_000
MOST_COLUMNS = 2_000
MOST_CELLS = 20_000_000
MOST_LABELS = 1_000  # in one input
MOST_FILE_BYTES = 200 * 10**6
MOST_UNPACKED_BYTES = 10**9  # of a workbook, which is a compressed archive


def check_bytes(size: int, most: int, what: str) -> None:
    if size > most:
        raise StudyError(
            f"{what} {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB. "
            "Save the table of experiments alone, in a file of its own."
        )


def check_extent(rows: int, columns: int, where: str) -> None:
    """Raises an error for a sheet that is past the limits.

    `rows` and `columns` count from the sheet's corner to its last filled cell.
    """
    spare_rows = 200  # for titles and headers
    for size, most, spare, noun in [
        (rows, MOST_ROWS, spare_rows, "rows"),
        (columns, MOST_COLUMNS, 0, "columns"),
        (rows * columns, MOST_CELLS, spare_rows * columns, "cells"),
    ]:
        if size > most + spare:
            raise StudyError(
                f"{where} reaches row {rows:,} and column {columns:,}, and the limit is {most:,} "
                f"{noun}. Shorten the table, or delete any stray cell far from it."
            )
