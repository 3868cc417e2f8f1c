"""What makes do with a sample of a large table, since its cost grows faster than the table."""

from redoxlab.findings import Finding
from redoxlab.models.preparation.preprocessing import MOST_DONORS
from redoxlab.models.uncertainty.domain import MOST_GAPS
from redoxlab.models.uncertainty.posterior import MOST_POSTERIOR_ROWS
from redoxlab.models.zoo import ZOO
from redoxlab.tables.cleaning.clean_table import CleanTable


def sampling_findings(table: CleanTable, rows: int, models: list[str]) -> list[Finding]:
    limits = {f"The model {model} learns from": ZOO[model].most_rows for model in models}
    limits["The Gaussian process behind the conservative estimate learns from"] = (
        MOST_POSTERIOR_ROWS
    )
    limits["The domain check takes the usual gap between rows from"] = MOST_GAPS
    if table.inputs.isna().any(axis=None):
        limits["A blank is filled from its neighbours among"] = MOST_DONORS
    return [
        Finding("model_sampled", f"{what} a sample of at most {most} rows.")
        for what, most in limits.items()
        if most and rows > most
    ]
