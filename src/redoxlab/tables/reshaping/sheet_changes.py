"""Checks that a sheet still is as the reading in the study says."""

from collections.abc import Iterator, Sequence

from redoxlab.chemistry.units import convert
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import cell_text, is_a_word
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.sheets import AMOUNT, NUMBER, column_number
from redoxlab.tables.reshaping.conditions import MEASURED
from redoxlab.tables.reshaping.matching import OTHER, match_of
from redoxlab.tables.reshaping.part import Part, misfit
from redoxlab.tables.reshaping.titles import stated_in


def check_fit(parts: Sequence[Part], blocks: Sequence[Block]) -> None:
    """Raises an error if the cells of one sheet, their labels or titles have moved or changed."""
    for part in (part for part in parts if part.rows):
        lined_up = (block for block in blocks if part.columns[0] in block.columns and block.rows)
        block = next((b for b in lined_up if part.rows[0] <= max(b.rows)), Block(part.sheet, []))
        reasons = [
            *_moved(part, block),
            *_retitled(part, block),
            *_exchanged_titles(part, block, parts),
        ]
        if part.table.holds:
            reasons += [
                *_of_another_quantity(part, block),
                *_other_columns(part),
                *_other_rows(part),
            ]
        if reasons:
            raise misfit(part.sheet, reasons[0])


def _moved(part: Part, block: Block) -> Iterator[str]:
    top = part.rows[0]
    kinds = part.sheet.kinds[top, part.columns]
    has_names = (kinds >= AMOUNT).sum() > (kinds == NUMBER).sum() and not part.table.only
    if has_names and top not in block.rows and top <= max(block.header, default=-1):
        yield f"its header is now in row {block.header[-1] + 1}"


def _retitled(part: Part, block: Block) -> Iterator[str]:
    for name, value in stated_in(block.titles, words_sought([part.table.holds or ""])).items():
        if cell_text(part.table.all.get(name, value)) != cell_text(value):
            yield f"the title over {part.table.cells} gives '{name}' as {cell_text(value)}"


def _exchanged_titles(part: Part, block: Block, parts: Sequence[Part]) -> Iterator[str]:
    """Yields a reason if its titles have the label of another rectangle, and not its own."""
    texts = [*block.titles, *(part.sheet.text(row, part.columns[0]) for row in block.header)]
    titles = header_key(" ".join(texts))
    for name, label in part.table.all.items():
        if isinstance(label, str) and header_key(label) not in titles:
            for other in {rival.table.all.get(name) for rival in parts}:
                if (
                    isinstance(other, str)
                    and other.casefold() in " ".join(texts).casefold().split()
                ):
                    yield f"the title over {part.table.cells} says '{other}', and not '{label}'"


def _of_another_quantity(part: Part, block: Block) -> Iterator[str]:
    """Yields a reason if the nearest caption that names a quantity plainly names another."""
    holds = str(part.table.holds).removeprefix(MEASURED)
    texts = [] if part.table.only else [part.names[part.columns[0]], *block.titles[::-1]]
    captions = (read_caption(text, words_sought([holds])) for text in texts)
    if caption := next((candidate for candidate in captions if candidate.quantity.words), None):
        quantity = caption.quantity
        is_a_ratio = read_header(quantity.words).is_a_ratio
        is_plain = quantity.unit or is_a_ratio or (quantity.analyte and quantity.measure)
        if is_plain and match_of(quantity, holds) == OTHER:
            yield f"the cells {part.table.cells} are of '{caption.text}'"


def _other_columns(part: Part) -> Iterator[str]:
    sheet, across = part.sheet, range(min(part.names), part.sheet.cells.shape[1])
    headers = {header_key(sheet.text(row, n)): n for row in part.header for n in across}
    for column, (name, *others) in part.beside.items():
        found = part.names[column]
        # The cell may name a header row or be a title, and then says nothing of its column.
        is_silent = "\\" in found or read_caption(found).statements or others
        if is_silent or any(found and found in condition for condition in [name, *part.above]):
            continue
        written, wanted = read_header(found), read_header(name)
        is_another = written.quantity and wanted.quantity and not written.is_the_same_as(wanted)
        is_rescaled = convert(1.0, written.unit or "", wanted.unit or "") not in (None, 1)
        if is_another or is_rescaled or headers.get(header_key(name), column) != column:
            yield f"column {column_letters(column)} is headed '{found}', and not '{name}'"


def _other_rows(part: Part) -> Iterator[str]:
    sheet, first = part.sheet, part.columns[0]
    before = range(
        min([*part.beside, *map(column_number, part.table.only), max(0, first - 1)]), first
    )
    for row, names in part.table.above.items():
        leads = filter(None, (sheet.text(row - 1, column) for column in before))
        if any(header_key(lead) in header_key(names[0]) for lead in leads):
            continue
        has_labels = NUMBER in sheet.kinds[row - 1, list(part.beside)]
        is_empty = not sheet.cells[row - 1, before.start : part.columns[-1] + 1].any()
        if row > part.rows[0] or has_labels or is_empty:
            yield f"row {row} is not that of '{names[0]}'"
        for name in (name for name in names if read_header(name).quantity):
            for cell in dict.fromkeys(part.frame[name]):
                if is_a_word(cell) or read_caption(cell).statements:
                    yield f"'{cell}' in row {row} gives no '{name}'"
