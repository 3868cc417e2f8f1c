"""The one operation behind every layout: each reading of a rectangle, with its conditions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_rows, question, setting_line
from redoxlab.schema.headers import read_header
from redoxlab.study import Rectangle
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.files.grids import column_letters, filled
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption
from redoxlab.tables.layout.column_names import column_names, header_of
from redoxlab.tables.layout.sheets import DITTO, EMPTY, NUMBER, WORD, Sheet, Span, column_number
from redoxlab.tables.layout.summary_rows import summary_rows
from redoxlab.tables.reshaping.conditions import REPLICATE, conditions_of, unused
from redoxlab.tables.reshaping.continued import continued_right, filled_down

ROW, COLUMN, HEADER = PLACE = [
    "\n1",
    "\n2",
    "\n3",
]  # where each reading stands. No header has a line break
_MOST_PREDICTED = 5  # rows at the end of a table
_SETTING = "data.tables"


@dataclass(eq=False)
class Part:
    """The long table of one rectangle. Its rows and columns are the sheet's, from 0."""

    table: Rectangle
    sheet: Sheet
    rows: list[int]  # all that it covers, whether they are readings or not
    columns: list[int]
    header: list[int]  # the rows that name its columns
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    units: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # of each column, as the sheet has it
    spelt: dict[str, str] = field(default_factory=dict)  # the long table's name for each of its own

    @property
    def holds(self) -> str | None:
        return self.table.holds and self.spelt.get(self.table.holds, self.table.holds)

    @property
    def above(self) -> list[str]:
        return [name for names in self.table.above.values() for name in names]


def carry_out(
    table: Rectangle,
    sheet: Sheet,
    blocks: Sequence[Block],
    others: Sequence[Rectangle],
    expected: Collection[str],
    keeps_every_row: bool = False,
) -> Part:
    """Returns the readings with their conditions. An open range ends with its block, or where one
    of the `others` begins."""
    part = _placed(table, sheet, blocks, others)
    rows = _without_headings(part, keeps_every_row)
    if table.holds is None:
        repeats = [row for row in part.rows if row not in rows and _repeats_the_header(part, row)]
        names, part.units, named = column_names(sheet, part.header, rows, part.columns, expected)
        names |= {
            n: sheet.text(r, n)
            for r in repeats
            for n in names
            if not sheet.text(part.header[-1], n)
            and sheet.text(r, n)
            and not any(sheet.text(h, n) for h in part.header)
        }
        part.names, part.findings, readings = names, part.findings + named, []
        beside = {column: [name] for column, name in names.items()}
        _check_width(part, rows)
        beneath = [row + 1 for row in part.header[1:] if part.units]
        part.findings += about_rows("units_row", "The header goes on here, with units.", beneath)
    else:
        beside = {column_number(letter): names for letter, names in table.beside.items()}
        readings = part.columns
    only = {column_number(letter): labels for letter, labels in table.only.items()}
    columns = [*dict.fromkeys([*beside, *only, *readings])]
    if max(columns, default=0) >= sheet.cells.shape[1] or max(table.above, default=0) > len(
        sheet.rows
    ):
        raise misfit(sheet, f"it ends before the cells that go with {table.cells}")
    titles = [beside.get(column, [str(column)])[0] for column in columns]
    cells = pd.DataFrame(sheet.cells[rows][:, columns], rows, titles, object)
    dittos = pd.DataFrame(sheet.kinds[rows][:, columns] == DITTO, rows, titles)
    once = [titles[columns.index(n)] for n in map(column_number, table.continues) if n in columns]
    cells = filled_down(cells, dittos, once).set_axis(columns, axis=1)
    is_excluded = sheet.excluded[rows][:, columns]
    cells = cells.mask(is_excluded, "")[~is_excluded.all(axis=1)] if is_excluded.any() else cells
    for column, labels in only.items():
        part.rows = [
            row
            for row in part.rows
            if row not in cells.index or cell_text(cells.at[row, column]) in labels
        ]
        cells = cells[cells[column].map(cell_text).isin(labels)]
    if len(cells) and not keeps_every_row:
        cells = _without_statistics(part, cells, {n: names[0] for n, names in beside.items()}, only)
    if table.holds is None:
        frame = cells.set_axis(titles, axis=1).assign(**{ROW: cells.index, COLUMN: -1, HEADER: ""})
    else:
        frame = _long(part, cells, beside)
    for name, value in reversed(table.all.items()):
        if name in frame:
            raise StudyError(f"{_SETTING}: '{name}' is under all, but {sheet.title} has it too.")
        frame.insert(0, name, pd.Series(value, frame.index, object))
    part.frame = frame.reset_index(drop=True)
    return part


