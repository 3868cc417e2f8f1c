"""The conditions that the titles of blocks, sheets and files give to all the readings under them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from redoxlab.schema.headers import read_header
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.captions import Caption, is_a_kind, is_a_name, read_caption
from redoxlab.tables.reshaping.conditions import (
    CONDITION,
    REPLICATE,
    RUN,
    SERIES,
    are_replicates,
    conditions_in,
    labels_in,
    noun_for,
    stated_names,
    unused,
)

Conditions = dict[str, Cell]
_NUMBERED_TITLE = re.compile(r"(?i)^(?:tab(?:le|la|elle)?|fig(?:ure|ura)?)\.? ?S?\d+[a-z]?[.:]?")
_LONGEST_LABEL = 4  # words
_SHARED = 0.3  # of a block's conditions, which another block has too


def stated_in(titles: Sequence[str], sought: frozenset[str]) -> Conditions:
    """Returns what the titles state with a value. A later one counts before an earlier."""
    captions = [read_caption(title, sought) for title in titles]
    return {each.name: each.value for caption in captions for each in caption.statements}


def titled_conditions(
    names: list[list[str]],
    titles: list[list[str]],
    frames: list[pd.DataFrame],
    sought: frozenset[str],
) -> list[Conditions]:
    """Returns the conditions for each block, from the `names` of its file and sheet and its `titles`.

    `frames` hold the conditions that each block has within itself, which count first.
    """
    found: list[Conditions] = [{} for _ in frames]
    depth = max(map(len, titles))
    lines = [
        [""] * (depth - len(own)) + [_NUMBERED_TITLE.sub("", t) for t in own] for own in titles
    ]
    places = [(texts, True) for texts in zip(*names, strict=True) if len(set(texts)) > 1]
    places += [(texts, False) for texts in zip(*lines, strict=True)]

    def give(position: int, name: str, value: Cell) -> None:
        header = read_header(name)
        known = [
            n
            for n in [*frames[position], *found[position]]
            if n == name or header.is_the_same_as(read_header(n))
        ]
        if not known or known[0] in found[position]:
            found[position][next(iter(known), name)] = value

    labelled = []
    for texts, is_a_place in places:
        captions = _without_shared_words([read_caption(text, sought) for text in texts])
        stated = stated_names(captions) if len(set(texts)) > 1 else None
        for position, caption in enumerate(captions):
            if stated or not is_a_place:
                names = stated or [each.name for each in caption.statements]
                for name, value in zip(names, conditions_in(caption, names), strict=True):
                    give(position, name, value)
        if stated is None and is_a_place:
            captions = [Caption(text, label=text) for text in texts]
        labelled.append((captions, stated or [], is_a_place))
    # A nearer title comes first, so that the name of a sheet counts only if it adds to that.
    for captions, stated, is_a_place in labelled[::-1]:
        whole = [frame.assign(**own) for frame, own in zip(frames, found, strict=True)]
        names = _label_names(captions, stated, whole, is_a_place)
        for position, caption in enumerate(captions if names else []):
            values = conditions_in(
                caption, [*stated, *names, *[RUN] * _is_a_run(caption, names)], False
            )
            found[position] |= dict(zip(names, values[len(stated) :], strict=False))
    return found


def _is_a_run(caption: Caption, names: list[str]) -> bool:
    return read_header(caption.marked).says("run", "counter") and not {RUN, REPLICATE} & set(names)


def _without_shared_words(captions: list[Caption]) -> list[Caption]:
    """Returns them with labels that keep only what differs, and words that say of what kind it is."""
    words = [f"{c.quantity.analyte} {c.label}".split() for c in captions]
    bare = [{word.strip(",.") for word in own} for own in words]
    shared = {word for word in set.intersection(*bare) if not is_a_kind(word)}
    if all(own <= shared for own in bare) and len({c.mark for c in captions}) > 1:
        return captions  # as "Cat 1" and "Cat 2"
    if max(map(len, words)) <= 2:  # "Carbon felt" and "Carbon cloth" are names, and no sentences
        shared = {word for word in shared if not read_header(word).says("material", "water")}
    return [
        replace(caption, label=" ".join(w for w in own if w.strip(",.") not in shared).strip(",. "))
        for caption, own in zip(captions, words, strict=True)
    ]


def _label_names(
    captions: list[Caption], stated: list[str], frames: list[pd.DataFrame], is_a_place: bool
) -> list[str]:
    """Returns the names of the conditions that their labels and marks give, if these are any."""
    names, taken = list[str](), [name for frame in frames for name in frame]
    marks = [caption.mark for caption in captions]
    levels = labels_in(captions, stated)
    for labels in levels:
        are_given = any(
            all(
                {*frame.get(name, [""])} <= {label, *label.split()} - {""}
                for frame, label in zip(frames, labels, strict=True)
            )
            for name in frames[0]
        )
        is_short = all(
            0 < len(label.split()) <= _LONGEST_LABEL and not is_a_name(label) for label in labels
        )
        noun = noun_for(labels) if is_short else None
        if are_given or not (noun or _coincide(frames, labels)):
            if not levels[1:]:
                break
        names.append(unused(noun or (SERIES if is_a_place else CONDITION), taken + names))
    if len(set(marks)) > 1 and are_replicates(captions):
        names.append(unused(REPLICATE, taken))
    elif len(set(marks)) > 1 and not levels and _coincide(frames, marks):
        is_a_count = not captions[0].label or read_header(captions[0].label).is_about("sheet")
        names.append(
            unused(REPLICATE if is_a_count else noun_for([captions[0].label]) or CONDITION, taken)
        )
    return names


def _coincide(frames: list[pd.DataFrame], labels: list[str]) -> bool:
    """Tells whether blocks with different labels have the same conditions but for those."""
    rows = pd.concat([frame.astype(str) for frame in frames], keys=labels).fillna("")
    rows = rows.droplevel(1).rename_axis("\n").reset_index().drop_duplicates()
    return bool(rows.duplicated(list(rows.columns[1:]) or None, keep=False).mean() > _SHARED)
