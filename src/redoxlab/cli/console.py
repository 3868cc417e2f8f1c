import io
import sys


def tolerate_any_character() -> None:
    """A console may lack some characters of a header."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
