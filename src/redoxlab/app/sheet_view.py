"""Shows one page of a user's sheet, with each cell coloured by how it was read."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from redoxlab.findings import Finding
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.layout.sheets import column_number
from redoxlab.tables.reshaping.cell_uses import HEADER, SheetUses

_CELLS_A_PAGE, _MOST_ROWS, _MOST_COLUMNS = 5000, 100, 400
_FEW = 10
Marks = Mapping[tuple[int, int], list[int]]  # the findings by row and column. Column -1 is the row


@dataclass(frozen=True)
class ShownCell:
    """Holds one cell as the page shows it."""

    text: str
    use: str
    typed: str | None  # what the file says, where the study corrects it
    findings: list[int]


class SheetView:
    """Gives the rows of a sheet that one page shows."""

    def __init__(self, sheets: Sequence[SheetUses], name: str, row: int) -> None:
        """Shows the sheet of that name, or the first that is read, from the page with that row."""
        self.sheets, usual = sheets, next((each for each in sheets if each.parts), sheets[0])
        self.shown = next((each for each in sheets if each.name == name), usual)
        self.height, width = self.shown.uses.shape
        self.letters = list(map(column_letters, range(min(width, _MOST_COLUMNS))))
        self.size = min(_MOST_ROWS, _CELLS_A_PAGE // len(self.letters) + 1)
        last_page = math.ceil(self.height / self.size) - 1
        self.top = self.size * min(max(0, (row - 1) // self.size), last_page)

    def rows(self, marks: Marks) -> dict[int, list[ShownCell]]:
        """Returns the cells by their row's number. The header stands on every page."""
        sheet, uses = self.shown.sheet, self.shown.uses
        headers = [row for row in range(min(self.top, 20)) if HEADER in uses[row]]

        def cell(row: int, column: int) -> ShownCell:
            read, typed = sheet.cells[row, column], [*sheet.rows[row][column : column + 1], ""][0]
            use = uses[row, column] if read != "" else ""
            corrected = None if read == typed else cell_text(typed)
            return ShownCell(cell_text(read), use, corrected, marks.get((row, column), []))

        rows = [*headers, *range(self.top, min(self.height, self.top + self.size))]
        return {row + 1: [cell(row, n) for n in range(len(self.letters))] for row in rows}

    def marks(self, numbered: Mapping[int, Finding], origins: Origins) -> Marks:
        marks, shown = defaultdict(list), self.shown
        headers = [row for part in shown.parts[:1] for row in part.header[-1:]]
        count = sum(len(part.frame) for part in shown.parts)
        # To mark most of a sheet would hide the few cells that stand out.
        rare = {n: f for n, f in numbered.items() if len(f.rows) <= max(_FEW, count / 3)}
        for number, finding in rare.items() if shown.parts else []:
            columns = sorted(shown.columns_of(finding.columns))
            places = [] if finding.rows else [(row, n) for row in headers for n in columns]
            for origin in (origins.rows.get(row, Origin("", row)) for row in finding.rows):
                of_the_reading = [column_number(origin.letters) if origin.letters else -1]
                is_here = origin.sheet == shown.sheet.place
                places += [(origin.row - 1, n) for n in columns or of_the_reading if is_here]
            for place in dict.fromkeys(places):
                marks[place].append(number)
        return marks

    def place_of(self, row: int, origins: Origins) -> dict[str, object]:
        """Returns the sheet and the row to show for a row of the long table."""
        origin = origins.rows.get(row, Origin("", row))
        read = (each for each in self.sheets if each.parts and each.sheet.place == origin.sheet)
        return {"sheet": next(read, self.shown).name, "row": origin.row}
