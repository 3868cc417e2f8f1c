"""Finds the concentrations that most blocks give, where each block varies one and states the rest.

Under the title "Na2SO4 50 mM", the header "0.1 mM" is of the iron that the other titles state.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from redoxlab.chemistry.units import BRACKETED_END, convert, with_unit
from redoxlab.schema.headers import AMOUNTS, Header, read_header
from redoxlab.study import Rectangle
from redoxlab.tables.layout.captions import Caption
from redoxlab.tables.layout.statements import NOUNS


class Ingredient(NamedTuple):
    """Holds what two wordings of one concentration have in common."""

    substance: frozenset[str]
    quantity: str | None
    dimension: str | None


@lru_cache(maxsize=2**12)
def ingredient_of(name: str) -> Ingredient | None:
    """Returns None unless the name is that of a concentration, and says what of."""
    header = read_header(name)
    if header.dimension not in AMOUNTS or _is_nameless(header):
        return None
    words = set(BRACKETED_END.sub("", name).casefold().split()) - {"initial"}
    # No one word of "methyl orange" names a substance.
    substance = header.substance or (words if header.says("pollution") else set())
    return Ingredient(frozenset(substance), header.quantity, header.dimension)


def common_ingredients(blocks: Sequence[Iterable[str]]) -> dict[Ingredient, str]:
    """Takes the names of each block's conditions, and returns a name for each that most have.

    One that some block swaps for a rarer one, as NaCl for Na2SO4, is only the level of a label.
    """
    named = [{key: name for name in names if (key := ingredient_of(name))} for names in blocks]
    counts = Counter(key for block in named for key in block)
    usual = {key for key, count in counts.items() if 2 * count > len(blocks)}
    swapped = {
        key
        for block in named
        for key, rarer in product(usual - block.keys(), block.keys() - usual)
        if (key.quantity, key.dimension) == (rarer.quantity, rarer.dimension)
    }
    common = usual - swapped
    return {key: block[key] for block in named[::-1] for key in block if key in common}


def fuller_names(
    headed: Sequence[list[str]], titles: Sequence[list[Caption]]
) -> list[dict[str, str]]:
    """Returns for each block the ingredients that its headers mean, where they do not say which.

    It takes the names of the conditions that each block's headers give, and its titles.
    """
    stated = [[each.name for title in texts for each in title.statements] for texts in titles]
    blocks = [[*headers, *more] for headers, more in zip(headed, stated, strict=True)]
    common, found = common_ingredients(blocks), [dict[str, str]() for _ in blocks]
    for header in map(read_header, dict.fromkeys(chain(*headed))):
        having = [n for n, names in enumerate(headed) if header.name in names]
        if header.dimension not in AMOUNTS or ingredient_of(header.name) in common:
            continue
        # Two blocks with the same headers may well be of two salts.
        if len(having) == len(blocks) <= 2:
            continue
        meant = {
            n: [name for name in _lacking_in(n, blocks, header) if _bear_out(titles[n], name)]
            for n in having
        }
        if all(len(names) == 1 for names in meant.values()):
            for n, (name,) in meant.items():
                found[n][header.name] = with_unit(name, header.unit)
    return found


def renamed(table: Rectangle, names: dict[str, str]) -> Rectangle:
    """Returns the rectangle with other names for the conditions above and beside it."""
    above = {row: [names.get(n, n) for n in line] for row, line in table.above.items()}
    beside = {column: [names.get(n, n) for n in line] for column, line in table.beside.items()}
    return table.model_copy(update={"above": above, "beside": beside})


def _is_nameless(header: Header) -> bool:
    return header.name == with_unit(NOUNS["molarity"], header.unit)


def _lacking_in(block: int, blocks: list[list[str]], header: Header) -> list[str]:
    """Returns the other blocks' ingredients that this one lacks, and that the header may mean."""
    given = set(map(ingredient_of, blocks[block]))
    return [
        name
        for key, name in common_ingredients(blocks[:block] + blocks[block + 1 :]).items()
        if key not in given
        and convert(1.0, str(header.unit), str(read_header(name).unit)) == 1
        and (_is_nameless(header) or header.is_the_same_as(read_header(name)))
    ]


def _bear_out(titles: list[Caption], name: str) -> bool:
    """Tells whether the titles name this ingredient, or else list the others and name no rival."""
    texts = (f"{title.label} {title.quantity.words} {title.setting}" for title in titles)
    words = [read_header(word) for text in texts for word in text.replace(",", " ").split()]
    reagents = [word for word in words if word.says("reagent")]
    named = BRACKETED_END.sub("", name).casefold().split()
    if any(part.startswith(word.name.casefold()) for word in reagents for part in named):
        return True
    is_of_the_water = read_header(name).quantity == "dose" and any(w.says("initial") for w in words)
    has_a_rival = is_of_the_water or any(word.substance for word in reagents)
    return any(title.statements for title in titles) and not has_a_rival
