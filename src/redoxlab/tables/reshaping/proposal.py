"""Proposes where a study's readings stand, for sheets of which the study does not say it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby

import numpy as np

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.study import Rectangle
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.cutting import find_blocks
from redoxlab.tables.layout.sheets import NUMBER, Sheet, without_ending
from redoxlab.tables.layout.wording import as_a_unit, is_sought
from redoxlab.tables.quantities.worked_out import results_behind
from redoxlab.tables.reshaping.captioned import Captioned
from redoxlab.tables.reshaping.ingredients import fuller_names, renamed
from redoxlab.tables.reshaping.matching import (
    NAMED,
    OF_AN_ANALYTE,
    OTHER,
    SILENT,
    no_such_readings,
)
from redoxlab.tables.reshaping.part import Part
from redoxlab.tables.reshaping.placing import placed
from redoxlab.tables.reshaping.rectangles import BlockProposal, find_rectangles, ordinary
from redoxlab.tables.reshaping.titles import titled_conditions
from redoxlab.tables.reshaping.unpivoting import unpivoted

_LONGEST_NAME = 4  # words of a title that only names a statistic


@dataclass
class SheetSearch:
    """Searches sheets for readings. With no `targets` to gather, a table is taken as it stands."""

    targets: Sequence[str]
    expected: Collection[str]  # the names by which a header is known
    apart: Collection[str]  # the columns that have a role in the study
    section: str = "data"
    has_several_files: bool = False
    _blocks: dict[Sheet, list[Block]] = field(default_factory=dict)

    def blocks_of(self, sheet: Sheet) -> list[Block]:
        if sheet not in self._blocks:
            self._blocks[sheet] = find_blocks(sheet, self.targets or self.expected)
        return self._blocks[sheet]

    def proposed(self, sheets: Sequence[Sheet], uses_each: bool) -> dict[Sheet, list[Rectangle]]:
        """Returns the rectangles of these sheets, each with the conditions that its titles give."""
        groups = groupby(sheets, lambda sheet: id(sheet if uses_each else sheet.file))
        each_file = [[b for sheet in group for b in self.blocks_of(sheet)] for _, group in groups]
        found = [find for blocks in each_file for find in self.among(blocks)]
        titled: list[dict[str, float | str]] = [{}]
        if found[1:] or found[0].titles or found[0].block.footnote:
            places = [(find.tables[0], find.block.sheet) for find in found]
            starts = {sheet: [t for t, other in places if other is sheet] for sheet in sheets}
            parts = [placed(t, sheet, self.blocks_of(sheet), starts[sheet]) for t, sheet in places]
            parts = [unpivoted(part, self.expected, keeps_every_row=True) for part in parts]
            titles, sought = _titles_of(found), words_sought(self.targets)
            _name_the_ingredients(found, parts, titles, sought)
            titled = titled_conditions(parts, titles, self.targets, sought)
        tables = defaultdict[Sheet, list[Rectangle]](list)
        for n, (find, conditions) in enumerate(zip(found, titled, strict=True)):
            # Under a line that was only a note, the open range above takes these rows too.
            if not (find.block.is_a_section and n and conditions == titled[n - 1]):
                tables[find.block.sheet] += [
                    t.model_copy(update={"all": conditions}) for t in find.tables
                ]
        return tables

    def among(self, blocks: Sequence[Block]) -> list[BlockProposal]:
        """Returns what these blocks of one file hold, or else their likeliest table."""
        headed = [block for block in blocks if block.header]
        has_rivals = self.has_several_files or len({block.sheet for block in headed}) > 1
        each_block = (self._found_in(block, has_rivals) for block in headed if self.targets)
        found = list(filter(None, each_block))
        if usable := _usable(found):
            return _of_one_quantity(found, usable, self.targets[0])
        if others := [find.quantity for find in found if find.is_spread]:
            raise no_such_readings(self.targets[0], others)
        keys = set(map(header_key, self.expected))

        def standing(block: Block) -> tuple[int, bool, bool]:
            texts = {header_key(text) for row in block.header for text in block.texts(row)}
            return len(keys & texts), _has_numbers(block), not block.sheet.grid.hidden

        best = max(
            headed, key=lambda block: (standing(block), len(block.rows) * len(block.columns))
        )
        alike = [
            b for b in headed if b is best or (standing(b) == standing(best) and standing(b)[0])
        ]
        return list(map(ordinary, alike))

    def _found_in(self, block: Block, has_rivals: bool) -> BlockProposal | None:
        """Reads one block. A sheet's name may be anything, so it counts only against others."""
        headers = [text for row in block.header for text in block.texts(row)]
        wanted = results_behind(list(self.targets), headers)
        name, sought = _place_of(block), words_sought(wanted)
        if (words := read_caption(name, sought).measurand.words) and is_sought(words, sought):
            name = f"{read_caption(wanted[0], sought).quantity.words}, {name}"  # "COD" is short
        elif not has_rivals:
            name = ""
        return find_rectangles(Captioned(block, wanted, self.apart, [name]), wanted)


