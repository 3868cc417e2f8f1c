"""Finds the conditions that titles, and the names of files and sheets, give to their readings."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.evidence import is_at_levels
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import rough_number
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.captions import Caption, is_a_name, read_caption
from redoxlab.tables.layout.sheets import without_ending
from redoxlab.tables.layout.wording import is_a_kind, is_a_setting
from redoxlab.tables.reshaping.conditions import (
    CONDITION,
    REPLICATE,
    RUN,
    SERIES,
    amount_named,
    are_replicates,
    conditions_in,
    labels_in,
    noun_for,
    stated_names,
    unused,
)
from redoxlab.tables.reshaping.ingredients import Ingredient, common_ingredients, ingredient_of
from redoxlab.tables.reshaping.part import PLACE, Part

Conditions = dict[str, Cell]
_NUMBERED_TITLE = re.compile(r"(?i)^(?:tab(?:le|la|elle)?|fig(?:ure|ura)?)\.? ?S?\d+[a-z]?[.:]?")
_LONGEST_LABEL = 4  # words
_SHARED = 0.3  # of a block's conditions, which another block has too


@dataclass
class _Line:
    """Holds the titles that several blocks have in the same place."""

    captions: list[Caption]
    stated: list[str] | None  # the conditions that all of them state
    is_a_name: bool  # of a file or a sheet, which may be anything


def stated_in(titles: Sequence[str], sought: frozenset[str]) -> Conditions:
    """Returns what the titles state with a value. A later one counts before an earlier."""
    captions = [read_caption(title, sought) for title in titles]
    return {
        statement.name: statement.value for caption in captions for statement in caption.statements
    }


def titled_conditions(
    parts: Sequence[Part], titles: list[list[str]], targets: Collection[str], sought: frozenset[str]
) -> list[Conditions]:
    """Returns the conditions of each part. A filled sheet of next experiments has none."""
    users = [n for n, part in enumerate(parts) if not (n and added_earlier(part.frame, targets))]
    frames = [_conditions_within(parts[n], targets) for n in users]
    given = [stated_in(titles[n], sought) for n in users]
    common = _factors_among(frames, given)
    lines = _lines([parts[n] for n in users], [titles[n] for n in users], sought, common)
    found: list[Conditions] = [{} for _ in users]
    for line in (line for line in lines if line.stated or not line.is_a_name):
        for caption, frame, conditions in zip(line.captions, frames, found, strict=True):
            names = line.stated or [statement.name for statement in caption.statements]
            for name, value in zip(names, conditions_in(caption, names), strict=True):
                if not _the_same(name, frame.columns):  # the block's own cells count first
                    conditions[_the_same(name, conditions) or name] = value
    for frame, stated_here, conditions in zip(frames, given, found, strict=True):
        stating = {ingredient_of(name): name for name in stated_here}
        within = set(map(ingredient_of, frame))
        for name in (stating[key] for key in common if key in stating and key not in within):
            conditions[name] = stated_here[name]
    # A nearer title comes first, so that the name of a sheet counts only if it adds to that.
    for line in lines[::-1]:
        whole = [
            frame.assign(**conditions) for frame, conditions in zip(frames, found, strict=True)
        ]
        names, stated = _label_names(line, whole), line.stated or []
        for caption, conditions in zip(line.captions if names else [], found, strict=False):
            is_a_run = read_header(caption.marked).says("run", "counter") and REPLICATE not in names
            values = conditions_in(caption, [*stated, *names, *[RUN] * is_a_run], is_as_typed=False)
            conditions |= dict(zip(names, values[len(stated) :], strict=False))
    return [found[users.index(n)] if n in users else {} for n in range(len(parts))]


def _factors_among(frames: list[pd.DataFrame], given: list[Conditions]) -> list[Ingredient]:
    """Returns the common ingredients that some block varies, or that every title states."""
    blocks = [[*frame, *stated] for frame, stated in zip(frames, given, strict=True)]
    varied = {ingredient_of(name) for frame in frames for name in frame}
    stating = [set(map(ingredient_of, stated)) for stated in given]
    return [
        key
        for key in common_ingredients(blocks)
        if key in varied or all(key in keys for keys in stating)
    ]


def _lines(
    parts: Sequence[Part],
    titles: list[list[str]],
    sought: frozenset[str],
    common: Collection[Ingredient],
) -> list[_Line]:
    """Returns them from the farthest to the nearest: the file, the sheet, and each title.

    The titles come without the `common` ingredients, which tell no block from another.
    """
    files = [without_ending(part.sheet.file.name) for part in parts]
    places = [
        t for t in (files, [part.sheet.grid.sheet or "" for part in parts]) if len(set(t)) > 1
    ]
    depth, lines = max(map(len, titles)), []
    padded = [[""] * (depth - len(texts)) + texts for texts in titles]
    for n, texts in enumerate([*places, *zip(*padded, strict=True)]):
        captions = [read_caption(_NUMBERED_TITLE.sub("", text), sought) for text in texts]
        if n >= len(places):
            captions = [_without_ingredients(caption, common) for caption in captions]
        stated = stated_names(captions) if len(set(texts)) > 1 else None
        if stated is None and n < len(places):
            captions = [Caption(text, label=text) for text in texts]
        lines.append(_Line(_without_shared_words(captions), stated, n < len(places)))
    return lines


def _without_ingredients(caption: Caption, common: Collection[Ingredient]) -> Caption:
    others = (each for each in caption.statements if ingredient_of(each.name) not in common)
    return replace(caption, statements=tuple(others))


def _the_same(name: str, others: Collection[str]) -> str | None:
    header = read_header(name)
    return next((n for n in others if n == name or header.is_the_same_as(read_header(n))), None)


def _conditions_within(part: Part, targets: Collection[str]) -> pd.DataFrame:
    """Returns the columns that may be set, as against those that are measured or count rows."""
    results = set(map(header_key, [*targets, part.holds or ""]))
    kept, others = dict[Hashable, pd.Series](), dict[Hashable, pd.Series]()
    for name, cells in part.frame.drop(columns=PLACE).items():
        header, numbers = read_header(str(name)), cells.map(rough_number).astype(float)
        is_set = header.is_an_axis or numbers.isna().mean() > 0.5 or is_at_levels(numbers)
        is_set = is_set or is_a_setting(header)
        is_of_the_rows = header.says("run", "number", "counter", "notes", "date", "records")
        if not is_of_the_rows and header_key(header.name) not in results:
            (kept if is_set else others)[name] = numbers.astype(object).fillna(cells)
    return pd.DataFrame(kept or others, part.frame.index)


def _without_shared_words(captions: list[Caption]) -> list[Caption]:
    """Returns them with labels that keep only what differs, and the word for its kind."""
    labels = [f"{caption.quantity.analyte} {caption.label}".split() for caption in captions]
    bare = [{word.strip(",.") for word in words} for words in labels]
    shared = {word for word in set.intersection(*bare) if not is_a_kind(word)}
    if all(words <= shared for words in bare) and len({c.mark for c in captions}) > 1:
        return captions  # as "Cat 1" and "Cat 2"
    if max(map(len, labels)) <= 2:  # "Carbon felt" and "Carbon cloth" are names, and no sentences
        shared = {word for word in shared if not read_header(word).says("material", "water")}
    rests = (" ".join(word for word in words if word.strip(",.") not in shared) for words in labels)
    return [replace(c, label=rest.strip(",. ")) for c, rest in zip(captions, rests, strict=True)]


def _label_names(line: _Line, frames: list[pd.DataFrame]) -> list[str]:
    """Returns the conditions that its labels and marks give: known things, or what is needed."""
    names, taken = list[str](), [name for frame in frames for name in frame]
    captions, levels = line.captions, labels_in(line.captions, line.stated or [])
    for labels in levels:
        is_short = all(
            0 < len(text.split()) <= _LONGEST_LABEL and not is_a_name(text) for text in labels
        )
        noun = noun_for(labels) if is_short else None
        if levels[1:] or (not _are_given(labels, frames) and (noun or _coincide(frames, labels))):
            names.append(unused(noun or (SERIES if line.is_a_name else CONDITION), taken + names))
    marks = [caption.mark for caption in captions]
    if amount := amount_named(captions):
        return [] if _the_same(amount, taken) else [amount]
    if len(set(marks)) > 1 and are_replicates(captions):
        names.append(unused(REPLICATE, taken))
    elif len(set(marks)) > 1 and not levels and _coincide(frames, marks):
        label = captions[0].label
        is_a_count = not label or read_header(label).is_about("sheet")
        names.append(unused(REPLICATE if is_a_count else noun_for([label]) or CONDITION, taken))
    return names


def _are_given(labels: list[str], frames: list[pd.DataFrame]) -> bool:
    """Tells whether each block has its label as a condition already."""
    pairs = list(zip(frames, labels, strict=True))
    return any(
        all(
            name in frame and frame[name].isin([label, *label.split()]).all()
            for frame, label in pairs
        )
        for name in frames[0]
    )


def _coincide(frames: list[pd.DataFrame], labels: list[str]) -> bool:
    """Tells whether blocks with different labels have the same conditions but for those."""
    rows = pd.concat([frame.astype(str).assign(_="") for frame in frames], keys=labels).fillna("")
    distinct = rows[~rows.assign(_=rows.index.get_level_values(0)).duplicated()]
    return bool(distinct.duplicated(keep=False).mean() > _SHARED)
