"""Finds which conditions a line of captions gives, and the value of each in one caption.

A line is a header row, a column of labels, or the titles of several blocks, sheets or files.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from redoxlab.chemistry.units import BRACKETED_END, convert, with_unit
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.captions import Caption, read_caption, words_sought
from redoxlab.tables.layout.statements import Statement
from redoxlab.tables.layout.wording import is_a_kind

RUN, REPLICATE, SOURCE, CONDITION, TIME = "Run", "Replicate", "Source", "Condition", "Time"
UNKNOWN_RESULT = "Result"
MEASURED = "Measured "  # before the samples of a condition that was also set
SERIES = "Series"  # for what tells readings apart, where nobody has said what it is
_THINGS = {
    "Pollutant": ("pollution", "pollutant"),
    "Material": ("material",),
    CONDITION: ("material", "reagent", "water", "vessel"),
}


def stated_names(captions: Sequence[Caption]) -> list[str] | None:
    """Returns the conditions that every caption states with a value, or None if they differ."""
    by_caption = [
        sorted(caption.statements, key=lambda statement: statement.dimension)
        for caption in captions
    ]
    if (
        len({tuple(statement.dimension for statement in statements) for statements in by_caption})
        > 1
    ):
        return None
    labels, names = {caption.label for caption in captions}, dict[int, str]()
    for alike in zip(*by_caption, strict=True):
        first, words = alike[0], {statement.word.casefold() for statement in alike}
        if first.dimension in ("time", "resistance"):
            first = min(
                alike, key=lambda statement: convert(1.0, statement.unit, alike[0].unit) or 1
            )
        word = first.word if len(words) == 1 or not first.unit else ""
        if (
            not word
            and len(labels) == len(by_caption[0]) == 1
            and first.name.startswith("Concentration")
        ):
            word = captions[0].label  # as in "Kaolin 2 g/L"
        order = captions[0].statements.index(alike[0])
        names[order] = unused(first._replace(word=word).name, names.values())
    return [names[order] for order in sorted(names)]


def are_replicates(captions: Sequence[Caption]) -> bool:
    """Tells whether their marks say so, or count from one again under each label."""
    if any(read_header(caption.marked).says("replicate") for caption in captions):
        return True
    marks = defaultdict(list)
    for caption in captions:
        marks[caption.label, caption.statements].append(caption.mark.lower())
    counts = [mark for group in marks.values() for mark in group]
    is_counted = all(group[0] in ("1", "a", "") for group in marks.values())
    return is_counted and counts.count("1") + counts.count("a") > 1 and len(set(counts) - {""}) > 1


def count_from_one(captions: Sequence[Caption]) -> bool:
    marks = [caption.mark.lower() for caption in captions]
    if all(mark.isdecimal() for mark in marks):
        numbers = sorted(set(map(int, marks)))
        return numbers[0] == 1 and numbers[-1] < 2 * len(numbers)
    return "a" in marks and all(marks)


def amount_named(captions: Sequence[Caption]) -> str | None:
    """Returns the NaCl of "NaCl 0.5" and "NaCl 1", whose numbers do not count from one."""
    label, *others = {caption.label for caption in captions}
    are_numbers = all(possible_values(caption.mark) and not caption.marked for caption in captions)
    is_an_amount = are_numbers and not count_from_one(captions) and not is_a_kind(label)
    is_varied = len({caption.mark for caption in captions}) > 1
    return label.strip() if is_an_amount and is_varied and label and not others else None


def noun_for(labels: Collection[str]) -> str | None:
    """Returns a name for the condition whose levels these are, if they are known things."""
    words = [label.split() for label in set(labels)]
    if kinds := [w for w in words[0] if is_a_kind(w) and all(w in other for other in words)]:
        return kinds[0].capitalize()
    headers = [read_header(label) for label in set(labels)]
    counts = {noun: sum(h.says(*concepts) for h in headers) for noun, concepts in _THINGS.items()}
    return next((noun for noun, count in counts.items() if 2 * count >= len(headers)), None)


def labels_in(captions: Sequence[Caption], stated: Sequence[str]) -> list[list[str]]:
    """Returns the levels of each label that varies. "BDD, NaCl" and "Pt, NaCl" may hold two."""
    labels = [_label(caption, caption.statements, stated) for caption in captions]
    for parts in ([label.split(", ") for label in labels], list(map(_label_words, labels))):
        if len(set(map(len, parts))) == 1 and parts[0][1:]:
            columns = [list(column) for column in zip(*parts, strict=True)]
            counts = [len(set(column)) for column in columns]
            if len(set(labels)) > max(counts) and min(counts) > 1:  # so they are crossed
                return columns
    return [labels] * (len(set(labels)) > 1)


def _label(caption: Caption, taken: Collection[Statement], names: Sequence[str]) -> str:
    """Returns its label, with the NaCl of "50 mM NaCl" where no name has that word."""
    words = [
        statement.word
        for statement in taken
        if statement.unit and not any(_is_in(statement.word, n) for n in names)
    ]
    substances = [
        h.name for h in map(read_header, words) if h.substance or h.says("reagent", "pollution")
    ]
    return ", ".join(filter(None, [caption.label, *substances]))


def _label_words(label: str) -> list[str]:
    """Cuts a label into words, and leaves one such as "electrolyte" with the word before it."""
    things: list[str] = []
    for word in label.replace(",", " ").split():
        things += [f"{things.pop()} {word}" if things and is_a_kind(word) else word]
    return things


def conditions_in(caption: Caption, names: Sequence[str], is_as_typed: bool = True) -> list[Cell]:
    """Returns the value of each named condition. A label `is_as_typed` if it is all the caption."""
    left, values = list(caption.statements), dict[str, Cell]()
    for name in names:
        fitting = [option for option in left if _value_as(option, name) is not None]
        if statement := max(fitting, key=lambda option: _is_in(option.word, name), default=None):
            left.remove(statement)
            values[name] = _value_as(statement, name) or statement.value
        elif (read_header(name).says_only("replicate", "run") and names[1:]) or name == REPLICATE:
            values[name] = caption.mark or caption.text * (not names[1:])
            caption = replace(caption, mark="", marked="")
    rest = [name for name in names if name not in values]
    label = _label(caption, set(caption.statements) - set(left), names)
    if rest and possible_values(caption.mark):
        is_an_amount = read_header(rest[0]).quantity or rest[0] == SERIES
        if label == rest[0] or (is_an_amount and not label):
            values[rest.pop(0)] = caption.mark
    stated = [f"{unnamed.word} {cell_text(unnamed.value)} {unnamed.unit}" for unnamed in left]
    label = " ".join(" ".join([label, *stated, caption.marked, caption.mark]).split())
    parts = [caption.text if is_as_typed and not values else label]
    if rest[1:]:
        parts = label.split(", ") if label.count(", ") == len(rest) - 1 else _label_words(label)
    for name, part in zip(rest, [*parts, *[""] * len(rest)], strict=False):
        words = [word for word in part.split() if not (is_a_kind(word) and _is_in(word, name))]
        values[name] = " ".join(words) or part
    return [values[name] for name in names]


def conditions_of(cell: Cell, names: Sequence[str], holds: str) -> list[Cell]:
    """Returns the value of each named condition in a cell that stands over readings of `holds`."""
    if isinstance(cell, float) or not cell:
        return [cell] * len(names)
    sought = words_sought([holds])
    caption = read_caption(cell, sought)
    says_more = not sought.isdisjoint(caption.quantity.words.casefold().split())
    says_more |= caption.quantity.unit in (
        read_header(holds).unit or caption.quantity.unit or None,
    )
    return conditions_in(caption, names, not (says_more or caption.statistic == "mean"))


def _is_in(word: str, name: str) -> bool:
    return bool(word) and header_key(word) in header_key(name)


def _value_as(statement: Statement, name: str) -> Cell | None:
    """Returns its value in the unit of that name, or None if it is of something else."""
    header = read_header(name)
    if statement.unit and isinstance(statement.value, float):
        value = convert(statement.value, statement.unit, header.unit or "")
        value = statement.value if statement.unit == header.unit else value
        return value and float(f"{value:.12g}")
    is_alike = statement.dimension and statement.dimension == header.quantity
    return statement.value if is_alike or _is_in(statement.word, name) else None


def with_its_unit(name: str, stated: str) -> str:
    """Returns the name of a row of amounts, with the unit of those if it has none."""
    unit = BRACKETED_END.search(stated)
    return name if read_header(name).unit or not unit else with_unit(name, unit[1])


def unused(name: str, taken: Collection[str]) -> str:
    number = next(
        n for n in range(1, len(taken) + 2) if f"{name} {n}".removesuffix(" 1") not in taken
    )
    return name if number == 1 else f"{name} {number}"
