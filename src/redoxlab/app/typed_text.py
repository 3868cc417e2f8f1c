"""Reads numbers and lists as people type them, with a decimal point or a decimal comma."""

import re

from redoxlab.errors import StudyError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LARGEST = 1e30  # as in a table


class FormError(StudyError):
    """Holds each message by the name of the field beside which it belongs."""

    def __init__(self, messages: dict[str, str]) -> None:
        super().__init__(" ".join(messages.values()))
        self.messages = messages


def number_in(text: str, field: str) -> float | None:
    """Returns the number that was typed, or None for a blank."""
    if not (typed := text.strip().replace("−", "-")):
        return None
    if _MAY_BE_THOUSANDS.fullmatch(typed):
        whole, decimal = typed.replace(",", ""), f"{float(typed.replace(',', '.')):g}"
        raise FormError({field: f"Is {typed} {whole} or {decimal}? Type it as one of those."})
    if not _NUMBER.fullmatch(typed) or abs(number := float(typed.replace(",", "."))) > _LARGEST:
        raise FormError({field: f"'{text.strip()}' is not a number."})
    return number


def entries_in(text: str) -> list[str]:
    """Splits a list at its semicolons or else at its commas, but for one as in 2,4-D or 7,5."""
    is_spaced = re.search(r",\s", text)
    commas = r",\s" if is_spaced else "," if text.count(",") > 1 else r"(?<!\d),|,(?!\d)"
    return [
        entry.strip() for entry in re.split(";" if ";" in text else commas, text) if entry.strip()
    ]
