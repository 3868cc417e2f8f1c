"""Tells the titles, headers, readings and footers apart in some columns of a sheet."""

from itertools import takewhile

import numpy as np

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import rough_number
from redoxlab.tables.layout.blocks import Block, are_numeric
from redoxlab.tables.layout.captions import is_a_name, read_caption
from redoxlab.tables.layout.sheets import AMOUNT, EMPTY, GAP, NUMBER, WORD, Sheet
from redoxlab.tables.layout.stated_cells import conditions_noted, stated_along, stated_beneath
from redoxlab.tables.layout.wording import as_a_unit, is_a_setting

ROWS_TO_TELL = 30


class Strip:
    """Reads some columns of a sheet from the top down. `keys` are those of the expected headers."""

    def __init__(self, sheet: Sheet, columns: list[int], keys: set[str]) -> None:
        self._sheet, self._columns, self._keys = sheet, columns, keys
        self._kinds, self._cells = sheet.kinds[:, columns], sheet.cells[:, columns]
        self._is_filled = self._kinds != EMPTY
        self._first = self._is_filled.argmax(axis=1)
        self._blocks: list[Block] = []

    def blocks(self) -> list[Block]:
        heading, rows, named = list[int](), list[int](), dict[object, int]()
        has_a_number = (self._kinds == NUMBER).any(axis=1)
        for row in np.flatnonzero(self._is_filled.any(axis=1)).tolist():
            if has_a_number[row]:
                is_new = bool(rows) and self._heads(row, rows, named)
            else:
                is_new = not rows or self._interrupts(row, rows)
                is_new = is_new or (self._is_a_line(row) and self._is_a_preamble(heading, rows))
            if is_new and rows and not has_a_number[row] and self._is_a_preamble(heading, rows):
                heading, rows = heading + rows, []
            elif is_new and rows:
                # A title need not stand in the first column.
                titles = [*takewhile(self._is_a_title, rows[:0:-1])][::-1]
                self._close(heading, rows[: len(rows) - len(titles)])
                heading, rows = titles, []
            if has_a_number[row] and not rows:
                top = heading if any(map(self._is_a_line, heading)) else [*heading, row]
                named = {self._cells[line, self._first[line]]: line for line in top}
            (rows if has_a_number[row] or not is_new else heading).append(row)
        if rows or (heading and not self._blocks):
            self._close(heading, rows)
        else:
            self._take_as_footnotes(heading)
        return self._blocks

    def _starts_with_a_word(self, row: int) -> bool:
        return bool(self._kinds[row, self._first[row]] == WORD)

    def _lead(self, row: int) -> str:
        return self._sheet.text(row, self._columns[self._first[row]])

    def _is_a_line(self, row: int) -> bool:
        """Tells whether it has several texts, as a header has. A title has one."""
        return len(set(self._cells[row, self._is_filled[row]])) > 1 or len(self._columns) == 1

    def _is_a_title(self, row: int) -> bool:
        return not self._is_a_line(row) and self._kinds[row].max() >= AMOUNT

    def _numeric(self, rows: list[int]) -> np.ndarray:
        return are_numeric(self._kinds[rows[-ROWS_TO_TELL:]])

    def _follows_a_gap(self, row: int) -> bool:
        return not self._is_filled[row - 1].any()

    def _heads(self, row: int, rows: list[int], named: dict[object, int]) -> bool:
        """Tells whether a row of numbers is the header of more rows.

        `named` has the rows of the present header, by the word with which each begins.
        """
        if not self._starts_with_a_word(row):
            return False
        lead, first = self._cells[row, self._first[row]], self._first[row]
        if lead in named:
            is_over_numbers = NUMBER in self._kinds[named[lead]] and is_a_name(self._lead(row))
            return bool(self._numeric(rows)[first] or is_over_numbers)
        goes_on = row + 1 < len(self._kinds) and self._kinds[row + 1, first] == NUMBER
        return goes_on and self._follows_a_gap(row) and is_a_name(self._lead(row))

    def _interrupts(self, row: int, rows: list[int]) -> bool:
        """Tells a header or a title from a row that only lacks its numbers."""
        is_text = np.isin(self._kinds[row], (WORD, AMOUNT))
        if self._is_a_line(row) or not is_text.any():
            return bool((self._are_headings(row) & self._numeric(rows)).any())
        first = self._first[row]
        return first == 0 and self._cells[row, 0] not in self._cells[rows[-ROWS_TO_TELL:], 0]

    def _are_headings(self, row: int) -> np.ndarray:
        """Tells which cells may head a column. Amounts do not, if the row begins with one."""
        kinds = self._kinds[row]
        return (kinds == WORD) | ((kinds == AMOUNT) & (kinds[0] != AMOUNT)) | (kinds == NUMBER)

    def _is_a_preamble(self, heading: list[int], rows: list[int]) -> bool:
        """Tells whether these rows only state conditions, as "pH | 3" and "pH | 3 | 5 | 7" do."""
        lines = [*filter(self._is_a_line, heading), *rows]
        if len(rows) == 1 and heading and self._stated_beneath(heading[-1]):
            return not self._blocks or self._blocks[-1].titles != []
        if len(rows) > 2 * ROWS_TO_TELL or not all(map(self._starts_with_a_word, rows)):
            return False
        for text in {str(cell) for cell in self._cells[lines][self._kinds[lines] == WORD]}:
            is_a_result = read_header(text).quantity in ("removal", "power_density", "uptake")
            if header_key(text) in self._keys or is_a_result:
                return False
        leads = list(map(self._lead, rows))
        is_stated = all(self._stated_along(row) or is_a_name(self._lead(row)) for row in rows)
        # Rows with no header of their own are no table, if another header follows at once.
        is_a_header = lines == rows and self._is_filled[rows[-1] + 1].any() and not rows[3:]
        is_a_header = is_a_header and (
            not self._blocks or self._follows_a_gap((heading or rows)[0])
        )
        return len(set(leads)) == len(leads) and (is_stated or bool(is_a_header))

    def _stated_along(self, row: int) -> str:
        return stated_along(self._sheet, row, self._columns, self._keys)

    def _stated_beneath(self, row: int) -> str:
        return stated_beneath(self._sheet, row, self._columns, self._keys)

    def _close(self, heading: list[int], rows: list[int]) -> None:
        above = self._blocks[-1] if self._blocks else None
        if above and heading and self._begins_with_a_footnote(heading, above):
            self._take_as_footnotes(heading[:1])
            heading = heading[1:]
        block = Block(self._sheet, self._columns)
        heading, rows = self._with_numbered_headers(heading, rows, above)
        stated = {row: title for row in heading[:-2] if (title := self._stated_beneath(row))}
        for row in heading[::-1]:
            if row in stated:
                block.titles.insert(0, stated[row])
            elif row - 1 not in stated:
                self.take(block, row, rows)
        if not rows:  # a table of labels alone, or one that has yet to be filled in
            lines = block.header or heading
            widths = [self._is_filled[row].sum() for row in lines]
            first = lines[int(np.argmax(widths))]
            block.header, rows = [first], [row for row in heading if row > first]
        block.rows, block.footer = self._apart_from_the_footer(rows)
        if above and self._goes_on(above, block):
            if not (block.titles or above.footnote):
                above.rows += above.footer + block.rows
                above.footer = block.footer
                return
            block.header, block.is_a_section = block.header or above.header, not block.header
        self._blocks.append(block)

    def _begins_with_a_footnote(self, heading: list[int], above: Block) -> bool:
        """Tells whether the first line of text between two tables belongs to the upper one.

        An empty row must follow it. If one stands above it too, it must list conditions as the
        sheet's last line does, and as no title of the upper table does.
        """
        row = heading[0]
        if self._is_a_line(row) or self._is_filled[row + 1 : row + 2].any():
            return False
        last = int(np.flatnonzero(self._is_filled.any(axis=1))[-1])
        is_titled = any(read_caption(title).statements for title in above.titles)
        is_like_the_last = not is_titled and all(map(self._conditions_noted, (row, last)))
        return is_like_the_last or not self._follows_a_gap(row)

    def _conditions_noted(self, row: int) -> str:
        return "" if self._is_a_line(row) else conditions_noted(self._lead(row))

    def _take_as_footnotes(self, rows: list[int]) -> None:
        """Gives the conditions that these rows state to the last table, in all its sections."""
        footnote = ", ".join(filter(None, map(self._conditions_noted, rows)))
        for block in self._blocks[::-1]:
            block.footnote = block.footnote or footnote
            if not block.is_a_section:
                break

    def _goes_on(self, above: Block, block: Block) -> bool:
        """Tells whether it has the header of the block above, or none and the same columns."""
        if not block.header:
            old, new = (self._is_filled[section.rows].any(axis=0) for section in (above, block))
            return bool((old & new).sum() >= old.sum() / 2)
        if len(block.header) > len(above.header) or above.footer:
            return False
        pairs = zip(self._cells[above.header[0]], self._cells[block.header[0]], strict=True)
        return all(old in ("", new) for old, new in pairs) and self._is_alike(above, block)

    def _is_alike(self, above: Block, block: Block) -> bool:
        pairs = zip(above.header[1:], block.header[1:], strict=False)
        return all((self._cells[old] == self._cells[new]).all() for old, new in pairs)

    def take(self, block: Block, row: int, rows: list[int]) -> None:
        """Makes a row above the readings a title or a part of the header, from the bottom up."""
        first, lead = self._first[row], self._lead(row)
        is_headed = self._is_filled[block.header, first].any()
        has_names = any(not as_a_unit(self._lead(lower)) for lower in block.header)
        if self._is_a_line(row):
            if is_headed and has_names and (stated := self._stated_along(row)):
                block.titles.insert(0, stated)
                return
        else:
            is_a_header = as_a_unit(lead) or is_a_setting(read_header(lead))
            is_a_header = is_a_header and not read_caption(lead).statements
            has_a_column = self._is_filled[rows, first].any()
            has_a_column &= not block.titles or bool(as_a_unit(lead))
            if is_headed or not (has_a_column and (is_a_header or (first > 0 and block.header))):
                block.titles.insert(0, lead)
                return
        block.header.insert(0, row)

    def _with_numbered_headers(
        self, heading: list[int], rows: list[int], above: Block | None
    ) -> tuple[list[int], list[int]]:
        """Moves rows such as "Time (min) | 0 | 10 | 20" from the readings to the heading."""
        heading, rows = list(heading), list(rows)
        while rows and self._is_a_header(rows[0], heading, rows[1 : 1 + ROWS_TO_TELL], above):
            heading.append(rows.pop(0))
        # Under the header, a row with labels alone is an experiment that is yet to be run.
        while rows and sum(map(self._is_a_line, heading[:-1])) and self._is_pending(heading, rows):
            rows.insert(0, heading.pop())
        return heading, rows

    def _is_pending(self, heading: list[int], rows: list[int]) -> bool:
        row, is_text = heading[-1], np.isin(self._kinds[heading[-1]], (WORD, AMOUNT, NUMBER))
        is_headed = self._is_filled[heading[:-1]].any(axis=0)[is_text].all()
        is_a_title = not self._is_a_line(row) and is_text[0]
        has_a_unit = any(as_a_unit(str(cell)) for cell in self._cells[row, is_text])
        is_among_numbers = (self._are_headings(row) & self._numeric(rows[:ROWS_TO_TELL])).any()
        return bool(is_headed and not (is_a_title or has_a_unit or is_among_numbers))

    def _is_a_header(
        self, row: int, heading: list[int], below: list[int], above: Block | None
    ) -> bool:
        has_no_labels = below and not self._is_filled[below, : self._first[row] + 1].any()
        if has_no_labels and is_a_name(self._lead(row)) and self._are_levels(row):
            return True
        lines = [line for line in heading if self._is_a_line(line) and not self._stated_along(line)]
        # "Anode | y" may state a condition, or head a table of two columns.
        worded = [n for n in heading if self._is_a_line(n) and NUMBER not in self._kinds[n]]
        lines = lines or worded[-1:]
        stub = int(self._is_filled[below].any(axis=0).argmax())
        kind, lead = self._kinds[row, stub], self._sheet.text(row, self._columns[stub])
        if not lines:
            is_like_data = kind in (NUMBER, GAP) or (kind == WORD and not is_a_name(lead))
            is_pending = kind == EMPTY and above and self._is_filled[above.header, stub].any()
            return not (above and (is_like_data or is_pending))
        texts = self._cells[lines[-1]]
        has_a_name = self._is_filled[lines].any(axis=0)
        starts_a_span = self._is_filled[lines[-1]] & (texts != np.roll(texts, 1))
        is_under_a_span = (~starts_a_span & (self._kinds[row] == NUMBER)).any()
        if not below:
            return False
        if kind == EMPTY or lead == texts[stub]:
            return bool(is_under_a_span and self._are_levels(row))
        if kind != WORD:
            return False
        if self._numeric(below)[stub]:
            return not has_a_name[stub] or is_a_name(lead) or bool(as_a_unit(lead))
        return is_a_name(lead) and not has_a_name[stub] and self._are_levels(row)

    def _are_levels(self, row: int) -> bool:
        """Tells whether its numbers rise, or come round again, as no readings do."""
        values = [rough_number(cell) for cell in self._cells[row, self._kinds[row] == NUMBER]]
        return bool(2 * len(set(values)) <= len(values) or (np.diff(values) > 0).all())

    def _apart_from_the_footer(self, rows: list[int]) -> tuple[list[int], list[int]]:
        """Takes off the last rows, if they have names where the others have numbers or labels."""
        start = len(rows)
        for position in range(len(rows) - 1, max(0, len(rows) - ROWS_TO_TELL), -1):
            row = rows[position]
            first, lead, earlier = self._first[row], self._lead(row), rows[:position]
            if not self._starts_with_a_word(row) or lead in self._cells[earlier, first]:
                break
            is_named = is_a_name(lead) or read_header(lead).says("fit")
            is_among_numbers = self._numeric(earlier)[first]
            is_apart = self._follows_a_gap(row)
            if is_apart + is_named + is_among_numbers > 1:
                start = position
        return rows[:start], rows[start:]
