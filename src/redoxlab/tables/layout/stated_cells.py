"""Makes titles of cells that state a condition as a name and its value, such as "pH | 3"."""

import numpy as np

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.layout.captions import is_a_name, read_caption
from redoxlab.tables.layout.sheets import AMOUNT, EMPTY, NUMBER, WORD, Sheet
from redoxlab.tables.layout.wording import as_a_unit


def stated_along(sheet: Sheet, row: int, columns: list[int], keys: set[str]) -> str:
    """Returns "pH: 3" for the cells "pH" and "3", if the whole row is of such pairs.

    The `keys` are those of the names that head a table, and never state a condition.
    """
    places = np.array(columns)[sheet.kinds[row, columns] != EMPTY]
    texts, kinds = [sheet.text(row, column) for column in places], sheet.kinds[row, places]
    if len(texts) == 3 and as_a_unit(texts[2]) and kinds[1] == NUMBER:
        texts = [f"{texts[0].rstrip(':= ')} ({as_a_unit(texts[2])})", texts[1]]
        places, kinds = places[:2], kinds[:2]
    if len(texts) % 2 or keys & set(map(header_key, texts)) or (kinds[::2] != WORD).any():
        return ""
    names, values = texts[::2], texts[1::2]
    is_stated = (places[1::2] == places[::2] + 1).all() and all(
        kind in (NUMBER, AMOUNT) or name[-1] in ":=" or is_a_name(name) > is_a_name(value)
        for name, value, kind in zip(names, values, kinds[1::2], strict=True)
    )
    return _title(names, values) if is_stated else ""


def stated_beneath(sheet: Sheet, row: int, columns: list[int], keys: set[str]) -> str:
    """Returns the same for a row of names, if the row under it has a value for each."""
    places = np.array(columns)[sheet.kinds[row, columns] != EMPTY]
    names, values = ([sheet.text(n, column) for column in places] for n in (row, row + 1))
    are_names = len(set(names)) == len(names) > 1 and 2 * sum(map(is_a_name, names)) > len(names)
    are_values = all(values) and NUMBER in sheet.kinds[row + 1, places]
    is_stated = are_names and are_values and keys.isdisjoint(map(header_key, names))
    return _title(names, values) if is_stated and (sheet.kinds[row, places] == WORD).all() else ""


def listed_conditions(sheet: Sheet, columns: list[int], keys: set[str]) -> dict[int, str]:
    """Returns what each row states, if these columns are nothing but a list of conditions."""
    rows = np.flatnonzero((sheet.kinds[:, columns] != EMPTY).sum(axis=1) > 1).tolist()
    stated = {}
    for row in rows:
        if not (title := stated_along(sheet, row, columns, keys)):
            return {}
        stated[row] = title
    names = [sheet.text(row, columns[0]).rstrip(":= ") for row in rows]
    return stated if 2 * sum(map(is_a_name, names)) > len(names) else {}


def _title(names: list[str], values: list[str]) -> str:
    pairs = zip(names, values, strict=True)
    return "; ".join(f"{name.rstrip(':= ')}: {value}" for name, value in pairs)


def conditions_noted(text: str) -> str:
    """Returns a footnote without its heading if it states the conditions of all the readings.

    "Conditions: pH 7" does. "HPLC: 40 °C" and "Note: the pump failed at 40 °C" do not.
    """
    heading, colon, listed = text.partition(":")
    header = read_header(heading)
    is_headed = bool(colon) and (header.is_about("conditions") or header.says_only("notes"))
    caption = read_caption(listed if is_headed else text)
    other_words = len(f"{caption.label} {caption.quantity.words} {caption.mark}".split())
    stated = len(caption.statements)
    is_a_list = other_words < 2 * stated - 1 if is_headed else stated > 1 and not other_words
    return caption.text if is_a_list else ""
