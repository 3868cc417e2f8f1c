"""The conditions that a column's header, a sheet's name or the lines above a table give a run."""

import re
from collections.abc import Collection, Iterable

from redoxlab.chemistry.units import dimension_of
from redoxlab.schema.headers import read_header
from redoxlab.tables.cells.numbers import is_a_word, possible_values
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell

Conditions = dict[str, list[Cell]]  # by header, a cell for each run

_AMOUNT = re.compile(
    rf"(?:(?<![^\W_])(?P<word>[^\W\d_][^\W_]*)(?:\s*[=:]\s*|[\s_])|(?<![^\W_])(?P<ph>[pP][hH])|(?<![^\W_]|\.))"
    rf"(?P<number>(?:(?<!\w)[+−-])?\d+(?:[.,]\d+)?)(?:[\s_]?(?P<unit>{UNIT.pattern}))?(?![^\W_])"
)
_BY_DIMENSION = {
    "current": "Current",
    "current_density": "Current density",
    "voltage": "Voltage",
    "resistance": "External resistance",
    "temperature": "Temperature",
    "mass_concentration": "Concentration",
    "molarity": "Concentration",
    "flow": "Flow",
}
_NUMBERING = ("run", "number", "counter", "replicate", "vessel")
_ANY_CONDITION = "Condition"


def has_a_number(name: str) -> bool:
    """Apart from those of a formula or a unit."""
    return bool(
        _AMOUNT.search(re.sub(r"[(\[][^\d].*?[)\]]", "", name))
        or (re.fullmatch(r"[A-Z][a-z]*\d+", name) and name != "C0")
    )


def only_number_the_runs(names: Collection[str]) -> bool:
    """As "Run 1", "R2", "MFC-3" and "Sheet4" do."""
    stems = {re.sub(r"[\s#._-]*(\d+[a-z]?|(?<=\s)[A-Z])$", "", name) for name in names}
    if len(stems) > 1 or stems & set(names):
        return len(set(names)) == 1
    stem = stems.pop()
    if not stem:
        numbers = sorted(float(re.sub(r"\D", "", name) or 0) for name in set(names))
        return numbers[-1] - numbers[0] < 2 * len(numbers) and numbers[0] <= 1
    header = read_header(stem)
    return not (header.quantity or header.concepts - {*_NUMBERING, "block", "symbol"})


def conditions_in(names: list[str], taken: Collection[str]) -> Conditions:
    """As numbers where every name has them, as "BDD 10 mA" does, and else as a label."""
    are_counted = only_number_the_runs(names)
    found = [[] if are_counted else list(_AMOUNT.finditer(n)) for n in names]
    conditions: Conditions = {}
    rests, is_alone = names, all(len(own) == 1 for own in found)
    for matches in zip(*found, strict=True) if len(set(map(len, found))) == 1 else []:
        words, units = (
            {m["word"] or m["ph"] or "" for m in matches},
            {m["unit"] or "" for m in matches},
        )
        word = words.pop() if len(words) == 1 else ""
        unit = matches[0]["unit"] or ""
        if len({dimension_of(own) if own else "" for own in units}) > 1 or not (
            word or unit or names == [m[0] for m in matches]
        ):
            continue
        noun = _BY_DIMENSION.get((unit and dimension_of(unit)) or "", _ANY_CONDITION)
        if noun == "Concentration" and all(read_header(name).says("reagent") for name in names):
            noun = "Dose"
        # Other words that all names share belong to it too, as in "0.05 M Na2SO4".
        around = {(m.string[: m.start()], m.string[m.end() :]) for m in matches}
        before, after = around.pop() if is_alone and len(around) == 1 else ("", "")
        header = (f"{before}{word}{after}".strip(" ,;:_-/()") or noun) + f" ({unit})" * bool(unit)
        conditions[unused(header, [*taken, *conditions])] = [
            possible_values(m["number"])[0] if len(units) == 1 else f"{m['number']} {m['unit']}"
            for m in matches
        ]
        rests = [
            rest.replace(m.string[m.start() if word else m.start("number") : m.end()], "", 1)
            for rest, m in zip(rests, matches, strict=True)
        ]
    labels: list[Cell] = [rest.strip(" ,;:_-/()") for rest in rests]
    if are_counted and all(label.isdecimal() for label in names):
        labels = [f"Run {name}" for name in names]
    if len(set(labels)) > 1:
        conditions = {unused(_noun_for(map(str, labels)), taken): labels} | conditions
    return conditions


def labels_among(conditions: Conditions) -> list[str]:
    """Beside "Control", "10 mA" is a label too, and no number among blanks."""
    return [name for name, cells in conditions.items() if any(map(is_a_word, cells))]


def _noun_for(labels: Iterable[str]) -> str:
    headers = [read_header(label) for label in set(labels)]
    for noun, concepts in [("Pollutant", ("pollution", "pollutant")), ("Material", ("material",))]:
        if 2 * sum(header.says(*concepts) for header in headers) >= len(headers):
            return noun
    return _ANY_CONDITION


def stated_above(rows: dict[int, list[Cell]]) -> dict[int, dict[str, Cell]]:
    """By row, what lines such as "pH | 3" or "Current (mA): 50" say of a whole sheet."""
    found = {}
    for number, row in rows.items():
        cells = [cell for cell in row if cell != ""]
        parts = [re.fullmatch(r"([^:=]+?)\s*[:=]\s*(\S.*)", str(cell)) for cell in cells]
        if all(parts):
            found[number] = {part[1]: part[2] for part in parts if part}
        elif len(cells) == 3 and is_a_word(cells[0]) and UNIT.fullmatch(str(cells[2])):
            found[number] = {f"{str(cells[0]).rstrip(':= ')} ({cells[2]})": cells[1]}
        elif len(cells) % 2 == 0 and all(map(is_a_word, cells[::2])):
            found[number] = {
                str(k).rstrip(":= "): v for k, v in zip(cells[::2], cells[1::2], strict=True)
            }
    return found


def unused(name: str, taken: Collection[str]) -> str:
    return unused(f"{name} name", taken) if name in taken else name
