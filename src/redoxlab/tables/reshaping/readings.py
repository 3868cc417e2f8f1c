"""Sorts the cells of a block into the readings of each quantity, and finds those of a target."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby

from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.evidence import is_at_levels
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.schema.names import header_key
from redoxlab.tables.layout.captions import Measurand, read_caption
from redoxlab.tables.layout.sheets import NUMBER
from redoxlab.tables.reshaping.captioned import Captioned
from redoxlab.tables.reshaping.matching import NAMED, OTHER, match_of

_BOOKKEEPING = ("run", "number", "counter", "replicate", "records", "block", "source", "date")


@dataclass(frozen=True)
class Readings:
    """Holds the cells of one quantity in a block."""

    quantity: Measurand
    columns: list[int]
    match: int = OTHER
    labels: list[str] = field(default_factory=list)  # of its rows, where a column names quantities

    @property
    def place(self) -> tuple[list[int], list[str]]:
        return self.columns, self.labels


def families_in(table: Captioned) -> list[Readings]:
    """Returns the cells of each quantity, without the means, deviations and fits of any."""
    if table.naming is not None:
        return _by_row(table, table.naming)
    by_quantity: dict[str, list[int]] = defaultdict(list)
    quantities = {n: table.quantity(n) for n in table.block.numeric if n in table.open}
    for column, quantity in quantities.items():
        by_quantity[header_key(quantity.words)].append(column)
    unnamed = _alike(table, by_quantity.pop("", []))
    families = [_without_statistics(table, family) for family in [*by_quantity.values(), unnamed]]
    return [
        Readings(
            max((quantities[n] for n in columns), key=lambda measurand: len(measurand.unit)),
            columns,
        )
        for columns in filter(None, families)
    ]


def readings_of(table: Captioned, target: str, families: list[Readings]) -> Readings | None:
    """Returns the family that holds the target, or else the widest."""
    if exact := table.exact[target]:
        found = next((family for family in families if exact[0] in family.columns), None)
        if found is None or exact[1:]:
            found = Readings(table.quantity(exact[0]), _without_statistics(table, exact) or exact)
        return replace(found, match=NAMED)
    best, best_rank = None, (-1, False, False, 0)
    wanted = read_caption(target, table.sought).measurand.words
    for family in families:
        quantity = family.quantity
        if header_key(quantity.words) not in table.sought or match_of(quantity, target) != NAMED:
            quantity = table.under_titles(quantity)
        match = match_of(quantity, target)
        # A header that names the target counts before a title that does.
        is_word_for_word = header_key(family.quantity.words) == header_key(wanted)
        rank = match, bool(match and family.quantity.words), is_word_for_word, len(family.columns)
        if rank > best_rank:
            best, best_rank = replace(family, quantity=quantity, match=match), rank
    return best


def _without_statistics(table: Captioned, columns: list[int]) -> list[int]:
    """Returns the readings among them. A mean is one only where its replicates are not given."""
    kept = [column for column in columns if not table.statistic(column)]
    if not any(caption.mark for column in kept for caption in table.captions(column)):
        kept = [column for column in columns if table.statistic(column) in ("", "mean")]
    # "pH" is set, beside "pH 10 min" and "pH 20 min".
    told_apart = [n for n in kept if any(caption.tells_apart for caption in table.captions(n))]
    return told_apart if len(kept) - 1 == len(told_apart) > 1 else kept


def _by_row(table: Captioned, naming: int) -> list[Readings]:
    """Returns the families of a block in which that column says what each row holds."""
    by_quantity: dict[str, dict[str, Measurand]] = defaultdict(dict)
    for text, quantity in table.row_labels(naming).items():
        if read_caption(text, table.sought).statistic != "error":
            by_quantity[header_key(quantity.words) or text][text] = quantity
    families = []
    for labels in by_quantity.values():
        kept = [text for text in labels if not read_caption(text, table.sought).statistic]
        kept = kept or list(labels)
        rows = [row for row in table.block.rows if table.sheet.text(row, naming) in kept]
        holds_numbers = (table.sheet.kinds[rows] == NUMBER).any(axis=0)
        columns = [n for n in table.open if holds_numbers[n] and n > naming]
        unnamed = _alike(table, [n for n in columns if not table.quantity(n).words])
        if columns := _without_statistics(table, unnamed):
            families.append(Readings(labels[kept[0]], columns, labels=kept))
    return families


def _alike(table: Captioned, columns: list[int]) -> list[int]:
    """Returns those that are headed alike, as "10 min" and "20 min" are, or "BDD" and "Pt"."""
    forms = {
        column: tuple(sorted(s.dimension for c in table.captions(column) for s in c.statements))
        for column in columns
        if _may_be_read(table, column)
    }
    counts = Counter(forms.values())
    if usual := max(counts, key=lambda f: (counts[f] > 1 and f != (), counts[f]), default=()):
        is_sampled = "time" in usual or "resistance" in usual
        controls = [n for n in forms if read_header(table.names[n]).is_about("absent")]
        alike = [n for n, form in forms.items() if form == usual]
        # A column that states no condition may be a model's curve.
        conditioned = [
            n for n in forms if forms[n] or read_header(table.names[n]).is_about("alone")
        ]
        others = [] if is_sampled else controls + _starting_as(table, alike, conditioned)
        return sorted({*alike, *others})
    # With nothing stated, the first column labels the rows.
    columns = [column for column in forms if column != table.block.columns[0]]
    in_one_unit = [list(run) for _, run in groupby(columns, lambda n: table.quantity(n).unit)]
    columns = max(in_one_unit[::-1], key=len, default=[])
    while columns[1:] and table.naming is None and _is_set(table, columns[0]):
        columns = columns[1:]
    return columns


def _starting_as(table: Captioned, curves: list[int], columns: list[int]) -> list[int]:
    """Returns the columns that leave the value at which all these curves start, in their unit."""
    values, unit = table.values(columns), table.quantity(curves[0]).unit
    starts = values.head(1).dropna(axis=1)
    if not (set(curves) <= set(starts) and starts[curves].nunique(axis=1).sum() == 1):
        return []
    return [
        column
        for column in starts.columns.drop(table.block.columns[0], errors="ignore")
        if starts[column].equals(starts[curves[0]])
        and values[column].nunique() > len(values) / 2
        and table.quantity(column).unit == unit
    ]


def _may_be_read(table: Captioned, column: int) -> bool:
    """Tells whether a column has a header, and holds no numbers of runs and no dates."""
    last = next((caption for caption in table.captions(column)[::-1] if caption.text), None)
    if last is None or (not last.mark and read_header(last.text).says_only(*_BOOKKEEPING)):
        return False
    return not any(looks_like_a_moment(table.sheet.text(n, column)) for n in table.block.rows[:1])


def _is_set(table: Captioned, column: int) -> bool:
    """Tells a condition with an unknown header from the first of several runs."""
    last, values = table.captions(column)[-1], table.values([column])[column]
    is_initial = read_header(last.text).says("initial")
    is_as_the_next = last.marked == table.captions(column + 1)[-1].marked
    if last.mark and (is_as_the_next or not (is_initial and last.mark == "0")):
        return False
    is_repeated = values.duplicated().mean() >= 0.5 and values.any() and is_at_levels(values)
    return bool(is_repeated or is_initial)