def misfit(sheet: Sheet, why: str) -> StudyError:
    return StudyError(
        f"{_SETTING}: {sheet.title} does not fit the reading in the study: {why}. Correct the "
        f"reading, or delete {_SETTING} to have it proposed afresh."
    )


def _placed(
    table: Rectangle, sheet: Sheet, blocks: Sequence[Block], others: Sequence[Rectangle]
) -> Part:
    spans = [Span.of(text, f"{_SETTING}: cells") for text in table.cells.split(",")]
    if strays := [
        n
        for n in [*table.beside, *table.only, *table.continues]
        if not (n.isascii() and n.isalpha())
    ]:
        raise StudyError(f"{_SETTING}: '{strays[0]}' is not the letter of a column.")
    (height, width), top, left = sheet.cells.shape, spans[0].top, spans[0].left
    if top > height or max(span.left for span in spans) >= width:
        raise misfit(sheet, f"it has no cells {table.cells}")
    lined_up = [block for block in blocks if block.columns[0] <= left <= block.columns[-1]]
    onward = [
        block
        for block in lined_up
        if max(block.rows + block.header, default=0) >= top - (not block.rows)
    ]
    block = onward[0] if onward else Block(sheet, list(range(width)))
    bottom = max(block.rows, default=top - 1)
    starts = {Span.of(other.cells.split(",")[0], _SETTING).top for other in others} - {top}
    for section in onward[1:]:
        if not (
            section.is_a_section and starts.isdisjoint(range(bottom + 1, section.rows[-1] + 1))
        ):
            break
        block, bottom = section, section.rows[-1]
    else:
        bottom = bottom if block.footer else height - 1
    rows, columns = set[int](), set[int]()
    for span in spans:
        end = min(
            [
                bottom,
                *(
                    start - 1
                    for start in starts
                    if start > top and start in block.rows and not table.holds
                ),
            ]
        )
        rows.update(
            range(span.top, min(height - 1, end if span.bottom is None else span.bottom) + 1)
        )
        columns.update(
            range(
                span.left,
                min(width - 1, block.columns[-1] if span.right is None else span.right) + 1,
            )
        )
    header = (
        [row - 1 for row in table.header] or [row for row in block.header if row < top] or [top - 1]
    )
    if not table.holds and not (
        0 <= min(header) <= max(header) < height
        and (sheet.kinds[header][:, sorted(columns)] >= WORD - 1).any()
    ):
        raise misfit(sheet, f"there is no header in row {max(header) + 1}")
    if (
        not table.holds
        and table.header
        and onward
        and not block.is_a_section
        and top <= max(block.header, default=-1)
    ):
        raise misfit(sheet, f"its header is now in row {max(block.header) + 1}")
    return Part(table, sheet, sorted(rows), sorted(columns), [row for row in header if row >= 0])


def _repeats_the_header(part: Part, row: int) -> bool:
    cells = part.sheet.cells[[*part.header, row]][:, part.columns]
    is_alike = ((cells[:-1] == cells[-1]) | (cells[:-1] == "")).all(axis=1) & (
        cells[:-1] == cells[-1]
    ).any(axis=1, where=cells[-1] != "")
    return bool(is_alike.any())