def _name_the_ingredients(
    found: list[BlockProposal], parts: list[Part], titles: list[list[str]], sought: frozenset[str]
) -> None:
    """Names each concentration that a block's headers leave open, if the other blocks tell it."""
    headed = [[*part.above, *chain(*part.beside.values())] for part in parts]
    captions = [
        [read_caption(text, sought) for text in [_place_of(find.block), *texts]]
        for find, texts in zip(found, titles, strict=True)
    ]
    for find, part, names in zip(found, parts, fuller_names(headed, captions), strict=True):
        if names and part.holds:
            find.tables[:] = [renamed(table, names) for table in find.tables]
            part.frame = part.frame.rename(columns=names)


def _place_of(block: Block) -> str:
    return block.sheet.grid.sheet or without_ending(block.sheet.file.name)


def _usable(found: list[BlockProposal]) -> list[BlockProposal]:
    """Returns the blocks that may hold readings. Means count only where nothing else does."""
    usable = [find for find in found if find.match > OTHER]
    for is_better in (
        lambda find: _has_numbers(find.block),
        lambda find: not _is_a_statistic(find.block),
        lambda find: not find.block.sheet.grid.hidden,
    ):
        usable = list(filter(is_better, usable)) or usable
    return [
        f for n, f in enumerate(usable) if not any(_is_a_copy(f.block, g.block) for g in usable[:n])
    ]


def _has_numbers(block: Block) -> bool:
    """Tells a table of readings from a sheet that explains its columns."""
    return NUMBER in block.sheet.kinds[block.rows][:, block.columns]


def _is_a_statistic(block: Block) -> bool:
    titles = [block.sheet.grid.sheet or "", *block.titles]
    names = (title.removesuffix("s") for title in titles if len(title.split()) <= _LONGEST_NAME)
    return any(read_caption(name).statistic for name in names)


def _is_a_copy(block: Block, other: Block) -> bool:
    """Tells whether another sheet has the very same table, as one that feeds a chart may."""
    cells, other_cells = (b.sheet.cells[b.header + b.rows][:, b.columns] for b in (block, other))
    return block.sheet is not other.sheet and np.array_equal(cells, other_cells)


def _of_one_quantity(
    found: list[BlockProposal], usable: list[BlockProposal], target: str
) -> list[BlockProposal]:
    """Returns the blocks that name the target best, and those like them that name nothing."""
    named = [option for option in usable if option.match == NAMED]
    lead = (named or usable)[0]
    analytes = [option.quantity for option in usable if option.match == lead.match == OF_AN_ANALYTE]
    if len({header_key(quantity.analyte) for quantity in analytes}) > 1:
        raise no_such_readings(target, analytes)
    kept = []
    for _, on_one_sheet in groupby(found, lambda option: option.block.sheet):
        follows_another = False  # a block with no word for what it holds is of the last with one
        for find in on_one_sheet:
            if find.match != SILENT:
                is_kept = find in usable and find.match == lead.match
                follows_another = not is_kept and bool(named)
            else:
                is_alike = not named or _is_like(find, lead, words_sought([target]))
                is_kept = find in usable and is_alike and not follows_another
            kept += [find] * is_kept
    return kept


def _is_like(found: BlockProposal, lead: BlockProposal, sought: frozenset[str]) -> bool:
    """Tells whether a block that names no quantity goes with one that names the target.

    Where that one's title is only the target's name, another word in its place is another result.
    """
    lines = [[_place_of(find.block), *find.titles][::-1] for find in (found, lead)]
    for title, leading in zip(*lines, strict=False):
        caption, lead_caption = read_caption(title, sought), read_caption(leading, sought)
        is_a_name_alone = lead_caption.quantity.words and not lead_caption.tells_apart
        if is_a_name_alone and title != leading and not caption.statements:
            return False
    if found.tables[0].holds is None:  # an ordinary table, whose result goes by other words
        return len(_labels_of(found) & _labels_of(lead)) > (lead.tables[0].holds is None)
    return _labels_of(found) == _labels_of(lead)


def _labels_of(found: BlockProposal) -> set[str]:
    """Returns the quantities beside its readings, or all those of an ordinary table."""
    table, block = found.tables[0], found.block
    names = [name for names in table.beside.values() for name in names]
    names = names if table.holds else [text for row in block.header for text in block.texts(row)]
    return {read_header(name).quantity or name for name in names if name and not as_a_unit(name)}


def _titles_of(found: list[BlockProposal]) -> list[list[str]]:
    """Returns each block's footnote and then its titles, which count before that.

    A line among the rows is no title, unless the first rows have one too.
    """
    titles: list[list[str]] = []
    for find in found:
        if not find.block.is_a_section or not titles:
            first = find.block
        is_under_the_header = first.rows and first.rows[0] > first.header[-1] + 1 and first.titles
        is_stated = any(read_caption(title).statements for title in first.titles[-1:])
        is_a_note = find.block is not first and not (is_under_the_header or is_stated)
        titles.append(titles[-1] if is_a_note else find.titles)
    depth = max(map(len, titles))
    return [
        [find.block.footnote, *[""] * (depth - len(texts)), *texts]
        for texts, find in zip(titles, found, strict=True)
    ]
