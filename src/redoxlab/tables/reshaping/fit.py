"""Check that a sheet still is as a reading that was written down says it is."""

from collections.abc import Sequence

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import cell_text, is_a_word
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.sheets import AMOUNT, NUMBER, column_number
from redoxlab.tables.reshaping.carrying_out import Part, misfit
from redoxlab.tables.reshaping.readings import OTHER, match_of
from redoxlab.tables.reshaping.titles import stated_in


def check_fit(part: Part, blocks: Sequence[Block]) -> None:
    """Raises an error if the cells, their labels or their titles have moved or changed."""
    block = next(
        (
            b
            for b in blocks
            if part.columns[0] in b.columns and set(part.rows[:3]) & {*b.rows, *b.header}
        ),
        None,
    )
    titles = block.titles if block else []
    why = _of_the_titles(part, titles) or (
        part.table.holds and (_of_the_readings(part, block) or _of_the_labels(part))
    )
    if why:
        raise misfit(part.sheet, why)


def _of_the_titles(part: Part, titles: list[str]) -> str:
    for name, value in stated_in(titles, words_sought([part.table.holds or ""])).items():
        if cell_text(part.table.all.get(name, value)) != cell_text(value):
            return f"the title over {part.table.cells} gives '{name}' as {cell_text(value)}"
    return ""


def _of_the_readings(part: Part, block: Block | None) -> str:
    sheet, holds, sought = part.sheet, str(part.table.holds), words_sought([str(part.table.holds)])
    kinds = sheet.kinds[part.rows[:1]][:, part.columns]
    if not part.table.only and (kinds >= AMOUNT).sum() > (kinds == NUMBER).sum() + (
        part.columns[1:] == []
    ) * (block is not None and part.rows[0] in block.rows):
        return f"row {part.rows[0] + 1} holds no readings"
    for text in [part.names[part.columns[0]], *(block.titles[::-1] if block else [])]:
        quantity = read_caption(text, sought).quantity
        is_sure = quantity.unit or quantity.analyte or read_header(quantity.words).is_a_ratio
        if quantity.words and not part.table.only and not holds.startswith("Measured "):
            is_another = (
                is_sure and quantity.measure + quantity.unit and match_of(quantity, holds) == OTHER
            )
            return f"the cells {part.table.cells} are of '{text}'" * bool(is_another)
    return ""


def _of_the_labels(part: Part) -> str:
    sheet, table = part.sheet, part.table
    headers = {
        header_key(sheet.text(r, n)): n
        for r in part.header
        for n in range(min(part.names), sheet.cells.shape[1])
    }
    for letter, (name, *others) in table.beside.items():
        found, column = part.names[column_number(letter)], column_number(letter)
        if (
            (header_key(found) in header_key(name) and found)
            or others
            or found.rpartition("\\")[2].strip() in part.above
            or "\\" in found
        ):
            continue
        written, wanted = read_header(found), read_header(name)
        is_another = written.quantity and wanted.quantity and not written.is_the_same_as(wanted)
        if is_another or headers.get(header_key(name), column) != column:
            return f"column {column_letters(column)} is headed '{found}', and not '{name}'"
    for row, names in table.above.items():
        lead = [sheet.text(row - 1, n) for n in range(min(part.names), part.columns[0])]
        if not (sheet.cells[row - 1, part.columns] != "").any():
            return f"row {row} is empty, where '{names[0]}' should stand"
        is_named = any(text and header_key(text) in header_key(names[0]) for text in lead)
        if row > part.rows[0] + 1 and not is_named:
            return f"row {row} is not that of '{names[0]}'"
        for name in (n for n in names if read_header(n).quantity and not is_named):
            if words := [cell for cell in dict.fromkeys(part.frame[name]) if is_a_word(cell)]:
                return f"'{words[0]}' in row {row} gives no '{name}'"
    return ""
