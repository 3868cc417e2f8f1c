"""Records where each row of a reshaped table stood in the user's own sheets."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from redoxlab.errors import rows_text
from redoxlab.findings import Finding, listed

ORIGIN_HEADERS = ["from_sheet", "from_row", "from_column"]
_MOST_CELLS = 6


class Origin(NamedTuple):
    """Says in which sheet, row and column one reading stood."""

    sheet: str  # or file; "" if there is only one
    row: int
    letters: str = ""  # of the result's column, where several were put under one another
    header: str = ""
    is_a_run: bool = False  # whether that column is a run of its own
    prefix: str = ""  # that names its sheet in an address

    @property
    def of(self) -> str:
        """Returns what must be said beside the row's number for a reader to find the run."""
        names = filter(None, [self.sheet, self.header * self.is_a_run])
        return " of " + text if (text := ", ".join(f"'{name}'" for name in names)) else ""


@dataclass(frozen=True)
class Origins:
    """Holds where each row stood. With no `rows`, the table is as its sheet has it."""

    rows: dict[int, Origin] = field(default_factory=dict)
    gathered: list[str] = field(default_factory=list)  # the columns that were made of several

    def name(self, row: int) -> int | str:
        """Returns a row's name to follow the word "row", such as 7 or "7 of 'Sheet2'"."""
        origin = self.rows.get(row, Origin("", row))
        return f"{origin.row}{origin.of}" if origin.of else int(origin.row)

    def each(self, rows: Iterable[int]) -> str:
        return "; ".join(dict.fromkeys(str(self.name(row)) for row in rows))

    def names(self, rows: Iterable[int | None]) -> pd.Series:
        """Returns the rows' names as a column, which holds whole numbers where those say enough."""
        names = [None if pd.isna(row) else self.name(int(row or 0)) for row in rows]
        return pd.Series(names, dtype=object if any(isinstance(n, str) for n in names) else "Int64")

    def text(self, rows: Iterable[int], most: int | None = None) -> str:
        by_place: dict[str, set[int]] = {}
        for origin in (self.rows.get(row, Origin("", row)) for row in rows):
            by_place.setdefault(origin.of, set()).add(origin.row)
        return "; ".join(
            rows_text(sorted(numbers), most) + place for place, numbers in by_place.items()
        )

    def cells_text(self, rows: list[int]) -> str:
        """Names the rows and their headers for an error, which must lead to the very cell."""
        origins = [self.rows[row] for row in rows]
        headers = listed(
            f"'{origin.header}'" for origin in origins if origin.header and not origin.is_a_run
        )
        return self.text(rows, 20) + f" (under {headers})" * bool(headers)

    def addresses(self, rows: Iterable[int]) -> list[str]:
        """Returns the user's own rows or cells, as `data.exclude` takes them."""
        origins = (self.rows.get(row, Origin("", row)) for row in rows)
        return list(dict.fromkeys(f"{o.prefix}{o.letters * o.is_a_run}{o.row}" for o in origins))

    def one_for_each_row(self, rows: pd.Index) -> pd.Index | None:
        """Returns one row for each of the user's own, or None if none was spread over several."""
        if not self.gathered:
            return None
        places = [(origin.of, origin.row) for origin in map(self.rows.__getitem__, rows)]
        return rows[~pd.Series(places).duplicated().to_numpy()]

    def frame(self, rows: pd.Index) -> pd.DataFrame:
        if not self.rows:
            return pd.DataFrame(index=rows)
        places = [
            (origin.sheet, origin.row, origin.header) for origin in map(self.rows.__getitem__, rows)
        ]
        frame = pd.DataFrame(places, rows, ORIGIN_HEADERS)
        return frame.loc[:, (frame != "").any()]

    def located(self, findings: Iterable[Finding]) -> list[Finding]:
        """Returns the findings with the user's own rows, split into one for each sheet."""
        return [on_sheet for finding in findings for on_sheet in self._in_each_sheet(finding)]

    def _in_each_sheet(self, finding: Finding) -> list[Finding]:
        if not (self.rows and finding.rows):
            return [finding]
        by_sheet: dict[str, list[Origin]] = {}
        for origin in map(self.rows.__getitem__, finding.rows):
            by_sheet.setdefault(origin.sheet, []).append(origin)
        is_of_cells = not finding.columns or not set(finding.columns).isdisjoint(self.gathered)
        is_of_cells &= finding.kind != "duplicate_kept"  # every curve starts alike
        found = []
        for sheet, origins in by_sheet.items():
            cells = [cell for cell in origins if cell.header and is_of_cells]
            names = listed((f"{o.letters}{o.row} under '{o.header}'" for o in cells), _MOST_CELLS)
            place = ", ".join(filter(None, [sheet and f"'{sheet}'", names and f"cell {names}"]))
            found.append(
                replace(
                    finding,
                    message=finding.message
                    + f" In {place}{'.' * (place[-1:] != '.')}" * bool(place),
                    rows=tuple(sorted({cell.row for cell in origins})),
                    columns=(*finding.columns, *dict.fromkeys(cell.header for cell in cells)),
                )
            )
        return found
