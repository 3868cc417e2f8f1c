"""Check that a sheet still is as the reading in the study says."""

from collections.abc import Iterator, Sequence

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import cell_text, is_a_word
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.sheets import AMOUNT, NUMBER
from redoxlab.tables.reshaping.conditions import MEASURED
from redoxlab.tables.reshaping.part import Part, misfit
from redoxlab.tables.reshaping.readings import OTHER, match_of
from redoxlab.tables.reshaping.titles import stated_in


def check_fit(part: Part, blocks: Sequence[Block]) -> None:
    """Raises an error if the cells, their labels or their titles have moved or changed."""
    top = part.rows[0] if part.rows else -1
    around = (b for b in blocks if part.columns[0] in b.columns and top <= max(b.rows, default=-1))
    block = next(around, Block(part.sheet, []))
    checks = [_moved, _titles] + [_quantity, _columns, _rows] * bool(part.table.holds)
    for why in (why for check in checks if part.rows for why in check(part, block)):
        raise misfit(part.sheet, why)


def _moved(part: Part, block: Block) -> Iterator[str]:
    kinds = part.sheet.kinds[part.rows[0], part.columns]
    has_names = (kinds >= AMOUNT).sum() > (kinds == NUMBER).sum() and not part.table.only
    if (
        has_names
        and part.rows[0] not in block.rows
        and part.rows[0] <= max(block.header, default=-1)
    ):
        yield f"its header is now in row {block.header[-1] + 1}"


def _titles(part: Part, block: Block) -> Iterator[str]:
    for name, value in stated_in(block.titles, words_sought([part.table.holds or ""])).items():
        if cell_text(part.table.all.get(name, value)) != cell_text(value):
            yield f"the title over {part.table.cells} gives '{name}' as {cell_text(value)}"


def _quantity(part: Part, block: Block) -> Iterator[str]:
    """Yields a reason if the nearest caption that names a quantity plainly names another."""
    holds = str(part.table.holds).removeprefix(MEASURED)
    texts = [] if part.table.only else [part.names[part.columns[0]], *block.titles[::-1]]
    captions = (read_caption(text, words_sought([holds])) for text in texts)
    if caption := next((each for each in captions if each.quantity.words), None):
        quantity = caption.quantity
        is_plain = quantity.unit or read_header(quantity.words).is_a_ratio
        if (is_plain or (quantity.analyte and quantity.measure)) and match_of(
            quantity, holds
        ) == OTHER:
            yield f"the cells {part.table.cells} are of '{caption.text}'"


def _columns(part: Part, _: Block) -> Iterator[str]:
    sheet, across = part.sheet, range(min(part.names), part.sheet.cells.shape[1])
    headers = {header_key(sheet.text(row, n)): n for row in part.header for n in across}
    for column, (name, *others) in part.beside.items():
        found = part.names[column]
        is_named_so = found and header_key(found) in header_key(name)
        if (
            is_named_so
            or others
            or "\\" in found
            or any(found in each for each in part.above if found)
        ):
            continue
        written, wanted = read_header(found), read_header(name)
        is_another = written.quantity and wanted.quantity and not written.is_the_same_as(wanted)
        if is_another or headers.get(header_key(name), column) != column:
            yield f"column {column_letters(column)} is headed '{found}', and not '{name}'"


def _rows(part: Part, _: Block) -> Iterator[str]:
    sheet = part.sheet
    for row, names in part.table.above.items():
        leads = filter(
            None, (sheet.text(row - 1, n) for n in range(min(part.names), part.columns[0]))
        )
        if any(header_key(lead) in header_key(names[0]) for lead in leads):
            continue
        if row > part.rows[0] or not sheet.cells[row - 1, part.columns].any():
            yield f"row {row} is not that of '{names[0]}'"
        for name in (name for name in names if read_header(name).quantity):
            for word in filter(is_a_word, dict.fromkeys(part.frame[name])):
                yield f"'{word}' in row {row} gives no '{name}'"
