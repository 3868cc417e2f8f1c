"""Writes formulas and units as a journal prints them."""

import re

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789-^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻\0")
# Only those with oxygen, chlorine or sulfur: CH2 is more often a channel, and BC3 a sample.
_FORMULA = re.compile(r"\b(?=[A-Za-z\d()]*(?:O|Cl|S))(?:\(?[A-Z][a-z]?\d{0,2}(?:\)\d)?){2,}(?!\w)")
_POWER = re.compile(r"(?<![A-Za-z])((?:[mcdk]?m|L|min|h|s|d|g|kg)(?=\^?-)|[mcd]?m)(\^?-?[123])\b")
_INDEX = re.compile(r"(?:(?<=\bC)|(?<=\bpH)|(?<=\]))0\b|(?<=\bt)90\b")


def typeset(text: str) -> str:
    """Writes Na2SO4, mA/cm2, mg L-1 and C0 with real sub- and superscripts."""

    def lowered(match: re.Match[str]) -> str:
        is_a_name = re.search(r"(?<!\d)[01]\d?(?!\d)$", match[0]) and match.re is _FORMULA
        return match[0] if is_a_name else match[0].translate(_LOWERED)

    text = _POWER.sub(lambda match: match[1] + match[2].translate(_RAISED).strip("\0"), text)
    return _INDEX.sub(lowered, _FORMULA.sub(lowered, text))
