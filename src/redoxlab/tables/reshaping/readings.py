"""Find which cells of a block are readings of a target, and where each has its conditions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.errors import StudyError
from redoxlab.findings import quoted
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.evidence import is_at_levels
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.schema.names import header_key, match_column
from redoxlab.tables.cells.numbers import cell_text, rough_number
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import (
    Caption,
    Quantity,
    as_a_unit,
    is_a_kind,
    is_a_name,
    is_a_setting,
    quantity_in,
    read_caption,
    words_sought,
)
from redoxlab.tables.layout.column_names import header_of
from redoxlab.tables.layout.sheets import NUMBER, WORD
from redoxlab.tables.reshaping.continued import continued_right

# How well some captions name a target.
OTHER, SILENT, OF_AN_ANALYTE, NAMED = range(4)
_ROWS_TO_TELL, _MOST_QUANTITIES = 300, 200
_ALIKE = 0.5  # as a rank correlation


@dataclass(frozen=True)
class Readings:
    """The cells of one quantity in a block."""

    quantity: Quantity
    columns: list[int]
    match: int = OTHER
    labels: list[str] = field(default_factory=list)  # of its rows, where a column names quantities


def match_of(quantity: Quantity, target: str) -> int:
    """Returns how well the quantity names the target."""
    wanted = quantity_in(read_caption(target, words_sought([target])))
    header, asked = read_header(quantity.words, quantity.unit), read_header(wanted.name or target)
    dimension = asked.dimension or (
        "percent" if asked.is_a_ratio or asked.quantity == "removal" else None
    )
    if header.dimension and dimension and header.dimension != dimension:
        return OTHER
    if not quantity.words:
        return SILENT
    if header_key(quantity.words) == header_key(wanted.words):
        return NAMED
    if not header.is_the_same_as(asked) or header.says("initial") > asked.says("initial"):
        return OTHER
    return OF_AN_ANALYTE if quantity.analyte and not wanted.analyte else NAMED


def no_such_readings(target: str, held: Sequence[Quantity]) -> StudyError:
    """Returns the error for columns that look like readings, but of something else."""
    names = [quantity.name for quantity in held if quantity.words]
    if names:
        choices = f"The columns hold {quoted(names)}: name one of those."
        return StudyError(f"targets: there is no column '{target}'. {choices}")
    unit = held[0].unit
    is_an_amount = read_header(f"C ({unit})").quantity == "concentration"
    return StudyError(
        f"targets: there is no column '{target}', and the columns that might hold it are in "
        f"{unit}. Name what they do hold."
        + f" For concentrations, write 'C ({unit})': you then get the removal too."
        * is_an_amount
    )


class Survey:
    """The captions of one block, as they bear on some targets."""

    def __init__(
        self, block: Block, targets: Sequence[str], apart: Collection[str], outer: Sequence[str]
    ) -> None:
        """Columns that are `apart` have a role in the study. `outer` names the file and the sheet."""
        self.block, self.sheet = block, block.sheet
        self.lines = continued_right(self.sheet, block.header, block.columns)
        self.headers = {n: header_of(self.sheet, block.header, n) for n in block.columns}
        texts = {column: self.texts(column) for column in block.columns}
        self.exact = {
            target: [n for n, own in texts.items() if header_key(target) in map(header_key, own)]
            for target in targets
        }
        self.sought = words_sought(targets, [t for t, columns in self.exact.items() if columns])
        self.titles = [read_caption(title, self.sought) for title in [*outer, *block.titles]]
        self.ours = self._added_columns(targets)
        named = {n for n, (name, _) in self.headers.items() if match_column(name, apart)}
        self._open = [n for n in block.columns if n not in {*named, *self.ours}]
        self.naming = None if any(self.exact.values()) else self._naming_column(targets)

    def texts(self, column: int) -> list[str]:
        cells = (line[column] for line in self.lines.values())
        return list(
            dict.fromkeys(" ".join(cell_text(cell).splitlines()) for cell in cells if cell != "")
        )

    def caption(self, row: int, column: int) -> Caption:
        """Returns the caption in a header row, unless it only repeats the one above it."""
        cells = {n: line[column] for n, line in self.lines.items() if n <= row}
        cell = cells.pop(row)
        is_merged = (
            cell in cells.values() and isinstance(cell, str) and not read_caption(cell).is_bare
        )
        return read_caption("" if is_merged else cell, self.sought)

    def captions(self, column: int) -> list[Caption]:
        return [self.caption(row, column) for row in self.lines]

    def values(self, columns: list[int]) -> pd.DataFrame:
        cells = self.sheet.cells[self.block.rows[:_ROWS_TO_TELL]][:, columns]
        return pd.DataFrame(cells, columns=columns).map(rough_number).astype(float)

    def _added_columns(self, targets: Sequence[str]) -> list[int]:
        names = [name for name, _ in self.headers.values()]
        predicted = [
            name.removesuffix(" predicted") for name in names if name.endswith(" predicted")
        ]
        cells = pd.DataFrame(
            self.sheet.cells[self.block.rows][:, self.block.columns], columns=names
        )
        ours = added_earlier(cells.loc[:, ~cells.columns.duplicated()], [*targets, *predicted])
        ours = ours if any("_" in name or name == "objective" for name in ours) else []
        return [column for column, (name, _) in self.headers.items() if name in ours]

    def row_labels(self, column: int) -> dict[str, Quantity]:
        """Returns what each label of a column names, with the unit in a column to its right."""
        rows, units = self.block.rows, self.unit_column(column)
        pairs = {self.sheet.text(row, column): row for row in rows[:_ROWS_TO_TELL]}
        labels = {text: quantity_in(read_caption(text, self.sought)) for text in pairs if text}
        if units is None:
            return labels
        return {
            text: replace(own, unit=as_a_unit(self.sheet.text(pairs[text], units)) or own.unit)
            for text, own in labels.items()
        }

    def unit_column(self, column: int) -> int | None:
        if column + 1 not in self.block.columns:
            return None
        texts = {self.sheet.text(row, column + 1) for row in self.block.rows[:_ROWS_TO_TELL]}
        are_units = [bool(as_a_unit(text)) for text in texts if text.strip("-–")]
        return column + 1 if are_units and np.mean(are_units) > 0.5 else None

    def _naming_column(self, targets: Sequence[str]) -> int | None:
        """Returns the column of labels, if any, that says which quantity each row holds."""
        for column in self._open:
            if 5 * (self.sheet.kinds[self.block.rows, column] == WORD).sum() > len(self.block.rows):
                named = [own for own in self.row_labels(column).values() if own.words]
                is_named = (
                    match_of(self._under_titles(q), t) > SILENT for q in named for t in targets
                )
                if len(named) <= _MOST_QUANTITIES and any(is_named):
                    return column
        return None

    def row_name(self, row: int, first: int) -> str:
        """Returns the name that a row has to the left of its cells, unless that heads a column."""
        for column in [n for n in self.block.columns if n < first][::-1]:
            text, name = self.sheet.text(row, column), self.headers[column][0]
            if self.naming is not None and column == self.unit_column(self.naming):
                return with_unit(self.row_name(row, column), as_a_unit(text))
            if text and not as_a_unit(text):
                if "\\" in text:
                    return text.rpartition("\\")[2].strip()
                is_free = text != name or column == self.naming or not self.heads_its_column(column)
                return text * (
                    (is_free and is_a_name(text)) or (text != name and self.is_bare(row, first))
                )
        return ""

    def is_bare(self, row: int, column: int) -> bool:
        caption = self.caption(row, column)
        return not (
            caption.statements or caption.quantity.words or caption.setting or caption.marked
        )

    def heads_its_column(self, column: int) -> bool:
        """Tells "Time (min)" over times from "Time (min)" beside times and over names."""
        header, rows = read_header(self.headers[column][0]), self.block.rows[:_ROWS_TO_TELL]
        captions = [read_caption(cell) for cell in self.sheet.cells[rows, column] if cell != ""]
        stated = {read_header(each.name).quantity for c in captions for each in c.statements[:1]}
        if stated and all(caption.statements for caption in captions):
            return header.quantity in stated or not is_a_name(header.name)
        is_named = 2 * (self.sheet.kinds[rows, column] == WORD).sum() > len(rows)
        return not (is_named and is_a_setting(header) and column == self.block.columns[0])

    def quantity(self, column: int) -> Quantity:
        """Returns what the header rows say that a column holds."""
        found, beneath = Quantity(), Caption("")
        for row in [*self.lines][::-1]:
            caption = self.caption(row, column)
            header = read_header(caption.setting or caption.text)
            stated = [read_header(each.name).quantity for each in beneath.statements]
            names_it = is_a_setting(header) and (beneath.is_bare or header.quantity in stated)
            is_a_condition = column in self._open[1:] and self.row_name(row, self._first_numeric)
            if names_it:
                found = found.under(caption.quantity if caption.setting else Quantity())
            elif not (is_a_condition and (is_a_kind(is_a_condition) or not caption.quantity.words)):
                found = found.under(quantity_in(caption))
            beneath = caption if caption.text else beneath
        return found

    @property
    def _first_numeric(self) -> int:
        return next((n for n in self.block.numeric if n != self.block.columns[0]), 0)

    def _under_titles(self, quantity: Quantity) -> Quantity:
        for title in self.titles[::-1]:
            is_only_a_setting = (
                is_a_setting(header := read_header(title.text)) and not title.statements
            )
            if not is_only_a_setting:
                quantity = quantity.under(title.quantity)
            elif not (quantity.words or header.unknown or header.quantity in self._conditions):
                quantity = quantity.under(quantity_in(title))
        return quantity

    @property
    def _conditions(self) -> set[str | None]:
        """Returns the quantities that vary in the block, which a title may only be naming."""
        captions = [each for column in self.block.columns for each in self.captions(column)]
        names = [each.name for caption in captions for each in caption.statements]
        found = {read_header(name).quantity for name in names + [c.text for c in captions]}
        is_unnamed = (
            any(each.is_bare for each in captions) or not self.headers[self.block.columns[0]][0]
        )
        return found | {read_header(title.text).quantity for title in self.titles if is_unnamed}

    def families(self) -> list[Readings]:
        """Returns the cells of each quantity, without the means, deviations and fits of any."""
        if self.naming is not None:
            return self._by_row(self.naming)
        by_quantity: dict[str, list[int]] = defaultdict(list)
        numeric = [column for column in self.block.numeric if column in self._open]
        quantities = {column: self.quantity(column) for column in numeric}
        for column, quantity in quantities.items():
            by_quantity[header_key(quantity.words)].append(column)
        silent = self._unnamed(by_quantity.pop("", []), quantities)
        families = [self._without_statistics(own) for own in [*by_quantity.values(), silent]]
        return [
            Readings(max((quantities[n] for n in columns), key=lambda own: len(own.unit)), columns)
            for columns in families
            if columns
        ]

    def statistic(self, column: int) -> str:
        return min((c.statistic for c in self.captions(column) if c.statistic), default="")

    def _without_statistics(self, columns: list[int]) -> list[int]:
        """Returns the readings among them. A mean is one only where its replicates are not given."""
        kept = [column for column in columns if not self.statistic(column)]
        means = [column for column in columns if self.statistic(column) == "mean"]
        marked = [n for n in kept if any(caption.mark for caption in self.captions(n))]
        kept = kept if marked else sorted(kept + means)
        # "pH" is set, beside "pH 10 min" and "pH 20 min".
        told = [n for n in kept if any(c.mark or c.statements or c.label for c in self.captions(n))]
        return told if len(kept) - 1 == len(told) > 1 else kept

    def _by_row(self, naming: int) -> list[Readings]:
        by_quantity: dict[str, dict[str, Quantity]] = defaultdict(dict)
        for text, quantity in self.row_labels(naming).items():
            if read_caption(text, self.sought).statistic != "error":
                by_quantity[header_key(quantity.words) or text][text] = quantity
        families = []
        for labels in by_quantity.values():
            singles = [text for text in labels if not read_caption(text, self.sought).statistic]
            kept = singles or list(labels)
            rows = [row for row in self.block.rows if self.sheet.text(row, naming) in kept]
            holds_numbers = (self.sheet.kinds[rows] == NUMBER).any(axis=0)
            columns = [n for n in self._open if holds_numbers[n] and n > naming]
            quantities = {column: self.quantity(column) for column in columns}
            silent = self._unnamed([n for n in columns if not quantities[n].words], quantities)
            if columns := self._without_statistics(silent):
                families.append(Readings(labels[kept[0]], columns, labels=kept))
        return families

    def _unnamed(self, columns: list[int], quantities: dict[int, Quantity]) -> list[int]:
        """Returns those of the columns that name no quantity and are alike, as "10 min" and
        "20 min" are, or "BDD" and "Pt"."""
        keeping = ("run", "number", "counter", "replicate", "records", "block", "source", "date")

        def form(column: int) -> tuple[object, ...]:
            captions = self.captions(column)
            return tuple(sorted(each.dimension for c in captions for each in c.statements))

        def may_be_read(column: int) -> bool:
            last = [each for each in self.captions(column) if each.text][-1:]
            is_a_label = last and not last[0].mark and read_header(last[0].text).says_only(*keeping)
            first = self.sheet.text(self.block.rows[0], column) if self.block.rows else ""
            return bool(last) and not (is_a_label or looks_like_a_moment(first))

        columns = [n for n in columns if may_be_read(n) and n != self.block.columns[0]]
        forms = Counter(map(form, columns))
        usual = max(forms, key=lambda own: (forms[own] > 1 and own != (), forms[own]), default=())
        if usual:
            is_sampled = "time" in usual or "resistance" in usual
            controls = [n for n in columns if read_header(self.headers[n][0]).is_about("absent")]
            return [n for n in columns if form(n) == usual or (n in controls and not is_sampled)]
        values = self.values(columns) if self.naming is None else None
        runs = [list(own) for _, own in groupby(columns, lambda n: quantities[n].unit)]
        columns = max(runs[::-1], key=len, default=[])
        while columns[1:] and values is not None and self._is_set(columns[0], values[columns[0]]):
            columns = columns[1:]
        return columns

    def _is_set(self, column: int, values: pd.Series) -> bool:
        """Tells a condition with an unknown header from the first of several runs."""
        last = self.captions(column)[-1]
        is_a_first = last.mark and not (read_header(last.text).says("initial") and last.mark == "0")
        is_a_first = is_a_first or (
            last.mark and self.captions(column + 1)[-1].marked == last.marked
        )
        is_repeated = values.duplicated().mean() >= 0.5 and values.any() and is_at_levels(values)
        return not is_a_first and bool(is_repeated or read_header(last.text).says("initial"))

    def go_together(self, columns: list[int]) -> bool:
        ties = self.values(columns).corr("spearman").to_numpy()[np.triu_indices(len(columns), 1)]
        return bool(
            2 * (np.nan_to_num(ties, nan=1) > _ALIKE).sum() >= len(ties) + 1 or not len(ties)
        )

    def readings_of(self, target: str, families: list[Readings]) -> Readings | None:
        """Returns the family that holds the target, with all that the titles add to its name."""
        if exact := self.exact[target]:
            found = next((own for own in families if exact[0] in own.columns), None)
            if found is None or exact[1:]:
                found = Readings(self.quantity(exact[0]), self._without_statistics(exact) or exact)
            return replace(found, match=NAMED)
        rated = []
        for family in families:
            is_named = header_key(family.quantity.words) in self.sought
            quantity = self._under_titles(family.quantity)
            if is_named and match_of(family.quantity, target) == NAMED:
                quantity = family.quantity
            rated.append(replace(family, quantity=quantity, match=match_of(quantity, target)))
        # A header that names the target counts before a title that does.
        own = {
            id(each): bool(family.quantity.words)
            for each, family in zip(rated, families, strict=True)
        }
        return max(
            rated,
            key=lambda each: (each.match, each.match and own[id(each)], len(each.columns)),
            default=None,
        )
