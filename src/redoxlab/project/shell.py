"""Spells commands as the user would type them."""

import re
import shlex
import sys


def as_an_argument(text: str) -> str:
    """Returns the text, quoted for this system's shells. cmd.exe knows no single quotes."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w=:./\\-]+", text) else f'"{text}"'
