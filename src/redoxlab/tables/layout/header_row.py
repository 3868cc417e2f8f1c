"""Which row, of which sheet or under which delimiter, is the header."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from redoxlab.errors import StudyError
from redoxlab.findings import quoted
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.files.grids import Cell, Grid, filled
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.wide_heading import wide_row

_DEEPEST_HEADER, _ROWS_TO_TELL = 200, 20


@dataclass(frozen=True)
class Header:
    grid: Grid
    position: int
    matches: int
    names: set[str]
    heads_numbers: bool  # whether any stand under a name that was asked for
    fits: bool  # whether the next rows are no wider

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def standing(self) -> tuple[int, bool, bool, bool]:
        """A title, a sheet of explanations or a hidden copy may hold the same names."""
        return self.matches, self.width > 1, self.heads_numbers, not self.grid.hidden

    @property
    def is_all_text(self) -> bool:
        return self.matches > 0 and not any(map(possible_values, self.names))


def find_header(
    file: TableFile, grids: list[Grid], expected: Collection[str], section: str
) -> Header:
    keys = {header_key(name) for name in expected}
    candidates = [header for grid in grids for header in _candidates(grid, keys)]
    if not candidates:
        raise StudyError(f"{file.name} is empty.")
    # With no match the widest row is taken, so that the caller can suggest a name from it.
    # A row of results may hold a target's name too, as those of next_experiments.csv do.
    best = max(candidates, key=lambda h: (h.standing, h.is_all_text, h.width, h.fits))
    rivals = {h.grid.sheet: None for h in candidates if h.standing == best.standing and h.width > 1}
    if not best.matches:
        heads = [(grid, wide_row(grid.head(_DEEPEST_HEADER))) for grid in grids if not grid.hidden]
        wide = [h for h in candidates if any(h.grid is g and h.position == n for g, n in heads)]
        rivals = dict.fromkeys(header.grid.sheet for header in wide)
        best = max(wide, key=lambda header: header.width, default=best)
    if len(rivals) > 1:
        have = "all have" if best.matches else "may all hold"
        several = ", or list several to use them together" * (section == "data")
        raise StudyError(
            f"{file.name}: the sheets {quoted(rivals)} {have} the columns "
            f"asked for. Choose one with {section}.sheet{several}."
        )
    # Where blocks are pasted together, a later header may have more columns than the first.
    return next(
        h
        for h in candidates
        if h is best
        or (
            h.grid is best.grid
            and h.matches == best.matches
            and h.width > 1
            and h.names <= best.names
            and h.position < best.position - 1
        )
    )


def _candidates(grid: Grid, keys: set[str]) -> Iterator[Header]:
    rows = grid.head(_DEEPEST_HEADER + _ROWS_TO_TELL)
    for position, row in enumerate(rows[:_DEEPEST_HEADER]):
        spelt = [header_key(cell_text(cell)) for cell in row]
        asked = [n for n, key in enumerate(spelt) if key in keys]
        below = rows[position + 1 : position + 1 + _ROWS_TO_TELL] if asked else []
        under = [cell_text(other[n]) for other in below for n in asked if n < len(other)]
        fits = not any(filled(other[len(row) :]) for other in below)
        if names := set(spelt) - {""}:
            yield Header(
                grid, position, len(keys & names), names, any(map(possible_values, under)), fits
            )


def widest_titles(
    file: TableFile, titles: list[Cell], rows: dict[int, list[Cell]], number: int
) -> list[Cell]:
    """The header, with any columns that a repeat of it further down adds."""
    names = {title for title in titles if title != ""}
    for other, row in rows.items():
        if len(names) > 1 and len(names.intersection(row)) > max(1, len(names) / 2):
            pairs = list(zip_longest(titles, row, fillvalue=""))
            if all("" in pair or pair[0] == pair[1] for pair in pairs):
                titles = [title or cell for title, cell in pairs]
            elif other > number + 1:  # directly below, it is the second line of the header
                raise StudyError(
                    f"{file.name}: row {other} repeats the header of row {number}, but with other "
                    "columns or in another order. Put all rows under one header."
                )
    return titles