def _without_headings(part: Part, keeps_every_row: bool) -> list[int]:
    """Returns the rows that may be readings: no empty one, no header again and no line of text."""
    sheet, table = part.sheet, part.table
    columns = sorted(
        {*part.columns, *(n for n in map(column_number, table.beside) if n < sheet.cells.shape[1])}
    )
    kinds, rows = sheet.kinds[part.rows][:, columns], np.array(part.rows, int)
    counts, has_words = (
        (kinds != EMPTY).sum(axis=1),
        (kinds[:, 0] >= WORD - 1) if len(columns) else False,
    )
    first = sheet.cells[rows, columns[0]]
    is_known = np.isin(first, sheet.cells[part.header, columns[0]]) | (
        (kinds == NUMBER).sum(axis=1) == 0
    )
    repeats = [r for r in rows[is_known & (counts > 0)].tolist() if _repeats_the_header(part, r)]
    is_lone = (counts == 1) & has_words & (len(columns) > 1) & (not keeps_every_row)
    is_lone &= ~np.isin(first, first[counts > 1]) if is_lone.any() else True
    notes = [
        r for r in rows[is_lone].tolist() if r not in repeats and not sheet.excluded[r, columns[0]]
    ]
    part.findings += about_rows(
        "repeated_header", "Rows that repeat the header were skipped.", np.add(repeats, 1)
    )
    if among := [row + 1 for row in notes if row < rows[counts > 1].max(initial=0)]:
        message = (
            f"Is '{sheet.text(among[0] - 1, columns[0])}' only a note? Such lines among the rows "
            "were skipped. If they name a condition, give the first rows a heading too."
        )
        answers = {
            "Yes, a note": setting_line("data.exclude", [sheet.address(str(n)) for n in among])
        }
        part.findings.append(question("unused_cells", message, answers, rows=among))
    skipped = {*repeats, *rows[is_lone].tolist(), *(row - 1 for row in table.above)}
    return [row for row in rows[counts > 0].tolist() if row not in skipped]


def _check_width(part: Part, rows: list[int]) -> None:
    """In a text file, a row that is longer than the header has had its cells shifted."""
    sheet = part.sheet
    width = (
        max(
            len(sheet.rows[row])
            for row in part.rows + part.header
            if row in part.header or _repeats_the_header(part, row)
            if row not in set(rows)
        )
        if sheet.cells.shape[1] > len(sheet.rows[part.header[-1]])
        else None
    )
    for row in rows if width else []:
        extra = sheet.rows[row][width:]
        has_numbers = filled(extra) and any(possible_values(cell_text(c)) for c in sheet.rows[row])
        # Lines of next_experiments.csv bring cells of their own, among them in_domain.
        if has_numbers and not {"True", "False"} & set(extra) and not sheet.excluded[row].all():
            raise StudyError(
                f"{sheet.file.name}: row {row + 1} has more cells than the header. "
                "A comma inside a number or a label needs quotation marks around the cell."
            )


