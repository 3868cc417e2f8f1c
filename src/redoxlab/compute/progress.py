"""A progress bar."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress(items: Iterable[object] | None, label: str, total: int | None = None) -> tqdm:
    # A log file gets a line now and then; a terminal gets a moving bar.
    seconds = 0.2 if sys.stderr.isatty() else 10.0
    bar_format = "  {desc}: {percentage:3.0f}%|{bar:25}| {n_fmt}/{total_fmt} [{elapsed}]"
    return tqdm(items, label, total, mininterval=seconds, bar_format=bar_format)
