"""Rates how well what a sheet calls some readings agrees with the name of a target."""

from collections.abc import Sequence

from redoxlab.errors import StudyError
from redoxlab.findings import quoted
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.layout.captions import Measurand, read_caption, words_sought

# From worst to best. "COD removal" is of an analyte, for the target "Removal".
OTHER, SILENT, OF_AN_ANALYTE, NAMED = range(4)


def match_of(quantity: Measurand, target: str) -> int:
    """Returns how well the quantity names the target."""
    wanted = read_caption(target, words_sought([target])).measurand
    header, asked = read_header(quantity.words, quantity.unit), read_header(wanted.name or target)
    is_a_share = asked.is_a_ratio or asked.quantity == "removal"
    dimension = asked.dimension or ("percent" if is_a_share else None)
    if header.dimension and dimension and header.dimension != dimension:
        return OTHER
    if not quantity.words:
        return SILENT
    if header_key(quantity.words) == header_key(wanted.words):
        return NAMED
    if not header.is_the_same_as(asked) or header.says("initial") > asked.says("initial"):
        return OTHER
    return OF_AN_ANALYTE if quantity.analyte and not wanted.analyte else NAMED


def no_such_readings(target: str, held: Sequence[Measurand]) -> StudyError:
    """Returns the error for columns that look like readings, but of something else."""
    if names := [quantity.name for quantity in held if quantity.words]:
        choices = f"The columns hold {quoted(names)}: name one of those."
        return StudyError(f"targets: there is no column '{target}'. {choices}")
    unit = held[0].unit
    is_an_amount = read_header(f"C ({unit})").quantity == "concentration"
    return StudyError(
        f"targets: there is no column '{target}', and the columns that might hold it are in "
        f"{unit}. Name what they do hold."
        + f" For concentrations, write 'C ({unit})': you then get the removal too."
        * is_an_amount
    )
