"""Writes a CSV that Excel opens correctly: marked as UTF-8, with no text taken for a formula."""

from pathlib import Path

import pandas as pd

from redoxlab.tables.files.grids import guard_formula


def write_csv(frame: pd.DataFrame, path: Path, decimal_comma: bool = False) -> None:
    path.write_bytes(csv_bytes(frame, decimal_comma))


def csv_bytes(frame: pd.DataFrame, decimal_comma: bool = False) -> bytes:
    def written(cell: object) -> object:
        if isinstance(cell, str):
            return guard_formula(cell)
        return (
            f"{cell:.15g}".replace(".", ",") if decimal_comma and isinstance(cell, float) else cell
        )

    frame = frame.astype(object).map(written).rename(columns=written)
    return frame.to_csv(sep=";" if decimal_comma else ",", index=False).encode("utf-8-sig")
