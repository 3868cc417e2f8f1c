"""A CSV that Excel opens correctly: marked as UTF-8, with no text taken for a formula."""

from pathlib import Path

import pandas as pd

from redoxlab.tables.files.grids import guard_formula


def write_csv(frame: pd.DataFrame, path: Path, decimal_comma: bool = False) -> None:
    def written(cell: object) -> object:
        if isinstance(cell, str):
            return guard_formula(cell)
        return (
            f"{cell:.15g}".replace(".", ",") if decimal_comma and isinstance(cell, float) else cell
        )

    frame = frame.astype(object).map(written).rename(columns=written)
    frame.to_csv(path, sep=";" if decimal_comma else ",", index=False, encoding="utf-8-sig")