def _without_statistics(
    part: Part, cells: pd.DataFrame, names: dict[int, str], only: Collection[int]
) -> pd.DataFrame:
    """Returns the rows without totals, means, deviations and predictions."""
    dropped, said = pd.Series(False, cells.index), list(only)
    for column in names:
        if (part.sheet.kinds[cells.index, column] != WORD).all() or cells[column].nunique() > 200:
            continue
        captions = {cell: read_caption(cell) for cell in set(cells[column]) - {""}}
        kinds = {cell: caption.statistic for cell, caption in captions.items() if caption.statistic}
        are_counts = all(
            (c.mark and not c.label)
            or not (c.label or c.statements)
            or read_header(c.text).says_only("reading", "run")
            for c in captions.values()
        )
        if (
            are_counts
            and kinds
            and (
                len(kinds) > 1 or read_header(names[column]).says("replicate") or len(captions) == 2
            )
        ):
            has_readings = len(kinds) < len(captions)
            dropped |= cells[column].isin(
                [c for c, kind in kinds.items() if has_readings or kind == "error"]
            )
            said.append(column)
        last = cells[column].iloc[-_MOST_PREDICTED:]
        fitted = [
            cell for cell in last if cell in kinds and read_header(str(cell)).concepts == {"fit"}
        ]
        is_a_note = read_header(names[column]).says("notes")
        dropped |= (
            cells[column].isin(fitted) & ~cells[column].duplicated(keep=False) & (not is_a_note)
        )
    rows = cells[~dropped].drop(columns=said).rename(index=lambda row: row + 1)
    summaries, doubtful = summary_rows(rows) if rows.size else ([], [])
    dropped |= cells.index.isin(np.subtract(summaries, 1))
    message = "Rows of totals, averages, deviations or predictions were left out."
    part.findings += about_rows("summary_row", message, cells.index[dropped] + 1)
    if doubtful:
        message = (
            "Is the last row an average? Each of its numbers is the mean of its column, as at the "
            "centre of a design, so it is used as an experiment."
        )
        answers = {
            "Yes, leave it out": setting_line(
                "data.exclude", [part.sheet.address(str(doubtful[0]))]
            )
        }
        part.findings.append(question("doubtful_row", message, answers, rows=doubtful))
    return cells[~dropped]


def _long(part: Part, cells: pd.DataFrame, beside: dict[int, list[str]]) -> pd.DataFrame:
    """Returns a row for each cell of the rectangle, with the conditions of its row and column."""
    sheet, holds = part.sheet, str(part.table.holds)
    of_rows = pd.DataFrame({ROW: cells.index}, cells.index)
    for column, names in beside.items():
        part.names[column], beneath = header_of(sheet, part.header, column)
        part.units |= {names[0]: beneath} if beneath and len(names) == 1 else {}
        is_plain = not names[1:] and part.names[column] == names[0]
        values = {
            cell: [cell] if is_plain else conditions_of(cell, names, holds)
            for cell in set(cells[column])
        }
        of_rows[names] = pd.DataFrame(
            [values[cell] for cell in cells[column]], cells.index, names, object
        )
    header = sorted(
        {*part.header, *(row - 1 for row in part.table.above if row <= min(part.rows, default=row))}
    )
    across = list(range(min([*beside, *part.columns]), part.columns[-1] + 1))
    lines = continued_right(sheet, header, across)
    of_columns = pd.DataFrame({COLUMN: part.columns})
    for column in part.columns:
        texts = (cell_text(line[column - across[0]]) for line in lines.values())
        part.names[column] = " ".join(dict.fromkeys(filter(None, texts))) or column_letters(column)
    of_columns[HEADER] = of_columns[COLUMN].map(part.names)
    for row, names in part.table.above.items():
        line = lines.get(row - 1) or sheet.cells[row - 1, across]
        texts = ["" if sheet.excluded[row - 1, n] else line[n - across[0]] for n in part.columns]
        of_columns[names] = pd.DataFrame(
            [conditions_of(t, names, holds) for t in texts], columns=names, dtype=object
        )
    same = of_columns.drop(columns=[COLUMN, HEADER]).assign(**{ROW: 0}).astype(str)
    if (
        same.duplicated().any()
        and part.above
        and not any(read_header(n).says("replicate", "run") for n in part.above)
    ):
        count = same.groupby(list(same)).cumcount() + 1
        of_columns[unused(REPLICATE, [*of_rows, *of_columns])] = count.astype(str).astype(object)
    if twice := ({*of_rows} & {*of_columns}) or {holds} & {*of_rows, *of_columns}:
        raise StudyError(
            f"{_SETTING}: '{min(twice)}' is named twice for the cells {part.table.cells}."
        )
    frame = of_rows.merge(of_columns, how="cross")
    if not any(
        read_header(name).is_an_axis and read_header(name).quantity in ("duration", "load")
        for name in part.above
    ):
        frame = frame[[*of_columns, *of_rows]]  # what holds for a whole run comes first
    frame[holds] = pd.Series(cells[part.columns].to_numpy().ravel(), dtype=object)
    return frame
