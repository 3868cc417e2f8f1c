"""Which way a result is better, where its header leaves no doubt.

A word that we do not know may turn the meaning round, as "destroyed" does that of "COD". So it is
allowed only where it can be nothing but the name of a substance.
"""

import re

from redoxlab.schema.headers import Header
from redoxlab.study import Goal

_AMOUNTS = ("mass_concentration", "molarity", "turbidity")
_AN_AMOUNT_BY_SOMETHING = re.compile(r"[kmμµun]?(g|mol|M|ppm)\b|1/|min|h\b")
_PER_MONEY = re.compile(r".*/ ?(US)?[$€£¥]")
_OF_A_TREATMENT = ("removal", "pollution", "pollutant", "treatment", "volume", "water", "substance")


def plain_goal(header: Header) -> Goal | None:
    """Removal, yield and power go up. What remains, costs or resists goes down."""
    if header.says("changed", "reversed", "error", "supplied") or header.quantity == "duration":
        return None
    goes_up, goes_down = _is_gained(header), _is_spent(header) or is_what_remains(header)
    if goes_up != goes_down:
        return "maximize" if goes_up else "minimize"
    if header.says("voltage", "open_circuit") and not header.says("removal", "hindrance"):
        return "none"  # a cell's voltage peaks at open circuit, where it delivers no power
    return None


def is_what_remains(header: Header) -> bool:
    says, is_an_amount = header.says, header.dimension in _AMOUNTS
    if says(
        "changed", "error", "removal", "reduction", "produced", "reagent", "reading", "capacity"
    ):
        return False
    if says("consumption") or header.quantity not in (None, "concentration", "turbidity"):
        return False
    if says("remaining") and (is_an_amount or says("concentration")):
        return True
    if header.unknown:
        return False
    if says("remaining"):
        return True
    others = header.concepts - {"final", "concentration", *_OF_A_TREATMENT}
    is_bare = header.unit is None and "/" not in header.name and not others  # BOD/COD is a ratio
    names_it = says("pollution", "pollutant") or header.dimension == "turbidity"
    return (is_an_amount or is_bare) and (
        names_it or (says("final") and header.quantity is not None)
    )


def _is_gained(header: Header) -> bool:
    says, quantity = header.says, header.quantity
    if header.dimension == "per_energy" or (
        says("removal") and _PER_MONEY.match(header.unit or "")
    ):
        return True
    if quantity == "energy":
        return says("produced") and not says("consumption")
    if quantity == "cost" or says("consumption", "hindrance"):
        return False
    if quantity in ("power", "power_density"):
        return not says("removal") and (says("power_density") or not header.unknown)
    if says("removal"):
        is_another = says("material", "voltage", "capacity", "current", "produced", "remaining")
        is_an_amount = not says("final") and _AN_AMOUNT_BY_SOMETHING.match(header.unit or "")
        return not is_another and bool(
            quantity in ("removal", "uptake", "rate_constant") or is_an_amount
        )
    is_wanted = quantity in ("removal", "uptake", "rate_constant") or says(
        "yield", "efficiency", "of_electrons", "log_removal"
    )
    return is_wanted and not says("waste")


def _is_spent(header: Header) -> bool:
    says, quantity = header.says, header.quantity
    if says("efficiency", "reduction") or _PER_MONEY.match(header.unit or ""):
        return False
    if says("waste"):
        return not (
            header.unknown
            or header.dimension == "percent"
            or says("removal", "resistance", "potential")
        )
    if says("consumption"):
        return header.dimension != "percent" and not (
            says("pollution", "reagent") and quantity != "energy"
        )
    if quantity == "energy":
        is_plain = not header.unknown and header.concepts <= {"energy", *_OF_A_TREATMENT}
        return is_plain and (says("removal") or "kWh" in (header.unit or ""))
    resists = says("hindrance") or (quantity == "load" and not (says("load") or header.unknown))
    return quantity == "cost" or (resists and not says("removal"))
