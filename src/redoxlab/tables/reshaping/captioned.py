"""Reads the captions of one block, as they bear on some targets."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.tables.cells.numbers import cell_text, rough_number
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import (
    Caption,
    Measurand,
    is_a_name,
    read_caption,
    words_sought,
)
from redoxlab.tables.layout.column_names import header_of
from redoxlab.tables.layout.sheets import EMPTY, WORD
from redoxlab.tables.layout.wording import as_a_unit, is_a_kind, is_a_setting, without_unit
from redoxlab.tables.reshaping.continued import continued_right
from redoxlab.tables.reshaping.matching import SILENT, match_of

_ROWS_TO_TELL, _MOST_QUANTITIES = 300, 200
_WORDED = 0.2  # of a column's cells, for it to be one of labels


class Captioned:
    """Holds a block whose captions have been read. Its columns and rows are the sheet's."""

    def __init__(
        self, block: Block, targets: Sequence[str], apart: Collection[str], outer: Sequence[str]
    ) -> None:
        """Reads the block's captions.

        Columns that are `apart` have a role in the study. `outer` titles stand on no cell.
        """
        self.block, self.sheet, self._rows = block, block.sheet, block.rows[:_ROWS_TO_TELL]
        self.lines = continued_right(self.sheet, block.header, block.columns)
        for row in block.corner:
            self.lines[row][block.columns[0]] = ""
        self.names = {n: header_of(self.sheet, block.header_over(n), n)[0] for n in block.columns}
        keys = {column: set(map(header_key, self._texts(column))) for column in block.columns}
        # The columns that a target names word for word.
        self.exact = {t: [n for n in keys if header_key(t) in keys[n]] for t in targets}
        self.sought = words_sought(targets, [t for t, columns in self.exact.items() if columns])
        self.titles = [read_caption(title, self.sought) for title in [*outer, *block.titles]]
        self.added_columns = self._added_columns(targets)
        named = {column for column, name in self.names.items() if match_column(name, apart)}
        self.open = [
            column for column in block.columns if column not in {*named, *self.added_columns}
        ]
        self.naming = None if any(self.exact.values()) else self._naming_column(targets)

    def caption(self, row: int, column: int) -> Caption:
        """Returns the caption in a header row, unless it only repeats the one above it."""
        cell = self.lines[row][column]
        is_merged = any(line[column] == cell for n, line in self.lines.items() if n < row)
        return read_caption(
            "" if is_merged and not read_caption(cell).is_bare else cell, self.sought
        )

    def captions(self, column: int) -> list[Caption]:
        return [self.caption(row, column) for row in self.lines]

    def values(self, columns: list[int]) -> pd.DataFrame:
        cells = self.sheet.cells[self._rows][:, columns]
        return pd.DataFrame(cells, columns=columns).map(rough_number).astype(float)

    def statistic(self, column: int) -> str:
        return min((c.statistic for c in self.captions(column) if c.statistic), default="")

    def is_blank(self, column: int) -> bool:
        return not (self.sheet.kinds[self.block.rows, column] != EMPTY).any()

    def row_labels(self, column: int) -> dict[str, Measurand]:
        """Returns what each label of a column names, with the unit in a column to its right."""
        labels, units = {}, self.unit_column(column)
        for text, row in {self.sheet.text(row, column): row for row in self._rows}.items():
            quantity = read_caption(text, self.sought).measurand
            unit = "" if units is None else as_a_unit(self.sheet.text(row, units))
            labels[text] = replace(quantity, unit=unit or quantity.unit)
        return {text: quantity for text, quantity in labels.items() if text}

    def unit_column(self, column: int | None) -> int | None:
        """Returns the column to the right of this one, if it holds units."""
        if column is None or column + 1 not in self.block.columns:
            return None
        texts = {self.sheet.text(row, column + 1) for row in self._rows}
        are_units = [bool(as_a_unit(text)) for text in texts if text.strip("-–")]
        return column + 1 if are_units and np.mean(are_units) > 0.5 else None

    def row_name(self, row: int, first: int) -> str:
        """Returns the name that a row has to the left of its cells, unless that heads a column."""
        for column in [n for n in self.block.columns if n < first][::-1]:
            text, name = self.sheet.text(row, column), self.names[column]
            if column == self.unit_column(self.naming):
                return with_unit(self.row_name(row, column), as_a_unit(text))
            is_a_title = row not in self.block.header_over(column) and row in self.lines
            is_of_the_line = row in self.lines and self.lines[row][first] == text
            if not text or as_a_unit(text) or is_a_title or is_of_the_line:
                continue
            if "\\" in text:
                return text.rpartition("\\")[2].strip()
            is_free = text != name or column == self.naming or not self.heads_its_column(column)
            is_over_levels = text != name and self._is_unexplained(row, first)
            return text if (is_free and is_a_name(text)) or is_over_levels else ""
        return ""

    def heads_its_column(self, column: int) -> bool:
        """Tells "Time (min)" over times from "Time (min)" beside times and over names."""
        header = read_header(self.names[column])
        captions = [read_caption(c) for c in self.sheet.cells[self._rows, column] if c != ""]
        if not captions:
            return not self._rows
        if all(caption.statements for caption in captions):
            stated = {read_header(caption.statements[0].name).quantity for caption in captions}
            return header.quantity in stated or not is_a_name(header.name)
        is_worded = (self.sheet.kinds[self._rows, column] == WORD).mean() > 0.5
        return not (is_worded and is_a_setting(header) and column == self.block.columns[0])

    def quantity(self, column: int) -> Measurand:
        """Returns what the header rows say that a column holds."""
        found, beneath = Measurand(), Caption("")
        first = next((n for n in self.block.numeric if n != self.block.columns[0]), 0)
        for row in [*self.lines][::-1]:
            caption = self.caption(row, column)
            header = read_header(caption.setting or caption.text)
            stated = [read_header(statement.name).quantity for statement in beneath.statements]
            condition = self.row_name(row, first) if column in self.open[1:] else ""
            if is_a_setting(header) and (beneath.is_bare or header.quantity in stated):
                found = found.under(caption.quantity if caption.setting else Measurand())
            elif not (condition and (is_a_kind(condition) or not caption.quantity.words)):
                found = found.under(caption.measurand)
            beneath = caption if caption.text else beneath
        if not found.words and self._recurs_with_a_target(column):
            words, unit = without_unit(self.names[column])
            return Measurand(words, unit=unit)
        return found

    def under_titles(self, quantity: Measurand) -> Measurand:
        """Returns the quantity with all that the titles add to its name."""
        for title in self.titles[::-1]:
            header = read_header(title.text)
            if title.statements or not is_a_setting(header):
                quantity = quantity.under(title.quantity)
            elif not (quantity.words or header.unknown or header.quantity in self._conditions):
                quantity = quantity.under(title.measurand)
        return quantity

    @cached_property
    def _conditions(self) -> set[str | None]:
        """Returns the quantities that vary in the block, which a title may only be naming."""
        captions = [caption for column in self.block.columns for caption in self.captions(column)]
        names = [statement.name for caption in captions for statement in caption.statements]
        if any(caption.is_bare for caption in captions) or not self.names[self.block.columns[0]]:
            captions += self.titles
        return {
            read_header(name).quantity for name in names + [caption.text for caption in captions]
        }

    def _recurs_with_a_target(self, column: int) -> bool:
        """Tells whether its name comes again as often as a target's, once in each group."""
        counts = Counter(map(header_key, self.names.values()))
        count = counts[header_key(self.names[column])] if self.names[column] else 0
        return count > 1 and any(counts[header_key(target)] == count for target in self.exact)

    def _texts(self, column: int) -> list[str]:
        return [" ".join(cell_text(line[column]).splitlines()) for line in self.lines.values()]

    def _is_unexplained(self, row: int, column: int) -> bool:
        """Tells whether a header has a level, and no word for what it is a level of."""
        said = self.caption(row, column)
        return not (said.statements or said.quantity.words or said.setting or said.marked)

    def _added_columns(self, targets: Sequence[str]) -> list[int]:
        """Returns the columns that redoxlab put on a sheet of next experiments."""
        names = list(self.names.values())
        predicted = [n.removesuffix(" predicted") for n in names if n.endswith(" predicted")]
        cells = pd.DataFrame(
            self.sheet.cells[self.block.rows][:, self.block.columns], columns=names
        )
        added = added_earlier(cells.loc[:, ~cells.columns.duplicated()], [*targets, *predicted])
        added = added if any("_" in name or name == "objective" for name in added) else []
        return [column for column, name in self.names.items() if name in added]

    def _naming_column(self, targets: Sequence[str]) -> int | None:
        """Returns the column of labels, if any, that says which quantity each row holds."""
        for column in self.open if self.block.rows else []:
            if (self.sheet.kinds[self.block.rows, column] == WORD).mean() > _WORDED:
                named = [label for label in self.row_labels(column).values() if label.words]
                matches = (match_of(self.under_titles(q), t) for q in named for t in targets)
                if len(named) <= _MOST_QUANTITIES and any(match > SILENT for match in matches):
                    return column
        return None
